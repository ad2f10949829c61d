"""A private X server and session bus, and Tenure's window on them, driven as a user drives it:
with the pointer and the keyboard, and read through the accessibility bus."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from support import stage
from support.tenure import BUILD
from window import accessibility

APP_ID = "io.github.tenure_profiler.Tenure"
GUI = BUILD / "src/app/tenure-gui"
# GTK 4.8 says the first of the page buttons in its own shortcuts window, and the others if its
# tooltip timer runs out just as a window closes. So criticals are not fatal; Window.quit checks.
NOT_OUR_WARNINGS = (r"\(label\) reported min width -\d|"
                    r"(get_device_position|find_at_coords): assertion 'GDK_IS_SURFACE")


def wait_for(what, probe, timeout=60):
    """Probing the window takes its time too, so this asks seldom."""
    return stage.wait_for(probe, timeout, what, pause=0.1)


class Desktop:
    """Sets this process's environment, for all that it starts."""

    def __init__(self, folder, size="1024x600"):
        for program in ("Xvfb", "dbus-daemon", "xdotool"):
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")
        self.servers = []
        (folder / "run").mkdir(mode=0o700)
        for name in ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS"):
            os.environ.pop(name, None)
        os.environ.update(
            XDG_RUNTIME_DIR=str(folder / "run"), GDK_BACKEND="x11", GSK_RENDERER="cairo",
            GSETTINGS_BACKEND="keyfile", GIO_USE_VFS="local", G_SLICE="always-malloc",
            G_DEBUG="")
        self.size = size
        os.environ["DISPLAY"] = self.start_display()[1]
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = self._start(
            "dbus-daemon", "--session", "--nofork", "--print-address")

    def start_display(self):
        """Gives the server's process and the display's name."""
        number = self._start(
            "Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{self.size}x24",
            "-screen", "1", "16x16x24")
        return self.servers[-1], f":{number}"

    def _start(self, *command):
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  text=True, start_new_session=True)
        self.servers.append(server)
        return server.stdout.readline().strip()

    def close(self):
        for server in reversed(self.servers):
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout


