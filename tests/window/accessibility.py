"""Reads a program's widgets as a screen reader does, over the AT-SPI bus. A whole level of the tree
is asked for at once, which is many times faster than pyatspi's one call after another."""

import functools
import os
from dataclasses import dataclass, field

import pytest

pytest.importorskip("gi")
from gi.repository import Gio, GLib  # noqa: E402

ACCESSIBLE = "org.a11y.atspi.Accessible"
ROOT = "/org/a11y/atspi/accessible/root"
MAX_ROWS = 12
ROLES = {7: "check box", 11: "combo box", 27: "image", 29: "label", 32: "list item",
         35: "menu item", 43: "push button", 48: "scroll bar", 56: "table cell", 61: "text",
         62: "push button", 66: "tree table", 79: "text", 90: "table row"}


@dataclass
class Node:
    path: str
    name: str = ""
    role: str = ""
    children: list = field(default_factory=list)


def _connect(address):
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION)


def _call_all(bus, name, calls):
    """The first value of each reply; None where the widget has gone."""
    replies = {}

    def keep(connection, result, index):
        try:
            replies[index] = connection.call_finish(result).unpack()[0]
        except GLib.Error:
            replies[index] = None

    for index, (path, interface, method, arguments) in enumerate(calls):
        bus.call(name, path, interface, method, arguments, None, 0, 30000, None, keep, index)
    while len(replies) < len(calls):
        GLib.MainContext.default().iteration(True)
    return [replies[index] for index in range(len(calls))]


def _call(bus, name, path, interface, method, arguments=None):
    return _call_all(bus, name, [(path, interface, method, arguments)])[0]


@functools.cache
def _get_bus(session):
    address = _call(_connect(session), "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus",
                    "GetAddress")
    if address is None:
        pytest.skip("at-spi2-core is not installed")
    return _connect(address)


def find_tree(pid):
    bus = _get_bus(os.environ["DBUS_SESSION_BUS_ADDRESS"])
    for name, _ in _call(bus, "org.a11y.atspi.Registry", ROOT, ACCESSIBLE, "GetChildren") or []:
        if pid == _call(bus, "org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                        "GetConnectionUnixProcessID", GLib.Variant("(s)", (name,))):
            return Tree(bus, name)
    return None


def _tidy(name):
    """GTK 4.8 gives a button with a mnemonic its label twice, once with the underscore."""
    plain = name.replace("_", "", 1)
    half = plain[:len(plain) // 2]
    return half if plain == f"{half} {half}" else name


class Tree:
    def __init__(self, bus, name):
        self.bus = bus
        self.name = name

    def list(self, top=None):
        """What lies under `top` now, in reading order, with only the first rows of a table."""
        root = Node(top.path if top else ROOT)
        level = [root]
        name = ("org.freedesktop.DBus.Properties", "Get",
                GLib.Variant("(ss)", (ACCESSIBLE, "Name")))
        questions = [name, (ACCESSIBLE, "GetRole", None), (ACCESSIBLE, "GetChildren", None)]
        while level:
            replies = iter(_call_all(self.bus, self.name, [
                (node.path, *question) for node in level for question in questions]))
            for node in level:
                node.name, node.role = _tidy(next(replies) or ""), ROLES.get(next(replies), "")
                paths = [path for _, path in next(replies) or [] if node.role != "scroll bar"]
                node.children = [Node(path) for path in
                                 paths[:MAX_ROWS if node.name == "GtkColumnListView" else None]]
            level = [child for node in level for child in node.children]
        nodes, pending = [], [root]
        while pending:
            nodes.append(pending.pop())
            pending.extend(reversed(nodes[-1].children))
        return nodes

    def get_window(self):
        return Node(_call(self.bus, self.name, ROOT, ACCESSIBLE, "GetChildren")[0][1])

    def activate(self, node):
        return _call(self.bus, self.name, node.path, "org.a11y.atspi.Action", "DoAction",
                     GLib.Variant("(i)", (0,)))

    def set_text(self, node, text):
        _call(self.bus, self.name, node.path, "org.a11y.atspi.EditableText", "SetTextContents",
              GLib.Variant("(s)", (text,)))

    def measure(self, node):
        """x, y, width and height within its window; None while it has no size."""
        box = _call(self.bus, self.name, node.path, "org.a11y.atspi.Component", "GetExtents",
                    GLib.Variant("(u)", (1,)))
        return box if box and box[2] > 0 else None
