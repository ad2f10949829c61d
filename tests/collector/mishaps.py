"""The things that go wrong. Each takes an Ordeal, and fails with an AssertionError."""

import contextlib
import functools
import os
import resource
import shlex
import signal
import subprocess

from collector.ordeal import ENDINGS, HELD, PATIENCE_S, Ordeal, wait_until
from profiler import subject
from support.stage import COLLECT, count, descendants, nodes
from support.tenure import TENURE

LAUNCHED = {"launch": [], "exact": [], "sampled": ["--allocations", "sampled"],
            "calls": ["--calls"], "mid-snapshot": [], "checkpoint": [],
            "finish": ["--snapshot-at-exit"]}
ATTACHED = {"attaching": ["attach"], "attached": ["attach", "--snapshot-every", "0.05"],
            "snapshot": ["snapshot"], "eventpipe": ["snapshot", "--eventpipe"],
            "events": ["attach", "--eventpipe"]}
MOMENTS = [*LAUNCHED, *ATTACHED]
UNDER_WAY = ("exact", "sampled", "calls", "mid-snapshot", "checkpoint", "attached", "events")


def _measure(folder):
    with contextlib.suppress(FileNotFoundError):
        return [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in folder.iterdir()]


def _ask_for_snapshot(ordeal, pid):
    ordeal.enter_context(subject.connect(subject.socket_path(pid))).sendall(b"snapshot\n")


def _reach_launched(ordeal, moment):
    recorder = ordeal.launch(*LAUNCHED[moment])
    if moment == "launch":
        ordeal.pause(0.12)
        return recorder, recorder, None
    pid = ordeal.make_busy(recorder)
    ordeal.await_first_data()
    if moment in ("mid-snapshot", "checkpoint"):
        _ask_for_snapshot(ordeal, pid)
    if moment == "checkpoint":
        before = _measure(ordeal.folder)
        wait_until(lambda: _measure(ordeal.folder) != before, "a write")
    if moment == "finish":
        recorder.stdin.close()
    ordeal.pause({"mid-snapshot": 0.06, "checkpoint": 0.01, "finish": 0.15}.get(moment, 0.3))
    return recorder, recorder, pid


def _reach_attached(ordeal, moment):
    target = ordeal.start_target()
    recorder = ordeal.begin(*ATTACHED[moment], target.pid)
    if moment in UNDER_WAY:
        assert ordeal.has_attached(recorder)
    if moment == "attached":
        ordeal.await_first_data()
    ordeal.pause(0.04 if moment == "attaching" else 0.25)
    return recorder, target, target.pid


def _reach(ordeal, moment):
    """Returns the recorder, the actor that takes the puppet's orders, and its pid if known."""
    ordeal.place_earlier_file()
    return (_reach_launched if moment in LAUNCHED else _reach_attached)(ordeal, moment)


def _check_cut_short(ordeal, moment, summary):
    if summary and summary["complete"]:
        assert moment not in UNDER_WAY, "a cut recording is marked complete"
        if moment == "finish":
            assert count("allocations", ordeal.find_recordings()[0], "Stage.Node") == HELD


def _may_be_empty(moment):
    return moment in ("launch", *ATTACHED) and moment != "attached"


def kill_recorder(ordeal, moment):
    recorder, actor, pid = _reach(ordeal, moment)
    recorder.kill()
    ordeal.end(recorder, signal.SIGKILL)
    if moment == "launch":
        pid = ordeal.make_busy(actor) if ordeal.find_members(recorder) else None
    assert moment not in UNDER_WAY or ordeal.kept_earlier() == ordeal.has_earlier
    _check_cut_short(ordeal, moment, ordeal.check_outputs(_may_be_empty(moment)))
    if pid is not None and moment != "finish":
        ordeal.check_unharmed(actor, pid)
    if pid is not None:
        ordeal.dismiss(actor, pid)
    ordeal.run_again(ATTACHED.get(moment, ["run"])[0])
    ordeal.check_nothing_left()


def kill_target(ordeal, moment):
    recorder, actor, pid = _reach(ordeal, moment)
    pid = pid or wait_until(lambda: ordeal.find_members(recorder), "the program")[0]
    if moment != "finish" or pid in ordeal.find_members(recorder):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    had_ended = recorder.poll() is not None
    ordeal.end(recorder)
    if actor is recorder:
        assert recorder.returncode == 128 + signal.SIGKILL or moment == "finish"
    actor.wait(PATIENCE_S)
    _check_cut_short(ordeal, moment, ordeal.check_outputs(_may_be_empty(moment)))
    if had_ended or moment == "snapshot":  # The recorder may have gone first.
        ordeal.run_again("snapshot")
    ordeal.check_nothing_left()


