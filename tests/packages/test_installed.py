"""The Debian packages, made from this build and unpacked outside the checkout."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from packages.tools import APP_ID, check_sample, check_window, make, run
from support.tenure import BUILD, SOURCE, need


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    need("dpkg-deb", "dpkg-shlibdeps")
    if not (BUILD / "data/sample/Shop.dll").exists() or not (BUILD / "src/app/tenure-gui").exists():
        pytest.skip("the sample or the window was not built")
    folder = tmp_path_factory.mktemp("deb")
    command_line, window = make("make-deb", folder, BUILD)
    run("dpkg-deb", "--extract", command_line, folder / "headless")
    for package in (command_line, window):
        run("dpkg-deb", "--extract", package, folder / "whole")
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    prefix = next(Path(option["value"]) for option in options if option["name"] == "prefix")
    headless, whole = (folder / root / prefix.relative_to("/") for root in ("headless", "whole"))
    run("glib-compile-schemas", whole / "share/glib-2.0/schemas")
    return SimpleNamespace(command_line=command_line, window=window, headless=headless, whole=whole,
                           recording=check_sample(headless, folder))


def test_only_the_windows_package_needs_gtk(installed):
    def depends(package):
        return {item.split()[0] for item in run("dpkg-deb", "-f", package, "Depends").split(", ")}

    assert {"libc6", "libsqlite3-0"} <= depends(installed.command_line)
    assert not [name for name in depends(installed.command_line) if "gtk" in name or "adw" in name]
    assert "gtk" not in run("ldd", installed.headless / "bin/tenure-cli")
    assert not re.search("cairo|xml|archive", run("ldd", installed.headless / "bin/tenure"))
    assert {"tenure", "libgtk-4-1", "libadwaita-1-0"} <= depends(installed.window)


def test_each_file_is_in_its_package(installed):
    for name in ("bin/tenure-collect", "share/man/man1/tenure.1.gz", "share/doc/tenure/install.md",
                 "share/bash-completion/completions/tenure"):
        assert (installed.headless / name).is_file()
    for name in ("bin/tenure-gui", "share/man/man1/tenure-gui.1.gz",
                 f"share/applications/{APP_ID}.desktop", f"share/metainfo/{APP_ID}.metainfo.xml",
                 f"share/mime/packages/{APP_ID}.xml",
                 f"share/icons/hicolor/scalable/apps/{APP_ID}.svg"):
        assert (installed.whole / name).is_file() and not (installed.headless / name).exists()


def test_no_program_refers_to_the_checkout(installed):
    for program in (installed.whole / "bin").iterdir():
        assert bytes(SOURCE) not in program.read_bytes()


def test_the_window_opens_a_recording_and_records_the_sample(installed, start):
    check_window(installed.whole, installed.recording, start)
