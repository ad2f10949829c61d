"""How long the window's main loop is kept from answering, while it opens a file and every view.

Usage: stalls.py [FILE]. Without a file, it records the C# compiler. A stall is the CPU time that
the main thread spends between two answers on the bus, so other work on the machine counts little.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from support import dotnet
from support.tenure import SOURCE, tenure
from window.accessibility import Gio, GLib
from window.desktop import APP_ID, Desktop, Window

QUIET_SECONDS = 0.4


def cpu_ms(pid, threads):
    total = 0
    for stat in Path(f"/proc/{pid}/task").glob(f"{threads}/schedstat"):
        try:
            total += int(stat.read_text().split()[0])
        except OSError:  # the thread has ended
            pass
    return total / 1e6


def watch(window, action, parameter):
    """Activates the action. Gives the longest stall and all CPU time until the window is quiet."""
    bus, pid = Gio.bus_get_sync(Gio.BusType.SESSION), window.process.pid

    def call(method, arguments):
        bus.call_sync(APP_ID, f"/{APP_ID.replace('.', '/')}/window/1", "org.gtk.Actions", method,
                      arguments, None, 0, -1, None)

    longest, before = 0, cpu_ms(pid, pid)
    first = busy = cpu_ms(pid, "*")
    quiet_since = time.monotonic()
    call("Activate", GLib.Variant("(sava{sv})", (action, [parameter], {})))
    while time.monotonic() - quiet_since < QUIET_SECONDS:
        time.sleep(0.004)
        call("Describe", GLib.Variant("(s)", ("back",)))
        now, everything = cpu_ms(pid, pid), cpu_ms(pid, "*")
        longest, before = max(longest, now - before), now
        if everything - busy > 2:
            quiet_since = time.monotonic()
        busy = everything
    return longest, busy - first


def record_compiler(folder):
    tenure("run", "-o", folder / "csc.tenure", "--snapshot-at-exit", "--", *dotnet.csc(), "-nologo",
           "-nostdlib", f"-out:{folder / 'a.dll'}", *dotnet.references(dotnet.framework(10)[1]),
           *SOURCE.glob("data/sample/*.cs"), status=None)
    return folder / "csc.tenure"


def main(folder):
    path = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else record_compiler(folder)
    views = re.findall(r"^  (?!all )(\S+)  ", tenure("report", status=None).stdout, re.MULTILINE)
    desktop = Desktop(folder, "1280x800")
    try:
        window = Window(folder)
        print(f"{'':24}{'longest stall':>16}{'CPU, all threads':>20}")
        steps = [("open-path", GLib.Variant.new_bytestring(bytes(path)), "opening")]
        steps += [("show-view", GLib.Variant("s", view), view) for view in views[1:]]
        for action, parameter, title in steps:
            longest, total = watch(window, action, parameter)
            print(f"{title:24}{longest:13.0f} ms{total:17.0f} ms", flush=True)
        window.quit()
    finally:
        desktop.close()


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
