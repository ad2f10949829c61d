"""What recording costs: each workload bare, under the two baselines, and under Tenure.

`tenure run` is timed from its start to the finished file; CPU time is that of Tenure and the
program together. The variants take turns in a shuffled order. A ratio is the median of the rounds'
own ratios, and ± is about its standard error: a smaller difference needs a greater --effort.
"""

import argparse
import contextlib
import os
import random
import selectors
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import dotnet  # noqa: E402
from support.stage import COLLECT, descendants, memory  # noqa: E402
from support.tenure import SHARED, TENURE, report  # noqa: E402

WORKLOADS = Path(__file__).parent / "workloads"
REFERENCE = SHARED / "baselines/reference-profiler.c"
CONNECTIONS = 32
BURST_REQUESTS = 4000


class Variant(NamedTuple):
    before: list
    variables: dict


class Workload(NamedTuple):
    command: list
    rounds: dict  # by variant


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def compile_records(folder):
    source = folder / "Records.cs"
    source.write_text("using System.Collections.Generic;\nusing System.Linq;\n" + "".join(f"""
        public record R{n}(int Id, string Name, List<int> Items) {{
            public int Score() => Items.Where(x => x > {n}).Select(x => x * Id).Sum() + Name.Length;
        }}""" for n in range(300)))
    return [*dotnet.csc(), "-nologo", "-nostdlib", "-target:library", f"-out:{folder}/Records.dll",
            *dotnet.references(dotnet.framework(10)[1]), source]


def compile_fsharp(folder, sdk):
    source = folder / "Shapes.fs"
    source.write_text("module Shapes\n" + "".join(
        f"type S{n} = A{n} of int | B{n} of string\n"
        f"let f{n} items = List.sumBy (function A{n} x -> x | B{n} s -> s.Length) items\n"
        for n in range(10)))
    return [dotnet.csc()[0], sdk / "FSharp/fsc.dll", "--nologo", "--noframework", "-a",
            "--targetprofile:netcore", f"-o:{folder}/Shapes.dll",
            f"-r:{sdk}/FSharp/FSharp.Core.dll", *dotnet.references(dotnet.framework(10)[1]), source]


def evaluate_project(folder, sdk):
    project = folder / "project/App.csproj"
    project.parent.mkdir(exist_ok=True)
    project.write_text('<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup>'
                       "<TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>")
    return [dotnet.csc()[0], sdk / "MSBuild.dll", "-nologo", "-nodeReuse:false",
            "-t:GenerateRestoreGraphFile", f"-p:RestoreGraphOutputPath={folder}/graph", project]


def find_workloads(folder):
    sdk = dotnet.csc()[1].parents[2]
    few = {"bare": 3, "exact": 3, "sampled": 3}
    workloads = {
        "tiny": Workload(dotnet.command(WORKLOADS / "TightLoop.cs", "1"),
                         {"bare": 20, "floor": 20, "exact": 20, "journal": 20, "sampled": 20}),
        "compile": Workload(compile_records(folder),
                            {"bare": 11, "walk": 1, "exact": 5, "sampled": 11}),
        "json": Workload(dotnet.command(WORKLOADS / "Json.cs", "600"),
                         {"bare": 5, "floor": 5, "walk": 1, "exact": 5, "sampled": 5}),
        "loop": Workload(dotnet.command(WORKLOADS / "TightLoop.cs", "5000000"),
                         {**few, "floor": 3, "walk": 1}),
        "msbuild": Workload(evaluate_project(folder, sdk), few),
        "fsharp": Workload(compile_fsharp(folder, sdk), dict.fromkeys(few, 1)),
    }
    for shell in sorted(dotnet.CACHE.glob("powershell/**/pwsh.dll"))[:1]:
        script = "1..5000 | % { [pscustomobject]@{ N = $_; T = \"n$_\" } } | Sort-Object T"
        workloads["powershell"] = Workload(
            [dotnet.host(), "--roll-forward", "Major", shell, "-NoProfile", "-Command",
             f"{script} | ConvertTo-Json"], few)
    return workloads