class Window:
    """One run of tenure-gui, with `home` for its settings and drafts."""

    def __init__(self, home, *arguments, program=GUI, **environment):
        self.home = home
        self.tree = None
        self.log = home / "window.log"
        settings = home / "config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[Settings]\ngtk-enable-animations=0\ngtk-font-name=Cantarell 11\n"
                            "gtk-cursor-blink=0\ngtk-decoration-layout=:close\n")
        folders = {f"XDG_{kind}_HOME": str(home / kind.lower())
                   for kind in ("CONFIG", "STATE", "DATA")}
        # The pointer waits on a screen that has no windows, so that it raises no tooltips.
        xdotool("mousemove", "--screen", 1, 0, 0)
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                [program, *map(str, arguments)], env={**os.environ, **folders, **environment},
                stdout=log, stderr=log, cwd=home, start_new_session=True)
        self.tree = self.wait("the window", lambda: accessibility.find_tree(self.process.pid))
        self.focus("Tenure$")

    def wait(self, what, probe, timeout=60):
        def attempt():
            assert self.process.poll() is None, f"the window is gone: {self.log.read_text()}"
            return probe()

        try:
            return wait_for(what, attempt, timeout)
        except AssertionError as error:
            if shutil.which("import"):
                self.screenshot(self.home / "failure.png")
            shown = self.texts() if self.tree else []
            raise AssertionError(
                f"{error}\nIt shows: {shown}\nIt said: {self.log.read_text()}") from None

    def settle(self, what, probe):
        """A true value that `probe` gives twice running: one reading can straddle a change."""
        return self.wait(what, lambda: (first := probe()) == probe() and first)

    def texts(self, top=None):
        return [node.name for node in self.tree.list(top) if node.name]

    def look(self, name, role=None, top=None):
        """`name` is the whole name, or a function that tests one."""
        matches = name if callable(name) else name.__eq__
        return next((node for node in self.tree.list(top)
                     if matches(node.name) and role in (None, node.role)), None)

    def find(self, name, role=None, top=None):
        return self.wait(f"{role or 'something'} named {name}", lambda: self.look(name, role, top))

    def list_shown(self, role, top=None):
        """Those that have been laid out, and so can take keys."""
        return [node for node in self.tree.list(top)
                if node.role == role and self.tree.measure(node)]

    def find_menu(self):
        """GTK 4.22 gives its items no names."""
        return self.settle("a menu", lambda: {item.path for item in self.list_shown("menu item")})

    def open_submenu(self, mnemonic):
        outer = self.find_menu()
        xdotool("key", mnemonic)
        self.wait("a submenu", lambda: self.find_menu() - outer)

    def rows(self, title):
        """The texts of the cells of a view's first rows; none while they are being replaced."""
        table = self.look(title, "tree table")
        rows = [node for node in self.tree.list(table) if node.role == "table row"] if table else []
        texts = [[cell.children[0].name for cell in row.children
                  if cell.role == "table cell" and cell.children] for row in rows[1:]]
        return texts if all(texts) and len(set(map(len, texts))) == 1 else []

    def wait_for_rows(self, title, test=bool):
        return self.settle(f"the rows of {title}",
                           lambda: (rows := self.rows(title)) and test(rows) and rows)

    def press(self, name):
        self.wait(f"a button named {name}", lambda: (
            (button := self.look(name, "push button")) and self.tree.activate(button)))

    def point(self, node, across=0.5, down=0.5):
        """The main window lies at the screen's origin: there is no window manager."""
        x, y, width, height = self.settle("a place", lambda: self.tree.measure(node))
        # GTK 4.22 subtracts the window's border where it should add it, even for the window.
        border = max(0, -self.tree.measure(self.tree.get_window())[0])
        return int(x + 2 * border + across * width), int(y + 2 * border + down * height)

    def click(self, node, button=1, repeat=1):
        xdotool("mousemove", *self.point(node), "click", "--repeat", repeat, "--delay", 40, button)

    def search(self, title):
        return xdotool(
            "search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", title).split()

    def focus(self, title):
        found = self.wait(f"a window titled {title}", lambda: self.search(title))
        xdotool("windowfocus", "--sync", found[-1])

    def keys(self, *keys, title="Tenure$"):
        self.focus(title)
        xdotool("key", *keys)

    def type(self, text, title="Tenure$"):
        self.focus(title)
        xdotool("type", "--delay", 4, text.rstrip("\n"))
        if text.endswith("\n"):
            xdotool("key", "Return")

    def fill(self, text, top=None):
        """Sets the first entry's text in one step."""
        self.tree.set_text(self.wait("an entry", lambda: self.list_shown("text", top))[0], text)

    def choose_file(self, title, path):
        self.keys("ctrl+a" if title.startswith("Save") else "ctrl+l", title=title)
        chooser = self.wait(title, lambda: next(
            (node for node in self.tree.list()[0].children if re.search(title, node.name)), None))
        # Typed at this speed, a path would race with the chooser's own completion.
        self.fill(str(path), chooser)
        accept = self.find(lambda name: name in ("Open", "Save"), "push button", chooser)

        def is_accepted():
            """The chooser refuses a name until it has looked it up."""
            self.tree.activate(accept)
            return not self.search(title)

        wait_for(f"{title} to close", is_accepted)

    def act(self, action, *parameters):
        """Activates app.NAME or win.NAME; parameters are in GVariant's text form."""
        scope, name = action.split(".")
        path = "/" + APP_ID.replace(".", "/") + ("/window/1" if scope == "win" else "")
        values = ", ".join(f"<{parameter}>" for parameter in parameters)
        subprocess.run(["gdbus", "call", "--session", "-d", APP_ID, "-o", path, "-m",
                        "org.gtk.Actions.Activate", name, f"[{values}]", "{}"],
                       check=True, capture_output=True)

    def screenshot(self, path):
        subprocess.run(["import", "-window", "root", path], check=True)

    def quit(self):
        """Fails on a bad exit or any complaint from GTK."""
        if self.process.poll() is None:
            self.act("app.quit")
        assert self.process.wait(30) == 0, self.log.read_text()
        lines = self.log.read_text().splitlines()
        complaints = [line for line in lines if re.search("CRITICAL|WARNING", line)
                      and not re.search(NOT_OUR_WARNINGS, line)]
        assert not complaints, complaints

    def kill(self):
        """With whatever it launched."""
        try:
            os.killpg(self.process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        self.process.wait()
