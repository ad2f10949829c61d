"""The largest heaps: time, and peak memory for each object, to take a snapshot and to analyse it.

The reports run one after another in one process, as they do in the window, so each keeps what the
earlier ones worked out. Each heap is a real process's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])  # or this script would hide tests/heap

from heap.heaps import start  # noqa: E402
from support.stage import Stage  # noqa: E402
from support.tenure import BUILD, TENURE, report  # noqa: E402

REPORTS = ("heap", "roots:Heaps.Tail", "roots:Heaps.Tail", "object:Heaps.Tail", "roots",
           "dominators", "instances", "heap-graph", "inspections")


def show(title, seconds, cpu_seconds, peak_bytes, objects):
    print(f"{title:20} {seconds:8.2f} {cpu_seconds:8.2f} {peak_bytes / objects:15.1f}", flush=True)


def take(recording, chain, millions):
    with Stage() as stage:
        actor, pid = start(stage)
        actor.tell(f"Dangle {chain}", f"Spread {millions}")
        started = time.perf_counter()
        process = subprocess.Popen([TENURE, "snapshot", pid, "-o", recording],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        seconds = time.perf_counter() - started
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def measure(recording, chain, millions):
    objects = chain + millions * 1_000_000
    print(f"\n{objects:,} objects, {chain:,} of them in one chain")
    print(f"{'':20}  seconds      CPU  bytes an object")
    show("snapshot", *take(recording, chain, millions), objects)
    timed = subprocess.run([BUILD / "tests/heap/time-heap-reports", recording, *REPORTS],
                           stdout=subprocess.PIPE, text=True, check=True)
    for title, *figures in map(str.split, timed.stdout.splitlines()):
        show(title, *map(float, figures), objects)
    paths = report("roots", recording, "--type", "Heaps.Leaf", "--type", "Heaps.Orders.Strand")
    assert {path["kind"] for path in paths} == {"static"}
    assert sum(path["objects"] for path in paths) == objects
    print(f"All are counted and reachable; the file has {recording.stat().st_size / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heaps", nargs="*", default=["12+0", "10+40"],
                        help="millions of objects: those in one chain, '+', those in arrays")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the recordings")
    options = parser.parse_args()
    for heap in options.heaps:
        chain, millions = map(int, heap.split("+"))
        with tempfile.TemporaryDirectory() as folder:
            measure((options.keep or Path(folder)) / f"{heap}.tenure", chain * 1_000_000, millions)


if __name__ == "__main__":
    main()
