"""Runs Heaps.cs, and takes snapshots of it."""

from pathlib import Path

from support import dotnet
from support.stage import Stage
from support.tenure import TENURE, tenure

HERE = Path(__file__).parent
SNAPSHOT = object()


def start(stage, *before, version=10, env=None):
    """The program, and its pid."""
    actor = stage.start(*before, *dotnet.command(HERE / "Heaps.cs", version=version), env=env)
    return actor, actor.tell("Pid")


def record(out, *steps, options=(), **settings):
    """Carries out orders and snapshots under `tenure run`."""
    with Stage() as stage:
        actor, pid = start(stage, TENURE, "run", "-o", out, *options, "--", **settings)
        for step in steps:
            tenure("snapshot", pid) if step is SNAPSHOT else actor.tell(step)
        status, errors = actor.finish()
        assert status == 0, errors
    return out


def snapshot(out, *orders, **settings):
    """One snapshot of a process that was started without Tenure."""
    with Stage() as stage:
        actor, pid = start(stage, **settings)
        actor.tell(*orders)
        tenure("snapshot", pid, "-o", out)
    return out


def row_of(rows, value, key="type"):
    """The one row that has this value."""
    [row] = [row for row in rows if row[key] == value]
    return row
