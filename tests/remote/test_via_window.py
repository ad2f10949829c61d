"""The window, recording through a command."""

import os
import re
import shlex
import signal

from support.stage import COLLECT, descendants, read_proc
from window.conftest import desktop, sample, start  # noqa: F401
from window.test_recording import shop, show_heap_now  # noqa: F401

# flake8: noqa: F811
FIELD = "On another machine, through a command such as ssh HOST"


def use(window, via, title):
    window.click(window.find(FIELD, "label"))
    window.keys("ctrl+a", title=title)
    window.type(via, title=title)


def find_collector(window):
    (pid,) = [pid for pid in descendants(window.process.pid)
              if read_proc(pid, "comm") == "tenure-collect\n"]
    return pid


def test_a_run_with_a_live_chart_a_snapshot_and_its_end(start, sample):
    window = start()
    window.act("win.record")
    window.type(shlex.join(map(str, [*sample, 120])), title="Record a")
    use(window, f"touch went; {shlex.quote(str(COLLECT))}", "Record a")
    window.keys("Return", title="Record a")
    window.find("Chart: Timeline", "image")
    assert (window.home / "went").exists()
    show_heap_now(window, 1)
    window.act("win.pause")
    window.find(lambda name: name.startswith("Paused"))
    (program,) = [pid for pid in descendants(window.process.pid)
                  if "Shop.dll" in read_proc(pid, "cmdline")]
    os.kill(program, signal.SIGKILL)
    window.find(lambda name: name.startswith("Ended by a signal"))


def test_the_picker_lists_attaches_and_survives_the_link(start, shop):
    window = start()
    window.act("win.attach")
    use(window, "echo '<b>Refused' >&2; false", "Attach to")
    window.keys("Return", title="Attach to")
    window.find(lambda name: re.search("Could not reach .*: <b>Refused", name))
    use(window, shlex.quote(str(COLLECT)), "Attach to")
    window.keys("Return", title="Attach to")
    window.find(f"Shop ({shop.pid})")
    window.type(str(shop.pid), title="Attach to")
    window.press("Attach")
    window.find("Chart: Timeline", "image")
    show_heap_now(window, 1)
    os.kill(find_collector(window), signal.SIGKILL)
    window.find("The link was lost")
    assert shop.poll() is None
