"""CLR Profiler's command line as it is typed, and the reports that answer the same questions."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from clrlog.logs import WHOLE, by_type, figures, load, save, text
from support import dotnet
from support.tenure import failure, report, tenure

KEEPER = Path(__file__).parent / "Keeper.cs"
CAFE = "Café\u0416 []"
ONE_PAIR = "Typename,Size(),#Instances()"


@pytest.fixture
def log(tmp_path):
    return load(tmp_path, WHOLE)


def rows(*arguments):
    """What follows the title."""
    return tenure(*arguments).stdout.splitlines()[1:]


@pytest.mark.parametrize("switches, expected", [
    ("-a", [ONE_PAIR, "Grand total,168,6", f"{CAFE},80,2", "Small,56,3", "Big,32,1"]),
    ("-a -b second -e third", [ONE_PAIR, "Grand total,80,2", f"{CAFE},80,2"]),
    ("/A /b 2.9 /e 4.9", [ONE_PAIR, "Grand total,80,2", f"{CAFE},80,2"]),
    ("-a -b 3.2 -e 99", [ONE_PAIR, "Grand total,96,3", f"{CAFE},80,2", "Small,16,1"]),
    ("-a -b third -e first", [ONE_PAIR, "Grand total,0,0"]),
    ("-r", [ONE_PAIR, "Grand total,32,1", "Big,32,1"]),
    ("-r -b second", [ONE_PAIR, "Grand total,0,0"]),
    ("-f", [ONE_PAIR, "Grand total,32,1", "Big,32,1"]),
    ("-cf -e second", [ONE_PAIR, "Grand total,32,1", "Big,32,1"]),
    ("-s", ["Typename,Size(Shutdown of Application),#Instances(Shutdown of Application)",
            "Grand total,128,4", f"{CAFE},80,2", "Big,32,1", "Small,16,1"]),
    ("-s -e second -t third 2 second", [
        "Typename,Size(third),#Instances(third),Size(2),#Instances(2),Size(second),"
        "#Instances(second)", "Grand total,32,1,72,3,56,2", "Big,32,1,32,1,32,1",
        "Small,0,0,40,2,24,1"]),
    ("-sd -b second -e third", [
        "Start size,Start #instances,End size,End #instances,Diff size,Diff#instances,Typename",
        "56,2,112,3,56,1,Grand total", f"0,0,80,2,80,2,{CAFE}", "32,1,32,1,0,0,Big",
        "24,1,0,0,-24,-1,Small"]),
    ("-h", ["Typename,Size(Heap dump #0),#Instances(Heap dump #0),Size(Heap dump #1),"
            "#Instances(Heap dump #1)", "Grand total,56,2,112,3", "Big,32,1,32,1", "Small,24,1,0,0",
            f"{CAFE},0,0,80,2"]),
    ("-h -b first", ["Typename,Size(Heap dump #0),#Instances(Heap dump #0)", "Grand total,56,2",
                     "Big,32,1", "Small,24,1"]),
    ("-h -b second -e third", ["Typename,Size(Heap dump #0),#Instances(Heap dump #0)",
                               "Grand total,112,3", f"{CAFE},80,2", "Big,32,1"]),
    ("-c", ["Time (seconds),Comment", "1.000,first", "3.000,second", "5.000,third"]),
])
def test_reports(log, switches, expected):
    assert rows(*switches.split(), "-l", log) == expected


def test_a_bound_is_the_last_mark_of_its_text(tmp_path):
    log = load(tmp_path, "z again\na 16 2\nz again\na 32 3\n")
    done = tenure("/l", log, "/a", "/b", "again", "/e", "Shutdown of Application")
    assert (done.stdout.splitlines()[2], done.stderr) == ("Grand total,32,1", "")


def test_an_unknown_bound_warns_and_means_the_start(log):
    done = tenure("-a", "-l", log, "-b", "nowhere")
    assert "nowhere" in done.stderr and "Grand total,168,6" in done.stdout


def test_types_of_one_name_stay_apart_and_unquoted(tmp_path):
    log = load(tmp_path, "t 3 0 Map<T,U>\nt 4 0 Map<T,U>\nn 5 1 3 16\nn 6 1 4 24\na 16 5\na 32 6\n")
    assert rows("-a", "-l", log)[2:] == ["Map<T,U>,24,1", "Map<T,U>,16,1"]


def test_damage_is_told_apart_from_the_report(tmp_path):
    done = tenure("-a", "-l", load(tmp_path, "a 16 2\n! oops\n"))
    assert "line 11" in done.stderr and "line 11" not in done.stdout


@pytest.mark.parametrize("arguments, cause", [
    (["-a"], "-l LOG"), (["-a", "-l"], "LOG"), (["-a", "-zz"], "-zz"), (["-a", "-r"], "together"),
    (["-lr", "-b", "first"], "number"), (["-diff", "-ln", "x"], "-lo")])
def test_wrong_usage(arguments, cause):
    assert cause in failure(*arguments, status=2)


def test_usage():
    assert "-dumpheap" in tenure("/?").stdout
    assert "report" in tenure("-h").stdout


# One Small is old. Of the new ones, two are held through a Big, and one through a List<&>.
LEAK = """
    t 3 0 List<&>
    n 5 1 3 32
    a 0x100 3
    a 0x200 2
    e 0x100 1 0 1
    o 0x100 2 32 0x200
    o 0x200 1 16
    z between
    a 0x300 4
    a 0x400 4
    a 0x500 5
    a 0x600 2
    e 0x100 1 0 1
    o 0x100 2 32 0x200 0x300 0x400 0x500
    o 0x200 1 16
    o 0x300 1 24
    o 0x400 1 24
    o 0x500 3 32 0x600
    o 0x600 1 16
