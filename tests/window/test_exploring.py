"""Opening a file and finding one's way in it. The log's figures are known by construction."""

import csv
import os
import subprocess

import pytest

from window.desktop import GUI, xdotool
from support.tenure import FACETS, report

HEADER = """\
f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0
s 1
m 0 C:\\App.exe 0x1000 1
f 1 App.Program::Main void () 0x1000 16 0 1
f 2 App.Loader::Load void () 0x2000 16 0 1
f 3 App.Painter::Paint void () 0x3000 16 0 1
t 1 0 App.Page
t 2 0 App.Brush
t 3 0 App.Pair<b>&amp
s 2 1 800 1 2
s 3 2 24 1 3
s 4 3 64 1 3
"""
PAGES = ["App.Page", "100", "80.0 kB"]
BRUSHES = ["App.Brush", "300", "7.20 kB"]
PAIRS = ["App.Pair<b>&amp", "10", "640 B"]


def allocations(stack, count, start_ms):
    """`count` objects, spread over a second."""
    return "".join(f"i {start_ms + 1000 * i // count}\n! 7 {(stack << 24) + 1024 * i:#x} {stack}\n"
                   for i in range(count))


LOADING = HEADER + allocations(2, 100, 0)
PAINTING = "i 2000\nz Painting\n" + allocations(3, 300, 2000) + allocations(4, 10, 3000)


@pytest.fixture
def log(tmp_path):
    (tmp_path / "app.log").write_text(LOADING + PAINTING)
    return tmp_path / "app.log"


def expect_types(window, *rows):
    window.wait(rows, lambda: [row[:3] for row in window.rows("Types")] == list(rows))


@pytest.fixture
def types(start, log):
    window = start(log)
    window.click(window.find("Types", "list item"))
    expect_types(window, PAGES, BRUSHES, PAIRS)
    return window


@pytest.fixture
def many_types(start, tmp_path):
    """Type N has one object of 8 * N bytes."""
    (tmp_path / "many.log").write_text(HEADER + "".join(
        f"t {n} 0 Many.T{n}\ns {n} {n} {8 * n} 1 2\n! 7 {n << 16:#x} {n}\n"
        for n in range(10, 400)))
    window = start(tmp_path / "many.log")
    window.find("Types", "list item")
    window.act("win.show-view", "'allocations'")
    window.wait("the list", lambda: window.look("Many.T399", "label"))
    return window


def test_a_filter_keeps_the_rows_widgets(many_types):
    window = many_types
    first = window.find("Many.T399", "label")
    for pattern, top in ("Many.T2*", "Many.T299"), ("!*", None), ("Many.T1*", "Many.T199"):
        window.act("win.set-filter", f"({FACETS.index('TYPE')}, '{pattern}')")
        shown = window.find(top or "Nothing to List", "label")
        assert top is None or shown.path == first.path


def test_controls_fit_the_narrowest_window(start, sample_recording):
    window = start(sample_recording)
    xdotool("getwindowfocus", "windowsize", "--sync", 730, 600)
    window.find("Command")
    window.act("win.show-view", "'flame'")
    window.find("Chart: Flame Graph", "image")
    options = window.find("Options", "push button")
    button = window.find("Show Who Allocated", "push button")

    def is_clear():
        x, y = window.point(options, across=1, down=1)
        left, top = window.point(button, across=0, down=0)
        return x <= 730 and (x <= left or y <= top)

    window.wait("room for the last control", is_clear)


def test_summary_leads_to_types_and_rows_sort(start, log):
    window = start(log)
    window.press("Allocated: 87.8 kB")
    expect_types(window, PAGES, BRUSHES, PAIRS)
    header = window.find("Objects", "label", window.find("Types", "tree table"))
    window.click(header)
    expect_types(window, BRUSHES, PAGES, PAIRS)
    xdotool("sleep", 0.5)  # or it would be a double click
    window.click(header)
    expect_types(window, PAIRS, PAGES, BRUSHES)


