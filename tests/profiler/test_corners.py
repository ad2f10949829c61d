"""Corners of the runtime in which profilers are known to go wrong: see docs/runtime-hazards.md."""

import signal

import pytest

from profiler import subject
from support import dotnet
from support.stage import read_line, wait_for
from support.tenure import report, sql


def start(stage, case, version, journal):
    return stage.start(*subject.command("Corners", version), case,
                       env=subject.variables(output=journal))


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_a_thread_with_little_stack_left(journal, version):
    subject.run([*subject.command("Corners", version), "little-stack"], output=journal)
    counts = subject.counts("allocations", subject.imported(journal))
    assert counts["Corners.Item"] == 100
    assert [count for name, count in counts.items() if name.startswith("Corners.Nest<")] == [1]


def test_a_forked_child_leaves_its_parents_recording_alone(stage, journal):
    target = start(stage, "fork", 10, journal)
    assert read_line(target.stdout) == "5"
    assert subject.control(target.pid, "status")["recording"] == 1
    assert target.finish() == (0, "")
    recording = subject.imported(journal)
    assert report("summary", recording)["complete"]
    assert subject.counts("allocations", recording)["Corners.Item"] == 430


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_large_and_pinned_objects_and_an_array_held_by_a_span(stage, journal, version):
    target = start(stage, "places", version, journal)
    assert read_line(target.stdout) == "ready"
    subject.control(target.pid, "snapshot")
    assert target.finish() == (0, "")
    recording = subject.imported(journal)
    generations = {row["name"]: row["generation"] for row in sql(recording, """
        SELECT name, generation FROM objects JOIN sites ON sites.id = site
        JOIN types ON types.id = sites.type WHERE objects.part = 1 AND name LIKE 'Corners.%'""")}
    assert (generations["Corners.Large[]"], generations["Corners.Pinned[]"]) == (3, 4)
    root, = report("roots", recording, "--type", "Corners.BySpan[]")
    assert (root["kind"], root["root"]) == ("stack", "Corners.Program.Places")


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_a_collectible_objects_fields_keep_their_names(stage, journal, version):
    target = start(stage, "collectible", version, journal)
    assert read_line(target.stdout) == "ready"
    subject.control(target.pid, "snapshot")
    assert target.finish() == (0, "")
    references = sql(subject.imported(journal), """
        WITH typed AS MATERIALIZED (SELECT address, types.id AS type, types.name FROM objects
          JOIN sites ON sites.id = site JOIN types ON types.id = sites.type WHERE objects.part = 1)
        SELECT held.name, fields.name AS field FROM typed AS holder
        JOIN object_references ON source = holder.address
        JOIN typed AS held ON held.address = target
        LEFT JOIN fields ON fields.type = holder.type AND offset_bytes = position - 1
        WHERE holder.name = 'Corners.Carrier'""")
    assert {row["name"]: row["field"] for row in references} == {
        "System.Version": "Load", "System.Reflection.LoaderAllocator": None}


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_a_program_that_fails_fast(stage, journal, version):
    target = start(stage, "fail-fast", version, journal)
    assert read_line(target.stdout) == "ready"
    subject.control(target.pid, "mark all is sent")
    wait_for(lambda: b"all is sent" in journal.read_bytes())
    status, errors = target.finish()
    assert status == -signal.SIGABRT and "as told" in errors
    assert not report("summary", journal)["complete"]
    assert subject.counts("allocations", journal)["Corners.Item"] == 60


def test_server_gc_that_adapts_its_heaps(journal):
    done = subject.run([*subject.command("Corners"), "bursts"], output=journal, snapshot_at_exit=1,
                       env={"DOTNET_gcServer": "1", "DOTNET_GCDynamicAdaptationMode": "1"})
    recording = subject.imported(journal)
    assert subject.counts("allocations", recording)["Corners.Item"] == int(done.stdout) + 700
    assert subject.counts("allocations", recording, "--live")["Corners.Item"] == 700
    assert subject.counts("heap", recording)["Corners.Item"] == 700
    if len(sql(recording, "SELECT DISTINCT heaps FROM collection_details")) == 1:
        pytest.skip("the collector saw no cause to change its number of heaps")


def test_a_second_profiler_is_refused_and_the_first_goes_on(stage, journal):
    target = subject.start(stage, output=journal)
    assert subject.attach(target.pid) == 0x8013136A
    target.tell("allocate 9")
    assert target.finish() == (0, "")
    assert subject.counts("allocations", subject.imported(journal))["Target.Item"] == 9


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_the_main_thread_can_be_named(stage, journal, version):
    target = start(stage, "named", version, journal)
    assert target.finish() == (0, "")
    recording = subject.imported(journal)
    assert {row["thread"]: row["name"] for row in report("threads", recording)}[
        target.pid] == "first"
    assert subject.counts("allocations", recording)["Corners.Item"] == 50


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_a_name_shows_that_type_arguments_are_left_out(journal, version):
    subject.run([*subject.command("Corners", version), "wide"], output=journal)
    recording = subject.imported(journal)
    full = f"Corners.Full<{', '.join(['System.Int32'] * 32)}>"
    assert {name for name in subject.counts("allocations", recording)
            if name.startswith("Corners.Full")} == {
        full + nested
        for nested in ("", ".Plain", ".Over<…>", ".Over<…>.Plain", ".Over<…>.Further<…>")}
    assert f"Corners.Full<{', '.join(f'T{index}' for index in range(32))}>.Over<…>.Make" in [
        row["function"] for row in report("functions", recording, "--type", "Corners.Item")]
    # Only its last argument can unload.
    assert sql(recording, "SELECT name FROM types WHERE name LIKE 'Corners.Full%' AND flags & 4"
               ) == [{"name": full + ".Over<…>.Further<…>"}]
