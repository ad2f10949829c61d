"""The views of objects, through the command line, for a real program whose heap is known."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import dotnet
from support.tenure import failure, report, tenure

VIEWS = ("timeline", "sizes", "lifetimes", "ages", "addresses", "address-timeline")


@pytest.fixture(scope="module")
def markers(tmp_path_factory):
    """The recording, and the filter for the known objects."""
    out = tmp_path_factory.mktemp("ages") / "ages.tenure"
    tenure("run", "-o", out, "--", *dotnet.command(Path(__file__).parent / "Ages.cs"))
    return out, "--type", "Marker"


def test_sizes(markers):
    [row] = report("sizes", *markers, "--classes", "2")
    assert (row["min_size"], row["max_size"], row["objects"]) == (32, 46, 6000)


def test_lifetimes(markers):
    [row] = report("lifetimes", *markers)
    outcomes = [row[f"{outcome}_objects"] for outcome in ("gen0", "gen1", "gen2", "alive")]
    assert outcomes == [3000, 0, 2000, 1000]


def test_timeline(markers):
    rows = report("timeline", *markers)
    assert sum(row["allocated_bytes"] for row in rows) == 6000 * 40
    assert max(row["peak_heap_bytes"] for row in rows) == 6000 * 40
    assert rows[-1]["heap_bytes"] == 1000 * 40


def test_what_is_left(markers):
    assert sum(row["objects"] for row in report("ages", *markers)) == 1000
    objects = report("addresses", *markers, "--rows", "objects")
    assert len({row["address"] for row in objects}) == 1000
    assert {row["frames"][0] for row in objects} == {"Ages.Fill"}


def test_marks_cannot_age_freed_objects(markers):
    line = failure("report", "ages", *markers, "--age-of", "all", "--step", "marks", status=2)
    assert "choose another step" in line


@pytest.mark.parametrize("view", VIEWS)
def test_export(markers, view, tmp_path):
    tenure("export", "svg", *markers, "--chart", view, "--dark", "-o", tmp_path / "chart.svg")
    paths = ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}path")
    assert len(paths) > 20
