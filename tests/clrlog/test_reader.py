"""Each record and version of the log, and logs as they are really saved or damaged."""

import codecs
import re
import signal
import subprocess
import time

import pytest

from clrlog.logs import (FIRST_LINE, WHOLE, by_stack, by_type, figures, generate, load,
                         notes, save, text)
from support.tenure import TENURE, failure, report, sql, tenure

WHOLE_SUMMARY = {
    "allocated_bytes": 168, "allocated_objects": 6, "relocated_bytes": 32, "final_heap_bytes": 128,
    "finalized_objects": 1, "critical_finalized_objects": 1, "collections": [1, 1, 0],
    "background_collections": 0, "induced_collections": 1, "total_pause_ms": 7,
    "handles_created": 2, "handles_destroyed": 1, "handles_surviving": 1, "snapshots": 2,
    "estimated": False, "complete": True,
}
WHOLE_TYPES = {"Café\u0416[]": (2, 80), "Small": (3, 56), "Big": (1, 32)}


def assert_whole(path, **changes):
    summary = report("summary", path)
    assert {key: summary[key] for key in WHOLE_SUMMARY} == WHOLE_SUMMARY | changes
    assert by_type(path) == WHOLE_TYPES


@pytest.mark.parametrize("allocations, seed", [(3000, 1), (20000, 2), (20000, 3), (150000, 4)])
def test_generated_logs_equal_their_truth(tmp_path, allocations, seed):
    log, truth = generate(tmp_path, allocations, seed)
    store = tmp_path / "stored.tenure"
    tenure("import", log, "-o", store)
    assert by_type(store) == {row["type"].replace(" []", "[]"): (row["objects"], row["bytes"])
                              for row in truth.pop("allocations")}
    assert len(report("marks", store)) == truth.pop("comments")
    assert figures(store, *truth, "complete") == (*truth.values(), True)


def test_every_record_of_the_newest_version(tmp_path):
    log = load(tmp_path, WHOLE)
    assert_whole(log)
    assert by_stack(log) == {
        ("Small", "App.Main"): 32, ("Small", "App.Work", "App.Main"): 24,
        ("Big", "App.Work", "App.Main"): 32, ("Café\u0416[]", "App.Late", "App.Main"): 80}
    assert [(row["time_ms"], row["text"]) for row in report("marks", log)] == [
        (pytest.approx(ms, abs=0.01), words)
        for ms, words in [(1000, "first"), (3000, "second"), (5000, "third")]]
    assert by_type(log, "--thread", 8) == {"Small": (2, 40)}
    assert [(gc["generation"], gc["start_ms"], gc["pause_ms"], gc["before_bytes"],
             gc["promoted_bytes"]) for gc in report("gcs", log)] == [
        (0, 2000, 5, 72, 56), (1, 4000, 2, 152, 112)]
    assert by_type(log, "--snapshot", 1, kind="heap") == {"Big": (1, 32), "Small": (1, 24)}
    assert by_stack(log, "--live") == {
        ("Big", "App.Work", "App.Main"): 32, ("Café\u0416[]", "App.Late", "App.Main"): 80}
    (root,) = report("roots", log, "--type", "Café*")
    assert (root["root"], root["path"]) == ("App.Work", ["Big", "Café\u0416[]"])
    assert figures(log, "processes")[0]["name"] == "Shop"


def facts(log, table):
    """Each row's type, size, innermost function and count."""
    return [tuple(row.values()) for row in sql(log, f"""
        SELECT types.name AS type, sites.size_bytes, functions.name AS function, sum(count) AS n
        FROM {table} JOIN sites ON sites.id = site JOIN frames ON frames.id = sites.stack
        LEFT JOIN types ON types.id = sites.type AND types.id > 0
        LEFT JOIN functions ON functions.id = frames.function AND functions.id > 0
        GROUP BY site ORDER BY 1, 3""")]


