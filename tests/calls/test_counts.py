"""Counts and paths are exact, and the program does what it does without probes."""

import os
from collections import Counter

import pytest

from calls.known import PROGRAMS, bare, compile_source, counts, paths, program, record, under
from support import dotnet
from support.tenure import report, sql

SCENARIOS = ("Recursion", "Exceptions", "Threads", "Generics", "Async", "Tiers", "Shapes", "Lines",
             "Deep", "Collect", "Unload")


@pytest.fixture(scope="module", params=[(version, tiered) for version in dotnet.VERSIONS
                                        for tiered in "10"], ids=str)
def known(request, tmp_path_factory):
    version, tiered = request.param

    class Run:
        recording = tmp_path_factory.mktemp("known") / "run.tenure"
        command = program("Known", *SCENARIOS, version=version)
        done = record(recording, command, env={**os.environ, "DOTNET_TieredCompilation": tiered})
        paths = paths(recording)
        counts = counts(recording)

    return Run


def test_the_program_prints_the_same_values_and_line_numbers(known):
    lines = (PROGRAMS / "Known.cs").read_text().splitlines()
    line_number = 1 + next(i for i, line in enumerate(lines) if "GetFileLineNumber" in line)
    assert known.done.stdout == bare(known.command)
    assert str(line_number) in known.done.stdout.splitlines()
    assert report("summary", known.recording)["complete"]


def test_recursion(known):
    found = under(known.paths, "Main Recursion")
    assert sum(found.values()) == 2 * 10946 - 1  # Twice the 21st Fibonacci number, less one.
    assert [found[" ".join(["Fibonacci"] * depth)] for depth in (1, 2, 10, 20)] == [1, 2, 512, 2]


def test_exceptions_unwind_every_frame(known):
    assert under(known.paths, "Main Exceptions") == {
        "Outer": 50, "Outer λ": 50, "Outer λ Inner": 50, "Outer λ Inner Throw": 50,
        "Outer λ Inner Throw Filter": 50,  # A filter runs before anything is unwound.
        "Rethrow": 50, "Rethrow Inner": 50, "Rethrow Inner Throw": 50, "Rethrow Leaf": 50,
        "ThrowInFinally": 50, "ThrowInFinally Inner": 50, "ThrowInFinally Inner Throw": 50,
        "ThrowInFinally Throw": 50, "Inner": 50, "Inner Throw": 50, "Leaf": 100,
    } | {path: 1 for path in under(known.paths, "Main Exceptions") if path.endswith("ctor")}


def test_threads_that_end_keep_their_calls(known):
    assert sql(known.recording, """
        SELECT sum(count) AS calls FROM calls JOIN threads ON id = thread
        WHERE name = 'worker' GROUP BY thread""") == [{"calls": 1001}] * 8
    assert known.paths["Work Leaf"] == 8000


def test_generics(known):
    assert under(known.paths, "Main Generics") == {"Same<T>": 300, "ctor": 200, "Put": 200}


def test_async_methods_and_iterators(known):
    assert known.paths["Main Async Fetch"] == known.paths["Main Async Fetch Fetch.MoveNext"] == 20
    assert known.paths["Fetch.MoveNext"] == known.paths["Fetch.MoveNext Leaf"] == 20
    assert known.paths["Main Async Count.MoveNext"] == 6


def test_no_call_is_lost_to_inlining_or_to_a_higher_tier(known):
    assert under(known.paths, "Main Tiers") == {"Middle": 1_000_000, "Middle Tiny": 2_000_000}


def test_deep_recursion_folds_and_keeps_its_totals(known):
    assert known.counts["Known.Program.Ping"] - 1 == known.counts["Known.Program.Pong"] == 10000
    assert max(len(path.split()) for path in known.paths) == 256


def test_code_that_is_loaded_and_unloaded(known):
    assert under(known.paths, "Main Unload") == {"Work": 10, "Work Leaf": 10000}


@pytest.mark.parametrize("tiered", "10")
@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_tail_calls_stay_tail_calls(tmp_path, version, tiered):
    bare(program("Tails", "write", tmp_path / "Tail.dll"))
    command = program("Tails", "run", tmp_path / "Tail.dll", "2000000", version=version)
    done = record(tmp_path / "run.tenure", command, "--include", "assembly:Tail", "--include",
                  "Tails.Main", env={**os.environ, "DOTNET_TieredCompilation": tiered})
    assert done.stdout.split() == ["1", "1", "5"]
    found = under(paths(tmp_path / "run.tenure"), "Main")
    assert {path: calls for path, calls in found.items() if path != "λ" and "Get" not in path} == {
        "Even": 1_000_003, "Odd": 1_000_000, "Even Fail": 1, "Jump": 1,
        "Guard": 1, "Guard Even": 1, "Guard Even Fail": 1, "Leaf": 1}


def count_paths(recording):
    return sql(recording, "SELECT count(*) AS n FROM frames")[0]["n"]


def test_recursion_with_very_many_paths_folds_sooner(tmp_path):
    record(tmp_path / "run.tenure", program("Known", "Wide"))
    found = counts(tmp_path / "run.tenure")
    assert (found["Known.Program.Left"], found["Known.Program.Right"]) == (2 ** 20, 2 ** 20 - 1)
    assert count_paths(tmp_path / "run.tenure") < 500_100
    assert report("summary", tmp_path / "run.tenure")["complete"]


def test_past_the_limit_on_paths_totals_are_kept(tmp_path):
    source = tmp_path / "Ladder.cs"
    source.write_text("class P { static void Main() { A0(); B0(); } " + "".join(
        f"static void {side}{n}() {{ {f'A{n + 1}(); B{n + 1}();' if n < 19 else ''} }} "
        for n in range(20) for side in "AB") + "}")
    done = record(tmp_path / "run.tenure", dotnet.command(source))
    assert counts(tmp_path / "run.tenure") == Counter(
        {f"P.{side}{n}": 2 ** n for n in range(20) for side in "AB"} | {"P.Main": 1})
    assert "too many call paths" in done.stderr
    assert count_paths(tmp_path / "run.tenure") < 2_000_100


def test_the_compiler_gives_the_same_output_with_every_method_instrumented(tmp_path):
    command = compile_source(tmp_path)
    bare(command)
    expected = (tmp_path / "Known.dll").read_bytes()
    (tmp_path / "Known.dll").unlink()
    done = record(tmp_path / "all.tenure", command)
    assert (tmp_path / "Known.dll").read_bytes() == expected
    assert "could not be counted" not in done.stderr
    everything = counts(tmp_path / "all.tenure")
    assert len(everything) > 8000

    # Precompiled code now runs, and it has copies of these small methods inside it.
    chosen = "Microsoft.CodeAnalysis.CSharp.Syntax.InternalSyntax.SlidingTextWindow"
    record(tmp_path / "some.tenure", command, "--include", chosen)
    some = counts(tmp_path / "some.tenure")
    assert some == {name: n for name, n in everything.items() if name.startswith(chosen + ".")}
    assert some.total() > 10000