def test_a_row_tells_who_allocated_and_history_leads_back(types):
    types.click(types.find("App.Brush", "label"))
    types.find("App.Painter.Paint", top=types.find("Details"))
    types.keys("ctrl+e")
    expect_types(types, PAGES, PAIRS)
    types.keys("alt+Left")
    expect_types(types, PAGES, BRUSHES, PAIRS)
    types.keys("alt+Right")
    expect_types(types, PAGES, PAIRS)
    types.press("Remove Type: not Brush")
    expect_types(types, PAGES, BRUSHES, PAIRS)


def test_rows_and_cells_are_named_by_their_text(types):
    row = types.find("App.Brush", "table row")
    assert [cell.name for cell in row.children][:3] == BRUSHES


def test_sorting_by_keyboard_closes_the_details(types):
    types.keys("F6", "F6")
    types.find("Details")
    types.click(types.find("View Menu"))
    types.open_submenu("b")
    xdotool("key", "Down", "Down", "Return")
    expect_types(types, BRUSHES, PAGES, PAIRS)
    types.wait("the details to close", lambda: not types.look("Details"))


def test_context_menu_filters_to_a_row(types):
    types.click(types.find("App.Pair<b>&amp", "label"), button=3)
    types.find_menu()
    xdotool("key", "f")
    expect_types(types, PAIRS)


def test_the_keyboard_returns_from_the_context_menu_to_its_row(types):
    types.keys("F6", "F6", "shift+F10")
    types.find_menu()
    xdotool("key", "Escape")
    types.wait("the menu to close", lambda: not types.look(lambda name: True, "menu item"))
    types.keys("Down", "ctrl+t")
    expect_types(types, BRUSHES)


def test_tab_leads_from_a_row_to_its_details(types):
    types.keys("F6", "F6")
    types.wait("the details", lambda: types.list_shown("push button", types.find("Details")))
    types.keys("Tab", "Return")  # the first control there closes them
    types.wait("the details to close", lambda: not types.look("Details"))
    expect_types(types, PAGES, BRUSHES, PAIRS)


def test_the_keyboard_alone_chooses_a_bar(types):
    types.keys("F6", "Down", "Down", "Return")
    types.find("Remove Type: Brush")
    types.find("App.Painter.Paint", "label")


def test_dragging_on_the_timeline_filters_every_view(types):
    types.click(types.find("Timeline", "list item"))
    chart = types.find("Chart: Timeline", "image")
    xdotool("mousemove", *types.point(chart, 0.15, 0.3), "mousedown", 1,
            "mousemove", *types.point(chart, 0.3, 0.3), "sleep", 0.1,
            "mousemove", *types.point(chart, 0.45, 0.3), "sleep", 0.1, "mouseup", 1)
    types.find(lambda name: name.startswith("Remove Time"))
    types.click(types.find("Types", "list item"))
    [pages] = types.wait_for_rows("Types", lambda rows: [row[0] for row in rows] == ["App.Page"])
    assert 0 < int(pages[1]) < 100


def test_find_search_and_filter(types):
    types.keys("ctrl+f")
    types.type("BRU")
    expect_types(types, BRUSHES)
    types.find("1 match")
    types.keys("Escape", "ctrl+k")
    types.type("painting\n", title="Search")
    expect_types(types, BRUSHES, PAIRS)

    types.keys("ctrl+l")
    types.keys("alt+s", title="Filter")
    types.type("large\n", title="Filter")
    types.find(lambda name: "“large” is not a size" in name)
    types.keys("ctrl+a", title="Filter")
    types.type("50\n", title="Filter")
    expect_types(types, PAIRS)
    types.keys("ctrl+shift+l")
    expect_types(types, PAGES, BRUSHES, PAIRS)