"""


def test_the_leak_report(tmp_path):
    small, holder = ElementTree.fromstring(tenure("-lr", "-l", load(tmp_path, LEAK)).stdout)
    assert (small.get("Name"), holder.get("Name")) == ("Small", "List<&>")
    assert [(part.get("Instances"), part.get("Size")) for part in small[:3]] == [
        ("1", "16"), ("4", "80"), ("3", "64")]
    assert [(item.get("Address"), *([part.get("Name") for part in item.iter(tag)]
                                    for tag in ("DivergesAt", "Step", "Frame")))
            for item in small.iter("Object")] == [
        ("0x300", [], ["App.Main", "Big", "Small"], ["App::Work", "App::Main"]),
        ("0x600", ["List<&>"], ["App.Main", "Big", "List<&>", "Small"], ["App::Main"])]
    assert "snapshot" in failure("-lr", "-l", load(tmp_path, LEAK), "-e", "3")


def test_comparison(tmp_path):
    old = save(tmp_path, text("n 5 4 1 2\nc 1 1\nc 1 5\na 16 2\n"), "old.log")
    new = save(tmp_path, text("n 5 4 1 2\nc 1 1\nc 1 5\nc 1 5\nc 1 5\na 16 2\na 64 3\n"), "new.log")
    out = tmp_path / "difference.txt"
    tenure("-diff", "-lo", old, "-ln", new, "-ld", out)
    assert out.read_text() == tenure("-diff", "-lo", old, "-ln", new).stdout
    lines = out.read_text().splitlines()[1:]
    found = {name: cells for name, *cells in (line.split("\t") for line in lines)}
    assert found.keys() == {"App::Main", "App::Work", "Big"}
    assert found["App::Main"] == ["48", "32", "1", "0", "0", "2"]
    assert found["App::Work"] == ["32", "32", "3", "2", "2", "0"]
    assert "is a recording" in failure("-diff", "-lo", old, "-ln", new, "-ld", new)


def test_the_same_questions_as_report_kinds(log):
    def values(kind, *filters, ignored="time_ms"):
        return [tuple(row[key] for key in row if key != ignored)
                for row in report(kind, log, *filters)]

    cafe = "Café\u0416[]"
    assert values("live-at-marks", "--from", "first", "--to", "second") == [
        ("second", "Big", 1, 32), ("second", "Small", 1, 24), ("third", "Big", 1, 32),
        ("(end)", "Big", 1, 32)]
    assert values("live-diff", "--from", "second", "--to", "third") == [
        (cafe, 0, 0, 2, 80, 2, 80), ("Big", 1, 32, 1, 32, 0, 0), ("Small", 1, 24, 0, 0, -1, -24)]
    assert values("heap-by-snapshot", "--from", "second") == [(2, cafe, 2, 80), (2, "Big", 1, 32)]
    assert values("leak-paths", ignored="examples") == [
        (cafe, 0, 0, 2, 80, 2, 80, ["App.Work", "Big", cafe])]


def test_recording_a_program(tmp_path):
    program = dotnet.build(KEEPER)
    for _ in range(2):
        tenure("-nc", "-p", dotnet.host(), program, "-a", "-l", status=2, cwd=tmp_path, input="")
    assert "Kept,24000,1000" in rows("-a", "-l", tmp_path / "Keeper.log")

    other = save(tmp_path, "not a log\n", "notes.txt")
    failure("-o", other, "-p", dotnet.host(), program)
    assert other.read_text() == "not a log\n"

    calls = tmp_path / "calls.log"
    tenure("/o", calls, "/na", "/target", "V4CoreCLR", "/p", dotnet.host(), program, input="")
    assert figures(calls, "allocated_bytes") is None
    assert {row["function"]: row["calls"] for row in report("functions", calls)}["Keeper.Fill"] == 1


def test_attaching_dumping_and_detaching(tmp_path, log):
    with subprocess.Popen(dotnet.command(KEEPER), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as target:
        target.stdout.readline()
        tenure("-attach", target.pid, "-o", log, "-t", 60000)
        tenure("-dumpheap", target.pid)
        assert by_type(log, kind="heap")["Kept"] == (1000, 24000)
        print(file=target.stdin, flush=True)
        target.stdout.readline()
        tenure("-dumpheap", target.pid)
        tenure("-detach", target.pid)
        assert figures(log, "snapshots", "complete") == (2, True)
        assert "Kept,24000,1000,48000,2000" in rows("-h", "-l", log)
        assert target.poll() is None
    assert str(target.pid) in failure("-attach", target.pid, "-o", log)
    assert figures(log, "snapshots") == 2
