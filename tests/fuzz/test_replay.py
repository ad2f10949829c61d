"""Every fuzz target takes its seeds and what it once found, whole, cut and changed."""

import subprocess

import pytest

from fuzz import journals, seeds
from support.tenure import report

SLOW = {"store": 8, "import": 2, "selection": 10}


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_no_input_breaks_it(target, tmp_path):
    inputs = sorted(seeds.write(target, tmp_path).iterdir())
    done = subprocess.run([seeds.TARGETS[target], str(SLOW.get(target, 40)), *inputs],
                          cwd=tmp_path, env=seeds.prepare(target, tmp_path), text=True,
                          stderr=subprocess.PIPE, timeout=240)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("target, index", [
    ("journal", 0), ("journal", 1), ("journal", 3), ("gcdump", 0), ("gcdump", 1), ("clr-log", 0),
    ("nettrace", 1), ("nettrace", 2), ("etl", 5)])
def test_the_seeds_are_sound(target, index, tmp_path):
    """A damaged one would keep its target from all that follows the damage."""
    path = seeds.write(target, tmp_path) / str(index)
    assert "damaged" not in str(report("summary", path))


def test_a_seed_reaches_the_inspections(tmp_path):
    (tmp_path / "input").write_bytes(journals.leaks())
    assert {"event-handlers", "timers", "finalizer-backlog", "load-context"} <= {
        row["kind"] for row in report("inspections", tmp_path / "input")}