def test_calls_compilations_and_assemblies(tmp_path):
    log = load(tmp_path, r"""
        m 0 C:\a b\Lib.dll 0x10 0
        f 3 Lib::Go void () 0x300 40 0 1
        n 5 4 1 3
        y 7 0x1 Charged to Go
        y 9 0x2 Never charged
        c 8 1
        c 7 5
        c 7 5
    """)
    assert facts(log, "calls") == [(None, 0, "App.Main", 1), (None, 0, "Lib.Go", 2)]
    assert facts(log, "compilations") == [(None, 40, "Lib.Go", 1)]
    assert facts(log, "assembly_loads") == [
        ("Charged to Go", 0, "Lib.Go", 1), ("Never charged", 0, None, 1)]
    assert sql(log, "SELECT module FROM functions WHERE name = 'Lib.Go'") == [{"module": "Lib.dll"}]


def test_compressed_stacks(tmp_path):
    functions = "".join(f"f {n} C::F{n} void () 0 0 0\n" for n in (4, 5, 7, 9))
    log = load(tmp_path, """
        n 1 0 4 7
        n 2 9 3 24 1 9
        n 3 6 2 5
        n 4 41 3 32 3
        n 5 3 3 40 9 0
        ! 1 0x100 2
        ! 1 0x200 4
        ! 1 0x300 5
    """, names="t 3 0 T\n" + functions)
    assert by_stack(log) == {("T", "C.F9", "C.F7", "C.F4"): 24, ("T", "C.F5", "C.F4"): 32,
                             ("T", "NATIVE", "C.F9"): 40}


def test_old_stacks_are_told_by_their_use(tmp_path):
    log = load(tmp_path, """
        s 5 1 2
        s 6 2 48 2 1
        n 7 7 1 16 6
        n 8 5 1 20 5
        c 1 5
        a 0x100 6
        a 0x200 7
        a 0x300 8
    """)
    assert by_stack(log) == {("Big", "App.Main", "App.Work"): 48, ("Small", "App.Work"): 16,
                             ("Small", "App.Main"): 20}
    assert facts(log, "calls") == [(None, 0, "App.Work", 1)]


def test_the_oldest_version(tmp_path):
    log = load(tmp_path, """
        s 1 1 16 1
        a 0x01D41000 1
        a 0x01D41010 1
        a 0x01D41020 1
        a 0x01D41030 1
        u 0x01D41000 0x01D41000 16
        u 0x01D41020 0x01D41010 16
        r 0x01D41000 0
        o 0x01D41000 1 16 0x01D41010
        o 0x01D41010 1 16
        g
    """, names="t 1 Node\nf 1 App::Main void () 0x100 10\n")
    assert figures(log, "final_heap_bytes", "relocated_bytes", "collections", "snapshots") == (
        32, 16, [1, 0, 0], 1)
    assert figures(log, "induced_collections", "finalized_objects", "handles_created",
                   "total_pause_ms") == (None,) * 4
    assert by_stack(log, "--live") == {("Node", "App.Main"): 32}


@pytest.mark.parametrize("counts, collections", [
    ("", [1, 0, 0]), ("1 1 0", [0, 1, 0]), ("1 1 1", [0, 0, 1]), ("6 3 1", [3, 2, 1])])
def test_without_bounds_the_next_allocation_frees_the_rest_of_its_region(tmp_path, counts,
                                                                         collections):
    collected = "".join(f"! 1 {0x1000 + 16 * n:#x} 2\n" for n in range(6)) + (
        f"! 1 0x900000 3\nu 0x1050 0x1000 16\ng {counts}\n")
    assert figures(load(tmp_path, collected), "final_heap_bytes", "collections") == (
        5 * 16 + 32, collections)
    assert figures(load(tmp_path, collected + "! 1 0x1010 2\n"), "final_heap_bytes") == 2 * 16 + 32


def test_counts_are_ignored_beside_bounds(tmp_path):
    log = load(tmp_path, "b 1 0 2 0x1000 0 0 0\nb 0 0 2 0x1000 0 0 0\ng 9 8 7\ng\n")
    assert figures(log, "collections") == [0, 0, 1]


