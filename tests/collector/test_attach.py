"""tenure ps, attach and snapshot, on processes that were started without Tenure."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import dotnet
from support.stage import (COLLECT, LIBRARY, count, descendants, memory, nodes, puppet_command,
                           read_line, reset_peak_memory, wait_for)
from support.tenure import TENURE, failure, report, sql, tenure

OUT = "out.tenure"
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
SANDBOX = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--tmpfs", "/tmp",
           "--unsetenv", "TMPDIR"]


def listed(pid):
    rows = [row for row in json.loads(tenure("ps", "--format", "json").stdout) if row["pid"] == pid]
    return rows[0] if rows else None


def has_library(pid):
    return LIBRARY.name in Path(f"/proc/{pid}/maps").read_text()


def stop(recorder):
    recorder.terminate()
    status, errors = recorder.finish()
    assert status == 0, errors


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_snapshots_in_a_row_all_have_names(stage, version):
    puppet = stage.puppet(version=version, env={"TMPDIR": ""})
    for number in range(1, 6 if version == 10 else 3):
        puppet.tell("hold 1000")
        done = tenure("snapshot", puppet.pid)
        heap = report("heap", done.stdout.strip())
        assert [row["objects"] for row in heap if row["type"] == "Stage.Node"] == [1000 * number]
        assert not [row for row in heap if re.search(r"^$|unknown|0x|\?", row["type"] or "", re.I)]
        assert "EventPipe" not in done.stderr
    assert puppet.finish() == (0, "")


def test_the_heap_and_the_pause_are_stated_before_and_after(stage):
    puppet = stage.puppet("hold 500000", "collect")
    before, after, _ = tenure("snapshot", puppet.pid, "-o", OUT).stderr.splitlines()
    assert 20 <= float(re.search(r"heap of less than ([\d.]+) MB; expect a pause", before)[1])
    assert re.search(r"50\d,\d{3} objects, with a pause of [\d.]+ m?s", after)
    assert sql(OUT, "SELECT pause_ns FROM snapshots")[0]["pause_ns"] > 0
    assert report("summary", OUT)["total_pause_ms"] in (0, None)
    again = tenure("snapshot", puppet.pid).stderr
    assert 20 <= float(re.search(r"heap of about ([\d.]+) MB; expect a pause", again)[1]) < 25


def test_a_slow_reader_does_not_swell_the_target(stage):
    puppet = stage.puppet("hold 4000000", "collect")
    resident = reset_peak_memory(puppet.pid)
    reader = stage.start(COLLECT, "snapshot", puppet.pid, "--force", "-o", "/dev/stdout")
    read_line(reader.stderr)
    time.sleep(2)
    Path("slow.tjournal").write_bytes(reader.communicate(timeout=120)[0])
    assert reader.returncode == 0
    assert memory(puppet.pid, "VmHWM") - resident < 50e6
    assert nodes("slow.tjournal") == 4000000


@pytest.mark.parametrize("server", "01")
def test_a_snapshot_is_whole_while_threads_allocate(stage, server):
    puppet = stage.puppet("hold 200000", "churn 4", env={"DOTNET_gcServer": server})
    tenure("snapshot", puppet.pid, "-o", OUT)
    assert nodes(OUT) == 200000
    assert report("summary", OUT)["complete"]


def test_attach_records_until_told_to_stop(stage):
    puppet = stage.puppet("hold 100")
    recorder = stage.attach(puppet.pid, "-o", OUT)
    puppet.tell("split 100000", "collect")
    tenure("snapshot", puppet.pid)
    stop(recorder)
    summary = report("summary", OUT)
    assert summary["estimated"] and summary["complete"]
    assert summary["allocated_bytes"] == pytest.approx(100.8e6, rel=0.2)
    assert report("stacks", OUT)[0]["frames"][0] == "Stage.Puppet.Major"
    assert nodes(OUT) == 100
    tenure("attach", puppet.pid, "-o", "timed.tenure", "--duration", "0.2")
    assert report("summary", "timed.tenure")["complete"]


def test_ages_count_from_first_sight(stage):
    puppet = stage.puppet("hold 100")
    recorder = stage.attach(puppet.pid, "-o", OUT)
    for _ in range(2):
        tenure("snapshot", puppet.pid)
        puppet.tell("hold 100")
    stop(recorder)
    first, second = (row["time_ms"] for row in report("snapshots", OUT))
    rows = report("ages", OUT, "--type", "*Node", "--step", "auto")
    young, old = sorted(rows, key=lambda row: row["min_age_ms"])
    assert old["min_age_ms"] <= second - first < old["max_age_ms"]
    assert (young["objects"], old["objects"]) == (100, 100)
    assert young["min_age_ms"] == 0
    assert "first snapshot" in failure("report", "ages", OUT, "--snapshot", 1)


def test_attach_ends_with_the_target(stage):
    puppet = stage.puppet("hold 100")
    recorder = stage.attach(puppet.pid, "-o", OUT, "--snapshot-at-exit")
    assert puppet.finish() == (0, "")
    status, errors = recorder.finish()
    assert status == 0 and "exited" in errors
    assert nodes(OUT) == 100


def test_a_process_that_is_just_starting_is_waited_for(stage):
    tenure("snapshot", stage.start(*puppet_command()).pid, "-o", OUT)
    assert report("summary", OUT)["snapshots"] == 1


def test_strings_are_kept_only_when_asked_for(stage):
    puppet = stage.puppet("keep-text 4711")
    for options in ([], ["--string-values"]):
        subprocess.run([COLLECT, "snapshot", str(puppet.pid), "-f", "-o", "journal", *options],
                       check=True)
        data = Path("journal").read_bytes()
        found = any("secret-4711".encode(encoding) in data for encoding in ("utf-8", "utf-16-le"))
        assert found == bool(options)


def test_twenty_visits_with_some_killed_midway(stage):
    puppet = stage.puppet("hold 200000", "churn 1")
    for visit in range(20):
        if visit % 4 == 1:
            doomed = stage.start(TENURE, "snapshot" if visit < 12 else "attach", puppet.pid)
            read_line(doomed.stderr)
            time.sleep(visit / 1000)
            doomed.kill()
            doomed.wait()
        else:
            done = tenure("snapshot", puppet.pid, "-o", OUT, "--force")
            assert "EventPipe" not in done.stderr
    assert nodes(OUT) == 200000
    assert puppet.finish() == (0, "")


def test_a_target_that_dies_midway_is_said_to(stage):
    stuck = stage.start(*dotnet.command(Path(__file__).with_name("Doomed.cs"), "stuck"))
    reader = stage.start(TENURE, "snapshot", read_line(stuck.stdout), "-o", OUT)
    read_line(reader.stderr)
    stuck.kill()
    status, errors = reader.finish()
    assert status == 1 and len(errors.splitlines()) == 1 and "exited" in errors
    assert os.listdir() == []


def test_ps_describes_without_touching(stage):
    puppet = stage.puppet(version=8)
    puppet.suspend()
    row = listed(puppet.pid)
    assert (row["name"], row["state"], row["container"]) == ("Puppet", "ready", False)
    assert row["runtime"] == dotnet.framework(8)[1].name
    shown, = re.findall(rf"^ *{puppet.pid}  Puppet .* ready +(.*)$", tenure("ps").stdout, re.M)
    command = " ".join(puppet.args)
    assert shown == (command if len(command) <= 80 else f"{command[:80]}...")
    assert listed(os.getpid()) is None
    assert "does not answer" in failure("snapshot", puppet.pid)


def test_a_hostile_name_stays_text(stage):
    host, program = puppet_command()
    name = b'../a"b\\c\n\x1b[2J\xff'
    puppet = stage.start(os.fsdecode(name), program, executable=host)
    puppet.tell("pid")
    assert listed(puppet.pid)["name"] == 'a"b\\c  [2J?'
    assert tenure("snapshot", puppet.pid).stdout.startswith("a_b_c___2J_-")


@pytest.mark.parametrize("relative", [False, True])
def test_a_target_with_its_own_tmpdir(stage, relative):
    folder = stage.temp
    puppet = stage.puppet("hold 10", env={"TMPDIR": folder.name if relative else f"{folder}/"},
                          cwd=folder.parent)
    assert listed(puppet.pid)["state"] == "ready"
    tenure("snapshot", puppet.pid, "-o", OUT)
    assert nodes(OUT) == 10 and has_library(puppet.pid)


def contain(stage, *options):
    """The puppet in a sandbox that hides the library, and its outer pid."""
    if subprocess.run(["sh", "-c", '"$@"', "sh", *SANDBOX, "true"]).returncode != 0:
        pytest.skip("bwrap is missing or cannot make namespaces")
    program = puppet_command()[1].parent
    puppet = stage.puppet("hold 700", before=[*SANDBOX, "--ro-bind", program, program,
                                              "--tmpfs", LIBRARY.parent, *options])
    return puppet, descendants(puppet.pid)[-1]


@pytest.mark.parametrize("options", [["--proc", "/proc", "--unshare-net"], []])
def test_a_target_in_a_container(stage, options):
    puppet, pid = contain(stage, *options)
    assert int(puppet.tell("pid")) != pid
    assert listed(pid)["container"]
    assert "EventPipe" not in tenure("snapshot", pid, "-o", OUT).stderr
    assert nodes(OUT) == 700 and has_library(pid)
    assert not list(Path(f"/proc/{pid}/root/tmp").glob("*.so"))
    recorder = stage.attach(pid, "-o", "attached.tenure")
    tenure("snapshot", pid)
    stop(recorder)
    assert nodes("attached.tenure") == 700


def test_a_single_file_gives_the_same_names(stage, tmp_path):
    root, compiler = dotnet.csc()[0].parent, dotnet.csc()[1]
    model = compiler.parents[2] / "Microsoft.NET.HostModel.dll"
    hosts = list(root.glob("packs/Microsoft.NETCore.App.Host.*/10.*/**/singlefilehost"))
    if not hosts:
        pytest.skip("the SDK has no single-file host")
    bundler = dotnet.build(Path(__file__).with_name("Bundle.cs"),
                           options=(f"-r:{model}", "-nowarn:1701"),
                           web=True)
    shutil.copy(model, bundler.parent)
    subprocess.run([dotnet.host(10), bundler, hosts[0], dotnet.framework(10)[1],
                    puppet_command()[1], tmp_path], check=True)
    stacks = []
    for command in ([tmp_path / "Puppet"], puppet_command()):
        tenure("run", "-o", OUT, "--force", "--", *command, "hold 30", "exit 0")
        stacks.append(report("stacks", OUT, "--type", "Stage.Node"))
    assert stacks[0] == stacks[1] and stacks[0][0]["objects"] == 30
    single = stage.start(tmp_path / "Puppet")
    single.tell("hold 40")
    assert "libcoreclr" not in Path(f"/proc/{single.pid}/maps").read_text()
    assert listed(single.pid)["name"] == "Puppet"
    tenure("snapshot", single.pid, "-o", OUT, "--force")
    assert nodes(OUT) == 40


def test_each_obstacle_has_its_own_message(stage):
    off = stage.puppet(env={"DOTNET_EnableDiagnostics": "0"})
    assert listed(off.pid)["state"] == "diagnostics off"
    assert "diagnostics turned off" in failure("snapshot", off.pid)
    lost = stage.puppet(env={"TMPDIR": "/nowhere"})
    assert "no diagnostics socket in /nowhere" in failure("attach", lost.pid)
    other = stage.start("sleep", "100")
    assert "not a .NET process" in failure("snapshot", other.pid)
    other.kill()
    other.wait()
    assert f"no process {other.pid}" in failure("control", other.pid, "stop")
    assert os.listdir() == []


@pytest.fixture
def public(stage):
    """A folder that another user can use."""
    if os.geteuid() != 0:
        pytest.skip("acting as two users needs root")
    return stage.temp


def test_another_users_process_needs_permission(stage, public):
    puppet = stage.puppet()
    done = subprocess.run([shutil.copy(COLLECT, public), "snapshot", str(puppet.pid)], cwd=public,
                          capture_output=True, text=True, **NOBODY)
    assert done.returncode == 1
    assert re.fullmatch(r".*No permission.* belongs to root.*\n", done.stderr)


def test_root_reaches_another_users_process(stage, public):
    host, program = puppet_command()
    if not all(folder.stat().st_mode & 1 for folder in host.parents):
        pytest.skip("other users cannot run this .NET")
    shutil.copytree(program.parent, public / "program")
    puppet = stage.start(host, public / "program" / program.name, cwd=public, **NOBODY)
    puppet.tell("hold 20")
    tenure("snapshot", puppet.pid, "-o", OUT)
    assert nodes(OUT) == 20 and has_library(puppet.pid)


@pytest.mark.parametrize("version", [8, 10])
def test_eventpipe_stands_in_where_profilers_are_barred(stage, version):
    puppet = stage.puppet("hold 50000", version=version,
                          env={"DOTNET_EnableDiagnostics_Profiler": "0"})
    for _ in range(2):
        assert "through EventPipe" in tenure("snapshot", puppet.pid, "-o", OUT, "--force").stderr
        assert nodes(OUT) == 50000
    assert not has_library(puppet.pid)
    assert "leave out" in failure("snapshot", puppet.pid, "--string-values")


@pytest.mark.parametrize("version", [9, 10])
def test_attach_through_eventpipe(stage, version):
    puppet = stage.puppet("hold 100", version=version)
    recorder = stage.attach(puppet.pid, "-o", OUT, "--eventpipe", "--snapshot-every", "0.3")
    puppet.tell("split 100000")
    wait_for(lambda: int(puppet.tell("full-collections")) >= 2)
    stop(recorder)
    summary = report("summary", OUT)
    assert summary["estimated"] and summary["complete"] and summary["snapshots"] >= 2
    assert report("stacks", OUT)[0]["frames"][0] == "Stage.Puppet.Major"
    assert nodes(OUT) == 100 and not has_library(puppet.pid)


@pytest.mark.parametrize("way", [[], ["--eventpipe"]])
def test_further_providers(stage, way):
    puppet = stage.puppet()
    Path("providers").write_text("".join(f"Absent-{index} 1\n" for index in range(100)) +
                                 "Microsoft-Windows-DotNETRuntime 0x8000 4\n")
    recorder = stage.attach(puppet.pid, "-o", OUT, "--providers", "providers", "--provider",
                            "Bühne-Cues", *way)
    puppet.tell("cue 7")
    stop(recorder)
    counts = [(row["provider"], row["event"], row["count"]) for row in report("events", OUT)]
    assert ("Bühne-Cues", "Cue", 7) in counts
    assert [row for row in counts if "Exception" in row[1] and row[2] == 7]


def test_dotnet_8_survives_eventpipe_after_an_unload(stage):
    puppet = stage.puppet("hold 10", version=8)
    for _ in range(3):
        puppet.tell("unload")
        tenure("snapshot", puppet.pid, "-o", OUT, "--force", "--eventpipe")
    assert nodes(OUT) == 10
    assert "could crash" in failure("attach", puppet.pid, "--eventpipe", "--snapshot-every", "1")
    stage.attach(puppet.pid, "-o", "other.tenure")
    puppet.tell("unload")
    tenure("snapshot", puppet.pid, "-o", "apart.tenure")
    assert nodes("apart.tenure") == 10
    assert puppet.finish() == (0, "")


def test_a_snapshot_to_its_own_file_during_a_recording(stage):
    recorder, pid = stage.record("-o", OUT)
    recorder.tell("hold 300")
    tenure("snapshot", pid, "-o", "apart.tenure")
    assert recorder.finish()[0] == 0
    assert nodes("apart.tenure") == count("allocations", OUT, "Stage.Node") == 300
    assert report("summary", OUT)["complete"]


@pytest.mark.parametrize("options", [[], ["--eventpipe"]])
def test_a_command_line_too_long_for_the_runtime_to_report(stage, options):
    puppet = stage.start(*puppet_command(), "keep-text " + "x" * 40000)
    read_line(puppet.stdout)
    puppet.tell("hold 6")
    tenure("snapshot", puppet.pid, "-o", OUT, *options)
    assert nodes(OUT) == 6


def test_a_runtime_that_waits_at_its_start_is_left_alone(stage):
    puppet = stage.start(*puppet_command(8), env={"DOTNET_DefaultDiagnosticPortSuspend": "1"})
    wait_for(lambda: (listed(puppet.pid) or {}).get("state") == "ready")
    assert "not finished starting" in failure("snapshot", puppet.pid, "--eventpipe")
    assert os.listdir() == []
