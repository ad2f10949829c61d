"""What tenure-collect's archives ask of a machine. slow/test_ports.py runs them."""

import platform
import re

import pytest

from packages.tools import run, unpack_archive
from support.stage import Stage, nodes
from support.tenure import BUILD, need

TARGETS = {
    "linux-x64": ("micromamba", {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0",
                                 "librt.so.1", "ld-linux-x86-64.so.2"}),
    "linux-musl-x64": ("musl-gcc", {"libc.so"}),
}


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    if platform.machine() != "x86_64":
        pytest.skip("the archives are made on x64")
    need(TARGETS[request.param][0])
    return request.param


@pytest.fixture(scope="module")
def folder(target):
    return unpack_archive(target, BUILD / "archives")


@pytest.mark.parametrize("name", ["tenure-collect", "libtenure-profiler.so"])
def test_it_needs_only_libc_and_no_glibc_after_2_28(target, folder, name):
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "-d", folder / name)))
    assert needed and needed <= TARGETS[target][1]
    versions = re.findall(r"Name: GLIBC_(\S+)", run("readelf", "--version-info", folder / name))
    assert bool(versions) == ("musl" not in target)
    assert all([int(part) for part in version.split(".")] <= [2, 28] for version in versions)


def test_the_library_takes_no_static_thread_storage(folder):
    relocations = run("readelf", "--relocs", "--wide", folder / "libtenure-profiler.so")
    assert re.search("_DTPMOD|_TLSDESC", relocations) and "_TPOFF" not in relocations


def test_it_finds_a_process_and_takes_its_heap(folder, tmp_path):
    """The runtime is glibc's, so the musl program has to fall back to EventPipe."""
    with Stage() as stage:
        puppet = stage.puppet("hold 42")
        assert f" {puppet.pid} " in " " + run(folder / "tenure-collect", "ps").replace("\n", " ")
        run(folder / "tenure-collect", "snapshot", puppet.pid, "-o", tmp_path / "heap")
    assert nodes(tmp_path / "heap") == 42
