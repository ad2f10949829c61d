"""Budgets, on a real program whose allocations are known."""

import json
from pathlib import Path

import pytest

from support import dotnet
from support.tenure import failure, record, report, tenure

FILL = "method:Budget.Fill"
BUDGET = Path(__file__).with_name("Budget.cs")


@pytest.fixture(scope="module")
def lean(tmp_path_factory):
    return record(tmp_path_factory.mktemp("check") / "lean.tenure", dotnet.command(BUDGET),
                  "--snapshot-at-exit")


@pytest.fixture(scope="module")
def fat(lean):
    return record(lean.with_name("fat.tenure"), dotnet.command(BUDGET, "notes"),
                  "--snapshot-at-exit")


def verdicts(*arguments, status):
    rows = json.loads(tenure("check", *arguments, "--format", "json", status=status).stdout)
    return [(row["actual"], row["limit"], row["over"]) for row in rows]


def test_an_exact_budget_passes_twenty_runs_of_twenty(tmp_path):
    for _ in range(20):
        recording = record(tmp_path / "run.tenure", dotnet.command(BUDGET))
        assert verdicts(recording, "--type", "Budget.*", "--max-allocated", f"{FILL}=24000",
                        status=0) == [(24000, 24000, False)]


def test_one_more_allocation_fails_and_names_its_call_site(lean, fat):
    lines = tenure("check", fat, "--baseline", lean, "--max-allocated", f"{FILL}=+10%",
                   status=3).stdout.splitlines()
    culprit = lines[lines.index(f"Allocated bytes, {FILL}: call sites that grew") + 2]
    assert culprit.split() == ["+32.0", "kB", "+1,000", "Budget.Note", "Budget.Fill", "Budget.Main"]
    assert not any("Budget.Order" in line for line in lines)


def test_each_kind_of_budget(lean, fat):
    assert verdicts(fat, "--baseline", lean, "--max-objects", "type:Budget.*=+999",
                    "--max-live", "type:Budget.Note=31", "--max-collections", "gen:2=1",
                    status=3) == [(2000, 1999, True), (32, 31, True), (1, 1, False)]
    longest, total = verdicts(fat, "--max-pause", "0", "--max-total-pause", "1min", status=3)
    assert longest[0] == total[0] > 0 and (longest[2], total[2]) == (True, False)
    assert "two snapshots" in failure("check", fat, "--max-growth", "0")


def test_markdown(lean, fat):
    text = tenure("check", fat, "--baseline", lean, "--max-objects", "type:Budget.*=+0",
                  "--format", "markdown", status=3).stdout
    assert "| `Allocated objects, type:Budget.*` | 2,000 | 1,000 | 1,000 | OVER by 1,000 |" in text
    assert "| +32.0 kB | +1,000 | Budget.Note | Budget.Fill | Budget.Main |" in text


def test_growth(tmp_path):
    log = tmp_path / "growth.log"
    log.write_text("t 1 0 Node\ni 1\nr 0x100\no 0x100 1 24\ni 2\nr 0x100\n"
                   "o 0x100 1 24 0x200\no 0x200 1 40\n")
    assert verdicts(log, "--max-growth", "39", status=3) == [(40, 39, True)]
    assert tenure("report", "heap", log).stdout.splitlines()[1].split() == [
        "Node", "2", "64", "B", "64", "B", "+1"]


def test_incomplete_data_never_passes(tmp_path, lean):
    log = tmp_path / "damaged.log"
    log.write_text("t 1 0 Node\nn 1 1 1 24\n! 1 0x100 1\n! 1 0x200 99\n! 1 0x300 1\n")
    for inputs in ([log], [lean, "--baseline", log]):
        done = tenure("check", *inputs, "--max-allocated", "1GB", status=1)
        assert "The recording is incomplete" in done.stdout and "within" not in done.stdout


@pytest.mark.parametrize("budget", [
    [], ["--max-allocated", "lots"], ["--max-allocated", "+5%"], ["--max-allocated", "Shop=5"],
    ["--max-collections", "gen:3=1"], ["--baseline", "x", "--max-pause", "5%"]])
def test_wrong_usage(budget):
    failure("check", "x", *budget, status=2)


def test_a_baseline_is_the_process_of_the_same_name(lean, tmp_path):
    program = dotnet.build(BUDGET)
    busier = dotnet.build(Path(__file__).parents[1] / "profiler/programs/Ways.cs")
    both = tmp_path / "both.tenure"
    tenure("run", "-o", both, "--", "sh", "-c", '"$0" "$1"; "$0" "$2"',
           dotnet.host(), program, busier)
    assert "Ways" in report("summary", both)["command"]
    assert verdicts(lean, "--baseline", both, "--max-objects", "type:Budget.Order=+0",
                    status=0) == [(1000, 1000, False)]


def test_what_a_recording_lacks_is_said_and_not_shown_as_zero(lean, tmp_path):
    sampled = record(tmp_path / "sampled.tenure", dotnet.command(BUDGET), "--allocations=sampled")
    for option in (("--generation", "2"), ("--fate", "freed"), ("--min-age", "1ms")):
        assert "Sampled allocations have no" in failure("report", "allocations", sampled, *option)
        assert report("summary", sampled, *option)["allocated_bytes"] is None
    assert "The older of the two" in failure("report", "diff", sampled, lean)
    assert "No thread" in tenure("report", "allocations", lean, "--thread", 1).stderr
    paused = record(tmp_path / "paused.tenure", dotnet.command(BUDGET), "--paused")
    assert "was paused" in tenure("report", "allocations", paused).stdout
    assert report("summary", paused)["final_heap_bytes"] is None
    assert "was paused" not in tenure("report", "allocations", lean).stdout


def test_a_finding_is_explained_under_its_row(lean):
    lines = tenure("report", "gc-findings", lean).stdout.splitlines()
    row = next(number for number, line in enumerate(lines) if "was induced" in line)
    assert lines[row + 1].startswith("    The longest came from Budget.Main.")
