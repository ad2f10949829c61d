"""The views of stacks, as scripts see them."""

import xml.etree.ElementTree as ElementTree

import pytest

from support.tenure import report, tenure

# Main calls Add twice, which allocates {orders} orders of 40 bytes; Main allocates one itself.
LOG = """\
f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0
f 1 Shop.Program::Main static void () 0x1000 16 0 0
f 2 Shop.Cart::Add void (int32) 0x2000 32 0 0
t 0 0 Shop.Order<T>
n 1 0 1 2
n 2 1 0 40 1 2
n 3 1 0 40 1
c 7 1
c 7 1
! 7 0x10000 3
{orders}"""


def write_log(path, n_orders):
    path.write_text(LOG.format(orders="".join(
        f"! 7 {0x10028 + 40 * i:#x} 2\n" for i in range(n_orders))))
    return path


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "old.log", 3)


def test_stacks_have_exactly_the_documented_keys(log):
    assert report("stacks", log, "--type", "Shop.Order<T>") == [
        {"type": "Shop.Order<T>", "frames": ["Shop.Cart.Add", "Shop.Program.Main"],
         "objects": 3, "bytes": 120},
        {"type": "Shop.Order<T>", "frames": ["Shop.Program.Main"], "objects": 1, "bytes": 40},
    ]


def test_unrecorded_time_is_null(log):
    add = report("functions", log)[0]
    assert [add[key] for key in ("function", "calls", "inclusive_ms", "exclusive_bytes")] == [
        "Shop.Cart.Add", 2, None, 120]


def test_compare_takes_the_older_first(log, tmp_path):
    grown = report("compare", log, write_log(tmp_path / "new.log", 5))[0]
    assert (grown["name"], grown["exclusive_bytes_delta"]) == ("Shop.Cart.Add", 80)


def test_a_loss_weighs_as_much_as_a_gain(log, tmp_path):
    older = write_log(tmp_path / "older.log", 5)
    assert report("compare-callers", older, log)[0]["name"] == "Shop.Cart.Add"
    hot = [row["name"] for row in report("compare-tree", older, log) if row["hot_path"]]
    assert hot == ["Shop.Program.Main", "Shop.Cart.Add"]
    old, new = (report("summary", path)["allocated_bytes"] for path in (older, log))
    table = tenure("report", "compare", older, log).stdout
    assert f"The total went from {old} B to {new} B (-" in table


def test_a_log_without_times_has_no_duration(log):
    assert report("summary", log)["duration_ms"] is None


def test_options_reach_the_tree(log):
    rows = report("call-tree", log, "--direction", "bottom-up", "--type", "Shop.*")
    assert [(row["depth"], row["name"], row["inclusive_bytes"]) for row in rows] == [
        (0, "Shop.Order<T>", 160), (1, "Shop.Cart.Add", 120), (2, "Shop.Program.Main", 120),
        (1, "Shop.Program.Main", 40)]


@pytest.mark.parametrize("chart", ["allocation-graph", "flame", "callers", "call-graph"])
def test_charts_export(log, tmp_path, chart):
    tenure("export", "svg", log, "--chart", chart, "-o", tmp_path / "chart.svg")
    picture = ElementTree.parse(tmp_path / "chart.svg")
    assert len(picture.findall(".//{*}use")) > 20, "it has labels"
