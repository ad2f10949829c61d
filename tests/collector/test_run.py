"""tenure run, control and env, on real runtimes."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import pytest

from support import dotnet
from support.stage import (COLLECT, PUPPET, SAMPLE, count, nodes, puppet_command, read_line,
                           read_proc, wait_for)
from support.tenure import TENURE, failure, report, report_so_far, sql, tenure

OUT = "out.tenure"


def run(*orders, options=(), status=0, **more):
    return tenure("run", "-o", OUT, *options, "--", *puppet_command(), *orders, status=status,
                  input="", **more)


def crumbs(recording, *options):
    return count("allocations", recording, "Stage.Crumb", *options)


def test_streams_and_status_are_the_commands(stage, tmp_path):
    (tmp_path / "tmp").mkdir()
    done = tenure("run", "-o", OUT, "-C", "/", "--", *puppet_command(), "folder", "complain",
                  input="drop 1234\nexit 7\n", status=7,
                  env={**os.environ, "TMPDIR": str(tmp_path / "tmp")})
    assert done.stdout == "/\ndone\ndone\n"
    assert done.stderr.splitlines()[0] == "complaint"
    assert OUT in done.stderr.splitlines()[1]
    assert crumbs(OUT) == 1234
    assert report("summary", OUT)["complete"]
    assert sorted(os.listdir()) == [OUT, "tmp"]
    assert os.listdir("tmp") == []


def test_the_command_inherits_nothing_of_tenures(stage):
    command = ["sh", "-c", "ls /proc/$$/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status"]
    bare = subprocess.run(command, capture_output=True, text=True).stdout
    assert tenure("run", *command, status=1).stdout == bare


def test_the_command_has_as_much_room_for_descriptors_as_without_tenure(stage):
    command = ["grep", "FDSize", "/proc/self/status"]
    with open(os.dup2(0, 500, inheritable=False)):
        assert subprocess.check_output(command, text=True).split() == ["FDSize:", "512"]
        assert tenure("run", *command, status=1).stdout.split() == ["FDSize:", "512"]


def test_output_is_named_after_the_program(stage):
    for _ in range(2):
        done = tenure("run", *puppet_command(), "exit 0")
    names = os.listdir()
    assert len(names) == 2
    assert all(re.fullmatch(r"Puppet-\d{8}-\d{6}(-2)?\.tenure", name) for name in names)
    assert any(name in done.stderr for name in names)


def test_only_a_new_recording_replaces_the_old(stage):
    Path(OUT).write_text("precious")
    assert "--force" in failure("run", "-o", OUT, "--", "touch", "ran")
    failure("run", "-o", OUT, "--force", "--", "no-such-command")
    failure("run", "-o", OUT, "--force", "--", "true")
    assert os.listdir() == [OUT]
    assert Path(OUT).read_text() == "precious"
    run("drop 5", options=["--force"])
    assert crumbs(OUT) == 5


@pytest.mark.parametrize("arguments, variables, words", [
    (["-o", OUT, "no-such-command"], {}, "command not found"),
    (["-o", OUT, "App.dll"], {}, "dotnet App.dll"),
    (["-o", OUT, "-C", "nowhere", "true"], {}, "folder nowhere"),
    (["-o", OUT, "true"], {}, "no .NET runtime"),
    (["-o", OUT, "touch", "ran"], {"DOTNET_EnableDiagnostics": "0"}, "DOTNET_EnableDiagnostics=0"),
    (["-o", OUT, "touch", "ran"], {"COMPlus_EnableDiagnostics_Profiler": "0"}, "_Profiler=0"),
    (["-o", "nowhere/out.tenure", "touch", "ran"], {}, "nowhere/out.tenure"),
    (["-o", "/proc/out.tenure", "touch", "ran"], {}, "/proc/out.tenure"),
])
def test_each_failure_is_one_line_and_leaves_nothing(stage, arguments, variables, words):
    assert words in failure("run", *arguments, env={**os.environ, **variables})
    assert os.listdir() == []


def test_a_failing_command_that_is_not_dotnet_keeps_its_status(stage):
    assert "no .NET runtime" in failure("run", "--", "sh", "-c", "exit 9", status=9)


def test_an_old_runtime_is_named_and_runs_on(stage):
    old = dotnet.host(6)
    shutil.copy(SAMPLE, ".")
    Path("Shop.runtimeconfig.json").write_text(
        SAMPLE.with_suffix(".runtimeconfig.json").read_text().replace("8.0", "6.0"))
    done = tenure("run", "-o", OUT, "--", old, "Shop.dll", "0.1", status=1)
    assert "closed" in done.stdout
    assert len(done.stderr.splitlines()) == 1 and ".NET 8" in done.stderr
    assert not Path(OUT).exists()
    for program in (TENURE, COLLECT):
        assert ".NET 8" in read_line(stage.start(program, "run", old, "Shop.dll").stderr)
    shop = stage.start(old, "Shop.dll")
    read_line(shop.stdout)
    assert ".NET 6.0" in failure("snapshot", shop.pid)


def test_another_profilers_variables_are_overridden(stage):
    stale = {"CORECLR_PROFILER_PATH_64": "/nowhere.so", "TENURE_ALLOCATIONS": "off",
             "CORECLR_PROFILER": "{11111111-2222-3333-4444-555555555555}"}
    run("drop 9", env={**os.environ, **stale})
    assert crumbs(OUT) == 9


def test_signals_are_passed_on(stage):
    recorder, _ = stage.record("-o", OUT, preexec_fn=_reset_signals)
    recorder.tell("catch-signals")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        recorder.send_signal(number)
        assert read_line(recorder.stdout) == number.name
    assert recorder.finish()[0] == 0
    assert report("summary", OUT)["complete"]


def _reset_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("version", dotnet.VERSIONS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_ends_the_program_leaves_a_complete_recording(stage, number, version):
    bare = stage.puppet(version=version, preexec_fn=_reset_signals)
    bare.send_signal(number)
    status = bare.wait(60)
    recorder, _ = stage.record("-o", OUT, "--snapshot-at-exit", version=version,
                               preexec_fn=_reset_signals)
    recorder.tell("churn 2", "hold 1000")
    recorder.send_signal(number)
    assert recorder.wait(60) == (status if status >= 0 else 128 - status)
    assert report("summary", OUT)["complete"]
    assert count("allocations", OUT, "Stage.Node") == nodes(OUT) == 1000


def _record_doomed(stage, manner, *options, version=10):
    command = dotnet.command(Path(__file__).with_name("Doomed.cs"), manner, version=version)
    recorder = stage.start(TENURE, "run", "-o", OUT, *options, "--", *command,
                           preexec_fn=_reset_signals)
    return recorder, int(read_line(recorder.stdout))


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_an_interrupted_program_does_not_run_after_its_last_snapshot(stage, version):
    recorder, _ = _record_doomed(stage, "watchful", "--snapshot-at-exit", version=version)
    recorder.send_signal(signal.SIGINT)
    assert recorder.communicate(timeout=60)[0] == b""
    assert recorder.returncode == 128 + signal.SIGINT
    summary = report("summary", OUT)
    assert summary["complete"] and summary["snapshots"] == 1


@pytest.mark.parametrize("options", [(), ("--snapshot-at-exit",)])
def test_signals_end_a_program_that_cannot_be_suspended(stage, options):
    recorder, pid = _record_doomed(stage, "stuck", *options)
    with pytest.raises(ProcessLookupError):
        wait_for(lambda: os.kill(pid, signal.SIGTERM), timeout=45)
    assert recorder.wait(60) == 128 + signal.SIGTERM


def test_signals_that_come_together_count_as_one(stage):
    recorder, pid = stage.record("-o", OUT, "--snapshot-at-exit", preexec_fn=_reset_signals)
    recorder.tell("hold 1000")
    # Stopped, it takes them both at once however slowly they are sent.
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: "T (stopped)" in read_proc(pid, "status"))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
        os.kill(pid, number)
    assert recorder.wait(60) - 128 in (signal.SIGINT, signal.SIGTERM)
    assert report("summary", OUT)["complete"]
    assert nodes(OUT) == 1000


def test_a_signal_ends_a_program_that_is_no_longer_recorded(stage):
    recorder, pid = stage.record("-o", OUT, preexec_fn=_reset_signals)
    tenure("control", pid, "stop")
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(60) == 128 + signal.SIGINT


def test_an_ignored_signal_stays_ignored(stage):
    recorder, pid = stage.record("-o", OUT,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    os.kill(pid, signal.SIGINT)
    recorder.tell("hold 1000")
    tenure("snapshot", pid)
    assert recorder.finish()[0] == 0
    assert nodes(OUT) == 1000


def test_ctrl_c_arrives_once(stage):
    keyboard, terminal = pty.openpty()
    stage.callback(os.close, keyboard)
    stage.callback(os.close, terminal)
    name = os.ttyname(terminal)
    recorder, _ = stage.record(
        "-o", OUT, preexec_fn=lambda: (_reset_signals(), os.open(name, os.O_RDWR)))
    recorder.tell("catch-signals")
    os.write(keyboard, b"\x03")
    assert read_line(recorder.stdout) == "SIGINT"
    assert recorder.tell("drop 100000") == "done"
    assert recorder.communicate(timeout=60)[0] == b""
    assert recorder.returncode == 0


@pytest.mark.parametrize("ending, number", [("kill", signal.SIGKILL), ("throw", signal.SIGABRT)])
def test_a_program_that_dies_leaves_an_incomplete_recording(stage, ending, number):
    recorder, pid = stage.record("-o", OUT)
    recorder.tell("hold 1000")
    tenure("snapshot", pid)
    wait_for(lambda: (report_so_far("summary", OUT) or {}).get("snapshots") == 1)
    if ending == "kill":
        os.kill(pid, signal.SIGKILL)
    else:
        recorder.stdin.write(b"throw\n")
    status, errors = recorder.finish()
    assert status == 128 + number
    assert "incomplete" in errors
    assert not report("summary", OUT)["complete"]
    assert count("allocations", OUT, "Stage.Node") == nodes(OUT) == 1000


def test_the_program_outlives_tenure_and_can_be_attached_to(stage):
    recorder, pid = stage.record("-o", OUT)
    recorder.tell("hold 1000", "churn 2")
    wait_for(lambda: report_so_far("summary", OUT))
    recorder.kill()
    recorder.wait()
    assert recorder.tell("drop 3000000") == "done"
    tenure("snapshot", pid, "-o", "later.tenure")
    assert nodes("later.tenure") == 1000
    assert not report("summary", OUT)["complete"]


def test_children_have_streams_of_their_own(stage):
    recorder, parent = stage.record("-o", OUT)
    first, second = recorder.tell("drop 333", "children").split()
    assert recorder.finish()[0] == 0
    for pid, expected in ((first, 111), (second, 222), (parent, 333)):
        assert crumbs(OUT, "--pid", pid) == expected
        assert report("summary", OUT, "--pid", pid)["complete"]


def test_a_lingering_child_is_let_go(stage):
    recorder, _ = stage.record("-o", OUT)
    server = int(recorder.tell("linger"))
    assert recorder.finish()[0] == 0
    assert report("summary", OUT, "--pid", server)["complete"]
    assert "not recording" in tenure("control", server, "status").stdout


def test_dotnet_run_with_a_build_server(stage):
    shutil.copy(PUPPET, ".")
    Path("nuget.config").write_text(
        "<configuration><packageSources><clear/></packageSources></configuration>")
    Path("Puppet.csproj").write_text(f"""<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
        <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>
        <UseAppHost>false</UseAppHost><RunAnalyzers>false</RunAnalyzers>
        <UseSharedCompilation>true</UseSharedCompilation>
        <SharedCompilationId>{uuid.uuid4().hex}</SharedCompilationId></PropertyGroup></Project>""")
    recorder = stage.start(TENURE, "run", "-o", OUT, "--", dotnet.csc()[0], "run", "drop 77",
                           "exit 5", env={"DOTNET_NOLOGO": "1"})
    assert recorder.wait(timeout=400) == 5
    pids = {process["name"]: process["pid"] for process in report("summary", OUT)["processes"]}
    (server,) = [pid for name, pid in pids.items() if name.startswith("VBCSCompiler")]
    assert "not recording" in tenure("control", server, "status").stdout
    assert crumbs(OUT) == 77
    assert f"reports cover Puppet ({pids['Puppet']})" in read_line(recorder.stderr)


def test_control(stage):
    recorder, pid = stage.record("-o", OUT, "--paused")
    recorder.tell("drop 1")
    assert "state: paused" in tenure("control", pid, "status").stdout
    tenure("control", pid, "resume")
    recorder.tell("drop 20")
    tenure("control", pid, "mark", "two words,", "--and\nmore")
    tenure("control", pid, "pause")
    recorder.tell("drop 300")
    tenure("control", pid, "resume")
    recorder.tell("hold 4000")
    assert "under way" in tenure("snapshot", pid).stderr
    assert "already being recorded" in failure("attach", pid, "-o", "second.tenure")
    tenure("control", pid, "stop")
    recorder.tell("drop 50000")
    assert "not being recorded" in failure("control", pid, "pause")
    assert recorder.finish()[0] == 0
    assert os.listdir() == [OUT]
    assert (crumbs(OUT), nodes(OUT)) == (20, 4000)
    assert {"text": "two words, --and more"} in sql(OUT, "SELECT text FROM marks")


def test_the_file_is_complete_after_the_duration(stage):
    recorder, _ = stage.record("-o", OUT, "--duration", "4")  # It includes the runtime's start.
    assert "Wrote" in read_line(recorder.stderr)
    assert report("summary", OUT)["complete"]
    recorder.stdin.write(b"exit 4\n")
    assert recorder.finish()[0] == 4


def test_snapshot_at_exit(stage):
    run("hold 500", options=["--snapshot-at-exit", "--allocations", "off"])
    assert report("summary", OUT)["snapshots"] == 1
    assert nodes(OUT) == 500


def test_snapshots_on_a_timer(stage):
    recorder, pid = stage.record("-o", OUT, "--snapshot-every", "100ms")
    wait_for(lambda: re.search(r"snapshots: ([3-9]|\d\d)", tenure("control", pid, "status").stdout))
    assert recorder.finish()[0] == 0
    assert report("summary", OUT)["snapshots"] >= 3


def test_snapshot_at_a_heap_size(stage):
    recorder, pid = stage.record("-o", OUT, "--snapshot-at-heap", "15MB", "--allocations", "off")
    recorder.tell("hold 100000", "collect")
    assert "snapshots: 0" in tenure("control", pid, "status").stdout
    recorder.tell("hold 300000", "collect")
    wait_for(lambda: "snapshots: 1" in tenure("control", pid, "status").stdout)
    assert recorder.finish()[0] == 0
    assert 300000 < nodes(OUT) <= 400000


def test_sampling_estimates_a_split_within_three_points(stage):
    run("split 1000000", options=["--allocations", "sampled"])
    assert report("summary", OUT)["estimated"]
    rows = report("stacks", OUT, "--type", "System.Byte[]")
    major, minor = (sum(row["bytes"] for row in rows if row["frames"][0] == f"Stage.Puppet.{name}")
                    for name in ("Major", "Minor"))
    assert major / (major + minor) == pytest.approx(0.9, abs=0.03)
    assert major + minor == pytest.approx(1008e6, rel=0.06)


@pytest.mark.parametrize("form", ["plain", "shell"])
def test_env_makes_a_service_record_itself(stage, form):
    text = tenure("env", "-o", "it's %p.journal", "--snapshot-at-exit", "--format", form).stdout
    if form == "plain":
        service = stage.puppet(env=dict(line.split("=", 1) for line in text.splitlines()), cwd="/")
    else:
        service = stage.puppet(before=["sh", "-c", text + 'exec "$@"', "sh"], cwd="/")
    service.tell("hold 60")
    tenure("snapshot", service.pid)
    assert service.finish() == (0, "")
    journal = f"it's {service.pid}.journal"
    assert count("allocations", journal, "Stage.Node") == nodes(journal) == 60
    assert report("summary", journal)["snapshots"] == 2


@pytest.mark.parametrize("version", [8, 10])
def test_the_sample_leaks_receipts(stage, version):
    done = tenure("run", "-o", OUT, "--snapshot-at-exit", "--", dotnet.host(version), SAMPLE, "1.5")
    orders = int(re.search(r"after (\d+) orders", done.stdout)[1])
    (row,) = report("stacks", OUT, "--type", "Shop.Receipt", "--live")[:1]
    assert row["frames"][0] == "Shop.Checkout.IssueReceipt"
    assert count("heap", OUT, "Shop.Receipt") == orders > 0


def test_installed_programs_find_their_files(stage, tmp_path):
    subprocess.run(["meson", "install", "--no-rebuild", "--quiet", "-C", TENURE.parents[2],
                    "--destdir", tmp_path / "root"], check=True)
    installed = next(tmp_path.glob("root/**/bin/tenure"))
    Path("link").symlink_to(installed)
    recorder, pid = stage.record("-o", OUT, program=tmp_path / "link")
    assert str(tmp_path / "root") in Path(f"/proc/{pid}/maps").read_text()
    assert recorder.finish()[0] == 0
    assert json.loads(next(tmp_path.glob("root/**/sample/Shop.runtimeconfig.json")).read_text())
