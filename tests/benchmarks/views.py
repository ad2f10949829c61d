"""Every report and export, by command and in the window, on an input and on one ten times as large.

Times are milliseconds; ! marks one past its target.
  command, CPU, MB   one whole `tenure` command: by the clock, in CPU time, and its peak memory,
                     which Linux never gives as less than this script's own
  window             from choosing the view until the window falls idle
  stall              the most CPU time that the main thread spends between two answers on the bus
  select, move       building the view again for some types and a quarter of the time; then for
                     another quarter
  frame, slowest     CPU time to draw 1400 by 800 pixels while zooming and panning
  CPU x, MB x        growth from the smaller input; ! if that is faster than the input's own
In the window and after it, what views share counts in the first that needs it.

A second table has each view under a selection of the whole run by one filter: the whole command,
whose target is that of a view, and the window from the change until it falls idle. Each is by the
clock, and then in CPU time on all threads.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])

from benchmarks.timing import try_to_measure  # noqa: E402
from support import dotnet  # noqa: E402
from support.tenure import (BUILD, FACETS, SOURCE, TENURE, record, report, sql,  # noqa: E402
                            tenure)
from window.accessibility import Gio, GLib  # noqa: E402
from window.desktop import APP_ID, Desktop, Window  # noqa: E402

COLUMNS = ("command", "CPU", "MB", "window", "stall", "select", "move", "frame", "slowest")
TARGETS = {"command": 500, "window": 500, "stall": 50, "select": 100, "move": 100, "frame": 16,
           "slowest": 50}
SUMMARY_TARGET = 300
NOISE = {"CPU": 50, "MB": 20}  # growth by less is never marked
GROWTH_MARGIN = 1.3
QUIET_SECONDS = 0.1
UNPACKING_DELAY_SECONDS = 0.5
MAX_LOGGED_ALLOCATIONS = 30_000_000  # a log takes some 35 bytes for each


def make_dense(scale, out):
    """Made without a runtime: 32,768 sites, and a fact for every two allocations or calls."""
    subprocess.run([BUILD / "tests/dense-recording", str(scale * 10_000_000), out], check=True)


def make_churn(scale, out):
    """A real program with few sites, which keeps one object in 200."""
    program = dotnet.build(SOURCE / "tests/population/Churn.cs")
    record(out, [dotnet.host(), program, scale * 2_000_000], "--snapshot-at-exit", timeout=None)


def make_compiler(scale, out):
    """The C# compiler, with its many deep stacks, on copies of the sample program."""
    sources = []
    for copy in range(scale * 20):
        for original in SOURCE.glob("data/sample/*.cs"):
            sources.append(out.parent / f"{copy}{original.name}")
            sources[-1].write_text(re.sub(r"\bShop\b", f"Shop{copy}", original.read_text()))
    record(out, [*dotnet.csc(), "-nologo", "-nostdlib", "-target:library", f"-out:{out}.dll",
                 *dotnet.references(dotnet.framework(10)[1]), *sources],
           "--snapshot-at-exit", timeout=None)


INPUTS = {"dense": make_dense, "churn": make_churn, "compiler": make_compiler}


def list_names(command):
    return re.findall(r"^  (?!all )(\S+)  ", tenure(command, status=None).stdout, re.MULTILINE)


def time_command(*arguments):
    """None if it fails, as it does when the recording lacks what it needs."""
    cost, status = try_to_measure([TENURE, *arguments], stderr=subprocess.DEVNULL)
    assert status >= 0, arguments
    figures = {"command": cost.seconds * 1000, "CPU": cost.cpu_seconds * 1000,
               "MB": cost.peak_megabytes}
    return figures if status == 0 else None


def time_commands(recording, allocations, folder):
    rows = {name: time_command("report", name, recording) for name in list_names("report")}
    for name in list_names("export"):
        if name != "clr-log" or allocations <= MAX_LOGGED_ALLOCATIONS:
            out = folder / f"export.{name}"
            chart = ["--chart", "flame"] if name in ("svg", "png", "pdf") else []
            rows[f"export {name}"] = time_command("export", name, recording, "-o", out, *chart)
            out.unlink(missing_ok=True)
    return {name: figures for name, figures in rows.items() if figures}


