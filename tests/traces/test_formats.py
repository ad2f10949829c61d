"""Synthetic files of each format, and what must happen with bad ones."""

import json
import random
import struct
import zipfile

import pytest

from support.tenure import failure, report, sql, tenure
from traces import synthetic

TYPE = "Shop.Cart.Line<System.String, System.Int32[]>[]"
FILES = {
    "nettrace": synthetic.nettrace_6,
    "etl": synthetic.etl_runtime,
    "etl-32": lambda: synthetic.etl_runtime(pointer_size=4),
    "csv": lambda: synthetic.tracerpt_csv().encode(),
    "csv-utf-16": lambda: synthetic.tracerpt_csv().encode("utf-16"),
    "xml": lambda: synthetic.tracerpt_xml().encode(),
    "xml-utf-16": lambda: synthetic.tracerpt_xml().encode("utf-16"),
}
INDEX = """<?xml version="1.0" encoding="utf-8"?>
<ConcurrencyTrace MajorVersion="1" MinorVersion="0"><Pid>77</Pid><EtwSourceFileNames>
<EtwSourceFile>C:\\Traces\\KERNEL.etl</EtwSourceFile><EtwSourceFile>C:\\Traces\\names.etl</EtwSourceFile>
</EtwSourceFileNames></ConcurrencyTrace>"""
TREE = [["Level", "Function Name", "Number of Calls", "Elapsed Inclusive Time %",
         "Elapsed Inclusive Time (msec)", "Elapsed Exclusive Time (msec)", "Module Name"],
        [0, "Shop.exe", 0, 100.0, 3500.25, 0.0, ""],
        [1, "Shop.Program.Main()", 1, 100.0, 3500.25, 1000.0, "Shop.exe"],
        [2, "Shop.Cart..ctor(int32,string)", 1234567, 71.43, 2500.25, 2500.25, "Shop.exe"]]


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("name", FILES)
def test_every_format_tells_the_same_story(tmp_path, name):
    path = write(tmp_path / "input", FILES[name]())
    assert report("gcs", path) == [synthetic.COLLECTION]
    assert [(row["type"], row["objects"], row["bytes"]) for row in report("allocations", path)] == [
        (TYPE, None, 100000)]
    assert report("summary", path)["processes"][0]["pid"] == synthetic.PID


@pytest.mark.parametrize("name", ["nettrace", "etl", "csv", "xml"])
def test_damage_never_crashes(tmp_path, name):
    whole, chance = FILES[name](), random.Random(name)
    used = [index for index, byte in enumerate(whole) if byte != 0xff]
    for _ in range(25):
        damaged = bytearray(whole)
        for index in chance.sample(used, 4):
            damaged[index] = chance.choice([0, 1, 0x7f, 0x80, 0xff, chance.randrange(256)])
        done = tenure("report", "events", write(tmp_path / "input", damaged), "--list", status=None)
        assert done.returncode == 0 or (done.returncode, done.stderr.count("\n")) == (1, 1)


