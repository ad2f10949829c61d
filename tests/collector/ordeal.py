"""One recording that something goes wrong with, and what must be true afterwards."""

import contextlib
import ctypes
import fnmatch
import json
import os
import random
import signal
import sqlite3
import stat
import subprocess
import tempfile
import time
from pathlib import Path

from support.stage import COLLECT, Stage, nodes, puppet_command, read_line, read_proc, wait_for
from support.tenure import TENURE, report, tenure

PROGRAMS = (TENURE, COLLECT)
HELD = 150_000
EARLIER = b"an earlier file\n" * 1000
# Less than the time for which the library waits on a reader that takes nothing.
PATIENCE_S = 25
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
NO_DATA = ("Nothing has been recorded", "it is empty", "ends within its header")
RUNTIMES_OWN = ("dotnet-diagnostic-*", "clr-debug-pipe-*")
PR_SET_CHILD_SUBREAPER = 36


def _start_as_from_a_shell():
    os.umask(0)
    for number in ENDINGS:
        signal.signal(number, signal.SIG_DFL)


def wait_until(condition, what):
    return wait_for(condition, PATIENCE_S, what, pause=0.0005)


class Ordeal(Stage):
    """A folder for outputs, a TMPDIR, and the choices that follow from a seed."""

    def __init__(self, seed, version, program):
        super().__init__()
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # For an orphan's status.
        self.random = random.Random(seed)
        self.version, self.program = version, program
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.output = self.folder / ("out.tjournal" if program == COLLECT else "out.tenure")
        self.has_earlier = self.random.random() < 0.5
        self.actors = []
        self.callback(self._reap_orphans)

    def start(self, *command, **options):
        self.actors.append(super().start(*command, preexec_fn=_start_as_from_a_shell, **options))
        return self.actors[-1]

    def _reap_orphans(self):
        for actor in self.actors:
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.waitpid(-actor.pid, 0)

    def pause(self, longest_s):
        """Short pauses are the likelier, since the narrow windows come early."""
        time.sleep(longest_s * self.random.random() ** 2)

    def place_earlier_file(self):
        if self.has_earlier:
            self.output.write_bytes(EARLIER)
            self.output.chmod(0o644)

    def begin(self, verb, *arguments):
        force = ["--force"] if self.has_earlier else []
        return self.start(self.program, verb, "-o", self.output, *force, *arguments)

    def launch(self, *options):
        return self.begin("run", *options, "--", *puppet_command(self.version))

    def make_busy(self, actor):
        """Returns the pid of the puppet that `actor` is, or has launched."""
        actor.tell(f"hold {HELD}", "churn 1")
        return int(actor.tell("pid"))

    def start_target(self, **options):
        target = self.start(*puppet_command(self.version), **options)
        self.make_busy(target)
        return target

    @staticmethod
    def has_attached(recorder):
        while "through EventPipe, because" in (line := read_line(recorder.stderr, PATIENCE_S)):
            continue
        return "Recording process" in line

    @staticmethod
    def find_members(actor):
        """The living processes that `actor` started."""
        found = ((int(name), read_proc(name, "stat").rpartition(")")[2].split())
                 for name in os.listdir("/proc") if name.isdigit())
        return [pid for pid, fields in found
                if fields and int(fields[2]) == actor.pid != pid and fields[0] != "Z"]

    def end(self, recorder, *deadly):
        """Waits for the recorder alone, and returns what it said."""
        status = recorder.wait(PATIENCE_S)
        os.set_blocking(recorder.stderr.fileno(), False)
        said = (recorder.stderr.read() or b"").decode()
        assert status >= 0 or -status in deadly, f"the recorder died of signal {-status}: {said}"
        assert "CRITICAL" not in said and "WARNING" not in said, said
        assert status != 1 or said, "the recorder failed without a word"
        return said

    def check_unharmed(self, actor, pid):
        """The puppet has its right answer, and takes another recorder."""
        actor.stdin.write(b"sum\n")
        assert read_line(actor.stdout, PATIENCE_S) == str(HELD * (HELD - 1)), "a wrong answer"
        with tempfile.TemporaryDirectory() as folder:
            done = tenure("snapshot", pid, "-o", f"{folder}/again.tenure", timeout=PATIENCE_S,
                          env={**os.environ, "TMPDIR": str(self.temp)})
            assert "EventPipe" not in done.stderr, done.stderr
            assert nodes(f"{folder}/again.tenure") == HELD, "a wrong heap afterwards"

    def dismiss(self, actor, pid):
        """The puppet ends by itself, with success."""
        actor.stdin.close()
        if pid == actor.pid or actor.poll() is None:
            actor.wait(PATIENCE_S)
            assert pid != actor.pid or actor.returncode == 0, f"exit status {actor.returncode}"
            return
        with contextlib.suppress(ChildProcessError):  # The recorder may have reaped it.
            status = wait_until(lambda: os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG), "exit")
            assert (status.si_code, status.si_status) == (os.CLD_EXITED, 0), status

    def kept_earlier(self):
        return self.has_earlier and self.output.read_bytes() == EARLIER

    def check_private(self):
        for path in [*self.folder.iterdir(), *self.temp.glob("tenure*")]:
            with contextlib.suppress(FileNotFoundError):
                mode = stat.S_IMODE(path.stat().st_mode)
                assert mode & 0o077 == 0 or (path == self.output and self.kept_earlier()), (
                    f"{path.name} has mode {mode:o}")

    def check_recording(self, path, may_be_empty=False):
        """Returns its summary; None if it says that nothing was recorded."""
        done = tenure("report", "summary", path, "--format", "json", status=None)
        if done.returncode == 1 and may_be_empty:
            assert any(words in done.stderr for words in NO_DATA), done.stderr
            return None
        assert done.returncode == 0, f"{path.name} does not open: {done.stderr}"
        summary = json.loads(done.stdout)
        if path.suffix == ".tenure" and not Path(f"{path}-wal").exists():
            with contextlib.closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as store:
                assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for row in report("snapshots", path) if summary["snapshots"] else []:
            if row["complete"]:
                assert nodes(path, "--snapshot", row["number"]) == HELD, "a snapshot is not whole"
        return summary

    def find_recordings(self):
        return [path for path in self.folder.glob(f"[!.]*{self.output.suffix}")
                if path != self.output or not self.kept_earlier()]

    def await_first_data(self):
        wait_until(lambda: any(tenure("report", "summary", path, status=None).returncode == 0
                               for path in self.find_recordings()), "the first data")

    def check_outputs(self, may_be_empty=False):
        """Returns the summary of what was recorded, wherever it is."""
        assert not self.has_earlier or self.output.exists(), "the earlier file is gone"
        self.check_private()
        made = self.find_recordings()
        assert len(made) == 1 or (may_be_empty and not made), f"recordings: {made}"
        must_open = made == [self.output] and self.has_earlier
        return self.check_recording(made[0], may_be_empty and not must_open) if made else None

    def run_again(self, verb):
        """The same command once more, which finds nothing to record."""
        rest = ["true"] if verb == "run" else [str(os.getpid())]
        subprocess.run([self.program, verb, "-o", self.output, "-f", *rest], timeout=PATIENCE_S,
                       capture_output=True, env={**os.environ, "TMPDIR": str(self.temp)})

    def check_nothing_left(self, *expected):
        left = [path.name for path in self.folder.iterdir() if path not in (self.output, *expected)]
        left += [name for name in os.listdir(self.temp)
                 if not any(fnmatch.fnmatch(name, pattern) for pattern in RUNTIMES_OWN)]
        assert left == [], f"left behind: {left}"
        assert [pid for actor in self.actors for pid in self.find_members(actor)] == []
