"""A few trials of tests/benchmarks/endurance.py."""

import pytest

from collector.mishaps import MISHAPS
from collector.ordeal import Ordeal
from support.stage import COLLECT
from support.tenure import TENURE


@pytest.mark.parametrize("name, case, version, program, has_earlier", [
    ("kill-recorder", "launch", 10, TENURE, False),
    ("kill-recorder", "checkpoint", 8, TENURE, False),
    ("kill-recorder", "mid-snapshot", 9, TENURE, True),
    ("kill-recorder", "attached", 10, COLLECT, True),
    ("kill-target", "calls", 10, TENURE, True),
    ("kill-target", "mid-snapshot", 8, COLLECT, False),
    ("kill-target", "attached", 9, TENURE, False),
    ("interrupt", "attached", 8, TENURE, True),
    ("interrupt", "snapshot", 10, COLLECT, False),
    ("stop-import", "kill", 10, TENURE, True),
    ("break-link", "near", 9, TENURE, False),
    ("two-recorders", "name", 10, TENURE, False),
    ("two-recorders", "target and name", 9, COLLECT, True),
    ("file-size-limit", "exact", 10, TENURE, True),
    ("file-size-limit", "attached", 8, COLLECT, True),
], ids=lambda value: getattr(value, "name", None))
def test_nothing_is_harmed_lost_or_left(name, case, version, program, has_earlier):
    with Ordeal(f"{name} {case}", version, program) as ordeal:
        ordeal.has_earlier = has_earlier
        MISHAPS[name][0](ordeal, case)