def interrupt(ordeal, moment):
    """A launched program gets the signal, and ends as it would alone. Any other runs on."""
    number = ordeal.random.choice(ENDINGS)
    recorder, actor, pid = _reach(ordeal, moment)
    recorder.send_signal(number)
    if moment == "launch":  # .NET 8 overlooks a SIGTERM as it starts, with or without Tenure.
        recorder.stdin.close()
    ordeal.end(recorder, *([] if moment in UNDER_WAY else [number]))
    summary = ordeal.check_outputs(moment not in UNDER_WAY)
    if actor is recorder:
        assert recorder.returncode == 128 + number or moment not in UNDER_WAY
        assert moment not in UNDER_WAY or number == signal.SIGHUP or summary["complete"]
    else:
        assert moment not in UNDER_WAY or (recorder.returncode == 0 and summary["complete"])
        ordeal.check_unharmed(actor, pid)
        ordeal.dismiss(actor, pid)
    assert summary or recorder.returncode != 0
    ordeal.check_nothing_left()


@contextlib.contextmanager
def _small_disk(ordeal, folder):
    """Needs a mount namespace of our own. Gives a function that leaves that many bytes free."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m,nr_inodes=64", "none", folder],
                   check=True)
    ordeal.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
    with contextlib.ExitStack() as fillers:
        def fill(free_bytes, take_names=False):
            create = functools.partial(os.open, folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
            with contextlib.suppress(OSError):
                fillers.callback(os.close, filler := create())
                while os.statvfs(folder).f_bavail * os.statvfs(folder).f_frsize > free_bytes:
                    os.write(filler, bytes(max(4096, os.statvfs(folder).f_bavail * 1024)))
                while take_names:
                    fillers.callback(os.close, create())
        yield fill


def _snapshot_until_given_up(pid):
    wait_until(lambda: "idle" in subject.ask(pid, "snapshot"), "the recording's end")


def suspend_recorder(ordeal, moment):
    """As Ctrl+Z does. The program must not wait for it to go on."""
    recorder, actor, pid = _reach(ordeal, moment)
    recorder.send_signal(signal.SIGSTOP)
    _snapshot_until_given_up(pid)
    ordeal.check_unharmed(actor, pid)
    recorder.send_signal(signal.SIGCONT)
    ordeal.dismiss(actor, pid)
    ordeal.end(recorder)
    assert not ordeal.check_outputs()["complete"], "a cut recording is marked complete"
    ordeal.check_nothing_left()


def _run_out_of_room(ordeal, moment, take_room):
    recorder, actor, pid = _reach(ordeal, moment)
    take_room(recorder)
    _snapshot_until_given_up(pid)
    if actor is not recorder:
        recorder.send_signal(signal.SIGINT)
        recorder.wait(PATIENCE_S)
    ordeal.check_unharmed(actor, pid)
    ordeal.dismiss(actor, pid)
    said = ordeal.end(recorder)
    assert recorder.returncode == 1 and "annot write" in said, said
    assert ordeal.kept_earlier() == ordeal.has_earlier, "the earlier file was replaced"
    assert not ordeal.check_outputs()["complete"], "a cut recording is marked complete"
    assert ordeal.find_recordings()[0].name in said, said


def _tidy_up(ordeal):
    ordeal.check_outputs()
    ordeal.run_again("run")
    ordeal.check_nothing_left()


def limit_file_size(ordeal, moment):
    size = ordeal.random.randrange(20_000, 100_000)
    _run_out_of_room(ordeal, moment, lambda recorder: resource.prlimit(
        recorder.pid, resource.RLIMIT_FSIZE, (size, size)))
    _tidy_up(ordeal)


def fill_output_disk(ordeal, moment):
    with _small_disk(ordeal, ordeal.folder) as fill:
        _run_out_of_room(ordeal, moment, lambda recorder: fill(ordeal.random.randrange(20_000)))
    _tidy_up(ordeal)


def fill_journal_disk(ordeal, moment):
    """The program writes the journal itself."""
    ordeal.output, ordeal.has_earlier = ordeal.output.with_suffix(".tjournal"), False
    with _small_disk(ordeal, ordeal.folder) as fill:
        target = ordeal.start_target(env=subject.variables(output=ordeal.output,
                                                           allocations=moment))
        ordeal.pause(0.3)
        fill(ordeal.random.randrange(300_000))
        _snapshot_until_given_up(target.pid)
        ordeal.check_unharmed(target, target.pid)
        ordeal.dismiss(target, target.pid)
        summary = ordeal.check_outputs(may_be_empty=True)
    assert not summary or not summary["complete"], "a cut recording is marked complete"
    ordeal.check_nothing_left()


def fill_temporary_disk(ordeal, moment):
    """With no room, and perhaps no names, from before the recorder starts or from later on."""
    with _small_disk(ordeal, ordeal.temp) as fill:
        is_early = ordeal.random.random() < 0.5
        take_names = ordeal.random.random() < 0.5
        if is_early:
            fill(0, take_names and moment in LAUNCHED)
        recorder, actor, pid = _reach(ordeal, moment)
        fill(0, take_names)
        assert actor.tell("sum") == str(HELD * (HELD - 1)), "a wrong answer"
        ordeal.dismiss(actor, pid)
        said = ordeal.end(recorder)
    summary = ordeal.check_outputs(may_be_empty=recorder.returncode != 0)
    assert moment not in UNDER_WAY or (recorder.returncode == 0 and summary["complete"]), said
    ordeal.check_nothing_left()


def race_recorders(ordeal, sharing):
    """Two attach at once. If they share the target or the name, just one records."""
    ordeal.place_earlier_file()
    targets = [ordeal.start_target()]
    targets.append(targets[0] if "target" in sharing else ordeal.start_target())
    other = ordeal.output if "name" in sharing else ordeal.output.with_stem("other")
    recorders = [ordeal.begin("attach", targets[0].pid)]
    ordeal.pause(0.02)
    recorders.append(ordeal.start(ordeal.program, "attach", targets[1].pid, "-o", other, "--force"))
    winners = [index for index in (0, 1) if ordeal.has_attached(recorders[index])]
    assert len(winners) == (2 if sharing == "nothing" else 1), f"recording: {winners}"
    for index, recorder in enumerate(recorders):
        if index in winners:
            subject.control(targets[index].pid, "snapshot")
            recorder.send_signal(signal.SIGINT)
        assert recorder.wait(PATIENCE_S) == (0 if index in winners else 1)
    for index in winners:
        summary = ordeal.check_recording((ordeal.output, other)[index])
        assert summary["complete"] and summary["processes"][0]["pid"] == targets[index].pid
        assert nodes((ordeal.output, other)[index]) == HELD
    if winners == [1] and other != ordeal.output:
        assert ordeal.kept_earlier() if ordeal.has_earlier else not ordeal.output.exists()
    ordeal.check_private()
    for target in set(targets):
        ordeal.check_unharmed(target, target.pid)
        ordeal.dismiss(target, target.pid)
    ordeal.check_nothing_left(*([other] if 1 in winners else []))


@functools.cache
def _record_journal():
    with Ordeal("journal", 10, COLLECT) as ordeal:
        ordeal.has_earlier = False
        recorder = ordeal.launch()
        subject.control(ordeal.make_busy(recorder), "snapshot")
        assert recorder.finish()[0] == 0
        return ordeal.output.read_bytes()


def stop_import(ordeal, how):
    """The result is whole, or is not there."""
    ordeal.program, ordeal.output = TENURE, ordeal.output.with_suffix(".tenure")
    journal = ordeal.folder / "out.tjournal"
    journal.touch(0o600)
    journal.write_bytes(_record_journal())
    ordeal.place_earlier_file()
    importer = ordeal.begin("import", journal)
    ordeal.pause(0.3)
    number = signal.SIGKILL if how == "kill" else ordeal.random.choice(ENDINGS)
    importer.send_signal(number)
    ordeal.end(importer, number)
    assert not ordeal.find_recordings() or ordeal.check_outputs()["complete"]
    assert not ordeal.has_earlier or ordeal.output.exists(), "the earlier file is gone"
    if how == "kill":
        assert ordeal.start(TENURE, "import", journal, "-fo", ordeal.output).wait(PATIENCE_S) == 0
    assert journal.read_bytes() == _record_journal()
    ordeal.check_nothing_left(journal)


def break_link(ordeal, victim):
    """Kills one end of --via, as it attaches or later."""
    ordeal.program, ordeal.output = TENURE, ordeal.output.with_suffix(".tenure")
    ordeal.place_earlier_file()
    target = ordeal.start_target()
    recorder = ordeal.begin("attach", target.pid, "--via", f"exec {shlex.quote(str(COLLECT))}",
                            "--snapshot-every", "0.05")
    far_end = wait_until(lambda: descendants(recorder.pid), "tenure-collect")
    ordeal.pause(0.4)
    os.kill(recorder.pid if victim == "near" else far_end[0], signal.SIGKILL)
    ordeal.end(recorder, signal.SIGKILL)
    wait_until(lambda: not ordeal.find_members(recorder), "the far end to go")
    summary = ordeal.check_outputs(may_be_empty=True)
    assert not summary or not summary["complete"], "a cut recording is marked complete"
    ordeal.check_unharmed(target, target.pid)
    ordeal.dismiss(target, target.pid)
    ordeal.run_again("attach")
    ordeal.check_nothing_left()


WRITING = ["exact", "sampled", "calls", "attached"]
# Each mishap, with the cases that it takes.
MISHAPS = {
    "kill-recorder": (kill_recorder, MOMENTS),
    "kill-target": (kill_target, MOMENTS),
    "interrupt": (interrupt, MOMENTS),
    "suspend": (suspend_recorder, WRITING),
    "stop-import": (stop_import, ["kill", "interrupt"]),
    "break-link": (break_link, ["near", "far"]),
    "two-recorders": (race_recorders, ["target", "name", "target and name", "nothing"]),
    "file-size-limit": (limit_file_size, WRITING),
    "full-output": (fill_output_disk, WRITING),
    "full-journal": (fill_journal_disk, ["exact", "sampled"]),
    "full-tmpdir": (fill_temporary_disk, ["exact", "sampled", "attached", "snapshot", "eventpipe"]),
}
