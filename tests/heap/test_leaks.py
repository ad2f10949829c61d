"""The inspections, on planted leaks in real processes."""

import pytest

from heap.heaps import SNAPSHOT, record, row_of, snapshot
from support.tenure import report, tenure

LEAKS = {
    "AddOrders": ("static-collection", "Heaps.Holders.Orders", "Heaps.Order"),
    "Subscribe": ("event-handlers", "Heaps.Holders.Changed", "Heaps.Subscriber"),
    "StartPollers": ("timers", "System.Threading.TimerQueue", "Heaps.Poller"),
    "LookUp": ("static-collection", "Heaps.Holders.Cache", "Heaps.Payload"),
    "Capture": ("static-collection", "Heaps.Holders.Callbacks", "<>c__DisplayClass"),
}


def check_top_finding(recording, method):
    kind, holder, leaked = LEAKS[method]
    top = report("inspections", recording)[0]
    assert (top["kind"], top["holder"]) == (kind, holder)
    assert holder in top["title"] + top["detail"]
    assert f"2,000 {'closures' if '<>' in leaked else leaked.split('.')[-1]}" in top["title"]
    assert leaked in top["type"]
    assert 2000 * 1048 <= top["bytes"] < 2000 * 1400
    evidence = report(top["opens"], recording, "--type", top["type"])
    assert sum(row["objects"] for row in evidence) == 2000
    return top


@pytest.mark.parametrize("method", LEAKS)
def test_top_finding_names_holder_and_allocator(tmp_path, method):
    half = f"{method} 1000"
    recording = record(tmp_path / "a.tenure", SNAPSHOT, half, SNAPSHOT, half, SNAPSHOT)
    assert f"Heaps.Orders.{method}" in check_top_finding(recording, method)["detail"]
    growth = row_of(report("inspections", recording), "System.Byte[]")
    assert growth["kind"] == "steady-growth"
    assert growth["allocated_by"] == f"Heaps.Orders.{method}"


@pytest.mark.parametrize("method, version", zip(LEAKS, (8, 9, 8, 9, 10)))
def test_top_finding_of_a_process_started_without_tenure(tmp_path, method, version):
    recording = snapshot(tmp_path / "a.tenure", f"{method} 2000", version=version)
    assert check_top_finding(recording, method)["allocated_by"] is None


def test_static_of_a_generic_class_is_still_a_static(tmp_path):
    [top] = report("inspections", snapshot(tmp_path / "a.tenure", "Register 2000"))
    assert (top["kind"], top["type"]) == ("static-collection", "Heaps.Order")


def test_an_event_is_named_by_its_own_field(tmp_path):
    recording = snapshot(tmp_path / "a.tenure", "Observe 3000", "Subscribe 2000", "Route 1000")
    assert [row["title"] for row in report("inspections", recording)] == [
        "The event ObservableCollection<Int32>.CollectionChanged keeps 3,000 Subscriber objects "
        "alive",
        "The event Holders.Changed keeps 2,000 Subscriber objects alive",
        "An event in Holders.Routes keeps 1,000 Subscriber objects alive"]


def test_healthy_program_has_no_findings(tmp_path):
    steps = ("Churn 100000", SNAPSHOT) * 3
    assert report("inspections", record(tmp_path / "a.tenure", *steps)) == []


@pytest.fixture(scope="module")
def wasteful(tmp_path_factory):
    return record(tmp_path_factory.mktemp("waste") / "a.tenure", "Repeat 5000", "Reserve 500000",
                  "Pin 300", "ChurnLarge 100", "Chain 100000", SNAPSHOT)


def test_duplicate_strings(wasteful):
    finding = row_of(report("inspections", wasteful), "duplicate-strings", "kind")
    assert 4999 * 224 <= finding["bytes"] < 4999 * 224 + 50_000
    assert (finding["holder"], finding["allocated_by"]) == (
        "Heaps.Holders.Names", "Heaps.Orders.Repeat")
    worst = report("duplicate-strings", wasteful)[0]
    assert (worst["copies"], worst["wasted_bytes"]) == (5000, 4999 * 224)


def test_string_values_are_kept_only_on_request(wasteful, tmp_path):
    assert "zzzz" not in tenure("report", "duplicate-strings", wasteful).stdout
    assert b"zzzzzzzz" not in wasteful.read_bytes()
    told = record(tmp_path / "a.tenure", "Repeat 1000", SNAPSHOT, options=["--string-values"])
    assert report("duplicate-strings", told)[0]["value"] == f"“{'z' * 101}”"


def test_mostly_empty_arrays(wasteful):
    finding = row_of(report("inspections", wasteful), "empty-arrays", "kind")
    assert (finding["type"], finding["holder"]) == ("System.Int32[]", "Heaps.Holders.Roomy")
    assert "3 of its 500,000" in finding["detail"]
    assert 1_999_000 < finding["bytes"] < 2_020_000


def test_pinning(wasteful):
    finding = row_of(report("inspections", wasteful), "pinning", "kind")
    assert finding["allocated_by"] == "Heaps.Orders.Pin"
    assert 300 * 224 <= finding["bytes"] < 300 * 224 + 5000  # the console pins its buffer
    assert row_of(report("memory", wasteful), "live", "area")["pinned_objects"] >= 300


def test_large_object_churn(wasteful):
    finding = row_of(report("inspections", wasteful), "loh-churn", "kind")
    assert (finding["bytes"], finding["allocated_by"]) == (100 * 200_024, "Heaps.Orders.ChurnLarge")


def test_linked_list_is_a_large_holder(wasteful):
    finding = row_of(report("inspections", wasteful), "Heaps.Holders.Head", "holder")
    assert (finding["kind"], finding["bytes"]) == ("large-holder", 100_000 * 24)


def test_findings_obey_the_selection(wasteful):
    findings = report("inspections", wasteful, "--type", "Heaps.Link")
    assert [finding["kind"] for finding in findings] == ["large-holder"]


def test_finalizer_backlog(tmp_path):
    recording = snapshot(tmp_path / "a.tenure", "BlockFinalizer", "Abandon 5000")
    finding = row_of(report("inspections", recording), "finalizer-backlog", "kind")
    assert finding["type"] == "Heaps.Stuck" and finding["bytes"] >= 5000 * 24
