"""Small files that are made to cost much are read, or refused, in little memory and time."""

import contextlib
import json
import os
import resource
import sqlite3

import pytest

from fuzz import journals, seeds
from fuzz.journals import fields, record
from support.stage import puppet_command
from support.tenure import BUILD, failure, report, sql, tenure
from traces.synthetic import pack

LONG = "é" * 500_000
TIMES = range(1, 10_000)


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def each(make, numbers=TIMES):
    return b"".join(map(make, numbers))


def snapshot(*records):
    return record(30, 0) + b"".join(records) + record(37, 0, 0, 0, 0)


def journal(folder, *records):
    (folder / "a.tjournal").write_bytes(journals.opening() + b"".join(records) + record(3, 1))
    return folder / "a.tjournal"


COSTLY = {
    "module of types": lambda: record(10, 0, LONG, "") + each(lambda n: record(11, 2, 0, "")),
    "module of methods": lambda: record(10, 0, LONG, "") + each(
        lambda n: record(12, 2, 0, "", str(n))),
    "provider": lambda: record(17, LONG) + each(lambda n: record(21, 0, 0, 1, n, 0, 0, 0, b"")),
    "thread name": lambda: record(16, 9, LONG) + each(lambda n: record(15, n, 9)),
    "root name": lambda: record(12, 1, 0, LONG, "") + snapshot(
        record(33, fields(8, 0, 0, 3) * 20_000)),
    "field name": lambda: each(lambda n: record(31, n, 0, 4096, fields(8, LONG)), [1, 2, 3, 4, 5]),
    "handles": lambda: each(lambda n: record(23, 0, 5, 0, n << 32), range(80_000)),
    "threads": lambda: each(lambda n: record(15, n << 32, n << 32), range(80_000)),
    "patterns": lambda: each(lambda n: record(42, 0, 0, f"{n:x>60}"), range(4000)) + record(
        43, each(lambda n: fields(f"{n:y>60}"), range(500))),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_journal_costs_no_more_than_its_size_explains(name, tmp_path):
    tenure("import", journal(tmp_path, COSTLY[name]()), "-o", tmp_path / "a.tenure",
           preexec_fn=capped)
    assert report("summary", tmp_path / "a.tenure")["complete"]
    assert (tmp_path / "a.tenure").stat().st_size < 30_000_000


def test_a_long_name_is_cut_between_characters(tmp_path):
    assert sql(journal(tmp_path, record(16, 50, LONG)), "SELECT name FROM threads") == [
        {"name": "é" * 254 + "…"}]


def test_a_journal_that_outgrows_memory_is_refused(tmp_path):
    """Each object lies far from the last."""
    scattered = record(20, 5, fields(1, 1 << 26, 0) * 100_000)
    path = journal(tmp_path, record(20, 5, fields(4)), scattered * 40)
    assert "not enough memory" in failure("report", "summary", path, preexec_fn=lambda: (
        resource.setrlimit(resource.RLIMIT_AS, (900_000_000,) * 2)))


def forge(folder, content, script):
    seeds.store(content, folder)
    with contextlib.closing(sqlite3.connect(folder / "made.tenure")) as store:
        store.executescript(script)
    return folder / "made.tenure"


def blocks_of_zeros(table, part, count):
    return f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count})
        INSERT INTO bulk_blocks (process, name, part, provisional, n_rows, data)
        SELECT 1, '{table}', {part}, 0, 32768, x'00' FROM n;
        UPDATE processes SET last_block = 1000000"""


@pytest.mark.parametrize("table, part, count, kind, cause", [
    ("objects", 3, 20_000, "heap", "not enough memory"),
    ("objects", 3, 70_000, "heap", "more than 2 billion"),
    ("object_references", 3, 20_000, "heap", "not enough memory"),
    ("roots", 3, 20_000, "roots", "not enough memory"),
    ("dependent_handles", 3, 20_000, "roots", "not enough memory"),
    ("strings", 3, 20_000, "duplicate-strings", "damaged"),
    ("arrays", 3, 20_000, "inspections", "damaged"),
    ("thread_spans", 0, 20_000, "threads", "claims more"),
    ("address_samples", 1, 20_000, "address-timeline", "claims more"),
])
def test_a_recording_that_claims_too_much_is_refused(table, part, count, kind, cause, tmp_path):
    path = forge(tmp_path, journals.snapshots(), blocks_of_zeros(table, part, count))
    assert cause in failure("report", kind, path, preexec_fn=capped)


def test_endless_heap_ranges_are_not_kept(tmp_path):
    path = forge(tmp_path, journals.snapshots(), blocks_of_zeros("heap_ranges", 0, 2500))
    tenure("report", "memory", path, preexec_fn=capped)


def test_an_event_cannot_repeat_a_name_without_end(tmp_path):
    event = record(21, 1, 5, 1, 3, 0, 0, 1, pack("H", [60_000]) + bytes(60_000))
    path = forge(tmp_path, journal(tmp_path, record(17, "Shop"), event).read_bytes(),
                 f"UPDATE event_kinds SET layout = 'A[]:{{ {'B' * 60_000}:u8 }}'")
    [row] = sql(path, "SELECT length(fields) AS n, substr(fields, -5) AS tail FROM events")
    assert row["n"] < 2_000_000 and row["tail"] == '"…"]}'


@pytest.mark.parametrize("figure", [2 ** 63 - 1, 1 - 2 ** 63])
def test_an_impossible_figure_is_unknown(figure, tmp_path):
    path = forge(tmp_path, journals.snapshots(), f"UPDATE collections SET after_bytes = {figure}")
    assert [row["after_bytes"] for row in report("gcs", path)] == [None] * 3


def test_an_impossible_heap_is_refused(tmp_path):
    assert "add up" in failure("report", "memory", seeds.write("store", tmp_path) / "sum-of-areas")


@pytest.mark.parametrize("options", [[], ["--thread", "5"]])
def test_counts_are_added_up_to_the_limit_and_never_wrap(options, tmp_path):
    def calls(count):
        return journal(tmp_path, record(40, 0), record(44, 5, fields(1, 1)),
                       record(45, 5, fields(2, 1 << 47, 1)) * (count >> 47))

    most = (1 << 60) - (1 << 47)
    assert [row["calls"] for row in report("functions", calls(most), *options)] == [most]
    for count in 1 << 60, 1 << 63:
        assert "add up" in failure("report", "functions", calls(count), *options)


def test_a_log_without_end_is_not_written(tmp_path):
    path = journal(tmp_path, record(40, 0), record(44, 5, fields(1, 1)),
                   record(45, 5, fields(2, 1 << 47, 1)))
    assert "10 billion lines" in failure("export", "clr-log", path, "-o", tmp_path / "a.log",
                                         preexec_fn=capped)
    assert not (tmp_path / "a.log").exists()


def with_threads(count):
    return {**os.environ, "LD_PRELOAD": str(BUILD / "tests/fuzz/libfew-threads.so"),
            "TENURE_TEST_THREADS": str(count)}


def test_a_report_needs_no_threads(tmp_path):
    path = tmp_path / "a.tenure"
    tenure("run", "-o", path, "--snapshot-at-exit", "--", *puppet_command(), input="hold 300000\n")
    for count in 0, 1:
        done = tenure("report", "heap", path, "--format", "json", env=with_threads(count))
        assert ("Stage.Node", 300_000) in [(row["type"], row["objects"])
                                           for row in json.loads(done.stdout)]


@pytest.mark.parametrize("way", [[], ["--via", BUILD / "src/collector/tenure-collect"]])
def test_a_recording_that_lacks_a_thread_says_so(way, tmp_path):
    for count in range(30):
        done = tenure("run", *way, "-o", tmp_path / f"{count}.tenure", "--", *puppet_command(),
                      status=None, input="", env=with_threads(count))
        if done.returncode == 0:
            break
        assert done.returncode == 1 and "Cannot start a thread" in done.stderr, done.stderr
    assert count > 0 and report("summary", tmp_path / f"{count}.tenure")["complete"]
