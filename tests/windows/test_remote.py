"""The command line and the window on Linux, recording a program for Windows."""

import os
import signal

from profiler import subject
from support import dotnet
from support.stage import descendants, read_line, wait_for
from support.tenure import TENURE, report, report_so_far, tenure
from window.conftest import desktop, sample, start  # noqa: F401
from window.test_recording import count_receipts, show_heap_now
from windows import wine
from windows.test_collector import start as start_target


def test_the_command_line_runs_and_steers(stage, tmp_path):
    recording = tmp_path / "run.tenure"
    command = wine.program(dotnet.build(subject.PROGRAMS / "Target.cs"))
    recorder = stage.start(TENURE, "run", "--via", wine.VIA, "-o", recording, "--", *command,
                           stage.temp.name)
    assert read_line(recorder.stdout).strip() == "ready"
    recorder.tell("allocate 123456", "grow 1000")
    listing = tenure("ps", "--via", wine.VIA, "--format", "json").stdout
    pid = wine.pick_process(listing, stage.temp.name)["pid"]
    tenure("snapshot", "--via", wine.VIA, pid)
    recorder.stdin.write(b"exit 7\n")
    assert recorder.wait(60) == 7
    assert report("summary", recording)["complete"]
    assert subject.stacks(recording, "Target.Item") == {
        ("Target.Program.Allocate", "Target.Program.Main"): 123456}
    assert subject.counts("heap", recording)["Target.Node"] == 1000


def test_a_link_that_drops_leaves_a_recording_and_a_running_program(stage, tmp_path):
    recording = tmp_path / "cut.tenure"
    target, row = start_target(stage)
    recorder = stage.start(TENURE, "attach", "--via", f"exec {wine.VIA}", row["pid"], "-o",
                           recording)
    assert "Recording process" in read_line(recorder.stderr)
    target.tell("grow 1000")
    tenure("snapshot", "--via", wine.VIA, row["pid"])
    wait_for(lambda: report_so_far("heap", recording))
    os.kill(descendants(recorder.pid)[0], signal.SIGKILL)
    recorder.wait(60)
    target.tell("allocate 1000000")
    assert target.finish() == (0, "")
    assert not report("summary", recording)["complete"]
    assert subject.counts("heap", recording)["Target.Node"] == 1000


def test_the_end_of_input_reaches_the_program(tmp_path):
    command = wine.program(dotnet.build(subject.PROGRAMS / "Target.cs"))
    done = tenure("run", "--via", wine.VIA, "-o", tmp_path / "run.tenure", "--", *command,
                  input="collect\n", timeout=60)
    assert done.stdout == "ready\ndone\n"


def test_show_heap_now(start, sample, tmp_path):  # noqa: F811
    recording = tmp_path / "shop.tenure"
    window = start("run", "--via", wine.VIA, "-o", recording, "--", *wine.program(sample[1]), 60)
    window.find("Chart: Timeline", "image")
    window.find(lambda name: name.startswith("Heap ") and name.endswith("B"))
    show_heap_now(window, 1)
    assert count_receipts(window) > 0
    window.press("Stop Recording")
    window.press("End the Program")
    window.quit()
    assert {frames[0] for frames in subject.stacks(recording, "Shop.Receipt", "--live")} == {
        "Shop.Checkout.IssueReceipt"}
