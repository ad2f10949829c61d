"""Reading a CLR Profiler log, beside `gzip -1` of the same log.

CLR Profiler's own reader takes 1.1 times as long as gzip does, and 526 MB for 10 million
allocations. The commands take turns, and the best of each counts.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.timing import measure  # noqa: E402
from support.tenure import SHARED, TENURE  # noqa: E402

GENERATOR = SHARED / "tools/make-clr-log"


def compare(log, folder, rounds):
    store = folder / "log.tenure"
    commands = {
        "gzip -1": ["gzip", "-1", "-c", log],
        "import": [TENURE, "import", log, "-o", store, "--force"],
        "summary of the log": [TENURE, "report", "summary", log],
        "summary once stored": [TENURE, "report", "summary", store],
        "-s once stored": [TENURE, "-s", "-l", store],
        "export as a log": [TENURE, "export", "clr-log", store, "-o", folder / "out", "--force"],
    }
    runs = [[measure(command) for command in commands.values()] for _ in range(rounds)]
    best = [[min(figure) for figure in zip(*costs)] for costs in zip(*runs)]
    print(f"{log.stat().st_size / 1e6:.0f} MB of log, {store.stat().st_size / 1e6:.1f} MB stored")
    print(f"{'':20}{'seconds':>9}{'of gzip':>9}{'CPU s':>9}{'of gzip':>9}{'MB':>7}")
    for name, (seconds, cpu, megabytes) in zip(commands, best):
        print(f"{name:20}{seconds:9.2f}{seconds / best[0][0]:9.2f}{cpu:9.2f}{cpu / best[0][1]:9.2f}"
              f"{megabytes:7.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="instead of generated ones")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if not arguments.logs and not GENERATOR.exists():
        print("skipped: name a log to read")
        return 77
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for log in arguments.logs:
            compare(log, folder, arguments.rounds)
        for allocations in () if arguments.logs else (1_000_000, 10_000_000):
            log = folder / "generated.log"
            subprocess.run([sys.executable, GENERATOR, f"--allocations={allocations}", "--seed=1",
                            log], check=True)
            print(f"{allocations:,} allocations: ", end="")
            compare(log, folder, arguments.rounds)
    return 0


if __name__ == "__main__":
    sys.exit(main())
