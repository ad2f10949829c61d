"""What the GNOME guidelines ask of every view and dialog, in a window of 1024 by 600."""

import re

import pytest

from support.tenure import report, tenure
from window.desktop import xdotool

CONTROLS = {"check box", "combo box", "list item", "push button", "text", "tree table"}
FAILED = "Could Not Show This View"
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


def check_names(window, where):
    """A control that is just being replaced has no name for a moment."""
    window.wait(f"the controls of {where} to have names", lambda: not find_unnamed(window))


def list_titles(window, view):
    table = window.look(view, "tree table")
    header = window.tree.list(table.children[0]) if table and table.children else []
    return [node for node in header if node.role == "label" and node.name]


def get_right_edge(window, node):
    x, _, width, _ = window.tree.measure(node) or (0, 0, 0, 0)
    return x + width


def check_table(window, view):
    for title in window.wait(f"the columns of {view}", lambda: list_titles(window, view)):
        assert not [word for word in title.name.split()
                    if word[0].islower() and word not in SMALL_WORDS], title.name
    window.wait(f"the columns of {view} to fit", lambda: all(
        get_right_edge(window, title) <= 1024 for title in list_titles(window, view)))


def read_view(window, description):
    """The title of the view with that description, once the page is no longer the last view's."""
    nodes = window.tree.list()
    texts = [node.name for node in nodes if node.name]
    if description not in texts:
        return None
    title = texts[texts.index(description) - 1]
    has_table = (title, "tree table") in [(node.name, node.role) for node in nodes]
    shows = {f"Chart: {title}", "Nothing to List", "Not in This Recording", FAILED} & set(texts)
    return (title, has_table, shows) if has_table or shows else None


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
        title, has_table, shows = window.settle(name, lambda: read_view(window, description))
        assert FAILED not in shows, name
        check_names(window, name)
        if has_table:
            check_table(window, title)
            n_tables += 1
    assert n_tables > 5


def test_every_dialog_loads_and_names_its_controls(start, sample_recording):
    window = start(sample_recording)
    window.find("Command")
    for keys, title in [("ctrl+r", "Record a Program"), ("ctrl+shift+r", "Attach to"),
                        ("ctrl+l", "Filter"), ("ctrl+k", "Search")]:
        window.keys(keys)
        window.focus(title)
        check_names(window, title)
        window.keys("Escape", title=title)
    window.keys("ctrl+question")
    window.keys("Escape", title="Shortcuts")
    assert not window.look(lambda name: True, "menu item")
    window.keys("F10")
    window.find_menu()


def get_titles(window, view):
    return window.settle("titles", lambda: [node.name for node in list_titles(window, view)])


def test_columns_that_do_not_fit_are_in_the_details(start, sample_recording):
    window = start(sample_recording)
    window.find("Command")
    window.act("win.show-view", "'instances'")
    window.find(lambda name: re.fullmatch(r"\d More Columns?", name))
    window.wait_for_rows("Instances")
    window.keys("F6")
    window.find("Address", top=window.find("Details"))
    assert "Address" not in get_titles(window, "Instances")


def test_the_details_give_a_root_path_step_by_step(start, sample_recording):
    window = start(sample_recording)
    window.find("Command")
    window.act("win.show-view", "'roots'")
    window.wait_for_rows("Root Paths")
    window.keys("F6", "F6")
    steps = report("roots", sample_recording)[0]["route"].replace(" → ", "\n→ ")
    window.find(steps, top=window.find("Details"))


def test_rows_stay_sorted_when_a_view_changes_its_columns(start, sample_recording):
    window = start(sample_recording)
    window.find("Command")
    window.act("win.show-view", "'gcs'")
    window.wait_for_rows("Collections")
    window.click(window.find("Number", "label"))
    last = str(report("gcs", sample_recording)[-1]["number"])
    window.wait_for_rows("Collections", lambda rows: rows[0][0] == last)
    window.click(window.find(lambda name: True, "combo box"))
    window.point(window.find("Phases of the Pause"))
    xdotool("key", "Down", "Down", "Return")
    window.find("Suspension", "label")
    assert window.wait_for_rows("Collections")[0][0] == last


def test_the_sidebar_leaves_out_views_that_would_open_empty(start, sample, tmp_path):
    tenure("run", "-o", tmp_path / "gcs.tenure", "--allocations", "off", "--", *sample, 0.1)
    window = start(tmp_path / "gcs.tenure")
    window.find("Command")
    assert not {"Ages", "Flame Graph", "Functions"} & set(window.texts())


def test_columns_and_layout_are_remembered(start, sample_recording):
    def show_types():
        window = start(sample_recording)
        window.find("Command")
        window.act("win.show-view", "'allocations'")
        window.wait_for_rows("Types")
        return window

    window = show_types()
    window.click(window.find("View Menu"))
    window.open_submenu("l")
    xdotool("key", "Down", "Down", "Return")
    window.wait("a column to go", lambda: "Objects" not in get_titles(window, "Types"))
    xdotool("key", "Escape")
    window.act("win.show-chart")
    window.wait("the chart to go", lambda: not window.look("Chart: Types"))
    window.quit()

    window = show_types()
    window.wait("the columns", lambda: get_titles(window, "Types") == ["Type", "Bytes", "Share"])
    assert not window.look("Chart: Types")
