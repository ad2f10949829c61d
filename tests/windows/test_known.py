"""The programs with known answers must pass under Wine the very tests that they pass on Linux."""

from types import SimpleNamespace

import pytest

from calls import known as calls, test_counts
from callviews import test_control
from profiler import subject, test_exactness, test_stacks
from support import dotnet
from support.tenure import report
from windows import wine


def record(journal, assembly, *arguments, options=(), version=10, **settings):
    done = wine.collect("run", "-o", wine.path(journal), *options, "--",
                        *wine.program(assembly, version), *arguments, **settings)
    return done.stdout


# .NET 8 does not get through this program's exceptions under Wine, even by itself.
@pytest.mark.parametrize("version, mode", [(9, "background"),
                                           *((10, mode) for mode in test_exactness.MODES)])
def test_allocations_collections_and_handles(journal, version, mode):
    output = record(journal, dotnet.build(subject.PROGRAMS / "Known.cs"), version=version,
                    options=["--check-stacks", "--snapshot-at-exit"],
                    env=test_exactness.get_variables(mode))
    known = test_exactness.read_known(version, mode, journal, output)
    test_exactness.test_objects_by_type(known)
    test_exactness.test_objects_by_stack(known)
    test_exactness.test_totals_equal_the_runtimes(known)
    test_exactness.test_every_live_object_was_followed_from_its_allocation(known)
    test_exactness.test_finalizers_handles_threads_and_code(known)


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_every_way_of_making_an_object_is_seen(journal, version):
    record(journal, dotnet.build(subject.PROGRAMS / "Ways.cs"), version=version,
           options=["--check-stacks"])
    test_exactness.check_ways(subject.imported(journal))


@pytest.mark.parametrize("tiered", "10")
def test_calls(journal, tiered):
    # Collecting beside a thread in a tight loop hangs under Wine, even with no profiler.
    scenarios = [name for name in test_counts.SCENARIOS if name != "Collect"]
    record(journal, dotnet.build(calls.PROGRAMS / "Known.cs"), *scenarios,
           options=["--calls", "--allocations", "off"], env={"DOTNET_TieredCompilation": tiered})
    recording = subject.imported(journal)
    known = SimpleNamespace(recording=recording, paths=calls.paths(recording),
                            counts=calls.counts(recording))
    assert report("summary", recording)["complete"]
    test_counts.test_recursion(known)
    test_counts.test_exceptions_unwind_every_frame(known)
    test_counts.test_threads_that_end_keep_their_calls(known)
    test_counts.test_generics(known)
    test_counts.test_async_methods_and_iterators(known)
    test_counts.test_no_call_is_lost_to_inlining_or_to_a_higher_tier(known)
    test_counts.test_deep_recursion_folds_and_keeps_its_totals(known)
    test_counts.test_code_that_is_loaded_and_unloaded(known)


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_code_that_unloads_keeps_its_own_names(journal, version):
    order = subject.plugins_order(60).replace(" /", " Z:/")
    record(journal, dotnet.build(subject.PROGRAMS / "Target.cs"), version=version,
           options=["--check-stacks", "--snapshot-every", "100ms"], input=f"{order}\nemit 300\n")
    test_stacks.check_unloaded_names(subject.imported(journal))


def test_a_program_steers_its_own_recording(journal):
    program = dotnet.build(test_control.LEGACY, *dotnet.CONTROL_API)
    assert record(journal, program, options=["--calls"]).splitlines() == [
        "True True True", "True False False", "True True True", "done"]
    test_control.check_marks_and_snapshot(journal)
    # Wine does not count a thread's cycles. Where it does, waiting for a snapshot is not running.
    send, = (row for row in report("functions", journal) if row["function"].endswith(".Send"))
    assert all(value != 0 for key, value in send.items() if "blocked" in key)


def test_frames_whose_size_varies(journal):
    record(journal, dotnet.build(wine.SOURCE / "tests/windows/Frames.cs"),
           options=["--check-stacks"])
    recording = subject.imported(journal)
    found = {" ".join(frame.split(".")[-1] for frame in frames): count
             for frames, count in subject.stacks(recording, "Frames.Item").items()}
    assert found == {"Make Stretch Main": 6400, "Make Stretch Detour Main": 6400}
    subject.check_agreement(recording, 12_800)


def test_json_and_linq(journal):
    record(journal, dotnet.build(wine.SOURCE / "tests/benchmarks/workloads/Json.cs"), "60",
           options=["--check-stacks"])
    subject.check_agreement(subject.imported(journal), 200_000)
