"""--trace-calls: every event, in order, to a file or a monitor."""

import json
import random
import shlex
from collections import Counter, defaultdict

import pytest

from calls.known import bare, counts, program, record
from support import dotnet
from support.stage import COLLECT
from support.tenure import SOURCE, failure, tenure


def read_events(path):
    *events, end = map(json.loads, path.read_text().splitlines())
    assert (end["event"], end["complete"]) == ("end", True)
    return events


def check_nesting(events):
    stacks = defaultdict(list)
    for event in events:
        stack = stacks[event["thread"]]
        if event["event"] != "enter":
            assert stack.pop() == event["method"]
        assert event["depth"] == len(stack)
        if event["event"] == "enter":
            stack.append(event["method"])
    assert not any(stacks.values())


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_events_are_whole_and_in_order(tmp_path, version):
    command = program("Known", "Exceptions", "Threads", "Async", "Shapes", version=version)
    assert record(tmp_path / "run.tenure", command, "--trace-values").stdout == bare(command)
    events = read_events(tmp_path / "run.jsonl")
    check_nesting(events)
    times = [event["time_ns"] for event in events]
    assert times == sorted(times)
    entries = Counter(event["method"] for event in events if event["event"] == "enter")
    assert entries == counts(tmp_path / "run.tenure")
    assert sum(event["event"] == "unwind" for event in events) == 50 * (4 + 3 + 4 + 2)


def test_values_come_only_on_request(tmp_path):
    record(tmp_path / "run.tenure", program("Known", "Values"), "--trace-calls")
    assert not any("arguments" in event or "result" in event
                   for event in read_events(tmp_path / "run.jsonl"))
    record(tmp_path / "run.tenure", program("Known", "Values"), "--trace-values")
    events = {(event["event"], event["method"].split(".")[-1]): event
              for event in read_events(tmp_path / "run.jsonl")}
    assert events["enter", "Describe"]["arguments"] == {
        "flag": True, "letter": "é", "small": -5, "count": 2 ** 32 - 1, "big": -2 ** 63,
        "huge": 2 ** 64 - 1, "single": 0.1, "real": "NaN", "text": 'a"\n\0😀', "nothing": None}
    assert events["leave", "Describe"]["result"] == 'a"\n\0😀é'
    assert events["enter", "Half"]["arguments"] == {"number": 0.3}
    assert events["leave", "Half"]["result"] == 0.15


def test_tail_calls_are_marked(tmp_path):
    bare(program("Tails", "write", tmp_path / "Tail.dll"))
    record(tmp_path / "run.tenure", program("Tails", "run", tmp_path / "Tail.dll", "4"),
           "--trace-values")
    events = read_events(tmp_path / "run.jsonl")
    check_nesting(events)
    assert sum(event.get("tail_call", False) for event in events) == 4 + 1 + 1


def test_a_slow_monitor_gets_every_event(tmp_path):
    # These are several times what the queues on the way can hold.
    done = record(tmp_path / "run.tenure", program("Timed", "2000000", "Chatty"), "--include",
                  "Timed.Tiny", "--trace-command", "sleep 3; wc -l")
    assert done.stdout.split()[-1] == str(2 * 2_000_000 + 1)
    assert "incomplete" not in done.stderr


@pytest.mark.parametrize("monitor", ["head -c 100 >/dev/null", "exec no-such-monitor 2>/dev/null"])
def test_a_dead_monitor_harms_nothing_and_is_reported(tmp_path, monitor):
    done = record(tmp_path / "run.tenure", program("Known", "Recursion"), "--trace-command",
                  monitor)
    assert done.stdout == "6765\n"
    assert "its trace is incomplete" in done.stderr
    assert counts(tmp_path / "run.tenure")["Known.Program.Fibonacci"] == 21891


def test_an_existing_file_is_kept(tmp_path):
    (tmp_path / "trace").write_text("mine")
    assert "--force" in failure("run", "-o", tmp_path / "run.tenure", "--trace-to",
                                tmp_path / "trace", "--", *program("Known"))
    assert (tmp_path / "trace").read_text() == "mine"
    forced = ["run", "-o", tmp_path / "run.tenure", "--trace-to", tmp_path / "trace", "--force"]
    failure(*forced, "--", "true")
    assert (tmp_path / "trace").read_text() == "mine"
    (tmp_path / "trace").write_text("precious" * 100_000)
    tenure(*forced, "--", *program("Known", "Values"))
    assert "precious" not in (tmp_path / "trace").read_text()


def test_a_failed_launch_leaves_no_trace(tmp_path):
    tenure("run", "-o", tmp_path / "run.tenure", "--trace-calls", "--", "true", status=1)
    assert not list(tmp_path.iterdir())


def test_a_journal_carries_the_trace_and_survives_damage(tmp_path):
    journal = tmp_path / "run.tjournal"
    bare([COLLECT, "run", "-o", journal, "--allocations", "off", "--trace-values", "--include",
          "Known", "--include", "Nothing", "--", *program("Known", "Values", "Async")])
    command = ("import", journal, "--force", "-o", tmp_path / "run.tenure", "--trace-to",
               tmp_path / "trace")
    assert "matched nothing" in tenure(*command).stderr
    check_nesting(read_events(tmp_path / "trace"))

    whole = journal.read_bytes()
    first = whole.index(b"Describe")
    for seed in range(30):
        generator = random.Random(seed)
        damaged = bytearray(whole[:generator.randrange(first, len(whole))])
        for _ in range(seed % 5):
            damaged[generator.randrange(first, len(damaged))] = generator.randrange(256)
        journal.write_bytes(damaged)
        tenure(*command)
        lines = [json.loads(line) for line in (tmp_path / "trace").read_bytes().splitlines()]
        assert lines[-1]["event"] == "end" and (seed % 5 or not lines[-1]["complete"])


def test_the_sample_monitor(tmp_path):
    assembly = dotnet.build(SOURCE / "data/monitor/Monitor.cs")
    monitor = shlex.join([str(dotnet.host()), str(assembly)])
    done = record(tmp_path / "run.tenure", program("Known", "Values"), "--trace-values",
                  "--trace-command", monitor)
    lines = [line.split("] ", 1)[1].split(" after ")[0] for line in done.stdout.splitlines()]
    start = lines.index("    Known.Box<T>.Half(number: 0.3)")
    assert lines[start + 1:start + 6] == [
        "    returned 0.15", "    Known.Program.Inner()", "      Known.Program.Throw()",
        "      threw", "    threw"]
