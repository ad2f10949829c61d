"""Settings from a file, and the size cap."""

import os
import subprocess
from pathlib import Path

import pytest

from support import dotnet
from support.stage import COLLECT, count, nodes
from support.tenure import failure, losses, report, sql, tenure

THREADS = 3
SMALL_GEN0 = {"DOTNET_GCgen0size": "400000"}


def ledger(rounds):
    return dotnet.command(Path(__file__).with_name("Ledger.cs"), rounds)


def collect(*arguments):
    return subprocess.run([COLLECT, *arguments], capture_output=True, text=True, timeout=120,
                          env={**os.environ, **SMALL_GEN0})


def segments():
    return sorted(Path().glob("*.tjournal"))


def test_segments_add_up_to_the_whole_alone_and_together(stage):
    rounds = 1000
    done = collect("run", "--max-size", "8MB", "--snapshot-at-exit", "--calls", *ledger(rounds))
    assert done.returncode == 0 and "dropped" not in done.stderr and len(segments()) >= 4
    tenure("import", *segments(), "-o", "whole.tenure")
    whole = report("summary", "whole.tenure")
    assert whole["complete"] and len(whole["processes"]) == 1
    assert count("allocations", "whole.tenure", "Books.Entry") == THREADS * rounds * 900

    parts = [report("summary", segment) for segment in segments()]
    assert not any(part["complete"] for part in parts)
    for key in "allocated_bytes", "allocated_objects":
        assert sum(part[key] for part in parts) == whole[key]
    assert sum(sum(part["collections"]) for part in parts) == sum(whole["collections"])
    assert sum(row["calls"] for segment in segments()
               for row in report("functions", segment, "--measure", "calls")
               if row["function"] == "Books.Ledger.Keep") == THREADS * rounds
    # Each counts from its own start, which is the last time noted before it, so they overlap.
    durations = [part["duration_ms"] for part in parts]
    assert max(durations) < whole["duration_ms"] < sum(durations) * 1.25
    assert "goes on in segment 2" in " ".join(losses(segments()[0]))
    tenure("import", segments()[0], segments()[2], "-o", "apart.tenure")
    assert len(report("summary", "apart.tenure")["processes"]) == 2
    Path("gap").write_bytes(segments()[0].read_bytes() + segments()[2].read_bytes())
    assert report("summary", "gap")["allocated_bytes"] == parts[0]["allocated_bytes"]


@pytest.mark.parametrize("by", ["tenure-collect", "the library"])
def test_the_newest_data_is_kept_and_no_figure_is_wrong(stage, by):
    rounds = 3000
    Path("shop.conf").write_bytes(
        b'\xef\xbb\xbf# As Notepad saves it\r\n\r\noutput = "my shop.tjournal"\r\n'
        b"Max-Size=3MB\r\nsnapshot-at-exit = Yes\r\npaused no\r\nallocations = off")
    options = ["--allocations", "exact", "--settings", "shop.conf"]
    if by == "tenure-collect":
        assert "dropped the first" in collect("run", *options, *ledger(rounds)).stderr
    else:
        variables = dict(line.split("=", 1) for line in tenure("env", *options).stdout.splitlines())
        subprocess.run(ledger(rounds), env={**os.environ, **SMALL_GEN0, **variables}, check=True)
    assert 2_000_000 < sum(segment.stat().st_size for segment in segments()) <= 3_000_000
    assert segments()[0].name.startswith("my shop.") and "-000001" not in segments()[0].name

    tenure("import", *segments(), "-o", "newest.tenure")
    told = " ".join(losses("newest.tenure"))
    assert "are left out" in told and "breaks" not in told
    summary = report("summary", "newest.tenure")
    assert summary["final_heap_bytes"] is None and summary["handles_created"] is None
    assert report("timeline", "newest.tenure")[-2]["peak_heap_bytes"] > 50_000_000
    assert {"name": "Clerk"} in sql("newest.tenure", "SELECT name FROM threads")
    # Each kept object is found in the snapshot only if every address and move was right.
    seen = count("allocations", "newest.tenure", "Books.Kept")
    assert 0 < seen < THREADS * rounds == count("heap", "newest.tenure", "Books.Kept")
    assert count("heap", "newest.tenure", "Books.Kept", "--method", "Books.Ledger.Keep") == seen


def test_a_snapshot_too_large_for_the_cap_is_left_out(stage):
    recorder, pid = stage.record("--max-size=1MB", "--allocations=off", program=COLLECT)
    recorder.tell("hold 100")
    tenure("snapshot", pid)
    recorder.tell("hold 400000")
    tenure("snapshot", pid)
    recorder.tell("collect")
    status, errors = recorder.finish()
    assert status == 0 and "too large for the size cap: 1" in errors
    assert sum(segment.stat().st_size for segment in segments()) <= 1_000_000
    tenure("import", *segments(), "-o", "all.tenure")
    assert losses("all.tenure") == ["A snapshot was too large for the size cap, and is left out."]
    assert nodes("all.tenure") == 100


@pytest.mark.parametrize("text, message", [
    (b"\n\nmax-size = lots", 'bad.conf, line 3: --max-size takes SIZE, and not "lots"'),
    (b"colour = red", 'line 1: env has no setting "colour"'),
    (b"paused = perhaps", "paused takes yes or no"),
    (b"settings = bad.conf", 'no setting "settings"'),
    (b"max-size 10kB", "1MB or more"),
    ("paused".encode("utf-16"), "not UTF-8"),
    (b"#" * 20000, "too long"),
], ids=range(7))
def test_bad_settings_are_named(stage, text, message):
    Path("bad.conf").write_bytes(text)
    assert message in failure("env", "--settings", "bad.conf", status=2)


def test_a_recording_file_takes_no_cap(stage):
    assert "tenure-collect" in failure("run", "--max-size", "5MB", "true", status=2)
