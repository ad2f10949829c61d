"""The files that tie Tenure into the desktop."""

import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest

from support.tenure import BUILD, SOURCE, need

APP_ID = "io.github.tenure_profiler.Tenure"


def run(*command, **options):
    need(command[0])
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_desktop_entry_is_valid():
    done = run("desktop-file-validate", BUILD / f"data/{APP_ID}.desktop")
    assert (done.returncode, done.stdout) == (0, "")


def test_metainfo_is_valid():
    done = run("appstreamcli", "validate", "--no-net", BUILD / f"data/{APP_ID}.metainfo.xml")
    problems = re.findall(r"^[EW]: \S+ (\S+)", done.stdout, re.MULTILINE)
    assert "Validation" in done.stdout
    assert set(problems) <= {"url-homepage-missing"}, done.stdout


def test_desktop_entry_opens_every_type():
    declared = ElementTree.parse(SOURCE / f"data/{APP_ID}.mime.xml").getroot()
    entry = (BUILD / f"data/{APP_ID}.desktop").read_text()
    opened = re.search(r"^MimeType=(.*);$", entry, re.MULTILINE)[1].split(";")
    assert sorted(opened) == sorted(kind.get("type") for kind in declared)


@pytest.fixture(scope="module")
def mime_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("data")
    (home / "mime/packages").mkdir(parents=True)
    shutil.copy(SOURCE / f"data/{APP_ID}.mime.xml", home / "mime/packages")
    run("update-mime-database", home / "mime", check=True)
    return home


@pytest.mark.parametrize("name, start, kind", [
    ("a.tenure", b"SQLite format 3\0", "application/x-tenure"),
    ("unnamed", b"SQLite format 3\0".ljust(68, b"\0") + b"TNUR", "application/x-tenure"),
    ("unnamed", b"\x89TenureJ\r\n\x1a\x01", "application/x-tenure-journal"),
    ("pipe_12.log", b"f 0 NATIVE FUNCTION ( UNKNOWN", "application/x-clr-profiler-log"),
    ("marked.log", b"\xef\xbb\xbff 0 NATIVE FUNCTION ( ", "application/x-clr-profiler-log"),
    ("server.log", b"Started at noon\n", "text/x-log"),
    ("a.gcdump", b"\x14\0\0\0!FastSerialization.1", "application/x-gcdump"),
    ("a.nettrace", b"Nettrace\x14\0\0\0", "application/x-nettrace"),
    ("a.etl", b"\0\0\1\0", "application/x-ms-etl"),
    ("PerfViewData.etl.zip", b"PK\3\4", "application/x-zipped-trace"),
    ("Report1.diagsession", b"PK\3\4", "application/x-zipped-trace"),
    ("photos.zip", b"PK\3\4", "application/zip"),
])
def test_desktop_recognises_files(mime_home, tmp_path, name, start, kind):
    (tmp_path / name).write_bytes(start)
    done = run("gio", "info", "-a", "standard::content-type", tmp_path / name,
               env={**os.environ, "XDG_DATA_HOME": str(mime_home)})
    assert done.stdout.split()[-1] == kind


def test_every_shortcut_is_in_the_shortcuts_window():
    table = (SOURCE / "src/app/application.c").read_text()
    shortcuts = re.findall(r'{"([\w.-]+)", {"([^"]+)"', table)
    listed = {node.text for node in ElementTree.parse(SOURCE / "ui/help-overlay.ui").iter()}
    assert len(shortcuts) > 20
    assert [action for action, keys in shortcuts if not {action, keys} & listed] == []


def test_every_file_with_words_is_listed_for_translation():
    listed = (SOURCE / "po/POTFILES").read_text()
    assert listed == run(SOURCE / "po/list-files.sh").stdout, "run po/list-files.sh > po/POTFILES"