def find_variants(folder):
    variants = {"bare": Variant([], {})}
    if REFERENCE.exists():
        library = folder / "libreference.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", REFERENCE, "-o", library], check=True)
        for mode in ("floor", "walk"):
            variants[mode] = Variant([], {
                "CORECLR_ENABLE_PROFILING": "1", "CORECLR_PROFILER_PATH": str(library),
                "CORECLR_PROFILER": "{11111111-2222-3333-4444-555555555555}",
                "REFERENCE_MODE": mode})
    for name, program, mode in (("exact", TENURE, "exact"), ("journal", COLLECT, "exact"),
                                ("sampled", TENURE, "sampled")):
        variants[name] = Variant(
            [program, "run", "-o", folder / name, "--allocations", mode], {})
    return variants


def start(variant, command, **streams):
    if "-o" in variant.before:  # Each run writes a new file, as it does by default.
        variant.before[variant.before.index("-o") + 1].unlink(missing_ok=True)
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off",
             "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}
    return subprocess.Popen([*variant.before, *command], stderr=subprocess.PIPE,
                            env={**os.environ, **quiet, **variant.variables}, **streams)


def measure(variant, command):
    started = time.perf_counter()
    process = start(variant, command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    assert status == 0, process.stderr.read()
    return Cost(seconds, usage.ru_utime + usage.ru_stime)


def measure_peak_bytes(variant, command):
    """Of the program alone. Watching takes time, so this run is not timed; it warms the caches."""
    process = start(variant, command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError, StopIteration):
            target = descendants(process.pid)[0] if variant.before else process.pid
            peak = max(peak, memory(target, "VmHWM"))
        time.sleep(0.005)
    return peak


class Server:
    """The service under one variant, with open connections to it."""

    def __init__(self, variant):
        command = dotnet.command(WORKLOADS / "Shop.cs", web=True)
        self.process = start(variant, command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        port = int(self.process.stdout.readline())
        self.pids = [self.process.pid, *descendants(self.process.pid)]
        self.connections = [socket.create_connection(("127.0.0.1", port))
                            for _ in range(CONNECTIONS)]
        self.selector = selectors.DefaultSelector()
        for connection in self.connections:
            self.selector.register(connection, selectors.EVENT_READ)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for connection in self.connections:
            connection.close()
        complaint = self.process.communicate(b"\n")[1]
        assert self.process.returncode == 0, complaint

    def get_cpu_seconds(self):
        return sum(time.clock_gettime(~pid << 3 | 2) for pid in self.pids)  # clock_getcpuclockid

    def burst(self, route=b"orders"):
        """Each connection asks again as soon as it has an answer."""
        requests = [b"GET /%s/%d HTTP/1.1\r\nHost: shop\r\n\r\n" % (route, number)
                    for number in range(BURST_REQUESTS)]
        started, cpu_before = time.perf_counter(), self.get_cpu_seconds()
        for connection in self.connections:
            connection.sendall(requests.pop())
        answered = 0
        while answered < BURST_REQUESTS:
            ready = self.selector.select(30)
            assert ready, "the server does not answer"
            for key, _ in ready:
                answer = key.fileobj.recv(65536)
                assert answer, "the server hung up"
                if answer.endswith(b"0\r\n\r\n"):
                    answered += 1
                    if requests:
                        key.fileobj.sendall(requests.pop())
        return Cost(time.perf_counter() - started, self.get_cpu_seconds() - cpu_before)


def take_turns(rounds, run):
    costs = {name: [] for name in rounds}
    for turn in range(max(rounds.values())):
        for name in random.sample(list(rounds), len(rounds)):
            if turn < rounds[name]:
                costs[name].append(run(name))
    return costs


def compare(costs, one, other, field="seconds"):
    if one not in costs or other not in costs or one == other:
        return ""
    ratios = [getattr(a, field) / getattr(b, field) for a, b in zip(costs[one], costs[other])]
    if len(ratios) < 3:
        medians = [statistics.median(getattr(cost, field) for cost in costs[name])
                   for name in (one, other)]
        return f"{medians[0] / medians[1]:.2f}"
    low, middle, high = statistics.quantiles(ratios)
    return f"{middle:.3f} ±{0.93 * (high - low) / len(ratios) ** 0.5:.3f}"


def show(title, costs):
    row = "{:8} {:>8} {:>7} {:>14} {:>14} {:>14} {:>7}".format
    print(f"\n{title}\n{row('', 'seconds', 'CPU', '× bare', 'CPU × bare', '× floor', 'walk ÷')}")
    for name, runs in costs.items():
        print(row(name, *(f"{statistics.median(values):.3f}" for values in zip(*runs)),
                  compare(costs, name, "bare"), compare(costs, name, "bare", "cpu_seconds"),
                  compare(costs, name, "floor"), compare(costs, "walk", name)), flush=True)


def describe_recording(path):
    summary = report("summary", path)
    assert summary["complete"]
    objects = summary["allocated_objects"]
    return f"{objects:,} allocations, stored in {path.stat().st_size / objects:.2f} bytes each"


def time_program(title, workload, variants, effort, folder):
    peaks = [measure_peak_bytes(variants[name], workload.command)
             for name in ("bare", "exact") if name in variants]
    rounds = {name: max(1, round(count * effort)) for name, count in workload.rounds.items()
              if name in variants}
    show(title, take_turns(rounds, lambda name: measure(variants[name], workload.command)))
    if "exact" in variants:
        print(f"{describe_recording(folder / 'exact')}; "
              f"the program takes {(peaks[1] - peaks[0]) / 1e6:.0f} MB more")


def time_servers(variants, effort, folder):
    """All run at once and take turns at short bursts, so that the machine's moods hit them alike.
    A second bare server shows how far two processes differ by chance."""
    chosen = {name: variants[name] for name in ("bare", "exact", "sampled") if name in variants}
    with contextlib.ExitStack() as stack:
        servers = {name: stack.enter_context(Server(variant))
                   for name, variant in {**chosen, "control": variants["bare"]}.items()}
        take_turns(dict.fromkeys(servers, 15), lambda name: servers[name].burst())
        rounds = {name: round((10 if name == "exact" else 50) * effort) for name in servers}
        costs = take_turns(rounds, lambda name: servers[name].burst())
    show(f"server, for {BURST_REQUESTS} requests", costs)
    if "exact" in variants:
        print(describe_recording(folder / "exact"))


def watch_memory(name, variant, seconds, rest_seconds):
    print(f"\n{name}, under a steady load\n seconds   requests  Tenure MB  program MB")
    with Server(variant) as server:
        started, requests = time.perf_counter(), 0
        for step in range(1, 11):
            while time.perf_counter() - started < seconds * step / 10:
                server.burst()
                server.burst(b"churn")
                requests += 2 * BURST_REQUESTS
                time.sleep(rest_seconds)
            own, program = (memory(pid, "RssAnon") / 1e6 for pid in server.pids)
            print(f"{time.perf_counter() - started:8.0f} {requests:10,} {own:10.1f} "
                  f"{program:11.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="such as compile or server; by default, all")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the rounds")
    parser.add_argument("--skip", nargs="*", default=[], help="variants to leave out")
    parser.add_argument("--steady", type=float, metavar="SECONDS",
                        help="instead, watch memory while a server is recorded for so long")
    parser.add_argument("--rest", type=float, default=0, metavar="SECONDS",
                        help="with --steady, wait so long between bursts of requests")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        variants = {key: value for key, value in find_variants(folder).items()
                    if key == "bare" or key not in options.skip}
        if options.steady:
            for mode in sorted(variants.keys() & {"exact", "sampled"}):
                watch_memory(mode, variants[mode], options.steady, options.rest)
            return
        workloads = find_workloads(folder)
        for title in options.workloads or [*workloads, "server"]:
            if title == "server":
                time_servers(variants, options.effort, folder)
            else:
                time_program(title, workloads[title], variants, options.effort, folder)


if __name__ == "__main__":
    main()
