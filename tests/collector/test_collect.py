"""tenure-collect, whose output is a journal."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

from support.stage import COLLECT, LIBRARY, count, nodes, puppet_command
from support.tenure import report, tenure

OUT = "out.tjournal"


def collect(*arguments, program=COLLECT):
    return subprocess.run([str(part) for part in (program, *arguments)], capture_output=True,
                          text=True, input="", timeout=120)


def test_it_needs_only_libc_and_the_library_beside_it(stage, tmp_path):
    needed = subprocess.run(["ldd", COLLECT], capture_output=True, text=True, check=True).stdout
    assert "libc." in needed and "glib" not in needed and "sqlite" not in needed
    copy = shutil.copy(COLLECT, tmp_path)
    assert LIBRARY.name in collect("run", "-o", OUT, "true", program=copy).stderr
    assert not Path(OUT).exists()
    shutil.copy(LIBRARY, tmp_path)
    done = collect("run", "-o", OUT, *puppet_command(), "drop 42", "exit 3", program=copy)
    assert (done.returncode, done.stdout) == (3, "done\n")
    assert count("allocations", OUT, "Stage.Crumb") == 42
    assert report("summary", OUT)["complete"]


def test_each_process_gets_a_journal(stage):
    first, second = collect("run", "-o", OUT, *puppet_command(), "children").stdout.split()
    journals = [OUT, f"out.{first}.tjournal", f"out.{second}.tjournal"]
    assert sorted(os.listdir()) == sorted(journals)
    assert {os.stat(name).st_mode & 0o777 for name in journals} == {0o600}
    tenure("import", *journals, "-o", "all.tenure")
    assert count("allocations", "all.tenure", "Stage.Crumb", "--pid", second) == 222


def test_only_a_new_journal_replaces_the_old(stage):
    Path(OUT).write_text("precious" * 100000)
    assert "--force" in collect("run", "-o", OUT, "true").stderr
    assert collect("run", "-o", OUT, "--force", "true").returncode == 1
    assert Path(OUT).read_text() == "precious" * 100000
    puppet = stage.puppet("hold 90")
    assert collect("snapshot", puppet.pid, "-o", OUT, "--force").returncode == 0
    assert nodes(OUT) == 90 and b"precious" not in Path(OUT).read_bytes()


def test_a_full_disk_fails_the_recording_and_not_the_program(stage):
    done = collect("run", "-o", "/dev/full", "--force", *puppet_command(), "drop 3000000")
    assert (done.returncode, done.stdout) == (1, "done\n")
    assert done.stderr == "tenure-collect: Cannot write /dev/full: No space left on device\n"


def test_a_library_that_does_not_load_gives_way_to_eventpipe(stage, tmp_path):
    Path(LIBRARY.name).write_text("for another libc")
    puppet = stage.puppet("hold 70")
    done = collect("snapshot", puppet.pid, "-o", OUT, program=shutil.copy(COLLECT, tmp_path))
    assert "EventPipe, because it could not load" in done.stderr
    assert nodes(OUT) == 70


def test_a_cut_nettrace_opens_as_incomplete(stage):
    puppet = stage.puppet("hold 5000")
    assert collect("snapshot", puppet.pid, "--eventpipe", "-o", "whole.nettrace").returncode == 0
    assert nodes("whole.nettrace") == 5000
    whole = Path("whole.nettrace").read_bytes()
    for size in range(len(whole) - 2, 200, -len(whole) // 50):
        Path("cut.nettrace").write_bytes(whole[:size])
        assert not report("summary", "cut.nettrace")["complete"]


def test_sqlite_does_not_take_a_journal_for_a_file_of_its_own(stage):
    collect("run", *puppet_command(), "drop 42")
    journal, = Path().iterdir()
    recording = journal.with_suffix(".tenure")
    tenure("run", "-o", recording, *puppet_command(), "exit 0")
    with contextlib.closing(sqlite3.connect(recording)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert count("allocations", journal, "Stage.Crumb") == 42
