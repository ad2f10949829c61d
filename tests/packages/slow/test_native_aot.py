"""Programs that were compiled ahead of time, and so load no profiler."""

import shutil
import subprocess

import pytest

from support import dotnet
from support.stage import PUPPET, Stage
from support.tenure import failure, report, tenure

PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>
  <PublishAot>true</PublishAot><InvariantGlobalization>true</InvariantGlobalization>
</PropertyGroup></Project>"""


def publish(folder, has_events):
    shutil.copy(PUPPET, folder)
    (folder / "Puppet.csproj").write_text(PROJECT)
    subprocess.run([dotnet.csc()[0], "publish", "-o", "out", "--disable-build-servers",
                    f"-p:EventSourceSupport={str(has_events).lower()}"], cwd=folder, check=True)
    return folder / "out/Puppet"


@pytest.fixture(scope="module")
def with_events(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("events"), True)


@pytest.fixture
def stage():
    with Stage() as opened:
        yield opened


def test_a_native_program_runs_on_and_is_named_as_the_cause(with_events, tmp_path):
    done = tenure("run", "-o", tmp_path / "out.tenure", with_events, "hold 3", "sum", "exit 7",
                  status=7)
    assert done.stdout == "done\n6\n" and "Native AOT" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_native_program_is_read_through_eventpipe(with_events, stage, tmp_path):
    puppet = stage.start(with_events)
    puppet.tell("hold 1234")
    assert "EventPipe" in tenure("snapshot", puppet.pid, "-o", tmp_path / "heap.tenure").stderr
    assert (1234, 1234 * 40) in [(row["objects"], row["bytes"])
                                 for row in report("heap", tmp_path / "heap.tenure")]
    recorder = stage.attach(puppet.pid, "-o", tmp_path / "events.tenure")
    puppet.tell("drop 1000000", "collect", "collect")
    recorder.terminate()
    assert recorder.finish()[0] == 0
    summary = report("summary", tmp_path / "events.tenure")
    assert summary["induced_collections"] == 2
    assert summary["allocated_bytes"] == pytest.approx(24e6, rel=0.4)
    assert "NULL" not in [row["type"] for row in report("allocations", tmp_path / "events.tenure")]
    assert puppet.tell("sum") == str(1234 * 1233)


def test_a_native_program_without_events_is_told_how_to_get_them(stage, tmp_path):
    puppet = stage.start(publish(tmp_path, False))
    puppet.tell("pid")
    assert "EventSourceSupport" in failure("snapshot", puppet.pid, cwd=tmp_path)
