"""The control socket, attaching, and what happens when either side goes away."""

import signal
import socket
import stat

import pytest

from profiler import subject
from support import dotnet
from support.stage import descendants, read_line, wait_for
from support.tenure import TENURE, failure, lacks_only_pauses, report, sql

WAIT_FOR_A_SLOW_READER_S = 30


def test_pause_mark_and_stop(stage, journal):
    target = subject.start(stage, output=journal, paused=1)
    path = subject.socket_path(target.pid)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert subject.control(target.pid, "status")["paused"] == 1
    for count, line in ((1, "resume"), (20, "mark <b>one</b> é"), (300, "mark two"),
                        (4000, "pause"), (50000, "stop")):
        target.tell(f"allocate {count}")
        subject.control(target.pid, line)
    assert subject.ask(target.pid, "snapshot").startswith("error idle ")
    assert subject.ask(target.pid, "dance").startswith("error usage ")
    assert subject.ask(target.pid, "record TENURE_PAUSED=perhaps").startswith("error usage ")
    recording = subject.imported(journal)
    assert lacks_only_pauses(recording)
    assert subject.items(recording) == 4320
    assert subject.items(recording, "--from", "<b>one</b> é", "--to", "two") == 300
    assert target.finish() == (0, "")
    assert not path.exists()


def test_a_launched_process_can_be_recorded_exactly_again(stage, tmp_path):
    target = subject.start(stage, allocations="exact")
    for count in (100, 2000, 30):
        journal = tmp_path / str(count)
        target.tell("allocate 7")
        subject.control(target.pid, f"record TENURE_OUTPUT={journal}\tTENURE_CHECK_STACKS=1")
        assert subject.ask(target.pid, "record").startswith("error busy ")
        target.tell(f"allocate {count}", "collect", f"allocate {count}")
        subject.control(target.pid, "stop")
        recording = subject.imported(journal)
        assert subject.stacks(recording, "Target.Item") == {
            ("Target.Program.Allocate", "Target.Program.Main"): 2 * count}
        # A session left over from the last recording would deliver each event twice.
        assert sql(recording, "SELECT count FROM event_kinds WHERE event_id = 35") == [{"count": 1}]
        assert sql(recording, "SELECT sum(count) > 5 AS seen FROM assembly_loads") == [{"seen": 1}]


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_recordings_in_turn_after_attaching_to_a_busy_process(stage, journal, version):
    target = subject.start(stage, version, env={"DOTNET_GCgen0size": "40000"})
    target.tell("grow 1000", "churn 2")
    assert subject.attach(target.pid, "TENURE_ALLOCATIONS=some") == 0xA0540002
    assert subject.attach(target.pid, f"TENURE_OUTPUT={journal}/none") == 0xA0540004
    assert subject.attach(target.pid) == 0
    for turn in range(20):
        reply, stream = subject.request(target.pid, "record")
        assert reply == "ok"
        with stream:
            assert subject.control(target.pid, "snapshot")["snapshot"] == 1
            if turn % 3 == 0:
                continue  # The client vanishes, with its journal unread.
            subject.control(target.pid, "stop")
            journal.write_bytes(stream.read())
    recording = subject.imported(journal)
    summary = report("summary", recording)
    assert summary["complete"] and summary["snapshots"] == 1
    assert subject.counts("heap", recording)["Target.Node"] == 1000
    assert target.finish() == (0, "")


def test_the_program_runs_on_when_its_reader_goes(stage, tmp_path):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "socket"))
        listener.listen()
        target = subject.start(stage, socket=tmp_path / "socket")
        connection, _ = listener.accept()
    target.stdin.write(b"allocate 3000000\n")
    assert connection.recv(8, socket.MSG_WAITALL) == b"\x89TenureJ"
    connection.close()
    wait_for(lambda: subject.control(target.pid, "status")["recording"] == 0)
    assert target.stdout.readline() == b"done\n"
    target.tell("child 5")
    assert target.finish() == (0, "")


def test_the_program_runs_on_when_its_reader_is_stopped(stage, tmp_path):
    recorder = stage.start(TENURE, "run", "-o", tmp_path / "run.tenure", "--",
                           *subject.command("Target"))
    assert read_line(recorder.stdout) == "ready"
    (pid,) = descendants(recorder.pid)
    recorder.send_signal(signal.SIGSTOP)
    recorder.stdin.write(b"allocate 30000000\n")
    assert read_line(recorder.stdout, timeout=WAIT_FOR_A_SLOW_READER_S - 1) == "done"
    assert subject.control(pid, "status")["recording"] == 0
    recorder.send_signal(signal.SIGCONT)
    assert recorder.finish()[0] == 0
    assert not report("summary", tmp_path / "run.tenure")["complete"]


def test_children_write_journals_of_their_own(journal):
    journal.write_text("precious")
    subject.run(subject.command("Target"), output=journal,
                input="allocate 1\nchild 20\nchild 300\n")
    assert journal.read_text() == "precious"
    found = list(journal.parent.glob("run.*.tjournal"))
    assert sorted(subject.items(path) for path in found) == [1, 20, 300]
    for path in found:
        assert report("summary", path)["processes"] == [
            {"pid": int(path.suffixes[0][1:]), "name": "Target"}]


@pytest.mark.parametrize("version", dotnet.VERSIONS)
@pytest.mark.parametrize("ending", ["exit", "throw", "kill"])
def test_endings_while_other_threads_allocate(stage, journal, version, ending):
    target = subject.start(stage, version, output=journal, snapshot_at_exit=1)
    target.tell("churn 3", "allocate 1234")
    subject.control(target.pid, "mark all is sent")
    wait_for(lambda: b"all is sent" in journal.read_bytes())
    if ending == "kill":
        target.kill()
    else:
        target.stdin.write(f"{ending} 7\n".encode())
    assert target.wait(60) == {"exit": 7, "throw": -signal.SIGABRT, "kill": -signal.SIGKILL}[ending]
    recording = subject.imported(journal)
    assert subject.items(recording) == 1234
    if ending != "throw":
        summary = report("summary", recording)
        assert (summary["complete"], summary["snapshots"]) == (ending == "exit", ending == "exit")


def test_a_failed_start_says_why_and_the_program_runs(journal):
    done = subject.run(subject.command("Target"), output=journal, allocations="most")
    assert (done.stdout, done.stderr) == ("ready\n", "")
    assert "TENURE_ALLOCATIONS=most" in failure("report", "summary", journal)
    done = subject.run(subject.command("Target"), output=journal / "none")
    assert done.stdout == "ready\n" and f"cannot create {journal}/none" in done.stderr


def test_further_providers(journal):
    subject.run(subject.command("Target"), output=journal, input="collect\n",
                providers="System.Runtime:0x3:4,Microsoft-Windows-DotNETRuntime:0x18:5")
    recording = subject.imported(journal)
    events = {(row["provider"], row["event"])
              for row in sql(recording, "SELECT provider, event FROM event_kinds")}
    assert any(provider == "System.Runtime" for provider, _ in events)
    assert any("Method" in event for _, event in events)
    assert sql(recording, """
        SELECT sum(count) AS loads FROM assembly_loads JOIN sites ON sites.id = site
        JOIN types ON types.id = sites.type WHERE name = 'Target'""") == [{"loads": 1}]