@pytest.mark.parametrize("name, header_size", [("nettrace", 64), ("etl", 400), ("xml", 600)])
def test_a_cut_file_opens_as_incomplete(tmp_path, name, header_size):
    whole = FILES[name]()
    for length in range(header_size, len(whole) - 1, len(whole) // 12):
        assert not report("summary", write(tmp_path / "input", whole[:length]))["complete"], length


@pytest.mark.parametrize("content", [synthetic.nettrace_6(first_sequence=6),
                                     synthetic.etl_runtime(events_lost=5),
                                     synthetic.tracerpt_csv(events_lost=5)],
                         ids=["nettrace", "etl", "csv"])
def test_lost_events_show_in_every_view(tmp_path, content):
    for kind in ("gcs", "pauses", "gc-findings", "threads", "events", "allocations"):
        assert " 5 events" in tenure("report", kind, write(tmp_path / "input", content)).stdout


def test_nettrace_6_has_processes_names_and_new_types(tmp_path):
    path = write(tmp_path / "input", synthetic.nettrace_6())
    assert report("summary", path)["complete"]
    assert report("stacks", path)[0]["frames"] == ["Shop.Cart.Add"]
    assert report("threads", path)[0]["name"] == "Main"
    assert [(row["function"], row["exclusive_samples"])
            for row in report("functions", path, "--pid", 500)] == [("memcpy", 1)]
    sold = report("events", path, "--pid", 500, "--list", "--search", "sold")[0]
    assert json.loads(sold["fields"]) == {
        "Prices": [-2, 2], "Code": "EU", "Buyer": {"Is_new": True}}


def test_a_slow_suspension_is_a_finding(tmp_path):
    late = synthetic.tracerpt_xml().replace(":53.01", ":53.11").replace(":53.110", ":53.010")
    findings = {row["kind"]: row for row in report("gc-findings", write(tmp_path / "input", late))}
    assert findings["slow-suspension"]["pause_ms"] == 101
    assert "waiting for threads" in findings["longest-pause"]["title"]


def test_a_later_nettrace_is_refused(tmp_path):
    path = write(tmp_path / "input", b"Nettrace" + struct.pack("<III", 0, 7, 0))
    assert "version 7" in failure("report", "gcs", path)


@pytest.mark.parametrize("pointer_size", [4, 8])
def test_unmerged_etl_takes_names_from_beside_it(tmp_path, pointer_size):
    path = write(tmp_path / "a.etl", synthetic.etl_runtime(pointer_size))
    alone = tenure("report", "stacks", path)
    assert "0x5010" in alone.stdout and "DotNETRuntimeRundown" in alone.stdout
    write(tmp_path / "a.clrRundown.etl", synthetic.etl_rundown())
    assert report("stacks", path)[0]["frames"] == ["Shop.Cart.Add", "Shop.Cart.Fill"]
    assert report("summary", path)["complete"]


def test_etl_stacks_find_their_events_in_any_buffer(tmp_path):
    path = write(tmp_path / "a.etl", synthetic.etl_scattered_stacks())
    write(tmp_path / "a.clrRundown.etl", synthetic.etl_rundown())
    assert [(row["ms"], row["stack"]) for row in sql(path, """
        SELECT time_ns / 1000000 AS ms, stack_text(stack) AS stack FROM events WHERE stack > 0
        ORDER BY 1""")] == [(2, "Shop.Cart.Add"), (3, "Shop.Cart.Fill"), (4, "Shop.Cart.Add"),
                            (5, "Shop.Cart.Add"), (7, "Shop.Cart.Fill")]


def test_etl_buffers_that_unpack_to_too_much_are_refused(tmp_path):
    buffer = struct.pack("<I44xIB19x8x", 80, 32 << 20, 0x40)
    path = write(tmp_path / "a.etl", synthetic.etl([]) + buffer * 30)
    assert "limit of 1.0" in failure("report", "gcs", path)


def check_samples(path):
    assert report("summary", path)["processes"][0] == {"pid": synthetic.PID, "name": "shop"}
    assert {row["function"]: (row["inclusive_samples"], row["exclusive_samples"])
            for row in report("functions", path)} == {
        "Shop.Cart.Add": (3, 3), "Shop.Cart.Fill": (2, 0)}


def test_a_concurrency_visualizer_index_finds_its_files(tmp_path):
    index = write(tmp_path / "a.CVTrace", INDEX)
    write(tmp_path / "kernel.etl", synthetic.etl_samples())
    assert "names.etl" in failure("report", "summary", index)
    write(tmp_path / "names.etl", synthetic.etl_rundown())
    check_samples(index)
    assert len(report("summary", index)["processes"]) == 1


def test_a_session_archive_is_one_trace_and_writes_nothing(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.diagsession", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metadata.xml", "<Package/>")
        archive.writestr("../sc.kernel.etl", synthetic.etl_samples())
        archive.writestr("1/sc.user.etl", synthetic.etl_rundown())
    check_samples(tmp_path / "a.diagsession")
    assert not (tmp_path.parent / "sc.kernel.etl").exists()


def test_archives_that_are_too_large_or_empty_are_refused(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.etl", synthetic.etl_runtime())
    size = struct.pack("<I", len(synthetic.etl_runtime()))
    write(path, path.read_bytes().replace(size, struct.pack("<I", 4_000_000_000)))
    assert "more than 1.0" in failure("report", "gcs", path, timeout=20)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.txt", "nothing")
    assert "no trace" in failure("report", "gcs", path)


@pytest.mark.parametrize("name, content, words", [
    ("a", b"MIKE" + b" " * 100, "/summary:all"),
    ("a.vsp", "of another version", "/summary:all"),
    ("a.CVData", "of any content", ".CVTrace"),
    ("a", "Files Processed:\n\ta.etl\nTotal Buffers Processed 3\n", "summary"),
    ("a", "Event Name, TID, Clock-Time, Kernel(ms), User(ms), User Data\n", "-of CSV"),
    ("a", synthetic.tracerpt_csv().replace("132527599735378309", "1.32528E+17"), "Line 2"),
    ("a", 'Level,Function Name,Elapsed Inclusive Time\n0,a,"1,234"\n', "Line 2 has “1,234”"),
    ("a", "Level,Function Name,Number of Calls\n0,a,0\n2,b,1\n", "Line 3"),
    ("a", "Level,Function Name,Number of Calls\n0,a,1,234\n", "needs quotes"),
    ("a", "Level,Function Name,Number of Calls\n0,a,1万\n", "“1万”"),
], ids=lambda value: str(value)[:12])
def test_what_cannot_be_read_says_why(tmp_path, name, content, words):
    assert words in failure("report", "summary", write(tmp_path / name, content))


@pytest.mark.parametrize("separator, group, decimal, encoding, title", [
    (",", "", ".", "utf-8", ""),
    (",", ",", ".", "utf-8-sig", "Call tree, exported\r\n\r\n"),
    (";", ".", ",", "utf-16", "sep=;\r\n"),
    ("\t", "\u202f", ",", "utf-8", ""),
    (";", "'", ".", "cp1252", ""),
])
def test_summaries_in_any_locale(tmp_path, separator, group, decimal, encoding, title):
    def cell(value):
        text = value if isinstance(value, str) else f"{value:,}".translate({44: group, 46: decimal})
        return f'"{text}"'

    lines = [separator.join(map(cell, row)) + separator for row in TREE]
    path = write(tmp_path / "input", (title + "\r\n".join(lines) + "\r\n\r\n").encode(encoding))
    assert {row["function"]: (row["calls"], row["inclusive_ms"], row["exclusive_ms"])
            for row in report("functions", path)} == {
        "Shop.Program.Main": (1, 3500.25, 1000), "Shop.Cart..ctor": (1234567, 2500.25, 2500.25)}
    assert [list(row.values()) for row in report("summary-table", path)] == TREE[1:]