@pytest.mark.parametrize("generation, ranges_at_end, left", [
    (0, True, {"Small": (1, 16), "Big": (1, 32)}), (1, True, {"Big": (1, 32)}), (2, True, {}),
    (2, False, {"Small": (3, 64), "Big": (1, 32)})])
def test_a_collection_keeps_the_older_ranges(tmp_path, generation, ranges_at_end, left):
    ranges = "0x2000 24 24 0 0x1000 16 16 1 0x9000 32 32 3"
    log = load(tmp_path, f"""
        ! 1 0x1000 2
        ! 1 0x2000 4
        ! 1 0x5000 4
        ! 1 0x9000 3
        b 1 0 {generation} {ranges}
        b 0 0 {generation} {ranges if ranges_at_end else ""}
    """)
    assert by_type(log, "--measure", "live") == left


def test_allocations_evict_and_tiny_ones_are_not_followed(tmp_path):
    log = load(tmp_path, """
        n 5 1 1 8
        ! 1 0x1000 2
        ! 1 0x1010 2
        ! 1 0x1020 2
        ! 1 0x1000 4
        ! 1 0x2000 5
        l 0 0x1000
        l 0 0x1010
        l 0 0x2000
    """)
    assert figures(log, "allocated_bytes", "final_heap_bytes", "finalized_objects") == (80, 40, 1)


def test_handles_are_counted_matched_or_not(tmp_path):
    log = load(tmp_path, "h 0 0x8 0 0\nh 1 0x8 0 1\nh 1 0x10 0 1\nj 1 0x10 1\nj 1 0x99 1\n")
    assert figures(log, "handles_created", "handles_destroyed", "handles_surviving") == (3, 2, 1)


def test_an_attached_log_has_dumps_and_no_allocations(tmp_path):
    log = load(tmp_path, """
        b 1 1 2 0x1000 56 56 2
        e 0x1000 0 0x0 0x0
        e 0x1020 3 0x2 0x8
        o 0x1000 2 32 0 0x1020 0x7777
        o 0x1020 1 24
        b 0 0 2 0x1000 56 56 2
    """, names="t 1 0 Small\nt 2 0 Big\n")
    assert figures(log, "allocated_bytes", "snapshots", "complete") == (None, 1, True)
    assert [(row["type"], row["retained_bytes"]) for row in report("heap", log)] == [
        ("Big", 56), ("Small", 24)]


def test_a_debuggers_export(tmp_path):
    objects = "".join(f"n {n} 1 1 24\n! 1 {n * 24:#010x} {n}\n"
                      f"o {n * 24:#010x} 1 24 {n * 24 + 24} \n"
                      for n in (1, 2, 3))
    log = save(tmp_path, "t 1 0 Node\nr 0x00000018\n" + objects)
    assert figures(log, "snapshots") == 1
    assert by_stack(log, "--live") == {("Node",): 72}


def test_the_clock_wraps_and_never_runs_back(tmp_path):
    log = load(tmp_path, "i 50\ni 20\nz a\ni 4294967290\nz b\ni 4\nz c\n")
    assert [round(row["time_ms"]) for row in report("marks", log)] == [50, 2**32 - 6, 2**32 + 4]


def test_numbers_letters_and_blanks_in_any_spelling(tmp_path):
    log = load(tmp_path, "N\t0x5 0X5 01 010 1 2 -1 1 \t\nA 4096 05\n!\t-2 0X0000ABCD 0x5\nq 1 2\n")
    assert by_stack(log) == {("Small", "App.Work", "App.Main"): 20}
    assert figures(log, "complete")


def test_sparse_ids(tmp_path):
    log = load(tmp_path, "t 4000000000 0 Far\nn 9000000000 1 4000000000 16\n! 1 0x10 9000000000\n")
    assert by_type(log) == {"Far": (1, 16)}


