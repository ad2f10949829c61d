"""Each way to install the last commit, from a clean start."""

import json
import re
import subprocess

import pytest

from packages.tools import APP_ID, check_sample, check_window, make, run
from support import dotnet
from support.tenure import SOURCE


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone") / "tenure"
    run("git", "clone", SOURCE.as_uri(), folder)
    return folder


@pytest.fixture(scope="module")
def packages(clone):
    return make("make-deb", clone / "build-packages", source=clone)


def test_from_git_through_the_source_archive(clone, tmp_path, start):
    prefix = tmp_path / "prefix"
    run("meson", "setup", clone / "build", clone)
    run("meson", "dist", "-C", clone / "build", "--no-tests")
    archive, = clone.glob("build/meson-dist/tenure-*.tar.xz")
    run("tar", "-xf", archive, "-C", tmp_path)
    source, = tmp_path.glob("tenure-*")
    run("meson", "setup", source / "build", source, "--prefix", prefix)
    run("meson", "install", "-C", source / "build")
    run("rm", "-r", source)
    check_window(prefix, check_sample(prefix, tmp_path), start)


def test_the_command_line_on_a_system_with_only_what_it_depends_on(packages, tmp_path):
    root, downloads = tmp_path / "root", tmp_path / "downloads"
    (downloads / "partial").mkdir(parents=True)
    (tmp_path / "status").touch()
    run("apt-get", "install", "--download-only", "--yes", "--no-install-recommends",
        f"-oDir::State::status={tmp_path}/status", f"-oDir::Cache={downloads}",
        f"-oDir::Cache::archives={downloads}", "-oDebug::NoLocking=1", packages[0])
    for package in (*downloads.glob("*.deb"), packages[0]):
        run("dpkg-deb", "--extract", package, root)
    assert not list(root.rglob("libgtk*"))
    mounts = [part for name in ("etc", "lib", "lib64", "usr")
              for part in ("--ro-bind-try", root / name, f"/{name}")]
    check_sample(root.joinpath("/usr"), tmp_path, host="/dotnet/dotnet", before=[
        "bwrap", *mounts, "--dev", "/dev", "--proc", "/proc", "--bind", "/tmp", "/tmp",
        "--ro-bind", dotnet.host().parent, "/dotnet", "--chdir", "/tmp"])


def test_the_windows_package(packages, tmp_path, start):
    for package in packages:
        run("dpkg-deb", "--extract", package, tmp_path)
    prefix = tmp_path / "usr"
    run("desktop-file-validate", prefix / f"share/applications/{APP_ID}.desktop")
    run("appstreamcli", "validate", "--no-net", prefix / f"share/metainfo/{APP_ID}.metainfo.xml")
    assert (prefix / "share/zsh/vendor-completions/_tenure").is_file()
    run("glib-compile-schemas", prefix / "share/glib-2.0/schemas")
    check_window(prefix, check_sample(prefix, tmp_path), start)


def test_flatpak_builder_takes_the_manifest_and_finds_its_sources(tmp_path):
    manifest = SOURCE / f"flatpak/{APP_ID}.json"
    make("make-archive", SOURCE / "build-packages", "linux-x64")
    for action in (["--show-manifest"], ["--download-only", "--allow-missing-runtimes",
                                         "--disable-rofiles-fuse", "app"]):
        done = subprocess.run(["flatpak-builder", *action, manifest], cwd=tmp_path, text=True,
                              capture_output=True)
        assert done.returncode == 0 and not re.search("(?i)warning|unknown", done.stderr), done
    assert json.loads(manifest.read_text())["id"] == APP_ID
