"""Traces of real runtimes, against what the program did and the runtime's own counters."""

import gzip
import json
import subprocess

import pytest

from support import dotnet
from support.tenure import TENURE, report, sql, tenure
from traces.recorded import RUNTIME, SAMPLER, command, record

MODES = {"background": {}, "blocking": {"gcConcurrent": 0}, "server": {"gcServer": 1}}


def check_counters(recording, counters):
    gcs = report("gcs", recording, "--columns", "all")
    counts = [sum(gc["generation"] >= oldest for gc in gcs) for oldest in range(3)]
    assert counts == counters["counts"]
    assert [gc["number"] for gc in gcs] == list(range(1, len(gcs) + 1))
    assert gcs[-1]["promoted_bytes"] == counters["promoted_bytes"]
    assert gcs[-1]["after_bytes"] == counters["heap_bytes"]
    # The runtime's own figure leaves out restarting, which a busy machine can draw out.
    assert sum(gc["pause_ms"] for gc in gcs) >= 0.97 * counters["pause_ms"]
    pauses = sql(recording, "SELECT end_ns - duration_ns AS start_ns, end_ns FROM thread_spans "
                            "WHERE kind = 0 ORDER BY end_ns")
    assert all(pause["end_ns"] <= later["start_ns"] for pause, later in zip(pauses, pauses[1:]))
    assert sum(gc["pause_ms"] for gc in gcs) == pytest.approx(
        sum(pause["end_ns"] - pause["start_ns"] for pause in pauses) / 1e6)
    return gcs


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_collections_agree_with_the_runtime(tmp_path, version, mode):
    trace = tmp_path / "a.nettrace"
    counters = record(trace, f"{RUNTIME}:0x1:4", "mixed", version=version, **MODES[mode])
    gcs = check_counters(trace, counters)
    assert any(gc["background"] for gc in gcs) == (mode != "blocking")
    assert gcs[-1]["reason"] == "induced" and "asked for" in gcs[-1]["condemned_because"]
    everything = report("pauses", trace)[0]
    assert everything["max_ms"] == max(gc["pause_ms"] for gc in gcs)
    assert everything["p50_ms"] == sorted(gc["pause_ms"] for gc in gcs)[(len(gcs) - 1) // 2]
    assert everything["allocated_bytes"] == pytest.approx(counters["allocated_bytes"], rel=0.07)
    assert report("summary", trace)["complete"]


@pytest.mark.parametrize("mode", ["background", "server"])
@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_own_recordings_have_the_same_analysis_and_follow_objects(tmp_path, monkeypatch, version,
                                                                  mode):
    for name, value in MODES[mode].items():
        monkeypatch.setenv(f"DOTNET_{name}", str(value))
    out = tmp_path / "a.tenure"
    counters = json.loads(tenure("run", "-o", out, "--", *command(version, "mixed")).stdout)
    assert check_counters(out, counters)[-1]["mark_handle_ms"] > 0
    live = report("allocations", out, "--measure", "live", "--method", "Known.Program.Mixed",
                  "--type", "Known.Node", "--type", "System.Byte[]")
    assert {row["type"]: row["objects"] for row in live} == {"Known.Node": 1_200_000,
                                                             "System.Byte[]": 1}


@pytest.mark.parametrize("allocations", ["exact", "sampled"])
def test_pauses_say_when_they_include_the_report_of_survivors(tmp_path, allocations):
    out = tmp_path / "a.tenure"
    tenure("run", "-o", out, "--allocations", allocations, "--", *command(10, "mixed"))
    for kind in ("gcs", "pauses", "gc-findings"):
        assert ("reported survivors" in tenure("report", kind, out).stdout) == (
            allocations == "exact")
    assert sql(out, "SELECT DISTINCT survivor_runs > 0 AS reported FROM collection_details "
                    "JOIN collections USING (number) WHERE generation = 2") == [
        {"reported": 1 if allocations == "exact" else None}]


def test_server_heaps_are_compared(tmp_path):
    trace = tmp_path / "a.nettrace"
    record(trace, f"{RUNTIME}:0x1:4", "mixed", version=8, gcServer=1, GCHeapCount=2)
    last = report("gcs", trace, "--columns", "heap")[-1]
    if last["heaps"] < 2:
        pytest.skip("one processor")
    heaps = report("pauses", trace, "--pauses-by", "heap")
    assert [heap["group"] for heap in heaps] == ["Heap 0", "Heap 1"]
    assert 1 <= last["imbalance"] <= 2


@pytest.mark.parametrize("scenario, leader", [("stacks", "mark_stack_ms"),
                                              ("handles", "mark_handle_ms")])
def test_the_kind_of_root_that_lengthens_pauses_leads(tmp_path, scenario, leader):
    trace = tmp_path / "a.nettrace"
    record(trace, f"{RUNTIME}:0x1:4", scenario)
    gcs = report("gcs", trace, "--columns", "phases")[-5:]
    assert all(gc["reason"] == "induced" and gc["suspension_ms"] > 0 for gc in gcs)
    kinds = [key for key in gcs[0] if key.startswith("mark_")]
    assert max(kinds, key=lambda kind: min(gc[kind] or 0 for gc in gcs)) == leader


@pytest.mark.parametrize("scenario, kind, words", [
    ("large", "large-objects", "System.Int64[]"),
    ("midlife", "mid-life", "promoted twice"),
    ("stacks", "induced", "Known.Program."),
])
def test_findings_name_the_cause(tmp_path, scenario, kind, words):
    trace = tmp_path / "a.nettrace"
    record(trace, f"{RUNTIME}:0x1:5", scenario, GCgen0size="400000")
    findings = {finding["kind"]: finding for finding in report("gc-findings", trace)}
    assert words in findings[kind]["detail"]
    assert not ({"large-objects", "mid-life"} - {kind}) & set(findings)


def test_findings_about_the_heap(tmp_path):
    trace = tmp_path / "a.nettrace"
    record(trace, f"{RUNTIME}:0x1:4", "litter")
    titles = {finding["kind"]: finding["title"] for finding in report("gc-findings", trace)}
    assert "about 2,0" in titles["pinning"] and titles["finalizers"].startswith("20,0")
    assert float(titles["fragmentation"].split("%")[0]) == pytest.approx(50, abs=3)
    assert "memory-pressure" not in titles or report(
        "gcs", trace, "--columns", "heap")[-1]["memory_load"] > 0.8
    # A background collection can free enough in time for the limit never to be met.
    record(trace, f"{RUNTIME}:0x1:4", "midlife", GCHeapHardLimit="0x5000000", gcConcurrent=0)
    assert "memory-pressure" in [finding["kind"] for finding in report("gc-findings", trace)]


@pytest.mark.parametrize("version, keywords", [(8, "0x1"), (9, "0x1"), (10, "0x80000000001")])
def test_samples_estimate_each_type_and_stack(tmp_path, version, keywords):
    trace = tmp_path / "a.nettrace"
    record(trace, f"{RUNTIME}:{keywords}:5", "samples", version=version)
    stacks = report("stacks", trace)
    for name, method, objects, size in [("Known.Small", "AllocateSmall", 4_000_000, 32),
                                        ("Known.Wide[]", "AllocateWide", 20_000, 3224),
                                        ("System.Int64[]", "AllocateLarge", 200, 1_000_024)]:
        rows = [row for row in stacks
                if row["type"] == name and f"Known.Program.{method}" in row["frames"]]
        # Five standard deviations of the 630 samples of the smallest.
        assert sum(row["bytes"] for row in rows) == pytest.approx(objects * size, rel=0.2)
        assert sum(row["objects"] for row in rows) == pytest.approx(objects, rel=0.2)
    assert report("summary", trace)["estimated"]


@pytest.fixture(scope="module")
def busy_threads(tmp_path_factory):
    trace = tmp_path_factory.mktemp("threads") / "a.nettrace"
    record(trace, f"{RUNTIME}:0x1c019:5,{SAMPLER}:0:5,Known-Shop:0xffffffffffffffff:5", "threads")
    return trace


def test_threads_show_locks_exceptions_and_samples(busy_threads):
    threads = report("threads", busy_threads)
    main = max(threads, key=lambda thread: thread["exceptions"])
    waiter = max(threads, key=lambda thread: thread["contention_ms"])
    assert main["exceptions"] == 7 and main["compilations"] > 0
    assert waiter is not main and waiter["contentions"] == 1 and waiter["contention_ms"] > 100
    assert report("threads", busy_threads, "--thread", waiter["thread"]) == [waiter]
    functions = {row["function"]: row for row in report("functions", busy_threads,
                                                        "--measure", "samples")}
    assert functions["Known.Program.Spin"]["inclusive_samples"] > 5


def test_events_have_their_fields(busy_threads):
    orders = report("events", busy_threads, "--list", "--search", "known-shop/order")
    assert [json.loads(order["fields"]) for order in orders] == [
        {"customer": f"Zoë {i}", "items": i - 1, "total": 2.5 * i, "paid": i == 1}
        for i in range(3)]
    assert "Known.Program.Threads" in orders[0]["frames"]
    assert {"provider": "Known-Shop", "event": "Order", "count": 3} in report(
        "events", busy_threads)
    assert report("events", busy_threads, "--search", "zoë 2") == [
        {"provider": "Known-Shop", "event": "Order", "count": 1}]
    assert len(report("events", busy_threads, "--first", 5)) == 5
    thrown = sql(busy_threads, "SELECT fields ->> 'ExceptionMessage' AS text FROM events "
                               "WHERE event = 'Exception/Start'")
    assert thrown == [{"text": f'bad "item" {i}'} for i in range(7)]


@pytest.mark.parametrize("chart", ["gcs", "pauses", "threads"])
def test_charts_are_drawn(busy_threads, tmp_path, chart):
    tenure("export", "svg", busy_threads, "--chart", chart, "-o", tmp_path / "a.svg")
    tenure("export", "svg", busy_threads, "--chart", chart, "--to", "1ms", "-o", tmp_path / "b.svg")
    assert (tmp_path / "a.svg").stat().st_size > (tmp_path / "b.svg").stat().st_size


def test_a_pipe_and_a_gzip_file_give_the_same(busy_threads, tmp_path):
    expected = report("stacks", busy_threads)
    piped = subprocess.run([TENURE, "report", "stacks", "/dev/stdin", "--format", "json"],
                           input=busy_threads.read_bytes(), capture_output=True, check=True)
    (tmp_path / "a.gz").write_bytes(gzip.compress(busy_threads.read_bytes(), 1))
    assert report("stacks", tmp_path / "a.gz") == expected
    assert sum(row["bytes"] for row in json.loads(piped.stdout)) == sum(
        row["bytes"] for row in expected)


def test_a_trace_cut_anywhere_opens_and_is_incomplete(busy_threads, tmp_path):
    whole, cut = busy_threads.read_bytes(), tmp_path / "cut.nettrace"
    counts = []
    for length in [102, 103, 120, 150, *range(1000, len(whole), len(whole) // 20), len(whole) - 1]:
        cut.write_bytes(whole[:length])
        done = tenure("report", "events", cut, "--format", "json")
        assert "breaks off" in done.stderr
        counts.append(sum(row["count"] for row in json.loads(done.stdout)))
    assert counts == sorted(counts)
    assert counts[-1] == sum(row["count"] for row in report("events", busy_threads))


def test_dropped_events_and_missing_names_are_told(tmp_path):
    trace = tmp_path / "a.nettrace"
    record(trace, f"{RUNTIME}:0x1:5", "busy", EventPipeCircularMB=1, EventPipeRundown=0)
    done = tenure("report", "stacks", trace, "--format", "json")
    assert "dropped" in done.stderr and "no rundown" in done.stderr
    assert json.loads(done.stdout)[0]["frames"][0].startswith("0x")
    assert not report("summary", trace)["complete"]


def test_further_providers_are_recorded(tmp_path):
    out = tmp_path / "a.tenure"
    (tmp_path / "providers.txt").write_text('"Microsoft-Windows-DotNETRuntime" 0x8000 0x4\r\n',
                                            encoding="utf-16")
    tenure("run", "-o", out, "--provider", "Known-Shop", "--provider", "clr:contention:verbose",
           "--providers", tmp_path / "providers.txt", "--", *command(10, "threads"))
    orders = report("events", out, "--list", "--search", "Known-Shop/Order")
    assert [json.loads(order["fields"])["items"] for order in orders] == [-1, 0, 1]
    threads = report("threads", out)
    assert sum(thread["exceptions"] for thread in threads) == 7
    assert max(thread["contention_ms"] for thread in threads) > 100