def test_saving_the_table_the_chart_and_the_recording(types, tmp_path):
    for action, title, name in [("save-table", "Save Table", "t.csv"),
                                ("save-image", "Save Chart", "c.svg"),
                                ("save-as", "Save Recording", "r.tenure")]:
        types.act(f"win.{action}")
        types.choose_file(title, tmp_path / name)
        types.wait(name, (tmp_path / name).exists)
    with open(tmp_path / "t.csv") as table:
        assert list(csv.DictReader(table))[1] == {
            "type": "App.Brush", "objects": "300", "bytes": "7200"}
    assert "<svg" in (tmp_path / "c.svg").read_text()
    assert report("summary", tmp_path / "r.tenure")["allocated_bytes"] == 87840
    assert (tmp_path / "r.tenure").stat().st_mode & 0o077 == 0


def test_an_export_obeys_the_selection(types, tmp_path):
    types.click(types.find("App.Brush", "label"))
    types.find("Details")
    types.keys("ctrl+t")
    expect_types(types, BRUSHES)
    types.act("win.export", "'folded'")
    types.choose_file("Save|Export", tmp_path / "stacks.txt")
    types.find("Saved “stacks.txt”")
    lines = (tmp_path / "stacks.txt").read_text().splitlines()
    assert [line.split()[-1] for line in lines] == ["7200"]


def test_compare_with_an_earlier_recording(types, tmp_path):
    (tmp_path / "before.log").write_text(LOADING)
    types.act("win.compare")
    types.choose_file("Compare With", tmp_path / "before.log")
    types.find("Remove Compared with before.log")
    types.find("+7.84 kB")


def test_a_second_command_opens_its_files_in_the_first(start, log, tmp_path):
    (tmp_path / "before.log").write_text(LOADING)
    window = start()
    window.find("Try the Sample")
    subprocess.run([GUI, "--baseline", "before.log", log.name], cwd=tmp_path, check=True,
                   timeout=30)
    window.find("+7.84 kB")


def test_following_a_growing_log(start, tmp_path):
    log = tmp_path / "growing.log"
    log.write_text(LOADING)
    window = start()
    window.act("win.follow")
    window.choose_file("Follow", log)
    window.find("Types", "list item")
    window.act("win.show-view", "'allocations'")
    expect_types(window, PAGES)
    with open(log, "a") as out:
        out.write(PAINTING)
    expect_types(window, PAGES, BRUSHES, PAIRS)
    window.press("Stop Recording")
    window.find("No longer following")


def test_opening_can_be_cancelled(start, tmp_path):
    os.mkfifo(tmp_path / "slow.log")
    window = start(tmp_path / "slow.log", TMPDIR=str(tmp_path))
    with open(tmp_path / "slow.log", "w") as slow:
        slow.write(LOADING)
        slow.flush()
        window.find("Opening “slow.log”")
        window.press("Cancel")
        window.find("Try the Sample")
    window.quit()
    assert not list(tmp_path.rglob("*.tenure*"))


def test_a_view_without_data_says_so(types):
    types.act("win.show-view", "'dominators'")
    types.find("Not in This Recording")
    types.find(lambda name: "snapshot" in name and name.endswith("."))


def test_a_damaged_log_is_marked(start, log):
    log.write_text(LOADING + "! 7 0x10 999\n" + PAINTING)
    start(log).find(lambda name: name.startswith("Incomplete: "))


def test_other_files_are_refused_and_good_ones_remembered(start, log, tmp_path):
    (tmp_path / "notes.log").write_text("Nothing of .NET here\n")
    window = start(tmp_path / "notes.log")
    window.find(lambda name: "notes.log" in name and name.endswith("."))
    window.keys("Escape", title="Could Not Open")
    window.find("Try the Sample")
    window.act("win.open-path", f"b'{log}'")
    window.find("Allocated: 87.8 kB")
    window.quit()

    window = start()
    window.click(window.find("app.log", "label"))
    window.find("Allocated: 87.8 kB")


def test_wrong_usage_is_one_line():
    done = subprocess.run([GUI, "attach", "many"], capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
