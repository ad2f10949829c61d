"""A program with known answers, on every runtime and in every mode of the collector."""

from collections import Counter
from types import SimpleNamespace

import pytest

from profiler import subject
from support import dotnet
from support.tenure import report, sql

MODES = {
    "workstation": {"DOTNET_gcConcurrent": "0"},
    "background": {},
    "server": {"DOTNET_gcServer": "1", "DOTNET_GCDynamicAdaptationMode": "0"},
}


@pytest.fixture(scope="module", params=[(v, mode) for v in dotnet.VERSIONS for mode in MODES],
                ids=lambda param: f"{param[0]}-{param[1]}")
def known(request, tmp_path_factory):
    version, mode = request.param
    journal = tmp_path_factory.mktemp("known") / "journal"
    done = subject.run(subject.command("Known", version), env=get_variables(mode),
                       output=journal, check_stacks=1, snapshot_at_exit=1)
    return read_known(version, mode, journal, done.stdout)


def get_variables(mode):
    """A small first generation makes collections fall in the midst of everything."""
    return {**MODES[mode], "DOTNET_GCgen0size": "100000"}


def read_known(version, mode, journal, output):
    flavour, collections, background, allocated = output.splitlines()
    recording = subject.imported(journal)
    stacks = {}
    for row in report("stacks", recording):
        frames = tuple(frame.removeprefix("Known.Program.") for frame in row["frames"])
        stacks.setdefault(row["type"], Counter())[frames] += row["objects"]
    return SimpleNamespace(
        version=version, mode=mode, journal=journal, recording=recording, stacks=stacks,
        is_server=flavour == "server", collections=[int(count) for count in collections.split()],
        had_background=background == "True", allocated_bytes=int(allocated),
        summary=report("summary", recording))


def innermost(known, name, depth=1):
    found = Counter()
    for frames, count in known.stacks[name].items():
        found[frames[:depth]] += count
    return found


def test_objects_by_type(known):
    rows = {row["type"]: (row["objects"], row["bytes"])
            for row in report("allocations", known.recording) if row["type"].startswith("Known.")}
    inner = "Inner<System.Collections.Generic.List<System.Int32[,]>>"
    small = {"Plain": 100_000, "Threaded": 200_000, "Awaited": 500, "Emitted": 300, "Deep": 10,
             "Caught": 20, "Routed": 3000, "Kept": 2000, "Größe": 1, "Finalized": 40,
             f"Box<System.String>.{inner}": 11, f"Box<System.Int64>.{inner}": 13}
    for name, count in small.items():
        assert rows[f"Known.{name}"] == (count, 24 * count)
    assert rows["Known.Cell[]"] == (103, 103 * 24 + 8 * (sum(range(100)) + 3 * 20_000))
    assert rows["Known.Cell[,]"] == (7, 7 * (40 + 6 * 8))
    assert rows["Known.Cell[][,]"] == (5, 5 * 32)


def test_objects_by_stack(known):
    assert known.stacks["Known.Plain"] == {("MakePlain", "First", "Main"): 30_000,
                                           ("MakePlain", "Second", "Main"): 70_000}
    assert known.stacks["Known.Routed"] == {("Route", "Left", "Alternate", "Main"): 1000,
                                            ("Route", "Right", "Alternate", "Main"): 2000}
    assert known.stacks["Known.Emitted"] == {("EmittedOne", "CallEmitted", "Main"): 100,
                                             ("EmittedTwo", "CallEmitted", "Main"): 200}
    assert known.stacks["Known.Deep"] == {("Descend",) * 5000 + ("Main",): 10}
    assert innermost(known, "Known.Threaded") == {("Work",): 200_000}
    assert innermost(known, "Known.Caught") == {("Catch",): 20}
    (frames, count), = innermost(known, "Known.Awaited").items()
    assert count == 500 and "AwaitAsync" in frames[0]
    name = "Known.Box<System.String>.Inner<System.Collections.Generic.List<System.Int32[,]>>"
    assert known.stacks[name] == {("MakeGeneric<T>", "Main"): 11}
    subject.check_agreement(known.recording, 300_000)


