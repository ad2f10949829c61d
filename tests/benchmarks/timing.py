"""What one run of a command costs."""

import os
import subprocess
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def try_to_measure(command, stdout=subprocess.DEVNULL, **options):
    """Its cost and its exit status, which is negative for a signal."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=stdout, **options)
    _, status, usage = os.wait4(process.pid, 0)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime,
                usage.ru_maxrss * 1024 / 1e6)
    return cost, os.waitstatus_to_exitcode(status)


def measure(command, **options):
    cost, status = try_to_measure(command, **options)
    assert status == 0, command
    return cost
