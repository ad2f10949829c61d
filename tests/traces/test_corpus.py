"""PerfView's test traces and real Visual Studio reports, against their published values."""

import collections
import json
import re

import pytest

from support.tenure import report, shared, sql, tenure

ETL = "corpus/etl/{}.etl.zip"
OBJECTS_4 = "corpus/nettrace/eventpipe-dotnetcore3.0-win-x64-objver4.nettrace"


def count_events(path):
    rows = sql(path, "SELECT provider || '/' || event AS name, sum(count) AS n FROM event_kinds "
                     "GROUP BY 1")
    return collections.Counter({row["name"]: row["n"] for row in rows})


# TraceEvent has other names for these, or merges or drops them before it counts.
UNCOMPARED = re.compile("KernelTraceControl/Meta|MSNT_|SysConfig/|PerfInfo/Sample"
                        "|GarbageCollection/|Private/(Binding|NgenBinder)|Runtime/GC$|TestEvent3")


@pytest.mark.parametrize("name", ["gcevents", "gcrundownevents",
                                  "net.4.5.2.x64", "primitive-types"])
def test_etl_event_counts(name):
    baseline = shared(f"corpus/etl/{name}.baseline.txt").read_text()
    expected = {event: int(count)
                for event, count in re.findall(r"^COUNT (.*):(\d+)", baseline, re.M)
                if not UNCOMPARED.search(event)}
    counts = count_events(shared(ETL.format(name)))
    assert expected and {event: counts[event] for event in expected} == expected


@pytest.mark.parametrize("name", ["2.1-linux-x64-objver3.netperf", "3.0-win-x64-objver4.nettrace",
                                  "5.0-win-x64-arraytypes.nettrace"])
def test_nettrace_event_counts(name):
    stem = f"corpus/nettrace/eventpipe-dotnetcore{name}"
    baseline = shared(f"{stem}.baseline.txt").read_text(encoding="utf-8-sig")
    expected = {event: int(count)
                for event, count in re.findall(r"^(\S+), (\d+), <", baseline, re.M)
                if not UNCOMPARED.search(event)}
    counts = count_events(shared(f"{stem}.zip"))
    assert expected and {event: counts[event] for event in expected} == expected


def test_pauses_agree_with_trace_event():
    summary = report("summary", shared(f"{OBJECTS_4}.zip"))
    assert summary["collections"] == [473, 5, 0]
    assert summary["total_pause_ms"] == pytest.approx(7730.34, abs=0.01)


def test_a_machine_wide_trace(tmp_path):
    out = tmp_path / "a.tenure"
    tenure("import", shared(ETL.format("net.4.5.2.x64")), "-o", out)
    summary = report("summary", out)
    assert summary["processes"][0] == {"pid": 3676, "name": "Test.x64"} and summary["complete"]
    assert len(report("gcs", out)) == 263
    # PerfView itself is a 32-bit process; these are the sizes in its history event.
    assert [gc["before_bytes"] for gc in report("gcs", out, "--pid", 3988)] == [
        0x411f6c + 0x4988d0 + 0xb63f54 + 0x412280]
    assert count_events(out)["Windows Kernel/PerfInfo/Sample"] == 79528
    functions = report("functions", out, "--measure", "samples")
    main = next(row for row in functions if row["function"].endswith(".Main"))
    assert main["inclusive_samples"] > 0.9 * sum(row["exclusive_samples"] for row in functions)
    assert report("stacks", out)[0]["frames"][-1] == "[ntdll]"


def test_a_visual_studio_session_is_one_trace():
    summary = report("summary", shared("corpus/etl/diaghub-dotnetcore3.1-win-x64-diagsession.zip"))
    assert summary["processes"][0] == {"pid": 2140, "name": "locProject"} and summary["complete"]


def test_self_describing_events():
    first = report("events", shared(ETL.format("primitive-types")), "--pid", 33984, "--list")[0]
    assert first["time_ms"] == pytest.approx(2942.306, abs=0.001)
    fields = json.loads(first["fields"])
    assert [fields[f"{kind}_type"] for kind in ("string", "boolean", "int16", "uint32")] == [
        "Mercury", False, -51, 102]
    arrays = report("events", shared("corpus/nettrace/eventpipe-dotnetcore5.0-win-x64-arraytypes"
                                     ".nettrace.zip"), "--list", "--search", "TestEvent1")
    assert json.loads(arrays[0]["fields"])["arg1"] == [26494, 17115, -7229, 18850, 27931]


def test_caller_callee_summary():
    path = shared("corpus/reports/pigLatin.csv")
    rows = report("summary-table", path)
    assert collections.Counter(row["type"] for row in rows) == {"Root": 107, "Caller": 138,
                                                                "Callee": 138}
    functions = report("functions", path)
    assert sum(row["exclusive_samples"] for row in functions) == 117
    by_name = {row["function"]: row for row in functions}
    assert by_name["_main"]["inclusive_samples"] == 113
    assert by_name["_memcpy"]["exclusive_samples"] == 16
    assert len(sql(path, "SELECT 1 FROM functions WHERE name = '__SEH_epilog'")) == 2


def test_call_tree_summary():
    path = shared("corpus/reports/CallTreeSummary.csv")
    rows = report("summary-table", path)
    assert len(rows) == 168 and rows[2]["number_of_calls"] == 2893824
    assert [row["elapsed_inclusive_time_percent"] for row in rows if row["level"] == 1] == [
        91.25, 8.75]
    main = next(row for row in report("functions", path) if row["function"].endswith("App.Main"))
    assert main["calls"] == 1 and main["inclusive_ms"] is None
