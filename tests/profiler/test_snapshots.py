"""Snapshots of a heap that is known by construction."""

import pytest

from profiler import subject
from support import dotnet
from support.stage import memory, reset_peak_memory, wait_for
from support.tenure import report, sql


def holders(recording, name):
    """The field or index, and the type, of whatever refers to the one object of a type."""
    return sql(recording, f"""
        WITH typed AS MATERIALIZED (SELECT address, types.id AS type, types.name FROM objects
          JOIN sites ON sites.id = site JOIN types ON types.id = sites.type WHERE objects.part = 1)
        SELECT holder.name AS holder, coalesce(fields.name, position - 1) AS slot FROM typed AS held
        JOIN object_references ON target = held.address
        JOIN typed AS holder ON holder.address = source
        LEFT JOIN fields ON fields.type = holder.type AND offset_bytes = position - 1
        WHERE held.name = 'Target.{name}'""")


def root(recording, name):
    row, = report("roots", recording, "--type", f"Target.{name}")
    return row["kind"], row["root"]


@pytest.mark.parametrize("version", dotnet.VERSIONS)
@pytest.mark.parametrize("attached", [False, True], ids=["launched", "attached"])
def test_roots_and_fields_are_named(stage, journal, version, attached):
    target = subject.start(stage, version, **({} if attached else {"output": journal}))
    target.tell("plant")
    if attached:
        assert subject.attach(target.pid, f"TENURE_OUTPUT={journal}") == 0
    taken = subject.control(target.pid, "snapshot")
    resident_bytes = memory(target.pid, "VmRSS")
    assert target.finish() == (0, "")

    recording = subject.imported(journal)
    snapshot, = sql(recording, "SELECT * FROM snapshots JOIN snapshot_memory USING (process)")
    assert (snapshot["objects"], snapshot["pause_ns"]) == (taken["objects"], taken["pause_ns"])
    assert snapshot["complete"]
    assert snapshot["resident_bytes"] == pytest.approx(resident_bytes, rel=0.2)
    assert snapshot["bytes"] * 0.9 < snapshot["committed_bytes"] < resident_bytes / 2
    assert sql(recording, "SELECT for_snapshot FROM collections") == [{"for_snapshot": 1}]
    assert b"sssss" not in journal.read_bytes().replace(b"\0", b"")
    check_planted(recording, version)


def check_planted(recording, version):
    assert root(recording, "ByField") == ("static", "Target.Program.Held")
    assert root(recording, "Item") == ("static", "Target.Other.Held")
    assert root(recording, "ByBoxedStatic") == ("static", "Target.Program.Boxed")
    assert root(recording, "ByUnfinishedClass") == ("static", "Early")
    if version > 8:
        assert root(recording, "ByGenericStatic") == ("static", "Target.Cache<System.String>.Held")
        assert root(recording, "ByGenericBox") == ("static", "Target.Cache<System.Int32>.Boxed")
    assert root(recording, "ByKey") == ("static", "Target.Program.Key")
    assert root(recording, "ByStack") == ("stack", "Target.Program.Hold")
    assert "handle" in root(recording, "ByHandle")[0]
    assert holders(recording, "ByField") == [{"holder": "Target.Holder", "slot": "Inherited"}]
    assert holders(recording, "ByStruct") == [{"holder": "Target.Holder", "slot": "Pair"}]
    assert holders(recording, "ByNestedField")[0]["slot"] == "Value.Item2"
    assert holders(recording, "ByIndex") == [{"holder": "Target.ByIndex[]", "slot": 42}]
    heap = subject.counts("heap", recording)
    assert heap["Target.ByGenericStatic"] == 1 and "Target.OnlyWeak" not in heap
    assert sql(recording, "SELECT used FROM arrays WHERE length = 100") == [{"used": 1}]
    assert sql(recording, "SELECT max(n) AS n FROM (SELECT count(*) AS n FROM strings "
                          "GROUP BY hash)") == [{"n": 3000}]
    assert sql(recording, "SELECT count(*) AS n FROM objects WHERE part = 1 "
                          "AND generation = 5")[0]["n"] > 100


