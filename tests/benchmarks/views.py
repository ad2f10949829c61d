"""The time of every report and chart, on a small recording and a large one.

"report" and "picture" are whole commands, by the clock. The rest are CPU times inside one process,
as the window spends them: building the view, building it again for a quarter of the time and some
of the types, and one frame of 1400 by 800 pixels while zooming and panning. What views share, such
as the names and the heap graph, counts in the first that needs it.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import dotnet  # noqa: E402
from support.tenure import BUILD, SOURCE, report, tenure  # noqa: E402

# In milliseconds.
TARGETS = {"report": 500, "picture": 500, "build": 500, "select": 100, "frame": 16, "slowest": 50}


def record(allocations, folder):
    program = dotnet.build(SOURCE / "tests/population/Churn.cs")
    out = folder / f"{allocations}.tenure"
    tenure("run", "-o", out, "--snapshot-at-exit", "--", dotnet.host(), program, allocations,
           timeout=None)
    return out


def best_ms(*arguments):
    times = []
    while len(times) < 3 and sum(times) < 1:
        started = time.perf_counter()
        tenure(*arguments)
        times.append(time.perf_counter() - started)
    return min(times) * 1000


def measure(recording, folder):
    """The milliseconds for each of TARGETS, by report; below 0 where there is no such thing."""
    lines = subprocess.run([BUILD / "tests/population/frame-times", recording], check=True,
                           capture_output=True, text=True).stdout.splitlines()
    figures = {}
    for name, *inside in map(str.split, lines):
        picture = -1
        if float(inside[-1]) >= 0:
            picture = best_ms("export", "png", recording, "--chart", name, "--force", "-o",
                              folder / "chart.png")
        figures[name] = [best_ms("report", name, recording), picture, *map(float, inside)]
    return figures


def show(recording, figures, smallest):
    allocations = report("summary", recording)["allocated_objects"] or 0
    print(f"\n{recording.name}: {allocations:,} allocations, "
          f"{recording.stat().st_size / 1e6:.1f} MB; milliseconds, with ! past the target")
    print(f"{'':18}" + "".join(f"{title:>9} " for title in TARGETS) + "  build / first's")
    for name, times in figures.items():
        cells = (f"{ms:9.1f}{'!' if ms > target else ' '}" if ms >= 0 else " " * 10
                 for ms, target in zip(times, TARGETS.values()))
        growth = f"{times[2] / max(smallest[name][2], 0.1):8.1f}" if name in smallest else ""
        print(f"{name:18}{''.join(cells)}{growth}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="*", help=".tenure files to use instead")
    parser.add_argument("--allocations", type=int, nargs="*", default=[1_000_000, 100_000_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        smallest = {}
        for recording in arguments.recordings or (record(n, folder) for n in arguments.allocations):
            figures = measure(recording, folder)
            show(recording, figures, smallest)
            smallest = smallest or figures


if __name__ == "__main__":
    main()
