"""Who can read what Tenure writes, and what it may remove."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from support.stage import COLLECT, count, puppet_command, read_line, wait_for
from support.tenure import TENURE, failure, report, report_so_far, tenure

OUT = "out.tenure"


def make_public(name):
    Path(name).write_text("earlier")
    Path(name).chmod(0o666)
    os.link(name, f"link-{name}")


def test_what_replaces_a_public_file_is_private(stage):
    run = ["--", *puppet_command(), "keep-text word", "exit 0"]
    commands = {
        OUT: [TENURE, "run", "--string-values", "--snapshot-at-exit", "-f", "-o", OUT, *run],
        "out.tjournal": [COLLECT, "run", "-f", "-o", "out.tjournal", *run],
        "calls.jsonl": [TENURE, "run", "--trace-values", "-f", "--trace-to", "calls.jsonl", *run],
        "copy.tenure": [TENURE, "import", "out.tjournal", "-f", "-o", "copy.tenure"],
        "heap.txt": [TENURE, "report", "heap", OUT, "--force", "-o", "heap.txt"],
        "out.html": [TENURE, "export", "html", OUT, "--force", "-o", "out.html"],
        "out.svg": [TENURE, "export", "svg", OUT, "--chart", "heap", "--force", "-o", "out.svg"],
    }
    for name, command in commands.items():
        make_public(name)
        subprocess.run(command, check=True, capture_output=True, umask=0)
        assert os.stat(name).st_mode & 0o777 == 0o600, name
        assert Path(f"link-{name}").read_text() == "earlier"
    assert [name for name in os.listdir() if "partial" in name or "unfinished" in name] == []


def test_a_file_that_is_being_written_is_not_replaced(stage):
    recorder, _ = stage.record("-o", OUT)
    for program in (TENURE, COLLECT):
        second = stage.start(program, "run", "-o", OUT, "--force", "touch", "ran")
        assert "being written by another Tenure" in second.finish()[1]
    recorder.tell("drop 12")
    assert recorder.finish()[0] == 0
    assert os.listdir() == [OUT]
    assert count("allocations", OUT, "Stage.Crumb") == 12


def test_a_name_that_is_taken_meanwhile_loses_neither_file(stage):
    Path(OUT).write_text("earlier")
    first, _ = stage.record("-o", OUT, "--force")
    os.unlink(OUT)
    second, _ = stage.record("-o", OUT)
    first.tell("drop 1")
    second.tell("drop 2")
    assert "out.2.tenure" in first.finish()[1]
    assert second.finish()[0] == 0
    assert [count("allocations", name, "Stage.Crumb") for name in ("out.2.tenure", OUT)] == [1, 2]


def test_a_journal_can_go_to_standard_output(stage):
    os.symlink("/proc/self/fd/1", "stdout")
    puppet = stage.puppet("hold 9")
    with open("out.tjournal", "wb") as out:
        subprocess.run([COLLECT, "snapshot", str(puppet.pid), "-f", "-o", "stdout"], stdout=out,
                       check=True)
    assert os.path.islink("stdout") and count("heap", "out.tjournal", "Stage.Node") == 9


@pytest.mark.parametrize("program", [TENURE, COLLECT], ids=["tenure", "collect"])
def test_an_attach_that_is_interrupted_while_it_waits_leaves_nothing(stage, program):
    puppet = stage.puppet()
    puppet.suspend()
    recorder = stage.start(program, "attach", puppet.pid, "-o", OUT)
    wait_for(lambda: os.listdir() or recorder.poll())
    recorder.terminate()
    assert recorder.finish()[0] == 1 and os.listdir() == []
    puppet.send_signal(signal.SIGCONT)
    assert puppet.tell("drop 1") == "done"


def test_a_sweep_takes_only_what_is_abandoned(stage):
    living, _ = stage.record("-o", OUT)
    (stage.temp / "tenure-source").mkdir()
    (stage.temp / "tenure-1-2-socket").write_text("not a socket")
    (stage.temp / "tenure-copy-1-libtenure-profiler.so").touch()
    os.symlink(Path.cwd(), stage.temp / "tenure-scratch-linked")
    wait_for(lambda: len(list(stage.temp.glob("tenure-*-socket"))) == 2)
    kept = sorted(stage.temp.glob("tenure*"))
    (stage.temp / "tenure-scratch-killed").mkdir()
    (stage.temp / "tenure-scratch-killed/temporary.tenure").touch()
    (old_copy := stage.temp / "tenure-copy-2-libtenure-profiler.so").touch()
    os.utime(old_copy, (0, 0))
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(stage.temp / "tenure-3-4-socket"))
    failure("run", "true", env={**os.environ, "TMPDIR": str(stage.temp)})
    assert sorted(stage.temp.glob("tenure*")) == kept
    assert living.finish()[0] == 0 and report("summary", OUT)["complete"]


def test_a_killed_recording_stands_alone_once_it_has_been_opened(stage):
    recorder, pid = stage.record("-o", OUT)
    recorder.tell("hold 77")
    tenure("snapshot", pid)
    wait_for(lambda: (report_so_far("summary", OUT) or {}).get("snapshots") == 1)
    assert Path(f"{OUT}-wal").exists()
    recorder.kill()
    recorder.wait()
    assert not report("summary", OUT)["complete"]
    assert os.listdir() == [OUT]
    assert count("allocations", OUT, "Stage.Node") == 77
    recorder.stdin.write(b"pid\n")
    assert read_line(recorder.stdout) == str(pid)


@pytest.mark.parametrize("program", [TENURE, COLLECT], ids=["tenure", "collect"])
def test_messages_for_a_closed_stream_do_not_go_into_the_recording(stage, program):
    puppet = stage.puppet("hold 8")
    subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", program, "snapshot", str(puppet.pid),
                    "-o", OUT], check=True)
    assert b"expect a pause" not in Path(OUT).read_bytes()
    assert count("heap", OUT, "Stage.Node") == 8


def test_clr_profilers_attach_keeps_the_earlier_log_if_it_fails(stage):
    tenure("run", "-o", "out.log", *puppet_command(), "drop 4", "exit 0")
    puppet = stage.puppet()
    puppet.suspend()
    failure("-attach", puppet.pid, "-o", "out.log")
    assert os.listdir() == ["out.log"] and count("allocations", "out.log", "Stage.Crumb") == 4


def test_a_recorder_that_is_killed_before_any_data_leaves_a_file_that_says_so(stage):
    recorder = stage.start(TENURE, "run", "-o", OUT, "sh", "-c", "echo started; cat")
    read_line(recorder.stdout)
    assert "Nothing has been recorded" in failure("report", "summary", OUT)
    recorder.kill()
    recorder.wait()
    assert "Nothing has been recorded" in failure("report", "summary", OUT)
    assert os.listdir() == [OUT]
