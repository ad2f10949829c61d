"""Questions that users ask of a heap, put to real processes whose heaps are known."""

import pytest

from heap.heaps import HERE, SNAPSHOT, record, row_of, snapshot, start
from support import dotnet
from support.stage import Stage
from support.tenure import failure, report, tenure


@pytest.fixture(scope="module", params=dotnet.VERSIONS)
def shapes(request, tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("shapes") / "a.tenure", "Subscribe 20", "Attach",
                    "Share", "HoldByHandle", "Chain 500000", "Dangle 500000",
                    version=request.param)


def test_long_list_is_whole_and_reachable(shapes):
    [path] = report("roots", shapes, "--type", "Heaps.Link")
    assert (path["root"], path["kind"]) == ("Heaps.Holders.Head", "static")
    assert (path["path"], path["objects"]) == (["Heaps.Link"], 500_000)


def test_path_to_the_end_of_a_long_list_is_folded(shapes):
    [path] = report("roots", shapes, "--type", "Heaps.Tail")
    assert path["path"] == ["System.Object[]", "Heaps.Orders.Strand", "Heaps.Tail"]
    assert path["fields"] == ["", "[4]", "Next"]
    assert "500,000 linked by Next" in path["route"]


def test_path_names_the_event_and_each_step(shapes):
    [path] = report("roots", shapes, "--type", "Heaps.Subscriber")
    assert path["root"] == "Heaps.Holders.Changed"
    assert path["path"] == ["System.EventHandler", "System.Object[]", "System.EventHandler",
                            "Heaps.Subscriber"]
    assert path["fields"] == ["", "_invocationList", "[0…19]", "_target"]


def test_weak_table_value_is_held_through_its_key(shapes):
    [path] = report("roots", shapes, "--type", "Heaps.Attachment")
    assert (path["root"], path["objects"]) == ("Heaps.Holders.Key", 1)
    assert path["path"] == ["Heaps.Key", "Heaps.Attachment"]
    key = row_of(report("heap", shapes), "Heaps.Key")
    assert (key["objects"], key["retained_bytes"]) == (1, 24 + 32 + 10_000_024)


def test_shared_array_is_retained_by_the_common_holder(shapes):
    types = report("heap", shapes)
    assert row_of(types, "Heaps.Owner")["retained_bytes"] == 2 * 24
    assert row_of(types, "Heaps.Pair")["retained_bytes"] == 32 + 2 * 24 + 1_000_024
    assert row_of(types, "Heaps.Link")["retained_bytes"] == 500_000 * 24
    tree = report("dominators", shapes)
    assert row_of(tree, "Heaps.Holders.Pair", "name")["retained_bytes"] == 32 + 2 * 24 + 1_000_024


def test_every_object_has_a_root(shapes):
    assert "none" not in {path["kind"] for path in report("roots", shapes, "--limit", 10000)}


def test_static_does_not_retain_what_a_handle_holds_too(shapes):
    rows = report("object", shapes, "--type", "Heaps.Scrap")
    assert sorted(row["name"] for row in rows if row["relation"] == "referrer") == [
        "Heaps.Holders.Last", "System.Object[]"]
    assert "dominator" not in [row["relation"] for row in rows]


def test_browsing_from_an_instance_to_its_neighbours(shapes):
    owner = report("instances", shapes, "--type", "Heaps.Owner")[0]
    shared = row_of(report("object", shapes, "--object", owner["address"]), "reference", "relation")
    assert (shared["name"], shared["field"]) == ("System.Byte[]", "Shared")
    rows = report("object", shapes, "--object", shared["address"])
    assert [row["name"] for row in rows if row["relation"] == "referrer"] == ["Heaps.Owner"] * 2
    assert row_of(rows, "dominator", "relation")["name"] == "Heaps.Pair"
    assert "no object at 0x10" in failure("report", "object", shapes, "--object", "0x10")


