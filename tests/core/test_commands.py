"""import, report, export and sql: their files, their statuses and their messages."""

import os
import random
import sqlite3
import stat
import subprocess

import pytest

from support.tenure import TENURE, failure, report, sql, tenure

# Three strings of 40 bytes from Cart.Add, the last after the mark, and one cart of 24 from Main.
LOG = """f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0
t 1 0 System.String
t 2 0 Shop.Cart
f 1 Shop.Program::Main static void () 0x1000 10 0 0
f 2 Shop.Cart::Add void () 0x2000 10 0 0
n 1 1 1 40 1 2
n 2 1 2 24 1
i 5
! 7 0x10000 1
! 7 0x10028 1
! 7 0x10050 2
z café
i 9
! 7 0x10068 1
"""
TYPES = [{"type": "System.String", "objects": 3, "bytes": 120},
         {"type": "Shop.Cart", "objects": 1, "bytes": 24}]


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "shop.log"
    path.write_text(LOG, encoding="latin-1")
    return path


@pytest.fixture
def recording(log):
    tenure("import", log, "-o", log.with_suffix(".tenure"))
    return log.with_suffix(".tenure")


def test_a_stored_recording_answers_as_its_input_does(log, recording):
    assert report("allocations", log) == report("allocations", recording) == TYPES
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600


def test_summary_says_null_for_what_was_not_recorded(log):
    summary = report("summary", log)
    assert (summary["allocated_bytes"], summary["allocated_objects"]) == (144, 4)
    assert (summary["estimated"], summary["complete"]) == (False, True)
    assert summary["handles_created"] is None


def test_filters(recording):
    assert report("allocations", recording, "--method", "Shop.Cart.*") == TYPES[:1]
    assert report("allocations", recording, "--from", "café") == [
        {"type": "System.String", "objects": 1, "bytes": 40}]
    assert "nearest is Shop.Cart." in tenure("report", "allocations", recording,
                                             "--type", "cart").stderr
    assert "neither a time nor a mark" in failure("report", "summary", recording, "--to", "tea")


def test_sql_joins_bulk_tables(recording):
    assert sql(recording, """
        SELECT types.name, stack_text(sites.stack) AS stack, sum(count) AS objects
        FROM allocations JOIN sites ON sites.id = site JOIN types ON types.id = sites.type
        GROUP BY site ORDER BY objects DESC LIMIT 1""") == [
        {"name": "System.String", "stack": "Shop.Cart.Add < Shop.Program.Main", "objects": 3}]


@pytest.mark.parametrize("query", ["DELETE FROM types", "SELECT 1; DELETE FROM types", "",
                                   "VACUUM INTO 'copy'", "ATTACH 'copy' AS other", "SELEC"])
def test_sql_only_reads(recording, query):
    before = recording.read_bytes()
    failure("sql", recording, query, cwd=recording.parent)
    assert recording.read_bytes() == before and not (recording.parent / "copy").exists()


def test_reading_leaves_nothing_behind(log, recording, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        tenure("report", "summary", path, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_output_is_replaced_only_by_force_and_only_when_whole(log, recording, tmp_path):
    before = recording.read_bytes()
    (tmp_path / "notes.log").write_text("Dear diary\n")
    assert "--force" in failure("import", log, "-o", recording)
    assert "notes.log" in failure("import", log, tmp_path / "notes.log", "-o", recording, "--force")
    assert "is an input" in failure("import", log, "-o", log, "--force")
    assert "Cannot write" in failure("import", log, "-o", tmp_path / "missing/out.tenure")
    assert recording.read_bytes() == before and len(list(tmp_path.iterdir())) == 3
    tenure("import", log, log, "-o", recording, "--force")
    assert len(report("summary", recording)["processes"]) == 2


def test_input_from_a_pipe():
    done = subprocess.run([TENURE, "report", "allocations", "/dev/stdin", "--format", "csv"],
                          input=LOG.encode("latin-1"), capture_output=True)
    assert done.stdout == b"type,objects,bytes\nSystem.String,3,120\nShop.Cart,1,24\n"


def test_report_all(recording, tmp_path):
    tenure("report", "all", recording, "-o", tmp_path / "all", "--format", "csv")
    assert "Shop.Cart,1,24" in (tmp_path / "all/allocations.csv").read_text()
    assert not (tmp_path / "all/heap.csv").exists()


def test_a_full_output_is_a_failure(recording):
    with open("/dev/full", "w") as full:
        done = subprocess.run([TENURE, "report", "summary", recording], stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write" in done.stderr


def test_a_newer_file_is_refused(recording):
    sqlite3.connect(recording).execute("PRAGMA user_version = 1000").connection.close()
    assert "newer Tenure" in failure("report", "summary", recording)


def test_a_damaged_file_never_crashes(recording, tmp_path):
    whole, chance = recording.read_bytes(), random.Random(1)
    used = [offset for offset, byte in enumerate(whole) if byte]
    for trial in range(60):
        damaged = bytearray(whole)
        for offset in chance.sample(used, 5):
            damaged[offset] = chance.randrange(256)
        recording.write_bytes(damaged if trial % 3 else whole[:chance.randrange(len(whole))])
        done = tenure("report", "all", recording, "-o", tmp_path / "all", "--force", status=None,
                      errors="replace")
        assert (done.returncode, len(done.stderr.splitlines())) in ((0, 0), (1, 1)), done.stderr


@pytest.mark.parametrize("arguments", [
    ["reprot"], ["report", "summary"], ["report", "nothing", "x"], ["import", "x"],
    ["report", "summary", "x", "--format", "xml"], ["report", "summary", "x", "--colour"],
    ["export", "tiff", "x", "-o", "y"], ["export", "png", "x", "-o", "y.png", "--chart", "marks"]])
def test_wrong_usage(arguments):
    assert failure(*arguments, status=2).startswith("tenure: ")
