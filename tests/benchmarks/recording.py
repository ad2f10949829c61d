"""What recording costs: each workload bare, under the two baselines, and under Tenure.

The variants take turns, and the best of each counts. `tenure run` is timed from its start to the
finished file; CPU time is that of Tenure and the program together.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from collector.stage import COLLECT, descendants, memory  # noqa: E402
from support import dotnet  # noqa: E402
from support.tenure import SHARED, TENURE, report  # noqa: E402

WORKLOADS = Path(__file__).parent / "workloads"
REFERENCE = SHARED / "baselines/reference-profiler.c"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    target_bytes: int


def compile_records(folder):
    source = folder / "Records.cs"
    source.write_text("using System.Collections.Generic;\nusing System.Linq;\n" + "".join(f"""
        public record R{n}(int Id, string Name, List<int> Items) {{
            public int Score() => Items.Where(x => x > {n}).Select(x => x * Id).Sum() + Name.Length;
        }}""" for n in range(300)))
    return [*dotnet.csc(), "-nologo", "-nostdlib", "-target:library", f"-out:{folder}/Records.dll",
            *dotnet.references(dotnet.framework(10)[1]), source]


def find_workloads(folder):
    return {
        "compile": compile_records(folder),
        "json": [dotnet.host(), dotnet.build(WORKLOADS / "Json.cs"), "600"],
        "loop": [dotnet.host(), dotnet.build(WORKLOADS / "TightLoop.cs"), "5000000"],
    }


def find_variants(folder):
    """For each, what goes before the command, and its variables."""
    variants = {"bare": ([], {})}
    if REFERENCE.exists():
        library = folder / "libreference.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", REFERENCE, "-o", library], check=True)
        for mode in ("floor", "walk"):
            variants[mode] = ([], {
                "CORECLR_ENABLE_PROFILING": "1", "CORECLR_PROFILER_PATH": str(library),
                "CORECLR_PROFILER": "{11111111-2222-3333-4444-555555555555}",
                "REFERENCE_MODE": mode})
    for name, program, mode in (("exact", TENURE, "exact"), ("journal", COLLECT, "exact"),
                                ("sampled", TENURE, "sampled")):
        variants[name] = ([program, "run", "-f", "-o", folder / name, "--allocations", mode], {})
    return variants


def measure(before, command, variables):
    peak = 0
    ended = threading.Event()

    def watch():
        nonlocal peak
        while not ended.wait(0.01):
            with contextlib.suppress(OSError, IndexError, StopIteration):
                target = descendants(process.pid)[0] if before else process.pid
                peak = max(peak, memory(target, "VmHWM"))

    started = time.perf_counter()
    process = subprocess.Popen([*before, *command], env={**os.environ, **variables},
                               stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    watcher = threading.Thread(target=watch)
    watcher.start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    ended.set()
    watcher.join()
    assert status == 0, process.stderr.read()
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak)


def show(workload, costs, folder):
    print(f"\n{workload}\n{'':8}  seconds    CPU  × bare  × floor  walk ÷  added MB")
    for name, cost in costs.items():
        def ratio(one, other, width):
            if one not in costs or other not in costs:
                return " " * width
            return f"{costs[one].seconds / costs[other].seconds:{width}.2f}"

        added = (cost.target_bytes - costs["bare"].target_bytes) / 1e6
        print(f"{name:8} {cost.seconds:8.2f} {cost.cpu_seconds:6.2f} {ratio(name, 'bare', 7)} "
              f"{ratio(name, 'floor', 8)} {ratio('walk', name, 7)} {added:9.0f}")
    if "exact" in costs:
        summary = report("summary", folder / "exact")
        assert summary["complete"]
        objects = summary["allocated_objects"]
        size = (folder / "exact").stat().st_size
        print(f"{objects:,} allocations, stored in {size / objects:.2f} bytes each", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="of each variant but the slow walk")
    parser.add_argument("--skip", nargs="*", default=[], help="workloads and variants to leave out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        variants = {key: value for key, value in find_variants(folder).items()
                    if key not in options.skip}
        for workload, command in find_workloads(folder).items():
            if workload in options.skip:
                continue
            runs = {key: [] for key in variants}
            for turn in range(options.rounds):
                for key, (before, variables) in variants.items():
                    if key != "walk" or turn == 0:
                        runs[key].append(measure(before, command, variables))
            show(workload, {key: min(costs) for key, costs in runs.items()}, folder)


if __name__ == "__main__":
    main()
