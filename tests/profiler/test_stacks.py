"""Cached stacks against the runtime's own walk, in real programs and while code unloads."""

import pytest

from profiler import subject
from support import dotnet
from support.tenure import report


def test_compiler(journal, tmp_path):
    subject.run([*dotnet.csc(), "-nologo", "-nostdlib", "-unsafe", f"-out:{tmp_path}/Known.dll",
                 *dotnet.references(dotnet.framework(10)[1]), subject.PROGRAMS / "Known.cs"],
                output=journal, check_stacks=1)
    subject.check_agreement(subject.imported(journal), 100_000)


def test_powershell(journal, tmp_path):
    found = sorted(dotnet.CACHE.glob("powershell/**/pwsh.dll"))
    if not found:
        pytest.skip("PowerShell is not installed")
    script = "1..2000 | % { [pscustomobject]@{ N = $_; T = \"n$_\" } } | Sort-Object T "
    script += "| ConvertTo-Json"
    subject.run([dotnet.host(), found[0], "-NoProfile", "-Command", script],
                env={"HOME": str(tmp_path), "DOTNET_ROLL_FORWARD": "Major",
                     "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"},
                output=journal, check_stacks=1)
    subject.check_agreement(subject.imported(journal), 200_000)


def test_a_full_cache_starts_afresh_without_waiting_for_a_collection(journal):
    program = dotnet.build(subject.PROGRAMS / "ManyStacks.cs")
    subject.run([dotnet.host(), program], output=journal,
                env={"DOTNET_GCgen0size": "0x10000000", "DOTNET_TieredCompilation": "0"})
    recording = subject.imported(journal)
    counts = subject.counts("allocations", recording)
    assert (counts["Leaf"], counts["Common"]) == (2 ** 19, 3_500_000)
    assert report("gcs", recording) == []
    assert 2 ** 19 < int(subject.properties(recording)["stacks_walked"]) < 2 ** 19 + 50_000


def test_samples_of_a_web_server(journal):
    server = dotnet.build(subject.PROGRAMS / "Server.cs", web=True)
    subject.run([dotnet.host(), server, "30000"], output=journal, check_stacks=1,
                allocations="sampled")
    # Few samples fall on many stacks, which also change as the JIT optimizes.
    subject.check_agreement(subject.imported(journal), 500, walked_share=3 / 4)


def test_web_server_under_load(journal):
    server = dotnet.build(subject.PROGRAMS / "Server.cs", web=True)
    subject.run([dotnet.host(), server, "6000"], output=journal, check_stacks=1,
                snapshot_interval_ms=700)
    recording = subject.imported(journal)
    subject.check_agreement(recording, 200_000)
    assert report("summary", recording)["complete"]


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_code_that_unloads_keeps_its_own_names(journal, version):
    subject.run(subject.command("Target", version), output=journal, check_stacks=1,
                input=f"{subject.plugins_order(60)}\nemit 300\n", snapshot_interval_ms=20)
    check_unloaded_names(subject.imported(journal))


def check_unloaded_names(recording):
    for space in ("First", "Second"):
        found = subject.stacks(recording, f"{space}.Part")
        assert {frames[0] for frames in found} == {f"{space}.Entry.Run"}
        assert sum(found.values()) == 300
        assert subject.counts("allocations", recording)[
            f"System.Collections.Generic.List<{space}.Part>"] == 30
    assert subject.stacks(recording, "Target.Item") == {
        (f"Emitted{number}", "Target.Program.Emit", "Target.Program.Main"): 3
        for number in range(300)}
    assert subject.properties(recording)["stacks_disagreed"] == "0"


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_samples_have_stacks_and_estimate_the_bytes(journal, version):
    subject.run(subject.command("Target", version), output=journal, allocations="sampled",
                check_stacks=1, input="mix 6000\n")
    recording = subject.imported(journal)
    subject.check_agreement(recording, 1000)
    assert "metadata_borrowed" not in subject.properties(recording)
    assert report("summary", recording)["estimated"]
    found = {(row["type"], *row["frames"]): row["bytes"] for row in report("stacks", recording)}
    heavy = found["Target.Heavy", "Target.Program.MakeHeavy", "Target.Program.Main"]
    light = found["Target.Light", "Target.Program.MakeLight", "Target.Program.Main"]
    assert heavy + light == pytest.approx(6000 * 1000 * 72, rel=0.08)
    assert light / (heavy + light) == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_samples_of_ever_new_stacks_are_thinned_without_bias(journal, version):
    subject.run([*subject.command("ManyStacks", version), "wide"], output=journal,
                allocations="sampled")
    recording = subject.imported(journal)
    true_bytes = 2 ** 17 * 2024
    (row,) = report("allocations", recording, "--type", "Leaf[]")
    # Five standard deviations of the 1,300 samples that are kept.
    assert row["bytes"] == pytest.approx(true_bytes, rel=0.14)
    walked = int(subject.properties(recording)["stacks_walked"])
    assert walked == pytest.approx(true_bytes / 102400 / 2, rel=0.2)
