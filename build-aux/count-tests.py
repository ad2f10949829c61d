"""Counts the single cases in Meson's test log, where Meson counts only programs."""

import json
import sys
from collections import Counter


def count_cases(log_path: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    with open(log_path, encoding="utf-8") as log:
        for program in map(json.loads, log):
            lines = program.get("stdout", "").splitlines()
            failed = sum(line.startswith("not ok") for line in lines)
            counts["failed"] += max(failed, program["result"] not in ("OK", "SKIP"))
            counts.update("skipped" if "# SKIP" in line else "passed"
                          for line in lines if line.startswith("ok "))
    return counts


if __name__ == "__main__":
    cases = count_cases(sys.argv[1])
    skipped = f", {cases['skipped']} skipped" if cases["skipped"] else ""
    print(f"{cases['passed']} passed, {cases['failed']} failed{skipped}")