@pytest.mark.parametrize("written, read", [
    ("System.Int32 [,] []", "System.Int32[,][]"), ("Caf\xe9", "Café"), ("\xc3\xa9", "Ã©"),
    (r"\ud83d\ude00\u41\uE9", "\U0001f600A\ufffdE9"), (r"A\\u0041\ B", r"A\u0041 B"),
    ("List<Char []>", "List<Char[]>")])
def test_type_names(tmp_path, written, read):
    log = load(tmp_path, f"t 9 0 {written}\nn 9 1 9 16\n! 1 0x10 9\n")
    assert list(by_type(log)) == [read]


@pytest.mark.parametrize("written, read", [
    ("<Module>::less<unsigned int>", "<Module>.less<unsigned int>"),
    (r"Interop::operator\ new", "Interop.operator new"), ("A::.ctor", "A..ctor"),
    ("A<x::y>::B<u::v>", "A<x::y>.B<u::v>"), (r"\u0416::B", "\u0416.B")])
def test_function_names(tmp_path, written, read):
    log = load(tmp_path, f"f 9 {written} static bool (int32) 0x1 2 0 0\nn 9 1 1 16 9\na 0x10 9\n")
    assert list(by_stack(log)) == [("Small", read)]


def test_types_of_one_name_are_shown_as_one(tmp_path):
    log = load(tmp_path, "t 3 0 Small\nn 5 1 3 40\na 0x10 2\na 0x100 5\n")
    assert by_type(log) == {"Small": (2, 56)}


def test_totals_past_4_gib(tmp_path):
    size = 2_000_000_000
    log = load(tmp_path, f"n 5 1 2 {size}\n" + "".join(
        f"! 1 {2**40 + n * size:#x} 5\n" for n in range(5)) + (
        f"b 1 0 2 {2**40} {5 * size} 0 3\nu {2**40 + size} {2**40} {4 * size}\n"
        f"b 0 0 2 {2**40} {4 * size} 0 3\n"))
    assert figures(log, "allocated_bytes", "relocated_bytes", "final_heap_bytes") == (
        5 * size, 4 * size, 4 * size)
    assert f"Grand total,{5 * size},5" in tenure("-a", "-l", log).stdout


def test_a_line_of_megabytes(tmp_path):
    log = load(tmp_path, "r" + " 0x1000" * 600_000 + "\no 0x1000 1 16\n! 1 0x2000 3\n")
    assert figures(log, "snapshots", "allocated_bytes", "complete") == (1, 32, True)


CLEAN = text(WHOLE)
UNESCAPED = CLEAN.replace(r"\u00e9\u0416", "é\u0416")


@pytest.mark.parametrize("content", [
    pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
    pytest.param("\n" + CLEAN.replace("\n", "\n\r\n \t\n"), id="blank lines"),
    pytest.param(CLEAN.replace("\n", " \t\n"), id="trailing blanks"),
    pytest.param(CLEAN.rstrip(), id="no last line break"),
    pytest.param(CLEAN.replace(r"\u00e9", "é"), id="latin-1"),
    pytest.param(codecs.BOM_UTF8 + CLEAN.encode(), id="byte order mark"),
    pytest.param(UNESCAPED.encode("utf-8-sig"), id="utf-8"),
    pytest.param(UNESCAPED.encode("utf-16"), id="utf-16"),
])
def test_a_log_as_people_save_it(tmp_path, content):
    assert_whole(save(tmp_path, content))


@pytest.mark.parametrize("last", ["!", "! 8 0x10", "u 0x1000 0x2000 3", "b 1 0 2 0x10", "t 9 0 Sys",
                                  "l 0 0x1000", "g 3", "\0" * 50])
def test_a_cut_last_line_is_left_out(tmp_path, last):
    log = save(tmp_path, CLEAN + last)
    assert_whole(log, complete=False)
    assert f"line {CLEAN.count(chr(10)) + 1}" in notes(log)


def test_a_stack_id_that_may_be_cut_is_left_out(tmp_path):
    assert_whole(save(tmp_path, CLEAN + "n 25 1 1 16\n! 1 0x9000 2"), complete=False)


