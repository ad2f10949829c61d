"""Lines from portable PDBs, and the source that they lead to."""

import os
import random
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support import dotnet
from support.tenure import BUILD, record, report, tenure

SOURCE = Path(__file__).with_name("Bakery.cs")
LINES = SOURCE.read_text().splitlines()
OVEN = "Bakery.Oven."
# Where the compiler is told that the source is, so that it is only found where a test puts it.
MOVED = (f"-pathmap:{SOURCE.parent}=C:\\agent\\src",)


def line_of(words):
    return next(i for i, line in enumerate(LINES, 1) if line.endswith("// " + words))


def install(folder, *options):
    program = dotnet.build(SOURCE, options=options)
    return shutil.copytree(program.parent, folder / "bin") / program.name


def bake(program):
    return record(program.parents[1] / "bakery.tenure", [dotnet.host(), program, 0], "--calls")


def lines(recording):
    return {row["function"]: row.get("line") for row in report("functions", recording)}


def show(recording, *options):
    return tenure("report", "source", recording, "--method", OVEN + "Knead", *options,
                  cwd="/").stdout


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    return bake(install(tmp_path_factory.mktemp("moved"), *MOVED))


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    """Its PDB is read each time that it is opened."""
    program = install(tmp_path_factory.mktemp("journal"), *MOVED)
    path = program.parents[1] / "bakery.journal"
    subprocess.run([BUILD / "src/collector/tenure-collect", "run", "--calls", "-o", path,
                    "--", dotnet.host(), program, "0"], check=True, capture_output=True)
    return path


@pytest.fixture
def replace(journal):
    """Replaces a file of the journal's program until the test ends."""
    saved = {path: path.read_bytes() for path in (journal.parent / "bin").glob("Bakery.*")}
    yield lambda suffix: journal.parent / "bin" / f"Bakery{suffix}"
    for path, content in saved.items():
        path.unlink(missing_ok=True)
        path.write_bytes(content)


@pytest.mark.parametrize("options", [(), ("-debug:embedded", "-checksumalgorithm:sha1")])
def test_lines_outlive_the_pdb(tmp_path, options):
    program = install(tmp_path, *options)
    recording = bake(program)
    shutil.rmtree(program.parent)
    expected = {"Warm": "Warm", "Knead": "Knead", "Rise<T>": "Rise", "Weights": "Weights",
                "Bake": "Bake", "Bake λ": "first lambda", "Bake.Shape": "Shape"}
    found = lines(recording)
    assert {name: found[OVEN + name] for name in expected} == {
        name: line_of(words) for name, words in expected.items()}

    rows = [row for row in report("source", recording, "--extent", "file") if row["line"]]
    assert [row["text"] for row in rows] == LINES
    assert rows[line_of("first lambda") - 1]["calls"] == 1500
    assert rows[line_of("Shape") - 1]["exclusive_objects"] == 1500
    assert rows[0]["calls"] is None


def test_moved_source_is_found_by_its_checksum(moved, tmp_path):
    assert "C:\\agent\\src\\Bakery.cs was not found" in show(moved)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/Bakery.cs").write_text("\r\n".join(LINES) + "\r\n")
    assert "public static long Knead(int" in show(moved, "--source-folder", tmp_path)


def test_changed_source_is_not_shown(moved, tmp_path):
    (tmp_path / "Bakery.cs").write_text(SOURCE.read_text().replace("turns++", "turns--"))
    shown = show(moved, "--source-folder", tmp_path)
    assert "changed since it was compiled" in shown and "turns" not in shown
    assert str(line_of("Knead")) in shown


@pytest.mark.parametrize("kind", ["pipe", "huge", "secret", "folder"])
def test_a_recording_cannot_have_other_files_shown(moved, tmp_path, kind):
    path = tmp_path / kind
    if kind == "pipe":
        os.mkfifo(path)
    elif kind == "folder":
        path.mkdir()
    else:
        path.write_text("password\n" * 100)
        os.truncate(path, 1 << 36 if kind == "huge" else 900)
    copy = shutil.copy(moved, tmp_path)
    database = sqlite3.connect(copy)
    database.execute("UPDATE source_files SET path = ?", [str(path)])
    database.commit()
    database.close()
    shown = show(copy)
    assert str(path) in shown and "password" not in shown


@pytest.mark.parametrize("suffix, change, reason", [
    (".pdb", "remove", "it had no PDB"),
    (".pdb", "rebuild", "PDB beside it is of another build"),
    (".pdb", "cut", "its PDB is damaged"),
    (".dll", "remove", "could not be read"),
    (".*", "rebuild", "replaced by another build"),
])
def test_a_wrong_pdb_costs_only_the_lines(journal, replace, suffix, change, reason):
    for path in [replace(each) for each in ((".pdb", ".dll") if suffix == ".*" else (suffix,))]:
        if change == "remove":
            path.unlink()
        elif change == "cut":
            os.truncate(path, path.stat().st_size // 2)
        else:
            shutil.copy(dotnet.build(SOURCE).with_suffix(path.suffix), path)
    shape = next(row for row in report("functions", journal)
                 if row["function"] == OVEN + "Bake.Shape")
    assert (shape["calls"], shape.get("line")) == (1500, None)
    assert reason in tenure("report", "functions", journal).stdout and reason in show(journal)


@pytest.mark.parametrize("suffix", [".pdb", ".dll"])
def test_damaged_files_cost_only_the_lines(journal, replace, suffix):
    assert lines(journal)[OVEN + "Knead"] == line_of("Knead")
    whole = replace(suffix).read_bytes()
    chance = random.Random(1)
    for _ in range(15):
        damaged = bytearray(whole)
        for _ in range(len(whole) // 100):
            damaged[chance.randrange(len(whole))] = chance.choice([0, 0x7f, 0xbf, 0xff])
        replace(suffix).write_bytes(damaged)
        assert OVEN + "Knead" in lines(journal)
