"""The library's event sessions cost the program as little as they can, and leave others' alone."""

import pytest

from profiler import subject
from support import dotnet
from support.stage import read_line
from support.tenure import report, sql

GC, THREADING = 0x1, 0x10000


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_the_runtime_does_not_describe_its_events_for_a_recording(journal, version):
    def describes(**settings):
        subject.run(subject.command("Listener", version), output=journal, **settings)
        rows = report("allocations", journal, "--method", "*.EnsureDescriptorsInitialized")
        journal.unlink()
        return bool(rows)

    assert not describes()
    assert describes(providers=f"Microsoft-Windows-DotNETRuntime:{THREADING:#x}:4")


@pytest.mark.parametrize("version", dotnet.VERSIONS)
@pytest.mark.parametrize("keyword, event", [(GC, "GCStart"), (THREADING, "ThreadPool")])
def test_the_program_still_hears_the_runtime(journal, version, keyword, event):
    done = subject.run([*subject.command("Listener", version), str(keyword), event],
                       output=journal, allocations="sampled")
    assert done.stdout == f"{event}\n"
    assert report("summary", journal)["complete"]


def test_sampling_follows_objects_from_the_first_snapshot(stage, journal):
    target = subject.start(stage, output=journal, allocations="sampled")
    target.tell("grow 1000", "collect")
    subject.control(target.pid, "snapshot")
    target.tell("allocate 100000", "grow 200", "collect")
    subject.control(target.pid, "snapshot")
    assert target.finish() == (0, "")
    recording = subject.imported(journal)
    assert subject.counts("heap", recording, "--new-since", 1)["Target.Node"] == 200
    first, snapshot = sql(recording, "SELECT start_ns, end_ns FROM collections ORDER BY number")[:2]
    (ranges,) = sql(recording, "SELECT min(time_ns) AS first_ns FROM heap_ranges "
                               "JOIN ticks ON ticks.id = tick")
    assert first["end_ns"] < ranges["first_ns"] <= snapshot["end_ns"]


def test_a_later_exact_recording_sees_every_box(stage, journal):
    target = stage.start(*subject.command("Listener"), env=subject.variables(allocations="exact"))
    assert read_line(target.stdout) == "ready"
    target.tell("box")
    subject.control(target.pid, f"record TENURE_OUTPUT={journal}")
    target.tell("box", "box")
    assert target.finish() == (0, "")
    assert subject.counts("allocations", journal)["Crate"] == 2000
