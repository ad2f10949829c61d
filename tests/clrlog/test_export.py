"""A recording that is written as a log reads back with the same figures."""

import subprocess
from pathlib import Path

import pytest

from clrlog.logs import WHOLE, by_type, figures, generate, load, notes, save, text
from support import dotnet
from support.tenure import BUILD, failure, report, sql, tenure

KEEPER = Path(__file__).parent / "Keeper.cs"


def export(kind, source, *filters):
    out = source.with_name(f"exported-{kind}")
    tenure("export", kind, source, "-o", out, "--force", *filters)
    return out


def stored(source):
    tenure("import", source, "-o", source.with_suffix(".tenure"))
    return source.with_suffix(".tenure")


def unordered(rows, *ignored):
    return sorted(repr([row[key] for key in row if key not in ignored]) for row in rows)


def stacks(store, *filters):
    """Empty if the recording lacks them."""
    done = tenure("report", "stacks", store, *filters, "--format", "csv", status=None)
    assert done.returncode in (0, 1)
    return sorted(done.stdout.splitlines())


def describe(store):
    """All that a log is to keep."""
    summary = report("summary", store)
    found = {"summary": {key: summary[key] for key in summary if key != "source"},
             "marks": [(int(row["time_ms"]), row["text"]) for row in report("marks", store)],
             "collections": sql(store, "SELECT * FROM collections ORDER BY number")}
    found["summary"]["duration_ms"] = int(summary.get("duration_ms") or 0)
    for measure in ("allocated", "live", "relocated", "finalized", "critical-finalized", "handles",
                    "surviving-handles", "destroyed-handles", "compiled", "assemblies", "calls",
                    "blocked"):
        found[measure] = stacks(store, "--measure", measure)
    if summary["estimated"]:
        # Estimated counts are rounded row by row, and a log joins rows of one millisecond.
        del found["summary"]["allocated_objects"]
        found["allocated"] = unordered(report("stacks", store), "objects")
    for number in range(1, (summary["snapshots"] or 0) + 1):
        found[number] = (
            unordered(report("heap", store, "--snapshot", number)),
            stacks(store, "--measure", "snapshot", "--snapshot", number),
            by_type(store, "--measure", "snapshot", "--snapshot", number, "--new-since", 1))
    return found


def assert_reads_back(store):
    copy = stored(export("clr-log", store))
    expected, found = describe(store), describe(copy)
    for key in expected:
        assert found[key] == expected[key], key
    return copy


def test_every_record(tmp_path):
    store = stored(load(tmp_path, WHOLE))
    copy = assert_reads_back(store)
    assert report("roots", copy, "--type", "*") == report("roots", store, "--type", "*")


@pytest.mark.parametrize("allocations, seed", [(4000, 5), (40000, 6)])
def test_generated_logs(tmp_path, allocations, seed):
    assert_reads_back(stored(generate(tmp_path, allocations, seed)[0]))


def test_the_figures_do_not_rest_on_tenures_own_lines(tmp_path):
    log = load(tmp_path, WHOLE)
    lines = export("clr-log", log).read_text().splitlines(keepends=True)
    plain = save(tmp_path, "".join(line for line in lines if line[0] != "~"), "plain.log")
    keys = ("allocated_bytes", "relocated_bytes", "final_heap_bytes", "finalized_objects",
            "collections", "induced_collections", "total_pause_ms", "handles_surviving",
            "snapshots", "complete")
    assert figures(plain, *keys) == figures(log, *keys)
    assert r" 0 Caf\u00e9\u0416 []" in plain.read_text()


