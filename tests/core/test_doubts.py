"""What a real recording did not see is marked, and never lets a budget pass."""

import json
from pathlib import Path

import pytest

from support import dotnet
from support.tenure import record, report, tenure

ITEMS = ("--type", "Hidden.Item")


def hide(path, *arguments, options=(), env=(), version=10):
    program = dotnet.build(Path(__file__).with_name("Hidden.cs"), *dotnet.CONTROL_API)
    return record(path, ["env", *env, dotnet.host(version), program, *arguments],
                  "--snapshot-at-exit", *options)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return hide(tmp_path_factory.mktemp("doubts") / "whole.tenure")


@pytest.fixture(scope="module")
def paused(whole):
    return hide(whole.with_name("paused.tenure"), "pause")


def judge(*arguments, status):
    [row] = json.loads(tenure("check", *arguments, "--format", "json", status=status).stdout)
    assert row["over"] == {0: False, 1: None, 3: True}[status]
    return row["actual"], row["doubt"]


def test_a_pause_marks_every_figure_incomplete(paused, tmp_path):
    summary = report("summary", paused)
    assert (summary["complete"], summary["final_heap_bytes"]) == (False, None)
    for view in (["allocations", "--measure", "live"], ["timeline"], ["ages"], ["lifetimes"]):
        assert "Incomplete: Recording was paused" in tenure("report", *view, paused).stdout
    tenure("export", "speedscope", paused, "--measure", "live", "-o", tmp_path / "live.json")
    assert "(incomplete)" in (tmp_path / "live.json").read_text()
    tenure("export", "clr-log", paused, "-o", tmp_path / "paused.log")
    assert report("summary", tmp_path / "paused.log")["complete"] is False


def test_the_timeline_has_the_heap_that_grew_in_a_pause(paused):
    assert report("timeline", paused)[-1]["heap_bytes"] >= 100000 * (24 + 8)
    during = report("timeline", paused, "--from", "Recording paused", "--to", "Recording resumed")
    assert {row["allocated_bytes"] for row in during} == {None}


def test_a_budget_passes_only_outside_a_pause(paused, whole):
    budget = (*ITEMS, "--max-objects", "1005")
    assert "was paused" in judge(paused, *budget, status=1)[1]
    assert judge(whole, "--baseline", paused, *budget, status=1)[1].startswith("Baseline")
    assert judge(paused, *budget, "--from", "Recording resumed", status=0) == (1005, None)
    assert judge(paused, *ITEMS, "--max-objects", "1004", status=3) == (1005, None)
    assert judge(paused, "--max-collections", "100", status=0)[0] >= 2


def test_a_snapshot_has_the_objects_of_a_pause_but_not_their_methods(paused):
    assert judge(paused, "--max-live", "type:Hidden.Unseen=2400000", status=0) == (2400000, None)
    assert "was paused" in judge(paused, "--max-live", "method:Hidden.Keep=1kB", status=1)[1]


@pytest.mark.parametrize("arguments, doubt", [
    (["--max-objects", "method:Hidden.Smal=5"], "No method matches"),
    (["--max-objects", "type:Hidden.Items=5"], "No type matches"),
    (["--max-live", "type:Hidden.Items=5"], "No type matches"),
    (["--max-objects", "5", "--type", "Nothing"], "No type matches"),
    (["--max-objects", "5", "--thread", "1"], "No thread"),
    (["--max-collections", "0", "--from", "60min"], "holds none of the recording")])
def test_a_scope_that_matches_nothing_does_not_pass(whole, arguments, doubt):
    actual, reason = judge(whole, *arguments, status=1)
    assert actual == 0 and doubt in reason


def test_a_type_may_be_absent_if_none_is_allowed_or_it_was_there_before(whole, tmp_path):
    assert judge(whole, "--max-objects", "type:Hidden.Unseen=0", status=0) == (0, None)
    judge(whole, "--max-objects", "type:Hidden.Item=0", status=3)
    before = hide(tmp_path / "before.tenure", "keep")
    assert judge(whole, "--baseline", before, "--max-objects", "type:Hidden.Unseen=+0",
                 status=0) == (0, None)


def test_an_exclusion_may_match_nothing(whole):
    assert judge(whole, *ITEMS, "--type", "!Nothing", "--max-objects", "1005", status=0)[0] == 1005


@pytest.mark.parametrize("version", [8, 10])
def test_an_inlined_method_passes_only_if_its_hosts_would(version, tmp_path):
    whole = hide(tmp_path / "whole.tenure", version=version)
    actual, doubt = judge(whole, *ITEMS, "--max-objects", "method:Hidden.Small=1000", status=1)
    assert actual == 1 and "Hidden.Small may have been inlined" in doubt
    judge(whole, *ITEMS, "--max-objects", "method:Hidden.Small=1001", status=0)
    assert judge(whole, *ITEMS, "--max-objects", "method:Hidden.Hot=1000", status=0)[0] == 1000
    assert judge(whole, *ITEMS, "--max-objects", "method:Hidden.*=1005", status=0) == (1005, None)
    assert "where System." in judge(whole, "--max-objects", "method:System.GC.*=9", status=1)[1]


def test_a_tail_call_hides_its_caller_unless_that_is_never_inlined(whole):
    assert judge(whole, *ITEMS, "--max-objects", "method:Hidden.Jump=1", status=1)[0] == 1
    assert judge(whole, *ITEMS, "--max-objects", "method:Hidden.Stay=2", status=0) == (2, None)


def test_nothing_is_known_of_inlining_in_precompiled_code_or_in_samples(whole, tmp_path):
    budget = ("--max-objects", "method:System.AppContext.Setup=+0", "--baseline")
    assert "DOTNET_ReadyToRun=0" in judge(whole, *budget, whole, status=1)[1]
    compiled = hide(tmp_path / "compiled.tenure", env=["DOTNET_ReadyToRun=0"])
    assert judge(compiled, *budget, compiled, status=0)[0] > 0
    sampled = hide(tmp_path / "sampled.tenure", options=("--allocations", "sampled"))
    assert "who allocated" in judge(sampled, "--max-live", "method:Hidden.*=1kB", status=1)[1]
