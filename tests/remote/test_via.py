"""Recording through a command that carries standard streams."""

import fcntl
import json
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from support.stage import (COLLECT, LIBRARY, count, nodes, puppet_command, read_line, read_proc,
                           wait_for)
from support.tenure import TENURE, losses, report, report_so_far, sql

VIA = shlex.quote(str(COLLECT))
RELAYED = f"exec {shlex.join([sys.executable, str(Path(__file__).with_name('relay.py'))])} {VIA}"
# Like ssh, it joins its arguments and has a shell read them again.
LIKE_SSH = f"""sh -c 'echo "Welcome!"; echo Be good. >&2; PATH={COLLECT.parent}:$PATH
exec sh -c "$*"' ssh"""


def run(stage, *arguments, **options):
    """Tenure's exit status, output and errors."""
    actor = stage.start(TENURE, *arguments, **options)
    output, errors = actor.communicate(timeout=120)
    return actor.returncode, output.decode(), errors.decode()


def is_running(pid):
    return read_proc(pid, "stat").rpartition(") ")[2][:1] not in ("", "Z")


def test_a_run_is_exact_and_can_be_steered(stage):
    recorder, pid = stage.record("--via", LIKE_SSH, "-o", "run.tenure")
    recorder.tell("hold 3000", "drop 500")
    assert run(stage, "control", "--via", VIA, pid, "mark", "it's $HOME")[0] == 0
    assert "of the recording under way" in run(stage, "snapshot", "--via", VIA, pid)[2]
    assert run(stage, "control", "--via", VIA, pid, "pause")[0] == 0
    assert "state: paused" in run(stage, "control", "--via", VIA, pid, "status")[1]
    recorder.tell("drop 77")
    assert run(stage, "control", "--via", VIA, pid, "resume")[0] == 0
    first, second = recorder.tell("children").split()
    recorder.tell("complain")
    recorder.stdin.write(b"exit 7\n")
    status, errors = recorder.finish()
    assert status == 7 and errors.startswith("complaint\n") and "Be good" not in errors
    for process, crumbs in (pid, 500), (first, 111), (second, 222):
        assert count("allocations", "run.tenure", "Stage.Crumb", "--pid", process) == crumbs
    assert nodes("run.tenure", "--pid", pid) == 3000
    assert {"text": "it's $HOME"} in sql("run.tenure", "SELECT text FROM marks")
    assert losses("run.tenure") == []


def test_arguments_input_and_output_pass_unchanged(stage):
    words = ["two words", "$HOME", "; exit 9", "'", "", "line\nbreak", "*"]
    data = os.urandom(3 << 20)
    actor = stage.start(TENURE, "run", "--via", LIKE_SSH, "-C", "/usr", "--", "sh", "-c",
                        'printf "%s|" "$PWD" "$@"; cat; exit 5', "sh", *words)
    output, errors = actor.communicate(data, timeout=120)
    assert output == "|".join(["/usr", *words, ""]).encode() + data
    assert actor.returncode == 5 and b"started no .NET runtime" in errors


def test_no_output_is_lost_to_a_pipe_that_does_not_block(stage):
    def shrink_and_unblock():
        fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 4096)
        os.set_blocking(1, False)

    assert run(stage, "run", "--via", VIA, "--", "seq", "200000", preexec_fn=shrink_and_unblock)[
        1].split() == [str(number + 1) for number in range(200_000)]


def test_signals_reach_the_program_and_spare_the_transport(stage):
    recorder, _ = stage.record("--via", RELAYED, "-o", "run.tenure")
    recorder.tell("catch-signals")
    os.killpg(recorder.pid, signal.SIGINT)
    assert read_line(recorder.stdout) == "SIGINT"
    recorder.terminate()
    assert read_line(recorder.stdout) == "SIGTERM"
    assert recorder.finish()[0] == 0 and losses("run.tenure") == []


def test_ps_attach_and_snapshot(stage):
    puppet = stage.puppet("hold 1234")
    listed = json.loads(run(stage, "ps", "--via", LIKE_SSH, "--format", "json")[1])
    assert [(row["name"], row["state"]) for row in listed if row["pid"] == puppet.pid] == [
        ("Puppet", "ready")]
    status, name, _ = run(stage, "snapshot", puppet.pid, "--via", LIKE_SSH)
    assert status == 0 and name.startswith("Puppet-") and nodes(name.strip()) == 1234
    assert run(stage, "snapshot", puppet.pid, "--via", VIA, "--eventpipe", "-o", "e.tenure")[0] == 0
    assert nodes("e.tenure") == 1234

    recorder = stage.attach(puppet.pid, "--via", VIA, "-o", "attached.tenure")
    puppet.tell("collect", "collect")
    os.killpg(recorder.pid, signal.SIGINT)
    assert recorder.finish()[0] == 0 and losses("attached.tenure") == []
    assert len(report("gcs", "attached.tenure")) == 2
    status, _, errors = run(stage, "attach", os.getpid(), "--via", VIA)
    assert status == 1 and "is not a .NET process" in errors


