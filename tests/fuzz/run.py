#!/usr/bin/python3
"""Builds the fuzz targets with clang, and runs one after the other. See docs/contributing.md."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.setdefault("TENURE_BUILD_DIR", str(SOURCE / "build-fuzz")))
sys.path[0] = str(SOURCE / "tests")

from fuzz import seeds  # noqa: E402

# By how much code a target reaches. Any other has one share of the time.
SHARES = {"store": 24, "import": 6, "journal": 6, "clr-log": 6, "nettrace": 5, "etl": 5,
          "clr-events": 4, "selection": 3, "gcdump": 2, "vsperf": 2, "tracerpt-xml": 2,
          "tracerpt-csv": 2}
MAX_BYTES = {"store": 100_000, "control-command": 20_000, "options": 20_000}
# The check of pointers objects to NULL + 0, the end of an empty array.
FLAGS = "-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow -fno-sanitize-recover=all"
SANITIZERS = {"ASAN_OPTIONS": "quarantine_size_mb=32:malloc_context_size=4",
              "UBSAN_OPTIONS": "print_stacktrace=1",
              "LSAN_OPTIONS": f"suppressions={SOURCE}/tests/fuzz/leaks.supp:print_suppressions=0"}


def build():
    if not (BUILD / "build.ninja").exists():
        subprocess.run(["meson", "setup", BUILD, SOURCE, "-Db_sanitize=address,undefined",
                        "-Db_lundef=false", "-Doptimization=1", f"-Dc_args={FLAGS}"],
                       env={"CC": "clang", **os.environ}, check=True)
    subprocess.run(["ninja", "-C", BUILD, "src/cli/tenure",
                    *(f"tests/fuzz/fuzz-{name}" for name in seeds.PROGRAMS)], check=True)


def start(target, arguments, log=None):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder = Path(name)
        return subprocess.run(
            [seeds.TARGETS[target], "-timeout=60", "-malloc_limit_mb=256", *arguments,
             *([seeds.write(target, folder, 24)] if log else [])],
            cwd=folder, env={**SANITIZERS, **seeds.prepare(target, folder)}, stderr=log).returncode


def fuzz(target, seconds, work):
    """Prints a line of figures, and returns whether all was well."""
    corpus, log = work / "corpus" / target, work / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with log.open("w") as out:
        status = start(target, [f"-max_total_time={seconds}", "-print_final_stats=1", "-reload=0",
                                f"-max_len={MAX_BYTES.get(target, 12_000)}", "-len_control=0",
                                f"-artifact_prefix={work}/{target}-", corpus], out)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    inputs, edges, found = (
        (["-"] + re.findall(pattern, log.read_text(errors="replace")))[-1]
        for pattern in (r"executed_units: (\d+)", r"cov: (\d+)", r"written to (?!\S*slow-)(\S+)"))
    print(f"{target:16}{inputs:>10}{edges:>7}{time.monotonic() - began:8.0f}{used:7.0f}  ",
          "" if status == 0 else f"FAILED {found}", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=" ".join(seeds.TARGETS))
    parser.add_argument("--seconds", type=int, default=3600, help="for all of them together")
    parser.add_argument("--work", type=Path, default=BUILD / "fuzzing",
                        help="the folder for corpora, logs and what is found")
    parser.add_argument("--input", type=Path, help="run only this file")
    parser.add_argument("--no-build", action="store_true")
    options = parser.parse_args()
    if not options.no_build:
        build()
    if options.input:
        return start(options.targets[0], [options.input.resolve()])
    shares = {target: SHARES.get(target, 1) for target in options.targets or seeds.TARGETS}
    print(f"{'Target':16}{'Inputs':>10}{'Edges':>7}{'Wall s':>8}{'CPU s':>7}", flush=True)
    return not all([fuzz(target, -(-options.seconds * share // sum(shares.values())),
                         options.work.resolve()) for target, share in shares.items()])


if __name__ == "__main__":
    sys.exit(main())
