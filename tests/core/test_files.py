"""What is left on disk when things go wrong, who may read it, and files made to do harm."""

import contextlib
import os
import signal
import sqlite3
import stat
import subprocess

import pytest

from support.stage import wait_for
from support.tenure import TENURE, failure, report, tenure

LOG = b"""f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0
t 1 0 System.String
n 1 1 1 40
! 7 0x10000 1
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture
def recording(tmp_path):
    (tmp_path / "in.log").write_bytes(LOG)
    tenure("import", tmp_path / "in.log", "-o", tmp_path / "in.tenure")
    return tmp_path / "in.tenure"


@contextlib.contextmanager
def reading_a_pipe(folder, *arguments):
    """`tenure`, once it has made a file somewhere in `folder` and waits for its input."""
    with subprocess.Popen([TENURE, *arguments, "/dev/stdin"], stdin=subprocess.PIPE,
                          stderr=subprocess.PIPE, cwd=folder,
                          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
                          env={**os.environ, "TMPDIR": str(folder)}) as process:
        wait_for(lambda: list(folder.rglob("*.tenure")))
        yield process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_temporary_store_is_private_and_goes_on_a_signal(tmp_path, number):
    with reading_a_pipe(tmp_path, "report", "summary") as process:
        folder, = tmp_path.iterdir()
        assert folder.is_dir() and stat.S_IMODE(folder.stat().st_mode) == 0o700
        process.send_signal(number)
        assert process.wait(60) == 1
    assert not list(tmp_path.iterdir())


def test_of_two_writers_to_one_name_neither_loses_its_result(tmp_path):
    with reading_a_pipe(tmp_path, "import", "-o", "out.tenure") as process:
        (tmp_path / "out.tenure").write_text("first")
        message = process.communicate(LOG, timeout=60)[1].decode()
    assert process.returncode == 1 and (tmp_path / "out.tenure").read_text() == "first"
    assert report("summary", tmp_path / message.split()[-1])["allocated_bytes"] == 40


def test_a_chart_is_as_private_as_its_recording(recording, tmp_path):
    tenure("export", "svg", recording, "--chart", "allocations", "-o", tmp_path / "chart.svg")
    assert stat.S_IMODE((tmp_path / "chart.svg").stat().st_mode) == 0o600


@pytest.mark.parametrize("script, cause", [
    (f"DROP TABLE losses; CREATE VIEW losses AS {ENDLESS} SELECT 1 AS process, 'a' AS text,"
     " i AS rowid FROM n", "damaged"),
    (f"CREATE VIEW pragma_user_version AS {ENDLESS} SELECT max(i) FROM n", "damaged"),
    ("DROP TABLE losses; CREATE TABLE losses (process, text AS (hex(zeroblob(400000000))))",
     "not plain data"),
    *((f"""{ENDLESS} INSERT INTO bulk_blocks (process, name, part, provisional, n_rows, data)
           SELECT 1, '{table}', 0, 0, 32768, x'00' FROM n LIMIT 20000;
           UPDATE processes SET last_block = 1000000""", f"claims more {table}")
      for table in ("frames", "sites", "ticks")),
], ids=["view", "pragma", "column", "frames", "sites", "ticks"])
def test_a_small_file_cannot_cost_much(recording, script, cause):
    with contextlib.closing(sqlite3.connect(recording)) as store:
        store.executescript(script)
    assert cause in failure("report", "allocations", recording, timeout=30)
