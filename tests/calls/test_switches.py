"""Steering a run, and what is left of one that is killed."""

import os
import signal
import time

from calls.known import counts, paths, program, record, running
from support.stage import wait_for
from support.tenure import failure, report, report_so_far, sql, tenure


def work(run):
    run.stdin.write("\n")
    run.stdin.flush()
    run.stdout.readline()


def count_lists(recording):
    return sum(row["objects"] for row in report("allocations", recording)
               if row["type"] == "System.Collections.Generic.List<System.Int64>")


def test_calls_and_allocations_switch_apart(tmp_path):
    with running(tmp_path / "run.tenure", "Obey", "--paused") as (run, pid):
        for words, rounds in (("calls off", 1), ("calls on", 2), ("allocations on", 4),
                              ("calls off", 8), ("pause", 16), ("resume", 32)):
            tenure("control", pid, *words.split())
            for _ in range(rounds):
                work(run)
        assert "calls: on" in tenure("control", pid, "status").stdout
        assert "on or off" in failure("control", pid, "calls", status=2)
    # Main was entered while calls were off, and is still on the path.
    assert paths(tmp_path / "run.tenure")["Main Obey Work Leaf"] == 1000 * (2 + 4 + 32)
    assert count_lists(tmp_path / "run.tenure") == 4 + 8 + 32


def test_time_does_not_count_while_calls_are_off(tmp_path):
    with running(tmp_path / "run.tenure", "Obey", "--paused") as (run, pid):
        time.sleep(1)
        start = time.monotonic()
        tenure("control", pid, "calls", "on")
        time.sleep(0.2)
        tenure("control", pid, "calls", "off")
        span = time.monotonic() - start
        time.sleep(0.5)
    assert 0.19 < counts(tmp_path / "run.tenure", "amount")["Known.Program.Obey"] / 1e9 < span


def test_marks_divide_calls_exactly(tmp_path):
    with running(tmp_path / "run.tenure", "Obey") as (run, pid):
        for mark in ("one", "two", "three"):
            work(run)
            tenure("control", pid, "mark", mark)
    rows = report("functions", tmp_path / "run.tenure", "--from", "one", "--to", "two")
    assert {row["function"]: row["calls"] for row in rows}["Known.Program.Leaf"] == 1000


def test_the_program_can_steer_its_own_recording(tmp_path):
    replies = record(tmp_path / "run.tenure", program("Known", "Steer")).stdout.splitlines()
    assert [reply.split()[:2] for reply in replies] == [["1", "ok"]] * 4 + [["0", "error"]]
    assert counts(tmp_path / "run.tenure")["Known.Program.Work"] == 3
    assert report("summary", tmp_path / "run.tenure")["snapshots"] == 1
    assert sql(tmp_path / "run.tenure", "SELECT text FROM marks")[0] == {"text": "first"}


def test_the_program_runs_on_after_the_recording_stops(tmp_path):
    with running(tmp_path / "run.tenure", "Obey") as (run, pid):
        work(run)
        tenure("control", pid, "stop")
        work(run)
    assert run.returncode == 0
    assert counts(tmp_path / "run.tenure")["Known.Program.Leaf"] == 1000


def test_a_killed_program_keeps_its_calls_and_the_time_of_the_open_ones(tmp_path):
    def has_hung():
        blocked_ns = counts(tmp_path / "run.tenure", "amount", "blocked_times")
        return blocked_ns["Known.Program.Hang"] > 0.7e9

    with running(tmp_path / "run.tenure", "Hang") as (run, pid):
        wait_for(lambda: report_so_far("summary", tmp_path / "run.tenure"))
        wait_for(has_hung, pause=0.2)
        os.kill(pid, signal.SIGKILL)
    assert paths(tmp_path / "run.tenure")["Main Hang Work Leaf"] == 1000
    assert has_hung()
    assert not report("summary", tmp_path / "run.tenure")["complete"]