def test_string_values_on_request(journal):
    subject.run(subject.command("Target"), input="plant\nexit 0\n", output=journal,
                allocations="off", string_values=1, snapshot_at_exit=1)
    assert sql(subject.imported(journal), "SELECT value FROM string_values WHERE value LIKE "
               "'ss%ecret%'") == [{"value": "s" * 200 + "ecret é😀"}]


def test_one_snapshot_when_the_heap_passes_a_size(stage, journal):
    target = subject.start(stage, output=journal, allocations="off", snapshot_heap_bytes=10_000_000)
    target.tell("grow 200000", "collect")
    assert subject.control(target.pid, "status")["snapshots"] == 0
    target.tell("grow 300000", "collect")
    wait_for(lambda: subject.control(target.pid, "status")["snapshots"] > 0)
    target.tell("collect")
    status = subject.control(target.pid, "status")
    assert status["snapshots"] == 1
    assert status["heap_bytes"] == pytest.approx(500_000 * 24, rel=0.1)


@pytest.mark.parametrize("server", "01")
def test_timed_snapshots_under_load_are_whole(stage, journal, server):
    target = subject.start(stage, env={"DOTNET_gcServer": server, "DOTNET_GCgen0size": "40000"},
                           output=journal, snapshot_interval_ms=40)
    target.tell("grow 20000", "churn 4")
    first = subject.control(target.pid, "snapshot")["snapshot"]
    wait_for(lambda: subject.control(target.pid, "status")["snapshots"] >= first + 8)
    subject.control(target.pid, "stop")
    recording = subject.imported(journal)
    assert report("summary", recording)["complete"]
    nodes = sql(recording, f"""
        SELECT count(*) AS nodes, count(DISTINCT stack) AS stacks, min(stack) > 0 AS seen
        FROM objects JOIN sites ON sites.id = site JOIN types ON types.id = sites.type
        WHERE types.name = 'Target.Node' AND objects.part >= {first} GROUP BY objects.part""")
    assert len(nodes) > 8
    assert all(row == {"nodes": 20_000, "stacks": 1, "seen": 1} for row in nodes)


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_snapshots_while_assemblies_unload(stage, journal, version):
    target = subject.start(stage, version)
    assert subject.attach(target.pid, f"TENURE_OUTPUT={journal}",
                          "TENURE_SNAPSHOT_INTERVAL_MS=2") == 0
    while subject.control(target.pid, "status")["snapshots"] < 30:
        target.tell(subject.plugins_order(20))
    assert target.finish() == (0, "")
    names = {row["name"] for row in sql(subject.imported(journal), "SELECT name FROM root_names")}
    assert "System.String.Empty" in names
    assert not any(name.endswith("sink") for name in names)


@pytest.mark.parametrize("attached", [False, True], ids=["launched", "attached"])
def test_another_tools_collection_is_safe_and_no_snapshot(stage, journal, attached):
    target = subject.start(stage, 8, **({} if attached else {"output": journal}))
    target.tell(subject.plugins_order(1).replace("plugins", "abandon", 1))
    if attached:
        assert subject.attach(target.pid, f"TENURE_OUTPUT={journal}") == 0
    for _ in range(3):
        subject.force_collection(target.pid)
    assert target.finish() == (0, "")
    summary = report("summary", subject.imported(journal))
    assert summary["induced_collections"] >= 3 and summary["snapshots"] == 0


def test_a_large_heap_costs_the_target_little_memory(stage, journal):
    target = subject.start(stage)
    target.tell("grow 3000000", "collect")
    before = reset_peak_memory(target.pid)
    assert subject.attach(target.pid, f"TENURE_OUTPUT={journal}", "TENURE_ALLOCATIONS=off") == 0
    assert subject.control(target.pid, "snapshot")["objects"] > 3_000_000
    assert memory(target.pid, "VmHWM") - before < 50_000_000
    subject.control(target.pid, "stop")
    assert subject.counts("heap", subject.imported(journal))["Target.Node"] == 3_000_000