@pytest.mark.parametrize("records", [
    pytest.param("", id="nothing"),
    pytest.param("a 16 2\na 32 2\na 48 3\nu 48 16 32\ng 1 0 0\ni 5\na 48 4\n", id="no bounds"),
    pytest.param("n 5 1 1 8\na 16 3\na 16 2\na 99 5\ni 9\na 16 4\n", id="overwritten"),
    pytest.param("h 1 8 0 1\nh 1 8 0 0\ni 4\nh 1 8 0 1\nh 1 16 0 1\ni 8\nj 1 8 1\nj 1 99 0\n",
                 id="handles reused"),
    pytest.param("h 1 8 0 1\nh 1 8 0 1\nj 1 8 1\n", id="a handle reused at once"),
    pytest.param("a 64 2\nu 64 16 16\ng 1 0 0\na 16 3\n", id="moved, then overwritten"),
    pytest.param("a 64 2\nb 1 0 0 0 99 99 0\nl 0 64\nl 0 64\nu 64 16 16\n",
                 id="cut in a collection"),
    pytest.param("a 64 2\na 80 2\n"
                 + "b 1 0 0\nu 64 16 16\nb 0 0 0\nb 1 0 0\nu 16 64 16\nb 0 0 0\n" * 3,
                 id="one object moved often"),
    pytest.param("r 16\no 16 1 16\nb 1 0 2\nu 16 64 16\ne 64 0 0 0\no 64 1 16 96\n"
                 "o 96 2 32\nb 0 0 2\n", id="attached"),
    pytest.param("t 3 0 [a<b] \\u0020\nf 3 A\\:\\:b<\\ ::c\\\\ x(y\\u0029) 0 9 0 0\nn 5 1 3 16 3\n"
                 "a 16 5\nz \xe9t\xe9\n", id="odd names"),
])
def test_unusual_logs(tmp_path, records):
    assert_reads_back(stored(load(tmp_path, records)))


def test_an_incomplete_recording_stays_so(tmp_path):
    copy = export("clr-log", save(tmp_path, text("! oops\n")))
    assert figures(copy, "complete") is False and "line 10" in notes(copy)


@pytest.mark.parametrize("options", [("--calls",), ("--allocations", "sampled")])
def test_a_real_program(tmp_path, options):
    store = tmp_path / "keeper.tenure"
    tenure("run", "-o", store, "--snapshot-at-exit", *options, "--", dotnet.host(),
           dotnet.build(KEEPER), input="\n" * 20)
    copy = assert_reads_back(store)
    assert by_type(copy, kind="heap")["Kept"] == (21000, 21000 * 24)
    assert report("roots", copy, "--type", "Kept")[0]["root"] == "Keeper.All"
    assert figures(copy, "estimated") == ("sampled" in options)


def test_filters_are_refused(tmp_path):
    assert "whole recording" in failure("export", "clr-log", load(tmp_path, WHOLE), "--type", "Big",
                                        "-o", tmp_path / "out", status=2)


def test_the_size_histogram(tmp_path):
    assert export("size-csv", load(tmp_path, WHOLE)).read_text().splitlines()[1:] == [
        "Min Size,Max Size,# Instances,Total Size,Type",
        "16,31,3,56,Small", "32,63,2,80,Café\u0416 []", "32,63,1,32,Big",
        "Raw data:", "Instance Size,# Instances,Total Size,Type",
        "16,2,32,Small", "24,1,24,Small", "32,1,32,Big", "40,2,80,Café\u0416 []"]


def test_the_age_histogram(tmp_path):
    header, *rows = export("age-csv", load(tmp_path, WHOLE)).read_text().splitlines()[1:]
    assert header == "Min Age,Max Age,# Instances,Total Size,Type"
    ages = {"0,1,16,Small", "2,2,80,Café\u0416 []", "4,1,32,Big"}
    assert len(rows) == len(ages)
    for row, (age, rest) in zip(rows, (line.split(",", 1) for line in sorted(ages))):
        low, high, found = row.split(",", 2)
        assert float(low) - 0.001 <= int(age) <= float(high) and found == rest


def test_objects_by_address(tmp_path):
    log = load(tmp_path, WHOLE + "    t 4 0 Map<K,V>\n    n 6 1 4 16\n    a 0x1801D41024 6\n")
    assert export("address-csv", log).read_text().splitlines()[1:] == [
        "Address,Size,Type,Age,Allocated by,Called from",
        "0000.1000,32,Big,4.000000,App::Main,App::Work",
        "0000.1048,40,Café\u0416 [],2.000000,App::Main,App::Late",
        "0000.1070,40,Café\u0416 [],2.000000,App::Main,App::Late",
        "0000.1098,16,Small,0.000000,App::Main",
        '0018.01D4.1024,16,"Map<K,V>",0.000000']


def test_a_recording_too_long_to_hold_at_once(tmp_path):
    store = tmp_path / "dense.tenure"
    subprocess.run([BUILD / "tests/dense-recording", "700000", store], check=True)
    copy = stored(export("clr-log", store))
    assert report("summary", copy)["allocated_objects"] == 700000
    for measure in ("allocated", "live", "relocated"):
        assert by_type(copy, "--measure", measure) == by_type(store, "--measure", measure) != {}
