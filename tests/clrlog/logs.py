"""Small CLR Profiler logs, whose answers are worked out from the format."""

import json
import subprocess
import sys
import textwrap

from support.tenure import report, shared, tenure

FIRST_LINE = "f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0\n"

# Stacks 2 to 4 allocate a Small of 16 bytes, a Big of 32 and a Small of 24.
NAMES = """\
t 1 0 Small
t 2 1 Big
f 1 App::Main static void () 0x100 10 0
f 2 App::Work void (int32) 0x200 20 0
n 1 0 1
n 2 5 1 16 1
n 3 5 2 32 1 2
n 4 11 1 24 3
"""


def text(records, names=NAMES):
    return FIRST_LINE + names + textwrap.dedent(records).lstrip("\n")


def save(folder, content, name="test.log"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode("latin-1"))
    return path


def load(folder, records, names=NAMES):
    return save(folder, text(records, names))


def figures(path, *keys):
    summary = report("summary", path)
    return summary[keys[0]] if len(keys) == 1 else tuple(summary[key] for key in keys)


def by_type(path, *filters, kind="allocations"):
    return {row["type"]: (row["objects"], row["bytes"]) for row in report(kind, path, *filters)}


def by_stack(path, *filters):
    return {(row["type"], *row["frames"]): row["bytes"] for row in report("stacks", path, *filters)}


def notes(path):
    done = tenure("report", "summary", path)
    return done.stdout + done.stderr


def generate(folder, allocations, seed):
    """A simulated program's log, and its true totals."""
    log, truth = folder / "generated.log", folder / "truth.json"
    subprocess.run([sys.executable, shared("tools/make-clr-log"), f"--allocations={allocations}",
                    f"--seed={seed}", "--truth", truth, log], check=True)
    return log, json.loads(truth.read_text())


# Every record of the newest version. In the first collection the Big moves, the second Small stays
# and the first dies; the second collection moves nothing and frees that Small.
WHOLE = r"""
    m 0 C:\Program Files\My 0x App\Shop.exe 0x7FF900000000 0
    y 7 0x33 Shop
    t 3 0 Caf\u00e9\u0416 []
    f 3 App::Late static void () 0x300 40 0 1
    n 5 5 3 40 1 3
    i 1000
    z first
    c 7 1
    ! 7 0x1000 2
    ! 7 0x1010 3
    ! 8 0x1030 4
    h 7 0x10 0x1010 1
    h 7 0x18 0x1030 1
    i 2000
    b 1 1 0 0x1000 72 4096 0
    l 1 0x1010
    u 0x1010 0x1000 32
    v 0x1030 24
    e 0x1000 3 0x1 0x10
    r 0x1000
    o 0x1000 2 32 0x1030
    o 0x1030 1 24
    i 2005
    b 0 0 0 0x1048 0 4096 0 0x1000 72 72 1
    g 1 0 0
    i 3000
    z second
    ! 7 0x1048 5
    ! 7 0x1070 5
    j 7 0x18 1
    d 7 0x33 Shop
    i 4000
    b 1 0 1 0x1048 80 4096 0 0x1000 72 72 1
    v 0x1000 32
    v 0x1048 80
    e 0x1000 1 0x0 2
    r 0x1000
    o 0x1000 2 32 0x1048 0x1070
    o 0x1048 3 40
    o 0x1070 3 40
    i 4002
    b 0 0 1 0x1098 0 4096 0 0x1048 80 80 1 0x1000 72 72 2
    g 2 1 0
    i 5000
    z third
    ! 8 0x1098 2
"""
