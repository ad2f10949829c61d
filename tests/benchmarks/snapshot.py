"""Snapshots of large heaps: Tenure beside dotnet-gcdump, if that is on the PATH or in GCDUMP.

Each figure comes from a fresh process that holds a chain of 40-byte objects. The stall is the
longest gap that a thread of the process saw between two ticks of its own.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.stage import COLLECT, Stage, memory, nodes, reset_peak_memory  # noqa: E402
from support.tenure import TENURE  # noqa: E402


def wait(process, slowed):
    """With `slowed`, lets the process run for only a fifth of the time."""
    while True:
        pid, status, usage = os.wait4(process.pid, os.WNOHANG if slowed else 0)
        if pid != 0:
            assert status == 0, process.stdout.read()
            return usage
        for number, seconds in ((signal.SIGSTOP, 0.2), (signal.SIGCONT, 0.05)):
            os.kill(process.pid, number)
            time.sleep(seconds)


def measure(title, command, objects, out, slowed=False):
    with Stage() as stage:
        puppet = stage.puppet(f"hold {objects}", "collect", "watch")
        resident = reset_peak_memory(puppet.pid)
        started = time.perf_counter()
        process = subprocess.Popen([*command, str(puppet.pid), "-o", out], stdout=subprocess.PIPE,
                                   stderr=subprocess.STDOUT)
        usage = wait(process, slowed)
        seconds = time.perf_counter() - started
        stall = int(puppet.tell("longest-stall")) / 1000
        growth = memory(puppet.pid, "VmHWM") - resident
    print(f"{title:22} {seconds:8.2f} {usage.ru_utime + usage.ru_stime:6.2f} "
          f"{usage.ru_maxrss * 1024 / 1e6:8.0f} {stall:8.2f} {growth / 1e6:9.0f} "
          f"{out.stat().st_size / 1e6:8.1f}", flush=True)
    return seconds


def compare(objects, folder):
    print(f"\n{f'{objects:,} objects':22}  seconds    CPU  peak MB  stall s  added MB  file MB")
    ours = measure("tenure snapshot", [TENURE, "snapshot"], objects, folder / "a.tenure")
    started = time.perf_counter()
    assert nodes(folder / "a.tenure") == objects
    analysis = time.perf_counter() - started
    measure("tenure-collect", [COLLECT, "snapshot"], objects, folder / "a.tjournal")
    gcdump = shutil.which(os.environ.get("GCDUMP", "dotnet-gcdump"))
    if gcdump is not None:
        theirs = measure("dotnet-gcdump", [gcdump, "collect", "-t", "600", "-p"], objects,
                         folder / "a.gcdump")
        print(f"Tenure is {theirs / ours:.1f} times as fast to the file, and "
              f"{theirs / (ours + analysis):.1f} times with retained sizes ({analysis:.2f} s more)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, nargs="*", default=[5_000_000, 12_000_000])
    parser.add_argument("--slowed", type=int, nargs="*", default=[25_000_000],
                        help="objects for a reader that is slowed down; the default is 1 GB")
    options = parser.parse_args()
    for objects in options.objects:
        with tempfile.TemporaryDirectory() as folder:
            compare(objects, Path(folder))
    for objects in options.slowed:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "slow.tenure"
            print(f"\n{objects:,} objects")
            measure("tenure, slowed down", [TENURE, "snapshot"], objects, out, slowed=True)
            assert nodes(out) == objects


if __name__ == "__main__":
    main()
