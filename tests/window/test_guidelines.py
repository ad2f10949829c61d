"""What the GNOME guidelines ask of every view and dialog, in a window of 1024 by 600."""

import re

import pytest

from support.tenure import tenure
from window.desktop import xdotool

CONTROLS = {"check box", "combo box", "list item", "push button", "text", "tree table"}
SMALL_WORDS = {"a", "and", "as", "at", "by", "for", "in", "of", "on", "or", "per", "the", "to"}


def find_unnamed(window):
    """GTK 4.8 calls a widget without a name by its class. The window's own close button, and the
    insides of the one combo row, are beyond our reach."""
    nodes = window.tree.list()
    theirs = {inner.path for node in nodes if node.name == "Allocations"
              for inner in window.tree.list(node)[1:]}
    unnamed = [(node.role, node.name) for node in nodes if node.path not in theirs
               and node.role in CONTROLS and re.match("$|Gtk|Adw|Tn", node.name)]
    return [control for control in unnamed if control != ("push button", "GtkImage")]


def list_titles(window, table):
    header = window.tree.list(table.children[0])
    return [node for node in header if node.role == "label" and node.name]


def get_right_edge(window, node):
    x, _, width, _ = window.tree.measure(node) or (0, 0, 0, 0)
    return x + width


def check_table(window, table):
    for title in list_titles(window, table):
        assert not [word for word in title.name.split()
                    if word[0].islower() and word not in SMALL_WORDS], title.name
    window.wait(f"the columns of {table.name} to fit", lambda: all(
        get_right_edge(window, title) <= 1024 for title in list_titles(window, table)))


@pytest.mark.parametrize("style", ["default", "prefer-dark"])
def test_every_view_opens_fits_and_names_its_controls(start, sample_recording, style):
    listing = tenure("report", status=None).stdout
    kinds = re.findall(r"^  (?!all )(\S+) +(.*)$", listing, re.MULTILINE)
    assert len(kinds) > 30
    window = start("--baseline", sample_recording, sample_recording, ADW_DEBUG_COLOR_SCHEME=style)
    window.find("Remove Compared with shop")
    n_tables = 0
    for name, description in kinds[style == "default"::2]:
        window.act("win.show-view", f"'{name}'")
        texts = window.wait(name, lambda: description in (seen := window.texts())
                            and "Working" not in seen and seen)
        assert "Could Not Show This View" not in texts, name
        assert not find_unnamed(window), name
        if table := window.look(lambda name: True, "tree table"):
            check_table(window, table)
            n_tables += 1
    assert n_tables > 5


def test_every_dialog_loads_and_names_its_controls(start, sample_recording):
    window = start(sample_recording)
    window.find("Command")
    for keys, title in [("ctrl+r", "Record a Program"), ("ctrl+shift+r", "Attach to"),
                        ("ctrl+l", "Filter"), ("ctrl+k", "Search")]:
        window.keys(keys)
        window.focus(title)
        assert not find_unnamed(window), title
        window.keys("Escape", title=title)
    window.keys("ctrl+question")
    window.keys("Escape", title="Shortcuts")
    assert not window.look(lambda name: True, "menu item")
    window.keys("F10")
    window.find_menu()


def get_titles(window, view):
    return [node.name for node in list_titles(window, window.find(view, "tree table"))]


def test_columns_that_do_not_fit_are_in_the_details(start, sample_recording):
    window = start(sample_recording)
    window.find("Command")
    window.act("win.show-view", "'instances'")
    window.find(lambda name: re.fullmatch(r"\d More Columns?", name))
    window.wait("rows", lambda: window.rows("Instances"))
    window.keys("F6")
    window.find("Address", top=window.find("Details"))
    assert "Address" not in get_titles(window, "Instances")


def test_columns_and_layout_are_remembered(start, sample_recording):
    def show_types():
        window = start(sample_recording)
        window.find("Command")
        window.act("win.show-view", "'allocations'")
        window.wait("rows", lambda: window.rows("Types"))
        return window

    window = show_types()
    window.click(window.find("View Menu"))
    window.find_menu()
    xdotool("key", "l", "sleep", 0.3, "key", "Down", "Down", "Return")
    window.wait("a column to go", lambda: "Objects" not in get_titles(window, "Types"))
    xdotool("key", "Escape")
    window.act("win.show-chart")
    window.wait("the chart to go", lambda: not window.look("Chart: Types"))
    window.quit()

    window = show_types()
    assert get_titles(window, "Types") == ["Type", "Bytes", "Share"]
    assert not window.look("Chart: Types")
