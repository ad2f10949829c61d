"""--include and --exclude."""

import pytest

from calls.known import counts, paths, program, record, shorten
from support.tenure import failure, report, sql


def run(folder, *options, scenarios=("Generics", "Async")):
    done = record(folder / "run.tenure", program("Known", *scenarios), *options)
    return counts(folder / "run.tenure"), done.stderr


def test_the_default_is_all_but_the_framework(tmp_path):
    found, words = run(tmp_path)
    assert {name.split(".")[0] for name in found} == {"Known"}
    assert len(words.splitlines()) == 1


@pytest.mark.parametrize("options, expected", [
    (["--include", "Known.Box"], {"ctor", "Put"}),
    (["--include", "Known.Box<T>.P?t", "--include", "*.Same"], {"Put", "Same<T>"}),
    (["--include", "Known.Program.Fetch"], {"Fetch", "Fetch.MoveNext"}),
    (["--include", "assembly:Kn*", "--exclude", "Known.Program"], {"ctor", "Put"}),
    (["--exclude", "Known.Program.*", "--exclude", "*..ctor"], {"Put"}),
])
def test_patterns(tmp_path, options, expected):
    found, words = run(tmp_path, *options)
    assert {shorten(name) for name in found} == expected
    assert "matched nothing" not in words


def test_the_framework_counts_when_it_is_named(tmp_path):
    run(tmp_path, "--include", "System.Linq.Enumerable.Sum", "--include", "Known.Program.Count")
    found = paths(tmp_path / "run.tenure")
    assert found["Sum"] == 1
    assert sum(n for path, n in found.items()
               if path.startswith("Sum ") and path.endswith("Count.MoveNext")) == 6


@pytest.mark.parametrize("option, pattern, nearest", [
    ("--include", "Known.Program.Fibonaci", "Known.Program.Fibonacci"),
    ("--include", "Program.Generics", "Known.Program.Generics"),
    ("--include", "known.bxo.*", "Known.Box"),
    ("--include", "assembly:Knwon", "assembly:Known"),
    ("--exclude", "Known.Program.Laef", "Known.Program.Leaf"),
])
def test_a_pattern_that_matches_nothing_gets_near_names(tmp_path, option, pattern, nearest):
    _, words = run(tmp_path, option, pattern)
    [line] = [line for line in words.splitlines() if f"{option} “{pattern}” matched no" in line]
    assert nearest in line.split("Near names: ")[1].split(", ")


def test_a_filter_that_leaves_nothing_says_so(tmp_path):
    found, words = run(tmp_path, "--exclude", "assembly:Known")
    assert not found and "chose no method" in words
    assert "takes PATTERN" in failure("run", "--include", "", "--", "true", status=2)


def test_precompiled_code_outside_the_filter_stays_in_use(tmp_path):
    def count_compilations(*options):
        record(tmp_path / "run.tenure", program("Known", "Recursion"), *options,
               allocations="exact")
        return sql(tmp_path / "run.tenure", "SELECT sum(count) AS n FROM compilations")[0]["n"]

    assert count_compilations() == count_compilations("--exclude", "*") < 30


def test_calls_and_allocations_meet_in_one_tree(tmp_path):
    record(tmp_path / "run.tenure", program("Known", "Allocate"), allocations="exact")
    rows = report("call-tree", tmp_path / "run.tenure", "--measure", "calls")
    [make] = [row for row in rows if row["name"] == "Known.Program.Make"]
    # Array.ForEach lies above it in the allocations' stacks, and the list's constructor below.
    assert (make["calls"], make["exclusive_bytes"]) == (10, 10 * (32 + 24 + 800))