def test_native_memory_is_told_from_objects(tmp_path):
    recording = snapshot(tmp_path / "a.tenure", "AddOrders 18600", "TouchNative 300")
    areas = {row["area"]: row["bytes"] for row in report("memory", recording)}
    assert 20e6 < areas["live"] < 21e6
    assert areas["other-gc"] < 40e6
    assert 300e6 < areas["outside-gc"] < 380e6
    [listed] = report("snapshots", recording)
    assert areas["live"] + areas["other-gc"] + areas["outside-gc"] == listed["resident_bytes"]
    assert listed["pause_ms"] > 0
    assert "is outside the GC" in tenure("report", "memory", recording).stdout


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_load_context_that_cannot_unload(tmp_path, version):
    plugin = dotnet.build(HERE / "Plugin.cs", library=True)
    recording = record(tmp_path / "a.tenure", f"LoadPlugin {plugin}", "Collect 3", SNAPSHOT,
                       "DropPlugin", "Collect 5", SNAPSHOT, version=version)
    [finding] = report("inspections", recording, "--snapshot", 1)
    assert finding["kind"] == "load-context"
    assert "Heaps.Holders.Plugin" in finding["title"] and "Heaps.PluginContext" in finding["title"]
    assert report("inspections", recording) == []
    assert report("heap", recording, "--type", "Heaps.PluginContext") == []


@pytest.mark.parametrize("server", "01")
def test_objects_are_in_the_right_heaps(tmp_path, server):
    recording = tmp_path / "a.tenure"
    with Stage() as stage:
        actor, pid = start(stage, env={"DOTNET_gcServer": server})
        actor.tell("Place")
        tenure("snapshot", pid, "-o", recording)
        generations = actor.tell("Generations").split()
    for name, generation in (("InGen2", generations[0]), ("InLarge", "large"),
                             ("InPinned", "pinned"), ("InGen1", generations[3])):
        rows = report("heap", recording, "--type", "Heaps.In*", "--generation", generation)
        assert f"Heaps.{name}[]" in [row["type"] for row in rows]
    assert generations[0] == "2" and generations[3] in "01"
    areas = report("memory", recording)
    assert row_of(areas, "loh", "area")["bytes"] >= 160_024
    assert row_of(areas, "poh", "area")["free_bytes"] is not None


def test_comparison_ranks_the_leak_first(tmp_path):
    recording = record(tmp_path / "a.tenure", "AddOrders 1100", "Churn 1000", SNAPSHOT,
                       "Churn 200000", "Chain 1000", "Churn 200000", SNAPSHOT)
    top = report("diff", recording)[0]
    assert (top["type"], top["objects_delta"], top["bytes_delta"]) == ("Heaps.Link", 1000, 24_000)
    path = report("diff", recording, "--by", "path")[0]
    assert path["allocated_by"] == "Heaps.Orders.Chain"
    assert (path["root"], path["objects_delta"]) == ("Heaps.Holders.Head", 1000)
    scraps = report("diff", recording, "--by", "object", "--type", "Heaps.Scrap")
    assert [sum(row[f"{fate}_objects"] for row in scraps) for fate in ("new", "kept", "freed")] == [
        4, 0, 4]
    assert {row["frames"][0] for row in scraps} == {"Heaps.Orders.Churn"}
    rows = report("object", recording, "--type", "Heaps.Link")
    assert rows[0]["age_ms"] > 0
    assert [row["name"] for row in rows if row["relation"] == "frame"][0] == "Heaps.Orders.Chain"


def test_comparison_of_two_recordings(tmp_path):
    older, newer = tmp_path / "older.tenure", tmp_path / "newer.tenure"
    with Stage() as stage:
        actor, pid = start(stage)
        for out in (older, newer):
            actor.tell("AddOrders 1000")
            tenure("snapshot", pid, "-o", out)
    assert row_of(report("diff", older, newer), "Heaps.Order")["objects_delta"] == 1000
    path = report("diff", older, newer, "--by", "path")[0]
    assert (path["root"], path["objects_delta"]) == ("Heaps.Holders.Orders", 1000)
    assert path["path"][-2:] == ["Heaps.Payload", "System.Byte[]"] and path["new_objects"] is None
    assert "one by one" in failure("report", "diff", older, newer, "--by", "object")
    assert "earlier snapshot" in failure("report", "diff", older)


def test_objects_are_followed_between_snapshots_after_attaching(tmp_path):
    recording = tmp_path / "a.tenure"
    with Stage() as stage:
        actor, pid = start(stage)
        actor.tell("AddOrders 700")
        attached = stage.attach(pid, "-o", recording)
        tenure("snapshot", pid)
        actor.tell("AddOrders 300", "Churn 1000000", "Collect 2")
        tenure("snapshot", pid)
        tenure("control", pid, "stop")
        assert attached.finish()[0] == 0
    orders = row_of(report("diff", recording, "--by", "object"), "Heaps.Order")
    assert (orders["new_objects"], orders["kept_objects"], orders["freed_objects"]) == (300, 700, 0)
