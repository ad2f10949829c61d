"""Kills, interrupts, starves and doubles the recorder at random moments, and kills its target.

Fails if the target is harmed or left waiting, an earlier file is lost, what was recorded does not
open or is wrongly called complete, or anything is left behind. A trial's choices follow from its
number and the seed, though the moment that they hit depends on the machine.
"""

import argparse
import itertools
import os
import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from collector.mishaps import MISHAPS  # noqa: E402
from collector.ordeal import PROGRAMS, Ordeal  # noqa: E402
from support import dotnet  # noqa: E402

TRIALS = {"kill-recorder": 216, "kill-target": 216, "interrupt": 144}
OTHER_TRIALS = 24
OWN_MOUNTS = "TENURE_HAS_OWN_MOUNTS"


def enter_own_mounts() -> None:
    """So that the small disks go when this script does."""
    if OWN_MOUNTS not in os.environ:
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvpe("unshare", ["unshare", "--mount", *user, sys.executable, *sys.argv],
                   {**os.environ, OWN_MOUNTS: "1"})


def sweep(name: str, options: argparse.Namespace) -> int:
    """Returns the number of violations."""
    mishap, cases = MISHAPS[name]
    settings = list(itertools.product(dotnet.VERSIONS, PROGRAMS, options.case or cases))
    survived: Counter[str] = Counter()
    numbers = options.trial or range(options.trials or TRIALS.get(name, OTHER_TRIALS))
    for number in numbers:
        version, program, case = settings[number % len(settings)]
        try:
            with Ordeal(f"{options.seed} {name} {number}", version, program) as ordeal:
                mishap(ordeal, case)
            survived[case] += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[1]
            print(f"VIOLATION in {name} --trial {number} ({case}, {program.name}, .NET {version}), "
                  f"line {place.lineno}: {error!r}", flush=True)
    detail = ", ".join(f"{case} {count}" for case, count in survived.items())
    print(f"{name}: {survived.total()} of {len(numbers)} survived ({detail})", flush=True)
    return len(numbers) - survived.total()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mishap", action="append", choices=MISHAPS, help="only this one")
    parser.add_argument("--case", action="append", help="only this moment or case of it")
    parser.add_argument("--trials", type=int, help="how many of each")
    parser.add_argument("--trial", type=int, action="append", help="repeat this one")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    names = options.mishap or list(MISHAPS)
    if any(name.startswith("full-") for name in names):
        enter_own_mounts()
    return 1 if sum(sweep(name, options) for name in names) else 0


if __name__ == "__main__":
    sys.exit(main())
