"""Recording real programs from the window."""

import re
import signal
import subprocess

import pytest

from support.tenure import SOURCE, TENURE, lacks_only_pauses, report, tenure
from window.desktop import GUI, Window, xdotool


def drafts(window):
    return sorted(window.home.glob("state/tenure/drafts/*"))


def show_heap_now(window, number):
    window.press("Show Heap Now")
    window.find(lambda name: re.match(rf"Snapshot {number} holds .* paused for \d", name))


@pytest.fixture
def shop(sample):
    """The sample, started without Tenure."""
    with subprocess.Popen([*sample, "120"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
        process.kill()


def count_receipts(window):
    window.wait_for_rows("Heap")
    window.keys("ctrl+f")
    window.fill("Shop.Receipt")
    rows = window.wait_for_rows("Heap", lambda rows: all("Shop.Receipt" in row[0] for row in rows))
    return next(int(row[1].replace(",", "")) for row in rows if row[0] == "Shop.Receipt")


def test_the_samples_leak_is_traced_to_its_method(start, sample):
    window = start()
    window.click(window.find("Try the Sample", "label"))
    window.find("Chart: Timeline", "image")
    window.find(lambda name: re.fullmatch(r"Heap \d.*B", name))  # it has collected once
    show_heap_now(window, 1)
    before = count_receipts(window)
    window.act("win.show-view", "'timeline'")
    window.find("Chart: Timeline", "image")
    show_heap_now(window, 2)
    window.press("Show What Grew")
    window.wait_for_rows("Snapshot Changes", lambda rows: any(
        " ".join(row).startswith("Shop.Receipt +") for row in rows))
    window.press("Back")
    assert count_receipts(window) > before

    window.click(window.find("Shop.Receipt", "label"))
    window.find("Details")
    window.press("Show Who Allocated")
    window.find("Chart: Allocation Graph", "image")
    window.wait("the answer", lambda: re.search(
        r"\nAllocated By\n.*100\.0%\nShop\.Checkout\.IssueReceipt\n", "\n".join(window.texts())))

    window.press("Stop Recording")
    window.find("Save As…")
    window.find("The program was ended")
    [draft] = drafts(window)
    summary = report("summary", draft)
    assert summary["complete"]
    assert (summary["snapshots"], summary["induced_collections"]) == (2, 0)
    window.keys("ctrl+w")
    window.press("Discard")
    assert window.process.wait(30) == 0
    assert drafts(window) == []


def test_run_hands_over_and_scripts_steer(start, sample, tmp_path):
    out = tmp_path / "out.tenure"
    window = start("run", "--gui", "-o", out, "--", *sample, 120, program=TENURE)
    window.find("Chart: Timeline", "image")
    window.keys("ctrl+m")
    window.find("Text of the mark")
    window.type("Rush hour\n")
    window.find("Marked “Rush hour”")
    window.press("Pause Recording")
    window.find(lambda name: name.startswith("Paused · "))
    window.press("Resume Recording")
    window.act("app.show-heap-now")
    window.find("Chart: Heap", "image")
    window.keys("ctrl+w")
    window.keys("Escape", title="Stop Recording")
    window.quit()
    summary = report("summary", out)
    assert summary["snapshots"] == 1 and lacks_only_pauses(out)
    marks = report("marks", out)
    assert marks[0]["text"] == "Rush hour"
    assert marks[1]["text"] == "Recording paused" and marks[1]["allocated_bytes"] != 0


def test_record_dialog_runs_an_assembly_and_the_draft_is_saved(start, sample, tmp_path):
    window = start()
    window.keys("ctrl+r")
    window.type(f"{sample[0]} {sample[1]} 1", title="Record a Program")
    row = window.find(lambda name: name.startswith("Count and Time Calls"), "list item")
    xdotool("mousemove", *window.point(row, 0.86), "click", 1)
    window.find("But Not")
    window.press("Record")
    window.find("Exited normally")
    window.find("Save As…")
    window.keys("ctrl+w")
    window.keys("Return", title="Save the Recording")
    window.choose_file("Save Recording", tmp_path / "kept.tenure")
    assert window.process.wait(30) == 0
    assert drafts(window) == []
    kept = tmp_path / "kept.tenure"
    assert "Shop.Receipt" in {row["type"] for row in report("allocations", kept)}
    assert any(row["calls"] for row in report("functions", kept, "--measure", "calls"))


@pytest.mark.parametrize("command, heading", [("/bin/true", "Nothing Was Recorded"),
                                              ("no-such-program", "Could Not Record")])
def test_a_program_that_cannot_be_recorded(start, command, heading):
    window = start("run", "--", command)
    window.keys("Escape", title=heading)
    window.find("Try the Sample")
    window.quit()
    assert drafts(window) == []


def test_a_program_can_be_left_running_and_ended_later(start, sample):
    window = start("run", "--", *sample, 120)
    window.find("Chart: Timeline", "image")
    window.press("Stop Recording")
    window.press("Leave It Running")
    window.find("Stopped; the program runs on")
    window.act("win.kill")
    window.find("Ended by a signal: Killed")


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_a_signal_completes_the_recording(start, shop, number):
    window = start("--default-signal", GUI, "attach", shop.pid, program="env")
    window.find("Chart: Timeline", "image")
    window.process.send_signal(number)
    assert window.process.wait(30) == 0
    assert report("summary", *drafts(window))["complete"]
    assert shop.poll() is None


@pytest.fixture
def own_display(desktop):
    server, name = desktop.start_display()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", name)
        yield server


def test_a_lost_display_completes_the_recording(own_display, shop, tmp_path):
    window = Window(tmp_path, "attach", shop.pid)
    try:
        window.find("Chart: Timeline", "image")
        own_display.terminate()
        assert window.process.wait(30) == 1
    finally:
        window.kill()
    assert "display was lost" in window.log.read_text()
    assert report("summary", *drafts(window))["complete"]
    assert shop.poll() is None


def test_a_signal_does_not_wait_for_an_error_to_be_read(start):
    window = start("run", "--", "sleep", 120)
    window.find("Stop Recording")
    window.process.terminate()
    assert window.process.wait(30) == 0
    assert "tenure-gui: " in window.log.read_text()


def pick(window, shop):
    window.keys("ctrl+shift+r")
    window.tree.set_text(window.find("Search processes"), str(shop.pid))
    window.find(f"Shop ({shop.pid})")


def test_snapshot_of_a_running_process_states_its_cost(start, shop):
    window = start()
    pick(window, shop)
    window.press("Snapshot…")
    window.find(lambda name: re.search(r" \d.*B\. A snapshot pauses .* up to \d", name))
    window.press("Take Snapshot")
    window.find(lambda name: re.match(r"Snapshot 1 holds .* paused for \d", name))
    window.find("Shop.Product")
    window.quit()
    assert report("summary", *drafts(window))["snapshots"] == 1  # quitting unasked keeps it
    assert shop.poll() is None


def test_attach_and_detach(start, shop):
    window = start()
    pick(window, shop)
    window.press("Attach")
    window.find("Chart: Timeline", "image")
    window.act("win.show-view", "'dominators'")
    window.find("No Snapshot Yet")
    show_heap_now(window, 1)
    window.press("Stop Recording")
    window.find("Detached; it runs on")
    assert shop.poll() is None


def test_choosing_among_processes(start, sample, tmp_path):
    script = '"$@" 0.3 & first=$!; "$@" 0.3 & echo $first $! > pids; wait'
    window = start("run", "-o", "two.tenure", "--", "sh", "-c", script, "sh", *sample)
    window.find("Exited normally")
    for pid in (tmp_path / "pids").read_text().split():
        window.act("win.process", f"int64 {pid}")
        window.find(f"Shop ({pid})")


def test_the_sample_has_its_source(sample_recording):
    listing = tenure("report", "source", sample_recording, "--method", "Shop.Checkout.IssueReceipt",
                     cwd=SOURCE).stdout
    assert "new Receipt" in listing


def test_without_dotnet_the_start_page_says_how_to_get_it(start, tmp_path):
    window = start(PATH=str(tmp_path), DOTNET_ROOT=str(tmp_path), HOME=str(tmp_path))
    window.find(lambda name: "needs .NET 8 or later" in name)


def test_calls_and_allocations_are_switched_one_by_one(start, sample, tmp_path):
    window = start("run", "--calls", "--", "sh", "-c", 'echo $$ > pid; exec "$@"', "sh",
                   *sample, 120)
    window.find("What to Record")
    pid = (tmp_path / "pid").read_text().strip()

    def expect(paused, calls, button):
        def is_so():
            status = tenure("control", pid, "status").stdout
            return ("paused" in status, "calls: on" in status) == (paused, calls)

        window.wait("the program to obey", is_so)
        window.find(button)

    window.act("win.record-allocations")
    expect(True, True, "Pause Recording")
    window.act("win.record-calls")
    expect(True, False, "Resume Recording")
    window.press("Resume Recording")
    expect(False, True, "Pause Recording")
    window.act("win.record-calls")
    expect(False, False, "Pause Recording")
