"""The archives, on real runtimes for their systems: with nothing but glibc 2.28, with nothing but
musl, and on arm64 under qemu-user. The journals are read by this machine's build."""

import functools
import subprocess

import pytest

from calls.known import counts
from packages.tools import run, unpack_archive
from profiler import test_exactness as exactness
from support import dotnet
from support.stage import PUPPET, Stage, nodes
from support.tenure import SOURCE

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <OutputType>Exe</OutputType>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <InvariantGlobalization>true</InvariantGlobalization>
  </PropertyGroup>
  <ItemGroup><Compile Include="{}" /></ItemGroup>
</Project>"""
CXX = dotnet.CACHE / "libstdcxx/lib"
KNOWN = SOURCE / "tests/profiler/programs/Known.cs"


class System:
    """`before` goes before the first program, and `emulator` before each."""

    def __init__(self, target, folder):
        self.target, self.folder = target, folder
        self.before, self.emulator = [], []
        self.collect = unpack_archive(target, SOURCE / "build-packages") / "tenure-collect"
        if target == "linux-arm64":
            self.emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
            return
        self.before = ["bwrap", "--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys",
                       "--bind", "/tmp", "/tmp", "--ro-bind", *[self.collect.parent] * 2,
                       "--ro-bind", CXX, "/cxx", "--setenv", "LD_LIBRARY_PATH", "/cxx:/lib",
                       *(self._mount_musl() if "musl" in target else self._mount_old_glibc())]

    def _mount_old_glibc(self):
        sysroot = dotnet.CACHE / "sysroot-linux-x64/x86_64-conda-linux-gnu/sysroot"
        return ["--ro-bind", sysroot / "lib64", "/lib64"]

    def _mount_musl(self):
        """The runtime needs libstdc++, and the one to be had is glibc's. Unless that finds
        __pthread_key_create, it takes the process for single-threaded, and crashes at exit."""
        shim = self.folder / "shim.so"
        run("musl-gcc", "-shared", "-fPIC", "-o", shim, "-x", "c", "-", input="""
            #include <pthread.h>
            #include <time.h>
            int __pthread_key_create(pthread_key_t *key, void (*release)(void *)) {
              return pthread_key_create(key, release);
            }
            int __cpu_model[4];
            void __cpu_indicator_init(void) {}
            size_t __strftime_l(char *s, size_t n, const char *f, const struct tm *t, locale_t l) {
              return strftime_l(s, n, f, t, l);
            }""")
        return ["--ro-bind", *["/lib/ld-musl-x86_64.so.1"] * 2,
                "--ro-bind", shim, "/lib/ld-linux-x86-64.so.2"]

    @functools.cache
    def publish(self, source):
        """The command that runs a program on a runtime of its own."""
        project = self.folder / source.stem / f"{source.stem}.csproj"
        project.parent.mkdir()
        project.write_text(PROJECT.format(source))
        run(dotnet.host(), "publish", project, "-r", self.target, "--self-contained",
            "--disable-build-servers", "-o", project.parent / "out")
        return [*self.emulator, project.parent / "out" / source.stem]

    def run_collect(self, *arguments, **options):
        return run(*self.before, *self.emulator, self.collect, *arguments, cwd="/tmp", **options)


@pytest.fixture(scope="module", params=["linux-arm64", "linux-musl-x64", "linux-x64"])
def system(request, tmp_path_factory):
    return System(request.param, tmp_path_factory.mktemp(request.param))


@pytest.mark.parametrize("mode", exactness.MODES)
def test_known_answers(system, mode, tmp_path):
    if system.emulator and mode == "background":
        pytest.skip("under QEMU the runtime frees live objects in this mode, even without Tenure")
    journal = tmp_path / "journal"
    output = system.run_collect(
        "run", "-o", journal, "--check-stacks", "--snapshot-at-exit", "--", *system.publish(KNOWN),
        env={**exactness.MODES[mode], "DOTNET_GCgen0size": "100000"})
    known = exactness.read_known(10, mode, journal, output)
    for check in (exactness.test_objects_by_type, exactness.test_objects_by_stack,
                  exactness.test_totals_equal_the_runtimes,
                  exactness.test_every_live_object_was_followed_from_its_allocation,
                  exactness.test_finalizers_handles_threads_and_code):
        check(known)


def test_calls(system, tmp_path):
    system.run_collect("run", "-o", tmp_path / "journal", "--calls", "--allocations", "off", "--",
                       *system.publish(KNOWN))
    assert counts(tmp_path / "journal")["Known.Program.Descend"] == 5000


def test_a_running_process_is_listed_and_its_heap_taken(system, tmp_path):
    with Stage() as stage:
        puppet = stage.start(*system.before, *system.publish(PUPPET),
                             cwd="/tmp")
        pid = puppet.tell("hold 5000", "pid")
        assert pid in system.run_collect("ps").split()
        done = subprocess.run([*system.emulator, system.collect, "snapshot", pid, "-o",
                               tmp_path / "heap"], capture_output=True, text=True)
        assert done.returncode == 0 and "EventPipe" not in done.stderr, done.stderr
        assert puppet.finish()[0] == 0
    assert nodes(tmp_path / "heap") == 5000
