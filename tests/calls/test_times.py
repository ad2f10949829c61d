"""Running and blocked time, against the program's own clocks."""

import pytest

from calls.known import bare, counts, program, record
from support import dotnet


def read_clocks(text):
    """By step: milliseconds running and elapsed, and then the resident bytes."""
    return {line.split()[0]: [float(n) for n in line.split()[1:]] for line in text.splitlines()}


def measure(folder, *arguments, version=10):
    """The program's clocks, and the milliseconds that each method ran and was blocked."""
    done = record(folder / "run.tenure", program("Timed", *arguments, version=version),
                  "--include", "Timed")
    blocked = counts(folder / "run.tenure", "amount", "blocked_times")
    elapsed = counts(folder / "run.tenure", "amount")
    return read_clocks(done.stdout), {
        name.split(".")[1]: ((elapsed[name] - blocked[name]) / 1e6, blocked[name] / 1e6)
        for name in elapsed}


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_a_sleep_is_blocked_and_a_spin_is_running(tmp_path, version):
    clocks, times = measure(tmp_path, "0", "Sleep", "Spin", version=version)
    assert times["Sleep"][0] < 15
    assert 285 < times["Sleep"][1] < clocks["Sleep"][1] + 15  # A busy machine wakes it late.
    assert times["Spin"][0] == pytest.approx(300, rel=0.05)
    assert times["Spin"][1] <= clocks["Spin"][1] - 285  # On a busy one it waits for a processor.


def test_a_tiny_method_swells_neither_its_caller_nor_the_memory(tmp_path):
    arguments = ("50000000", "Nothing", "Spin", "Chatty")
    plain = read_clocks(bare(program("Timed", *arguments)))["Chatty"][0]
    clocks, times = measure(tmp_path, *arguments)
    assert counts(tmp_path / "run.tenure")["Timed.Tiny"] == 50_000_000
    added = clocks["Chatty"][0] - plain
    assert abs(times["Chatty"][0] + times["Tiny"][0] - plain) < 0.15 * added
    assert clocks["Chatty"][2] - clocks["Spin"][2] < 2e6
