"""tenure-collect.exe's commands, and the library by itself, on running processes."""

import pytest

from profiler import subject, test_snapshots
from support import dotnet
from support.stage import read_line, wait_for
from support.tenure import lacks_only_pauses, report, sql
from windows import wine


def target_command(version=10):
    return wine.program(dotnet.build(subject.PROGRAMS / "Target.cs"), version)


def start(stage, *before, version=10, env=None):
    """Target.cs, ready for orders, and its row of `ps`."""
    name = stage.temp.name
    target = stage.start(*(before or ["wine"]), *target_command(version), name,
                         env={**wine.SAFE_VARIABLES, **(env or {})})
    assert read_line(target.stdout).strip() == "ready"
    return target, wine.pick_process(wine.collect("ps", "--format", "json").stdout, name)


def test_run_steered_from_outside(stage, journal):
    target, row = start(stage, *wine.COLLECT, "run", "-o", wine.path(journal), "--paused", "--")
    assert (row["name"], row["state"], row["runtime"][:3]) == ("Target", "ready", "10.")
    assert "state: paused" in wine.collect("control", row["pid"], "status").stdout
    for count, words in ((1, ["resume"]), (20, ["mark", 'é "one"']), (300, ["mark", "two"]),
                         (4000, ["pause"])):
        target.tell(f"allocate {count}")
        wine.collect("control", row["pid"], *words)
    assert "of the recording under way" in wine.collect("snapshot", row["pid"]).stderr
    assert "already being recorded" in wine.collect("attach", row["pid"], status=1,
                                                    cwd=stage.temp).stderr
    wine.collect("control", row["pid"], "stop")
    target.tell("allocate 50000")
    target.stdin.write(b"exit 7\n")
    assert target.wait(60) == 7
    summary = report("summary", journal)
    assert lacks_only_pauses(journal) and summary["snapshots"] == 1
    assert summary["processes"] == [{"pid": row["pid"], "name": "Target"}]
    assert subject.items(journal) == 4320
    assert subject.items(journal, "--from", 'é "one"', "--to", "two") == 300


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_snapshot_of_a_running_process(stage, journal, version):
    target, row = start(stage, version=version)
    target.tell("plant")
    wine.collect("snapshot", row["pid"], "-o", wine.path(journal))
    assert target.finish() == (0, "")
    recording = subject.imported(journal)
    snapshot, = sql(recording, "SELECT * FROM snapshots JOIN snapshot_memory USING (process)")
    assert snapshot["complete"]
    assert snapshot["bytes"] * 0.9 < snapshot["committed_bytes"] < snapshot["resident_bytes"] / 2
    test_snapshots.check_planted(recording, version)


@pytest.mark.parametrize("options", [[], ["--eventpipe"]], ids=["library", "eventpipe"])
def test_attach_twice(stage, journal, options):
    target, row = start(stage)
    target.tell("grow 1000", "churn 1")
    # On a busy machine, the second visit needs longer to get a snapshot and a sample.
    for visit, duration_s in enumerate((1, 1, 4, 16)):
        wine.collect("attach", row["pid"], "-f", "-o", wine.path(journal), "--duration", duration_s,
                     "--snapshot-every", "400ms", *options)
        summary = report("summary", journal)
        if visit > 0 and summary["snapshots"] and summary["allocated_bytes"]:
            break
    assert summary["complete"] and summary["estimated"] and summary["allocated_bytes"] > 0
    assert subject.counts("heap", journal)["Target.Node"] == 1000
    assert target.finish() == (0, "")


def test_the_program_runs_on_when_the_collector_is_killed(stage, journal):
    target, row = start(stage)
    collector = stage.start(*wine.COLLECT, "attach", row["pid"], "-o", wine.path(journal))
    assert "Recording process" in read_line(collector.stderr)
    wait_for(lambda: journal.stat().st_size > 0)
    collector.kill()
    target.tell("allocate 1000000")
    wait_for(lambda: "not recording" in wine.collect("control", row["pid"], "status").stdout)
    assert target.finish() == (0, "")
    assert not report("summary", journal)["complete"]


def test_variables_alone_record_a_service_and_its_children(tmp_path):
    lines = wine.collect("env", "-o", "é-%p.tjournal", cwd=tmp_path).stdout.splitlines()
    variables = dict(line.split("=", 1) for line in lines)
    assert variables["CORECLR_PROFILER_PATH"] == wine.path(wine.LIBRARY)
    wine.run("wine", *target_command(), env={**wine.SAFE_VARIABLES, **variables},
             input="allocate 1\nchild 20\n")
    found = list(tmp_path.glob("é-*.tjournal"))
    assert sorted(subject.items(path) for path in found) == [1, 20]
    assert all(report("summary", path)["complete"] for path in found)


@pytest.fixture(scope="module")
def probe():
    return wine.program(dotnet.build(wine.SOURCE / "tests/windows/Probe.cs"))


def test_arguments_and_folder_reach_the_program(probe, journal, tmp_path):
    arguments = ["", "a b", 'say "é"', "ends\\", "C:\\a b\\", '\\"', "*"]
    done = wine.collect("run", "-o", wine.path(journal), "-C", wine.path(tmp_path), "--", *probe,
                        "echo", *arguments)
    assert done.stdout.splitlines() == [wine.path(tmp_path), *arguments]


def test_only_the_owner_and_administrators_may_use_the_pipes(probe, journal):
    lines = wine.collect("run", "-o", wine.path(journal), "--", *probe, "rights").stdout.split()
    user = lines[0]
    assert lines[1:] == 2 * [f"O:{user}D:P(A;;FA;;;BA)(A;;FA;;;{user})"]


def test_native_exit_while_threads_allocate_neither_hangs_nor_loses_the_status(probe, journal):
    wine.collect("run", "-o", wine.path(journal), "--", *probe, "exit", status=9)
    assert report("summary", journal)["allocated_objects"] > 0


def test_failures_name_their_cause(stage, tmp_path):
    def failure(*arguments):
        return wine.collect(*arguments, status=1, cwd=tmp_path).stderr

    assert "command not found" in failure("run", "--", "no-such-program")
    assert "Cannot run in the folder" in failure("run", "-C", "nowhere", "--", "cmd")
    assert "no .NET runtime" in failure("run", "--", "cmd", "/c", "exit")
    assert "There is no process 999999" in failure("snapshot", 999999)
    _, row = start(stage, env={"DOTNET_EnableDiagnostics": "0"})
    assert row["state"] == "diagnostics off"
    assert "diagnostics turned off" in failure("snapshot", row["pid"])
    assert list(tmp_path.iterdir()) == []