def test_a_log_cut_anywhere_opens(tmp_path):
    totals = [figures(save(tmp_path, CLEAN[:length]), "allocated_bytes") or 0
              for length in [*range(len(FIRST_LINE), len(CLEAN), 29), len(CLEAN)]]
    assert totals == sorted(totals) and set(totals) <= {0, 16, 48, 72, 112, 152, 168}


@pytest.mark.parametrize("line", [
    "! 7 zebra 2", "! 7 0x10", "! 7 0x10 99", "! 7 0x10 1", "! 7 0xffffffffffffffff 2",
    "! 7 0x10000000000000000 2", "i 99999999999999999999", "n 9 5 1", "n 9 1 1 -4", "c 7 99", "t x",
    "t 9", "f 9 NoSignature", "m 1 no address", "y 7", "u 1 2 -8", "b 1 0 0 0x10 4", "b 1 0 9",
    "\x00\xff\xfe", "the disk is full", "n 9 4 77 1"])
def test_a_damaged_line_is_named_and_the_rest_kept(tmp_path, line):
    before, after = CLEAN.split("i 3000\n")
    log = save(tmp_path, f"{before}{line}\ni 3000\n{after}")
    assert_whole(log, complete=False)
    assert re.findall(r"line (\d+)", notes(log)) == [str(before.count("\n") + 1)]


def test_many_damaged_lines_are_counted(tmp_path):
    assert "5000 lines are damaged" in notes(save(tmp_path, CLEAN + "! nonsense\n" * 5000))


def test_a_collection_whose_end_is_lost_still_moves(tmp_path):
    log = save(tmp_path, CLEAN.replace("b 0 0 0 0x1048", "b 0 0 0 0x10?8"))
    assert_whole(log, complete=False, collections=[0, 1, 0], induced_collections=0,
                 total_pause_ms=2)


@pytest.mark.parametrize("content", [
    "2024-01-02 10:00:00 INFO started\n2024-01-02 10:00:01 INFO done\n",
    "I 1234 5678 ActivityManager: Start proc\nE 1234 5678 crash\n", "a\nb\nc\n", "z one line\n",
    "this is the first line\nfinally the last\n", "\n\n"])
def test_another_kind_of_log_is_refused(tmp_path, content):
    assert "test.log" in failure("report", "summary", save(tmp_path, content))


def test_carriage_returns_alone_are_named(tmp_path):
    assert "carriage" in failure("report", "summary", save(tmp_path, CLEAN.replace("\n", "\r")))


def test_following_a_log_that_grows(tmp_path):
    split = CLEAN.index("0x1070 5") + 4
    log, store = save(tmp_path, CLEAN[:split]), tmp_path / "live.tenure"

    def wait_for(allocated_bytes):
        deadline = time.monotonic() + 60
        while f": {allocated_bytes}," not in tenure("report", "summary", store, "--format", "json",
                                                    status=None).stdout:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    with subprocess.Popen([TENURE, "import", "--follow", log, "-o", store]) as following:
        try:
            wait_for(112)
            with open(log, "a") as out:
                out.write(CLEAN[split:])
            wait_for(168)
        finally:
            following.send_signal(signal.SIGINT)
    assert following.returncode == 0
    assert_whole(store)