def main_thread_cpu_ms(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e6


def process_cpu_ms(pid):
    """With the threads that have ended. This is the clock that clock_getcpuclockid gives."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


def watch(window, action, *parameters):
    bus, pid = Gio.bus_get_sync(Gio.BusType.SESSION), window.process.pid

    def call(method, arguments):
        bus.call_sync(APP_ID, f"/{APP_ID.replace('.', '/')}/window/1", "org.gtk.Actions", method,
                      arguments, None, 0, -1, None)

    longest, before, busy = 0, main_thread_cpu_ms(pid), process_cpu_ms(pid)
    started = quiet_since = time.monotonic()
    cpu_at_start = cpu_when_quiet = busy
    call("Activate", GLib.Variant("(sava{sv})", (action, parameters, {})))
    while time.monotonic() - quiet_since < QUIET_SECONDS:
        time.sleep(0.004)
        call("Describe", GLib.Variant("(s)", ("back",)))
        now, everything = main_thread_cpu_ms(pid), process_cpu_ms(pid)
        longest, before = max(longest, now - before), now
        if abs(everything - busy) > 2:
            quiet_since, cpu_when_quiet = time.monotonic(), everything
        busy = everything
    return {"window": (quiet_since - started) * 1000, "stall": longest,
            "window CPU": cpu_when_quiet - cpu_at_start}


def await_unpacking(window):
    """What the window does by itself, soon after it has opened a long recording."""
    before = process_cpu_ms(window.process.pid)
    time.sleep(UNPACKING_DELAY_SECONDS)
    stall = watch(window, "clear-filters")["stall"]
    return {"CPU": process_cpu_ms(window.process.pid) - before, "stall": stall}


def time_window(recording, rows, folder):
    """Opening the file counts as the summary."""
    window = Window(folder)
    try:
        rows["summary"] |= watch(window, "open-path", GLib.Variant.new_bytestring(bytes(recording)))
        unpacking = await_unpacking(window)
        for name in rows:
            if name != "summary" and not name.startswith("export "):
                rows[name] |= watch(window, "show-view", GLib.Variant("s", name))
        rows["window, unpacking"] = unpacking
        status = Path(f"/proc/{window.process.pid}/status").read_text()
        rows["window, all views"] = {"MB": int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 977}
        window.quit()
    finally:
        window.kill()


def time_selections(recording, rows):
    lines = subprocess.run([BUILD / "tests/population/frame-times", recording], check=True,
                           capture_output=True, text=True).stdout.splitlines()
    for name, *times in map(str.split, lines):
        rows.setdefault(name, {}).update(
            (column, ms) for column, ms in zip(COLUMNS[-4:], map(float, times)) if ms >= 0)


def choose_filters(recording):
    """By option: its facet, and a value that selects much."""
    [busiest] = sql(recording, "SELECT os_id FROM threads JOIN (SELECT thread FROM allocations"
                    " LIMIT 100000) ON id = thread GROUP BY id ORDER BY count(*) DESC LIMIT 1")
    return {"type": ("TYPE", "System.*"), "thread": ("THREAD", str(busiest["os_id"])),
            "generation": ("GENERATION", "0"), "fate": ("FATE", "freed"),
            "min-age": ("MIN_AGE_NS", "10ms")}


def time_filter(window, recording, view, option, facet, value):
    command = time_command("report", view, recording, f"--{option}", value)
    shown = watch(window, "set-filter", GLib.Variant("(is)", (FACETS.index(facet), value)))
    watch(window, "clear-filters")
    if command is None:
        return " " * 22
    return (f"{command['command']:5.0f}{'!' if command['command'] > TARGETS['command'] else ' '}"
            f"{command['CPU']:4.0f}{shown['window']:5.0f}"
            f"{'!' if shown['window'] > TARGETS['select'] else ' '}{shown['window CPU']:4.0f} |")


def print_filters(recording, views, folder):
    filters = choose_filters(recording)
    print(f"\n{'':19}" + "".join(f"{f'--{option} {value}':>20} |"
                                 for option, (_, value) in filters.items()))
    print(f"{'':19}" + f"{'command':>10}{'window':>10} |" * len(filters))
    window = Window(folder, recording)
    try:
        await_unpacking(window)
        for view in views:
            watch(window, "show-view", GLib.Variant("s", view))
            print(f"{view:19}" + "".join(time_filter(window, recording, view, option, *choice)
                                         for option, choice in filters.items()), flush=True)
        window.quit()
    finally:
        window.kill()


def format_figure(name, column, figures):
    if column not in figures:
        return " " * 9
    target = TARGETS.get(column, float("inf"))
    if column in ("command", "window") and name == "summary":
        target = SUMMARY_TARGET
    late = figures[column] > target and not name.startswith("export ")
    return f"{figures[column]:8.0f}{'!' if late else ' '}"


def format_growth(column, figures, smaller, job_growth):
    if column not in figures or column not in smaller:
        return " " * 9
    allowed = smaller[column] * job_growth * GROWTH_MARGIN + NOISE[column]
    return f"{figures[column] / smaller[column]:8.1f}{'!' if figures[column] > allowed else ' '}"


def measure(recordings, folder):
    """Each recording is compared with the first."""
    first = first_allocations = None
    for recording in recordings:
        allocations = report("summary", recording)["allocated_objects"] or 1
        rows = time_commands(recording, allocations, folder)
        time_window(recording, rows, folder)
        time_selections(recording, rows)
        job_growth = allocations / (first_allocations or allocations)
        print(f"\n{recording.name}: {allocations:,} allocations ({job_growth:.1f} x), "
              f"{recording.stat().st_size / 1e6:.1f} MB")
        titles = COLUMNS + (("CPU x", "MB x") if first else ())
        print(f"{'':19}" + "".join(f"{title:>8} " for title in titles))
        for name, figures in rows.items():
            cells = [format_figure(name, column, figures) for column in COLUMNS]
            cells += [format_growth(column, figures, (first or {}).get(name, {}), job_growth)
                      for column in NOISE]
            print(f"{name:19}{''.join(cells)}".rstrip(), flush=True)
        print_filters(recording, [name for name in rows if "window" in rows[name]], folder)
        first, first_allocations = first or rows, first_allocations or allocations


def make_pair(name, folder):
    for scale in (1, 10):
        out = folder / f"{name}-{scale}.tenure"
        INPUTS[name](scale, out)
        yield out
        out.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", type=Path, nargs="*", help=".tenure files to use instead")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        desktop = Desktop(folder, "1280x800")
        try:
            if arguments.recordings:
                measure([path.resolve() for path in arguments.recordings], folder)
            for name in () if arguments.recordings else arguments.inputs:
                measure(make_pair(name, folder), folder)
        finally:
            desktop.close()


if __name__ == "__main__":
    main()
