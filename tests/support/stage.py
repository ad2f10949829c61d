"""Starts Puppet.cs and Tenure for a test, and ends whatever is left of them afterwards."""

import contextlib
import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from support import dotnet
from support.tenure import BUILD, TENURE, report

PUPPET = Path(__file__).with_name("Puppet.cs")
COLLECT = BUILD / "src/collector/tenure-collect"
LIBRARY = BUILD / "src/profiler/libtenure-profiler.so"
SAMPLE = BUILD / "data/sample/Shop.dll"


def puppet_command(version=10):
    return dotnet.command(PUPPET, version=version)


def read_line(stream, timeout=120):
    assert select.select([stream], [], [], timeout)[0], "no answer"
    return stream.readline().decode().rstrip("\n")


def wait_for(condition, timeout=60, what="a condition", pause=0.02):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def memory(pid, field):
    """A figure of /proc/PID/status, such as VmHWM, in bytes."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def reset_peak_memory(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return memory(pid, "VmRSS")


def read_proc(pid, name):
    """Empty if the process or thread has ended, or is hidden from us."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def descendants(pid):
    threads = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        threads = os.listdir(f"/proc/{pid}/task")
    children = [int(child) for thread in threads
                for child in read_proc(pid, f"task/{thread}/children").split()]
    return children + [later for child in children for later in descendants(child)]


def count(kind, recording, name, *options):
    """The objects of one type in a report."""
    return sum(row["objects"] for row in report(kind, recording, *options) if row["type"] == name)


def nodes(recording, *options):
    return count("heap", recording, "Stage.Node", *options)


class Actor(subprocess.Popen):
    def tell(self, *orders):
        """Returns the answer to the last order."""
        for order in orders:
            self.stdin.write(f"{order}\n".encode())
            answer = read_line(self.stdout)
            assert answer, self.stderr.read()
        return answer

    def suspend(self):
        """Returns once all of its threads have stopped."""
        self.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def finish(self):
        """Closes the input, and returns the exit status and the rest of standard error."""
        errors = self.communicate(timeout=120)[1].decode()
        return self.returncode, errors


class Stage(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        # Killed processes leave sockets behind. Their paths must be short, so this is not pytest's.
        self.temp = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.temp.chmod(0o777)

    def start(self, *command, env=None, **options):
        actor = self.enter_context(Actor(
            [str(part) for part in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, bufsize=0, start_new_session=True,
            env={**os.environ, "TMPDIR": str(self.temp), **(env or {})}, **options))
        self.callback(_end_group, actor.pid)
        return actor

    def puppet(self, *orders, version=10, before=(), **options):
        """Started without Tenure, and ready."""
        actor = self.start(*before, *puppet_command(version), **options)
        actor.tell("pid", *orders)
        return actor

    def record(self, *arguments, version=10, program=TENURE, **options):
        """`tenure run` on the puppet, and the puppet's pid."""
        actor = self.start(program, "run", *arguments, "--", *puppet_command(version), **options)
        return actor, int(actor.tell("pid"))

    def attach(self, pid, *arguments, program=TENURE):
        """`tenure attach`, once it is recording."""
        actor = self.start(program, "attach", pid, *arguments)
        while "Recording process" not in (line := read_line(actor.stderr)):
            assert "EventPipe" in line
        return actor


def _end_group(pid):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
