"""The views of a real recording of calls, and the summaries for VSPerfReport's users."""

import csv
import time
from pathlib import Path

import pytest

from support import dotnet
from support.tenure import record, report, tenure

OVEN = "Bakery.Oven."
LOAF_BYTES = 24
BAKERY = Path(__file__).with_name("Bakery.cs")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("calls") / "bakery.tenure", dotnet.command(BAKERY),
                  "--calls")


@pytest.fixture(scope="module")
def functions(recording):
    return {row["function"]: row for row in report("functions", recording)}


@pytest.fixture(scope="module")
def summaries(recording):
    tenure("report", "all", recording, "-o", recording.parent / "all", "--format", "csv")
    return lambda name: recording.parent / "all" / f"bakery_{name}Summary.csv"


def read(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_calls_are_counted_as_the_source_makes_them(functions):
    expected = {"Rise<T>": 4, "Weights": 2, "Bake": 2, "Bake λ": 1500, "Bake λ2": 1500,
                "Bake.Shape": 1500}
    assert {name: functions[OVEN + name]["calls"] for name in expected} == expected
    assert not [name for name in functions if "__" in name]


def test_time_is_running_or_blocked(functions):
    warm, knead = functions[OVEN + "Warm"], functions[OVEN + "Knead"]
    assert warm["exclusive_blocked_ms"] > 190 and warm["exclusive_running_ms"] < 20
    assert knead["exclusive_ms"] > 95 and knead["exclusive_running_ms"] > 5
    for row in functions.values():
        assert row["inclusive_running_ms"] + row["inclusive_blocked_ms"] == pytest.approx(
            row["inclusive_ms"], abs=1e-5)


def test_bytes_stand_beside_calls_although_linq_is_between(recording):
    path, rows = [], {}
    for row in report("call-tree", recording, "--leaves", "types"):
        path[row["depth"]:] = [row["name"].removeprefix(OVEN)]
        rows[" > ".join(path)] = row
    shape = "Bakery.Program.Main > Bake > Bake λ2 > Bake.Shape"
    assert (rows[shape]["calls"], rows[shape]["inclusive_bytes"]) == (1500, 1500 * LOAF_BYTES)
    assert rows[shape + " > Bakery.Loaf"]["inclusive_objects"] == 1500
    assert not [path for path in rows if "Rise<T> > Rise<T>" in path]
    assert sum(row["inclusive_bytes"] for row in rows.values() if row["depth"] == 0) == report(
        "summary", recording)["allocated_bytes"]


def test_stacks_keep_every_frame_and_are_selected_by_source_names(recording):
    (stack,) = report("stacks", recording, "--type", "Bakery.Loaf", "--method", OVEN + "Bake λ2")
    assert stack["frames"][:2] == [OVEN + "Bake.Shape", OVEN + "Bake λ2"]
    assert stack["frames"][2].startswith("System.Linq.")


def test_comparison_finds_the_longer_wait(recording, functions, tmp_path):
    """A busy machine wakes a sleeper late, so only the least is known of each wait."""
    before_ms = functions[OVEN + "Warm"]["exclusive_blocked_ms"]
    start = time.monotonic()
    slow = record(tmp_path / "slow.tenure", dotnet.command(BAKERY, int(before_ms) + 1000),
                  "--calls")
    most_ms = (time.monotonic() - start) * 1000
    grown = report("compare", recording, slow)[0]
    assert grown["name"] == OVEN + "Warm"
    after_ms, = (row["exclusive_blocked_ms"] for row in report("functions", slow)
                 if row["function"] == grown["name"])
    assert before_ms + 980 < after_ms < most_ms
    assert grown["exclusive_blocked_ms_delta"] == pytest.approx(after_ms - before_ms, abs=0.01)


def test_summaries_have_the_original_headings(summaries):
    shape = next(row for row in read(summaries("Function"))
                 if row["Function Name"] == OVEN + "Bake.Shape")
    assert [shape[key] for key in ("Number of Calls", "Exclusive Bytes", "Module Name")] == [
        "1500", str(1500 * LOAF_BYTES), "Bakery"]
    assert shape["Source File"].endswith("Bakery.cs")
    assert float(shape["Avg Elapsed Inclusive Time"]) == pytest.approx(
        float(shape["Elapsed Inclusive Time"]) / 1500, abs=1e-6)
    process = read(summaries("CallTree"))[0]
    assert (process["Level"], process["Elapsed Inclusive Time %"]) == ("0", "100")
    loaf = next(row for row in read(summaries("Lifetime")) if row["Class Name"] == "Bakery.Loaf")
    assert [loaf[key] for key in ("Instances", "Instances Alive At End",
                                  "Gen 0 Instances Collected")] == ["1500", "1000", "500"]
    types = read(summaries("Type"))
    first = next(i for i, row in enumerate(types) if row["Name"] == "Bakery.Loaf")
    assert [(row["Level"], row["Name"], row["Inclusive Allocations"])
            for row in types[first:first + 2]] == [
        ("0", "Bakery.Loaf", "1500"), ("1", OVEN + "Bake.Shape", "1500")]


@pytest.mark.parametrize("name", ["Function", "CallerCallee", "CallTree", "Module", "Process",
                                  "Thread", "Marks", "Type", "Lifetime"])
def test_each_summary_reads_back(summaries, name):
    assert len(report("summary-table", summaries(name))) == len(read(summaries(name)))


@pytest.mark.parametrize("name", ["Function", "CallerCallee", "CallTree"])
def test_totals_read_back(summaries, functions, name, tmp_path):
    def figures(rows, key):
        return {row["function"]: row[key] for row in rows if row[key]}

    assert figures(report("functions", summaries(name)), "calls") == figures(
        functions.values(), "calls")
    if name != "Function":
        timed = tmp_path / "timed.csv"
        timed.write_text(summaries(name).read_text().replace("clusive Time,", "clusive Time (ms),"))
        assert figures(report("functions", timed), "exclusive_ms") == figures(
            functions.values(), "exclusive_ms")
