"""What exact recording costs under Wine, beside walking every stack.

`journal` is tenure-collect.exe alone; `exact` is `tenure run --via`, to the finished file. CPU time
is that of every process but Wine's server. The best of the rounds counts.
"""

import argparse
import contextlib
import ctypes
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.recording import REFERENCE, WORKLOADS  # noqa: E402
from support import dotnet  # noqa: E402
from support.tenure import TENURE  # noqa: E402
from windows import wine  # noqa: E402

PR_SET_CHILD_SUBREAPER = 36


def find_variants(folder):
    """For each, what goes before the command, and its variables."""
    variants = {"bare": (["wine"], {})}
    if REFERENCE.exists():
        library = folder / "reference.dll"
        subprocess.run(["x86_64-w64-mingw32-gcc", "-O2", "-shared", REFERENCE, "-o", library],
                       check=True)
        for mode in ("floor", "walk"):
            variants[mode] = (["wine"], {
                "CORECLR_ENABLE_PROFILING": "1", "CORECLR_PROFILER_PATH": wine.path(library),
                "CORECLR_PROFILER": "{11111111-2222-3333-4444-555555555555}",
                "REFERENCE_MODE": mode})
    variants["journal"] = ([*wine.COLLECT, "run", "-f", "-o", wine.path(folder / "journal")], {})
    variants["exact"] = ([TENURE, "run", "--via", wine.VIA, "-f", "-o", folder / "exact"], {})
    return variants


def measure(command, variables):
    before, started = os.times(), time.perf_counter()
    wine.run(*command, env={**wine.SAFE_VARIABLES, **variables})
    seconds = time.perf_counter() - started
    time.sleep(0.2)
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return seconds, sum(os.times()[2:4]) - sum(before[2:4])


def show(workload, costs):
    print(f"\n{workload}\n{'':8}  seconds    CPU  × bare  walk ÷  walk ÷ (CPU)")
    for name, (seconds, cpu) in costs.items():
        walk = f"{costs['walk'][0] / seconds:7.2f} {costs['walk'][1] / cpu:7.2f}" \
            if "walk" in costs else ""
        print(f"{name:8} {seconds:8.2f} {cpu:6.2f} {seconds / costs['bare'][0]:7.2f} {walk}",
              flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="of each variant but the slow walk")
    options = parser.parse_args()
    with wine.session(), tempfile.TemporaryDirectory() as folder:
        # Wine orphans what a program starts; from now on those become ours, and so are counted.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
        variants = find_variants(Path(folder))
        for workload, size in (("Json", "600"), ("TightLoop", "5000000")):
            command = [*wine.program(dotnet.build(WORKLOADS / f"{workload}.cs")), size]
            runs = {name: [] for name in variants}
            for turn in range(options.rounds):
                for name, (before, variables) in variants.items():
                    if name != "walk" or turn == 0:
                        runs[name].append(measure([*before, *command], variables))
            show(workload, {name: min(costs) for name, costs in runs.items()})


if __name__ == "__main__":
    main()
