"""Reading and writing .gcdump. The tests with dotnet-gcdump need it on the PATH, or in GCDUMP."""

import collections
import os
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from heap.heaps import row_of, snapshot, start
from support import dotnet
from support.stage import Stage
from support.tenure import failure, report, shared, sql, tenure


def gcdump(*arguments):
    tool = shutil.which(os.environ.get("GCDUMP", "dotnet-gcdump"))
    if tool is None:
        pytest.skip("dotnet-gcdump is not installed")
    return subprocess.run([tool, *map(str, arguments)], capture_output=True, text=True, check=True,
                          env={**os.environ, "DOTNET_ROOT": str(dotnet.host().parent)}).stdout


def by_type(rows):
    return sorted(rows, key=lambda row: row["type"])


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcdump")
    recording = snapshot(folder / "a.tenure", "AddOrders 300", "Attach", "Place")
    tenure("export", "gcdump", recording, "-o", folder / "a.gcdump")
    return recording, folder / "a.gcdump"


def test_corpus_file_equals_its_baseline():
    path = shared("corpus/gcdump/test1.gcdump")
    baseline = ElementTree.parse(shared("corpus/gcdump/test1_baseline.gcdump.xml"))
    nodes = {node.get("Index"): node for node in baseline.iter("Node")
             if node.get("Address") != "0x0"}
    expected = collections.defaultdict(lambda: [0, 0])
    for node in nodes.values():
        expected[node.get("Type")][0] += 1
        expected[node.get("Type")][1] += int(node.get("Size"))
    assert {row["type"]: [row["objects"], row["bytes"]] for row in report("heap", path)} == expected
    references = [(int(node.get("Address"), 16), int(nodes[child].get("Address"), 16))
                  for node in nodes.values() for child in (node.text or "").split()]
    stored = sql(path, "SELECT source, target FROM object_references")
    assert sorted((row["source"], row["target"]) for row in stored) == sorted(references)


def test_round_trip_keeps_types_roots_and_generations(exported):
    recording, dump = exported
    for options in ((), ("--generation", "pinned"), ("--generation", "1")):
        assert by_type(report("heap", dump, *options)) == by_type(
            report("heap", recording, *options))
    [path] = report("roots", dump, "--type", "Heaps.Attachment")
    assert (path["root"], path["kind"]) == ("Heaps.Holders.Key", "static")
    roots = [{(row["root"], row["kind"]) for row in report("roots", file, "--limit", 10000)}
             for file in exported]
    assert roots[0] == roots[1]


def test_dotnet_gcdump_reads_ours(exported):
    recording, dump = exported
    text = gcdump("report", dump)
    total = sum(row["bytes"] for row in report("heap", recording))
    assert re.search(rf"{total:,} +GC Heap bytes", text)
    assert re.search(r"24 +300 +Heaps\.Order ", text)


def test_we_read_dotnet_gcdump(tmp_path):
    dump = tmp_path / "a.gcdump"
    with Stage() as stage:
        actor, pid = start(stage)
        actor.tell("AddOrders 2000", "Share")
        gcdump("collect", "-p", pid, "-o", dump)
    types = report("heap", dump)
    assert row_of(types, "Heaps.Order") == {
        "type": "Heaps.Order", "objects": 2000, "bytes": 48_000, "retained_bytes": 2000 * 1072}
    assert row_of(types, "Heaps.Pair")["retained_bytes"] == 32 + 2 * 24 + 1_000_024
    [path] = report("roots", dump, "--type", "Heaps.Order")
    assert (path["root"], path["kind"]) == ("Orders", "static")
    assert path["path"] == ["System.Collections.Generic.List<Heaps.Order>", "Heaps.Order[]",
                            "Heaps.Order"]
    assert report("inspections", dump)[0]["holder"] == "Orders"
    assert report("summary", dump)["complete"]


def test_cut_file_is_refused_or_marked(exported, tmp_path):
    whole = exported[1].read_bytes()
    cut = tmp_path / "cut.gcdump"
    cut.write_bytes(whole[:len(whole) // 2])
    assert "cut short" in failure("report", "heap", cut)
    cut.write_bytes(whole[:-60])
    assert not report("summary", cut)["complete"]
    assert by_type(report("heap", cut)) == by_type(report("heap", exported[1]))


def test_damaged_file_never_crashes(exported, tmp_path):
    whole = exported[1].read_bytes()
    damaged = tmp_path / "damaged.gcdump"
    for seed in range(40):
        generator, data = random.Random(seed), bytearray(whole)
        for _ in range(1 + seed % 20):
            data[generator.randrange(len(data) // 2 * (seed % 2), len(data))] ^= 0xff
        damaged.write_bytes(data)
        done = tenure("report", ("inspections", "roots")[seed % 2], damaged, status=None)
        assert (done.returncode, len(done.stderr.splitlines())) in ((0, 0), (1, 1)), seed