@pytest.mark.parametrize("via, message", [
    ("env PATH=/nowhere", "finds no tenure-collect"),
    ("no-such-transport host", "no-such-transport: not found"),
    ("echo Hello; echo Permission denied >&2; exit 255;", ": Permission denied"),
    ("false", "it exited with status 1"),
    (r"printf '\2tenure-collect link 0.0.1\n'; cat >/dev/null; :", "tenure-collect 0.0.1, and"),
    (f"yes | head -c 2000000; {VIA}", "is not tenure-collect"),
    (f"""{shlex.quote(sys.executable)} -c 'import pty, sys; pty.spawn(sys.argv[1:])
print("Connection closed.")' {VIA}""",
     "leave out -t"),
], ids=["missing", "no transport", "refused", "silent", "version", "noise", "terminal"])
def test_each_failure_gets_one_line(stage, via, message):
    status, output, errors = run(stage, "run", "--via", via, "-o", "run.tenure", "--", "true")
    assert (status, output, errors.count("\n")) == (1, "", 1) and message in errors
    assert os.listdir() == []


# The shell would die of SIGPIPE, and `read` would return at the end of its input.
CHATTER = """echo $$ > program.pid
"$@" "drop 4321" pid "churn 1" sleep &
(while :; do echo out; echo error >&2; echo >> beats; sleep 0.02; done) &
read line; kill 0"""


@pytest.mark.parametrize("fate", ["cut", "collector killed", "silent"])
def test_a_dropped_link_leaves_a_recording_and_a_running_program(stage, fate):
    recorder = stage.start(TENURE, "run", "--via", RELAYED, "-o", "run.tenure", "--",
                           "sh", "-c", CHATTER, "sh", *puppet_command())
    while not (pid := read_line(recorder.stdout)).isdigit():
        assert pid
    stage.callback(os.killpg, int(Path("program.pid").read_text()), signal.SIGKILL)
    relay, collector = map(int, Path("relay.pids").read_text().split())
    wait_for(lambda: any(row["type"] == "Stage.Crumb" and row["objects"] >= 4321
                         for row in report_so_far("allocations", "run.tenure") or []))
    os.kill(*{"cut": (relay, signal.SIGKILL), "collector killed": (collector, signal.SIGKILL),
              "silent": (relay, signal.SIGUSR1)}[fate])
    recorder.wait(timeout=60)
    status, errors = recorder.finish()
    assert status == 1 and "Lost the link through" in errors.splitlines()[-1]
    assert "breaks off" in losses("run.tenure")[0]
    assert count("allocations", "run.tenure", "Stage.Crumb") >= 4321

    wait_for(lambda: not is_running(collector))
    beats = Path("beats").stat().st_size
    wait_for(lambda: Path("beats").stat().st_size > beats + 10)
    wait_for(lambda: "not recording" in run(stage, "control", pid, "status")[1])


def test_a_flatpak_uses_its_own_collector_on_the_host(stage, tmp_path):
    """The stand-in for flatpak-spawn stays in the sandbox, but leaves /app behind."""
    files, tools = tmp_path / "host files", tmp_path / "tools"
    (files / "bin").mkdir(parents=True)
    tools.mkdir()
    for path in TENURE, TENURE.with_name("tenure-cli"), COLLECT, LIBRARY:
        shutil.copy(path, files / "bin")
    Path("info").write_text(f"[Application]\nname=Tenure\n\n[Instance]\napp-path={files}\n")
    (tools / "flatpak-spawn").write_text('#!/bin/sh\necho "$@" >> spawned; shift; exec "$@"\n')
    (tools / "flatpak-spawn").chmod(0o755)
    sandbox = ["bwrap", "--ro-bind", "info", "/.flatpak-info", "--ro-bind", files, "/app"]
    for entry in Path("/").iterdir():
        sandbox += ["--dev-bind-try", entry, entry] if entry.name != "app" else []
    if shutil.which("bwrap") is None or stage.start(*sandbox, "true").wait() != 0:
        pytest.skip("no sandbox can be made here")
    path = {"PATH": f"{tools}:{os.environ['PATH']}"}
    recorder = stage.start(*sandbox, "/app/bin/tenure", "run", "-o", "run.tenure", "--",
                           *puppet_command(), "drop 321", env=path)
    assert recorder.finish()[0] == 0
    assert count("allocations", "run.tenure", "Stage.Crumb") == 321
    assert Path("spawned").read_text() == f"--host {files}/bin/tenure-collect serve\n"
    variables = stage.start(*sandbox, "/app/bin/tenure", "env", env=path).stdout.readall().decode()
    assert f"CORECLR_PROFILER_PATH={files}/bin/{LIBRARY.name}\n" in variables