class TestFaultsOfTheOriginal:
    def test_leftover_text_is_no_record(self, tmp_path):
        log = load(tmp_path, "a 0x10 2\nz note\ta 0x100 3\ni 5 a 0x200 3\nt 1 0 X\ta 0x300 3\n")
        assert by_type(log) == {"Small": (1, 16)}
        assert [row["text"] for row in report("marks", log)] == ["note\ta 0x100 3"]

    def test_an_unclosed_bracket_swallows_nothing(self, tmp_path):
        log = load(tmp_path, """
            t 3 0 Odd<
            f 3 M::operator< static bool (List<T>) 0x1 2 0 0
            n 5 1 3 16 3
            a 0x10 5
        """)
        assert by_stack(log) == {("Odd<", "M.operator<"): 16}

    def test_an_old_type_name_may_start_with_a_digit(self, tmp_path):
        log = load(tmp_path, "t 1 3DPoint\nt 2 42\ns 1 1 16\ns 2 2 24\na 16 1\na 64 2\n", names="")
        assert by_type(log) == {"3DPoint": (1, 16), "42": (1, 24)}

    def test_an_unknown_last_letter_ends(self, tmp_path):
        assert_whole(save(tmp_path, CLEAN + "q 1 2"))

    @pytest.mark.parametrize("generation, complete", [(4, True), (77, False)])
    def test_a_range_of_a_later_generation(self, tmp_path, generation, complete):
        ranges = f"0x1000 16 16 {generation}"
        log = load(tmp_path, f"a 0x1000 2\nb 1 0 0 {ranges}\nb 0 0 0 {ranges}\n")
        assert figures(log, "final_heap_bytes", "complete") == (16, complete)

    def test_stack_ids_past_22_bits(self, tmp_path):
        log = load(tmp_path, f"n {2**22 + 2} 1 2 48\na 0x10 {2**22 + 2}\n")
        assert by_type(log, "--measure", "live") == {"Big": (1, 48)}

    def test_dumps_list_objects_that_were_never_allocated(self, tmp_path):
        log = load(tmp_path, "r 0x10\no 0x10 1 16\nz\nr 0x10\no 0x10 1 16 0x20\no 0x20 1 16\n")
        assert "Small,16,1,32,2" in tenure("-h", "-l", log).stdout
        assert 'Name="Small"' in tenure("-lr", "-l", log).stdout

    def test_merged_stacks_renumber_nothing(self, tmp_path):
        log = load(tmp_path, "n 5 1 1 16\nn 6 1 1 16\nn 7 0 2\nn 8 0 1\n"
                             "a 16 5\na 32 6\nh 1 8 0 7\n")
        assert facts(log, "handles") == [(None, 0, "App.Work", 1)]

    def test_collections_and_dumps_of_one_tick_stay_apart(self, tmp_path):
        one = "b 1 1 0 0x10 16 16 0\ne 0x10 0 0 0\no 0x10 1 16\nb 0 0 0 0x10 16 16 0\n"
        assert figures(load(tmp_path, one * 2), "collections", "induced_collections",
                       "snapshots") == ([2, 0, 0], 2, 2)

    def test_an_enclosed_collection_has_its_own_ranges(self, tmp_path):
        log = load(tmp_path, """
            a 0x1000 2
            a 0x1010 3
            a 0x2000 4
            b 1 0 2 0x1000 48 48 2 0x2000 24 99 0
            a 0x2018 4
            b 1 0 0 0x1000 48 48 2 0x2000 48 99 0
            v 0x2018 24
            b 0 0 0 0x1000 48 48 2 0x2000 48 99 1
            v 0x1010 32
            v 0x2018 24
            b 0 0 2 0x1000 48 48 2 0x2000 48 99 1
        """)
        assert by_type(log, "--measure", "live") == {"Big": (1, 32), "Small": (1, 24)}
        assert [(gc["generation"], gc["background"], gc["before_bytes"], gc["promoted_bytes"])
                for gc in report("gcs", log)] == [(2, True, 72, 56), (0, False, 96, 24)]

    def test_moves_of_one_collection_happen_at_once(self, tmp_path):
        log = load(tmp_path, """
            a 0x1000 4
            a 0x2000 3
            b 1 0 0 0x1000 8192 8192 0
            u 0x1000 0x2000 24
            u 0x2000 0x1000 32
            r 0x1000 0x2000
            o 0x1000 2 32
            o 0x2000 1 24
            b 0 0 0 0x1000 8192 8192 1
        """)
        assert figures(log, "relocated_bytes", "final_heap_bytes") == (56, 56)
        assert by_stack(log, "--live") == by_stack(log)

    def test_handle_figures_obey_the_time_range(self, tmp_path):
        summary = report("summary", load(tmp_path, WHOLE), "--from", "second")
        assert (summary["handles_created"], summary["handles_destroyed"]) == (0, 1)
