"""Reading traces, beside TraceEvent, which is fetched from NuGet and built on first use.

Also checks that the two agree on every collection. TraceEvent reads ETL through Windows'
ProcessTrace, which Wine lacks, so ETL is set beside its events a second for the nettrace, with
stacks. The commands take turns, and the best of each counts.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.timing import measure  # noqa: E402
from support import dotnet  # noqa: E402
from support.tenure import BUILD, SHARED, TENURE, report, sql  # noqa: E402
from traces.recorded import RUNTIME, record  # noqa: E402

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>
    <NuGetAudit>false</NuGetAudit></PropertyGroup>
  <ItemGroup><PackageReference Include="Microsoft.Diagnostics.Tracing.TraceEvent" Version="3.*"/>
  </ItemGroup>
</Project>"""


def build_peer():
    folder = BUILD / "programs/trace-event"
    if not (folder / "out/Peer.dll").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "Peer.csproj").write_text(PROJECT)
        shutil.copy(Path(__file__).parent / "workloads/TraceEventPeer.cs", folder)
        subprocess.run([dotnet.host(), "build", "-c", "Release", "-o", folder / "out", folder,
                        "--disable-build-servers", "-v", "quiet"], check=True)
    return [dotnet.host(), folder / "out/Peer.dll"]


def run(command, out):
    with open(out, "w") as output:
        return measure(command, stdout=output)


def check_agreement(store, theirs):
    ours = {gc["number"]: gc for gc in report("gcs", store, "--columns", "all")}
    assert len(ours) >= len(theirs) > 0
    for number, generation, _, _, after, promoted in theirs:
        gc = ours[number]
        promoted += gc["pinned_promoted_bytes"] or 0  # which TraceEvent leaves out
        assert (gc["generation"], gc["after_bytes"], gc["promoted_bytes"]) == (
            generation, round(after), round(promoted)), gc
    # TraceEvent misses the pause of a collection that starts as a background one and then blocks.
    comparable = [gc for gc in theirs if ours[gc[0]]["background"] == (gc[3] == 1)]
    total = sum(ours[gc[0]]["pause_ms"] for gc in comparable)
    their_total = sum(gc[2] for gc in comparable)
    print(f"{len(ours)} collections against {len(theirs)}; the {len(comparable)} that both "
          f"time paused {total:.3f} ms against {their_total:.3f} ms")
    assert abs(total / their_total - 1) < 0.01


def compare(trace, folder, rounds):
    store, peer = folder / "trace.tenure", build_peer()
    commands = {
        "TraceEvent, with stacks": [*peer, "stacks", trace, folder / "trace.etlx"],
        "TraceEvent, GC only": [*peer, "gc", trace],
        "tenure import": [TENURE, "import", trace, "-o", store, "--force"],
        "tenure report pauses": [TENURE, "report", "pauses", trace],
    }
    runs = [[run(command, folder / f"{index}.out")
             for index, command in enumerate(commands.values())]
            for _ in range(rounds)]
    best = [[min(figure) for figure in zip(*costs)] for costs in zip(*runs)]
    print(f"\n{trace.name}: {trace.stat().st_size / 1e6:.0f} MB, {count_events(store):,} events, "
          f"{store.stat().st_size / 1e6:.0f} MB stored")
    print(f"{'':24}" + "".join(f"{title:>8}{'ratio':>7}" for title in ("seconds", "CPU s", "MB")))
    for name, costs in zip(commands, best):
        print(f"{name:24}" + "".join(f"{cost:8.2f}{cost / base:7.2f}"
                                     for cost, base in zip(costs, best[0])))
    check_agreement(store, json.loads((folder / "1.out").read_text())["gcs"])
    seconds, cpu, megabytes = best[0]
    return count_events(store) / seconds, count_events(store) / cpu, megabytes


def count_events(store):
    return sql(store, "SELECT sum(count) AS n FROM event_kinds")[0]["n"]


def time_etl(folder, rounds):
    """For each trace: its title, events, seconds, CPU seconds and megabytes."""
    archive = SHARED / "corpus/etl/net.4.5.2.x64.etl.zip"
    if not archive.exists():
        return
    short = zipfile.ZipFile(archive).extract(archive.stem, folder)
    trace, store = folder / "long.etl", folder / "etl.tenure"
    for copies, style in [(1, "compressed"), (38, "plain"), (38, "compressed"),
                          (380, "compressed")]:
        run([BUILD / "tests/traces/repeat-etl", short, str(copies), style], trace)
        command = [TENURE, "import", trace, "-o", store, "--force"]
        costs = [*map(min, zip(*(run(command, os.devnull) for _ in range(rounds))))]
        yield f"{trace.stat().st_size / 1e6:.0f} MB, {style}", count_events(store), *costs


def print_etl(results, yardstick):
    """`yardstick` is TraceEvent's events a second, events a CPU second and megabytes."""
    print(f"\n{'ETL':24}{'events':>12}" +
          "".join(f"{title:>8}{'ratio':>7}" for title in ("M/s", "M/CPU s", "MB")))
    for name, events, seconds, cpu, megabytes in results:
        figures = zip((events / seconds, events / cpu, megabytes), yardstick, (1e6, 1e6, 1))
        print(f"{name:24}{events:12,}" +
              "".join(f"{ours / unit:8.2f}{ours / theirs:7.2f}" for ours, theirs, unit in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, help="instead of a recorded one")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=int, default=150, help="about 2.2 MB of trace each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # First, since a child's peak memory is never less than this process's.
        etl_results = [*time_etl(folder, arguments.rounds)]
        if not arguments.traces:
            record(folder / "busy.nettrace", f"{RUNTIME}:0x1:5", "busy", arguments.scale,
                   GCgen0size="400000", EventPipeOutputStreaming=1)
        for trace in arguments.traces or [folder / "busy.nettrace"]:
            yardstick = compare(trace, folder, arguments.rounds)
        print_etl(etl_results, yardstick)


if __name__ == "__main__":
    main()
