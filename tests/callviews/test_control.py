"""Tenure.Control, packed and then used by a program that was written for CLR Profiler."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import dotnet
from support.tenure import SOURCE, TENURE, lacks_only_pauses, report, tenure

PROJECT = """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>{framework}</TargetFramework>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="CLRProfilerControl" />
  </ItemGroup>
</Project>
"""
LEGACY = Path(__file__).with_name("Legacy.cs")


def run_sdk(folder, *arguments):
    environment = os.environ | {"NUGET_PACKAGES": str(folder / "packages"), "DOTNET_NOLOGO": "1",
                                "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_TieredPGO": "0"}
    done = subprocess.run(
        [dotnet.csc()[0], *arguments, "--source", folder / "feed", "--disable-build-servers"],
        env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Built for the SDK's own framework, as any other would have to be downloaded."""
    folder = tmp_path_factory.mktemp("control")
    (folder / "feed").mkdir()
    framework = f"net{dotnet.csc()[1].parents[2].name.split('.')[0]}.0"
    run_sdk(folder, "pack", SOURCE / "data/control", "-o", folder / "feed", "--artifacts-path",
            folder / "artifacts", f"-p:OldestFramework={framework}")
    old, new = re.search(r"```diff\n-(.*)\n\+(.*)\n```",
                         (SOURCE / "docs/control.md").read_text()).groups()
    project = folder / "legacy/Legacy.csproj"
    project.parent.mkdir()
    project.write_text(PROJECT.format(framework=framework).replace(old, new))
    shutil.copy(LEGACY, project.parent)
    run_sdk(folder, "build", project, "-o", folder / "bin")
    return [dotnet.csc()[0], folder / "bin/Legacy.dll"]


def check_marks_and_snapshot(recording):
    marks = [mark["text"] for mark in report("marks", recording)]
    assert [text for text in marks if "{0}" in text or "made" in text] == [
        "größe {0}", "made 100 of each"]
    heap = {row["type"]: row["objects"] for row in report("heap", recording, "--snapshot", 1)}
    assert (heap["Seen"], heap["Unseen"]) == (100, 100), "it waited for the snapshot"


def test_it_does_nothing_alone(program):
    done = subprocess.run(program, capture_output=True, text=True, check=True,
                          env=os.environ | {"OMV_KILLPROCESS_MARKER": "größe\n{0}"})
    assert done.stdout.splitlines() == ["False False False"] * 3 + ["done"]


def test_a_program_moves_over_by_one_line(program, tmp_path):
    recording = tmp_path / "legacy.tenure"
    done = tenure("run", "--calls", "-o", recording, "--", *program)
    assert done.stdout.splitlines() == [
        "True True True", "True False False", "True True True", "done"]
    check_marks_and_snapshot(recording)
    allocated = {row["type"]: row["objects"] for row in report("allocations", recording)}
    assert (allocated["Seen"], allocated.get("Unseen")) == (100, None)
    calls = {row["function"]: row["calls"] for row in report("functions", recording)}
    assert (calls["Legacy.Counted"], calls.get("Legacy.Uncounted")) == (100, None)


def test_the_kill_marker_ends_a_whole_recording(program, tmp_path):
    done = tenure("run", "-o", tmp_path / "cut.tenure", "--", *program, status=1,
                  env=os.environ | {"OMV_KILLPROCESS_MARKER": "größe\n{0}"})
    assert done.stdout.splitlines() == ["True True False", "True False False", "True True False"]
    assert lacks_only_pauses(tmp_path / "cut.tenure")


def test_it_finds_a_profiler_that_attaches_later_to_the_oldest_runtime(tmp_path):
    program = dotnet.build(LEGACY, *dotnet.CONTROL_API)
    recording = tmp_path / "attached.tenure"
    with subprocess.Popen([dotnet.host(8), program, "wait"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as target:
        assert target.stdout.readline() == "False False False\n"
        with subprocess.Popen([TENURE, "attach", str(target.pid), "-o", recording],
                              stderr=subprocess.PIPE, text=True) as attach:
            attach.stderr.readline()
            assert target.communicate("\n", timeout=120)[0].endswith("done\n")
            attach.communicate(timeout=120)
    check_marks_and_snapshot(recording)