def test_totals_equal_the_runtimes(known):
    assert known.summary["complete"] and not known.summary["estimated"]
    assert known.summary["allocated_bytes"] == pytest.approx(known.allocated_bytes, rel=0.01)
    # The runtime's counts include the older generations, and came before the snapshot.
    any_generation, older, oldest = known.collections
    assert known.summary["collections"] == [any_generation - older, older - oldest, oldest + 1]
    assert known.is_server == (known.mode == "server")
    assert known.had_background == (known.mode != "workstation")
    assert (known.summary["background_collections"] > 0) == known.had_background
    assert subject.properties(known.recording)["runtime"].startswith(f".NET {known.version}.")
    assert known.journal.stat().st_size < 2.5 * known.summary["allocated_objects"]


def test_induced_collections_name_their_caller(known):
    rows = report("gcs", known.recording, "--columns", "causes")
    compacting, = (row for row in rows if row["reason"] == "induced, compacting")
    assert [name for name in compacting["frames"] if name.startswith("Known.")] == [
        "Known.Program.Main"]


def test_every_live_object_was_followed_from_its_allocation(known):
    assert subject.stacks(known.recording, "Known.Kept", "--live") == {
        ("Known.Program.Keep", "Known.Program.Main"): 1000}
    strays = sql(known.recording, """
        SELECT generation, types.name, count(*) AS objects FROM objects
        JOIN sites ON sites.id = site JOIN types ON types.id = sites.type
        WHERE objects.part = 1 AND thread = 0 GROUP BY 1, 2""")
    assert strays == []
    frozen, = sql(known.recording,
                  "SELECT count(*) AS n FROM objects WHERE part = 1 AND generation = 5")
    assert frozen["n"] > 100


def test_finalizers_handles_threads_and_code(known):
    def facts(table, column):
        return {row["name"]: row["count"] for row in sql(known.recording, f"""
            SELECT {column}.name, sum(count) AS count FROM {table} AS facts
            JOIN sites ON sites.id = facts.site LEFT JOIN types ON types.id = sites.type
            JOIN frames ON frames.id = sites.stack
            LEFT JOIN functions ON functions.id = frames.function GROUP BY 1""")}

    assert facts("finalizations", "types")["Known.Finalized"] == 40
    assert facts("critical_finalizations", "types")["Known.Critical"] == 15
    assert facts("compilations", "functions")["EmittedTwo"] == 1
    assert facts("assembly_loads", "types")["System.Linq"] == 1
    handles = sql(known.recording, """
        WITH RECURSIVE inside(id) AS (
          SELECT frames.id FROM frames JOIN functions ON functions.id = frames.function
          WHERE name = 'Known.Program.UseHandles'
          UNION SELECT frames.id FROM frames JOIN inside ON frames.parent = inside.id)
        SELECT sum(count) AS made, sum(count * (end_tick = 0)) AS surviving FROM handles
        JOIN sites ON sites.id = handles.site WHERE sites.stack IN inside""")
    assert handles == [{"made": 25, "surviving": 5}]
    names = {row["name"] for row in sql(known.recording, "SELECT name FROM threads")}
    assert {f"Worker {number}" for number in range(4)} <= names


@pytest.mark.parametrize("version", dotnet.VERSIONS)
def test_every_way_of_making_an_object_is_seen(version, journal):
    subject.run(subject.command("Ways", version), output=journal, check_stacks=1)
    check_ways(subject.imported(journal))


def check_ways(recording):
    names = """Boxed BoxedOptimized FromNullable FromArray Activated FromNumber Combined Cloned
               Generic Uninitialized Invoked Element[]""".split()
    counts = subject.counts("allocations", recording)
    # Two types also have the object that the others are made from.
    assert {name: counts[f"Ways.{name}"] for name in names} == {
        name: 1000 + (name in ("Combined", "Cloned")) for name in names}
    (frames, _), = subject.stacks(recording, "Ways.FromNullable").items()
    assert frames[0] == "Ways.Program.Box"
    subject.check_agreement(recording, 12_000)
