"""What counting calls costs: one call, and code outside the filter.

The variants take turns, and the best of each counts. Times are the processor's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.recording import compile_records  # noqa: E402
from benchmarks.timing import measure  # noqa: E402
from calls.known import bare, counts, program, record  # noqa: E402
from support.stage import COLLECT  # noqa: E402

ROUNDS = 3
CALLS = 50_000_000
LEXER = "Microsoft.CodeAnalysis.CSharp.Syntax.InternalSyntax.Lexer"


def measure_calls(folder, name):
    command = program("Timed", str(CALLS), name)
    recording = folder / "run.tenure"
    plain, probed, paused, reported = [], [], [], []
    for _ in range(ROUNDS):
        plain.append(float(bare(command).split()[1]))
        paused.append(float(record(recording, command, "--paused").stdout.split()[1]))
        probed.append(float(record(recording, command).stdout.split()[1]))
        running = counts(recording, "amount") - counts(recording, "amount", "blocked_times")
        reported.append(sum(running[f"Timed.{part}"] for part in (name, "Tiny", "Other")) / 1e6)
    print(f"{name}: {(min(probed) - min(plain)) * 1e6 / CALLS:.1f} ns a call, "
          f"{(min(paused) - min(plain)) * 1e6 / CALLS:.1f} ns when switched off; "
          f"bare {min(plain):.0f} ms, reported {min(reported):.0f} to {max(reported):.0f} ms")


def measure_trace(folder):
    calls = CALLS // 25
    before = os.times()
    done = record(folder / "run.tenure", program("Timed", str(calls), "Chatty"), "--trace-to",
                  os.devnull)
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"traced: {float(done.stdout.split()[1]) * 1e6 / calls:.0f} ns a call in the program, "
          f"{seconds * 1e9 / calls:.0f} ns with the writing of JSON")


def measure_cpu_seconds(command):
    return measure(command, stderr=subprocess.DEVNULL).cpu_seconds


def measure_program(folder, title, command, filters, rounds):
    """The collector is counted too, but not the reading of its journal."""
    collect = [COLLECT, "run", "-f", "-o", folder / "journal", "--allocations", "off"]
    variants = {"bare": command, "recorded without calls": [*collect, "--", *command]}
    variants |= {name: [*collect, *options, "--", *command] for name, options in filters.items()}
    times = [[measure_cpu_seconds(line) for line in variants.values()] for _ in range(rounds)]
    best = [min(column) for column in zip(*times)]
    for name, seconds in zip(variants, best):
        print(f"{title}, {name}: {seconds * 1e3:.0f} ms, {seconds / best[0]:.2f}x")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure_calls(folder, "Chatty")
        measure_calls(folder, "Alternating")
        measure_trace(folder)
        measure_program(folder, "start-up", program("Known"), {"--calls": ["--calls"]}, 15)
        measure_program(folder, "compiler", compile_records(folder), {
            "csc.dll alone": ["--include", "assembly:csc"],
            "one method": ["--include", LEXER + "..ctor"],
            "the lexer": ["--include", LEXER],
            "every method": ["--calls"]}, ROUNDS)


if __name__ == "__main__":
    main()
