"""Cross-builds the two Windows files, and runs them with the runtime for Windows under Wine."""

import contextlib
import fcntl
import json
import os
import shlex
import shutil
import subprocess

import pytest

from support import dotnet
from support.tenure import BUILD, SOURCE

CROSS_BUILD = BUILD / "windows"
COLLECT = ["wine", CROSS_BUILD / "src/collector/tenure-collect.exe"]
VIA = shlex.join(map(str, COLLECT))
LIBRARY = CROSS_BUILD / "src/profiler/tenure-profiler.dll"
VARIABLES = {
    "WINEPREFIX": str(dotnet.CACHE / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "winemenubuilder.exe,winedbg.exe=",
    "LC_ALL": "C.UTF-8",
}
# Otherwise .NET 10 can crash here with any event session open. `run` sets this by itself.
SAFE_VARIABLES = {"DOTNET_EnableWriteXorExecute": "0"}


def path(file):
    return "Z:" + str(file).replace("/", "\\")


def program(assembly, version=10):
    host = dotnet.CACHE / f"dotnet-windows-{version}/dotnet/dotnet.exe"
    if not host.exists():
        pytest.skip(f".NET {version} for Windows is not installed")
    return [path(host), path(assembly)]


def run(*command, status=0, env=None, input="", **options):
    done = subprocess.run([str(part) for part in command], env={**os.environ, **(env or {})},
                          input=input, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def collect(*arguments, **options):
    return run(*COLLECT, *arguments, **options)


def pick_process(listing, last_argument):
    """From the JSON of `ps`. Another process may be ending, and have no command."""
    row, = (row for row in json.loads(listing) if (row["command"] or "").endswith(last_argument))
    return row


@contextlib.contextmanager
def session():
    """Sets this process's environment. Wine's server ends by itself soon afterwards. There is one
    session at a time, since each would see the other's processes."""
    for tool in ("wine", "x86_64-w64-mingw32-gcc"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    os.environ.update(VARIABLES)
    dotnet.CACHE.mkdir(parents=True, exist_ok=True)
    with open(dotnet.CACHE / "wine.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CROSS_BUILD / "build.ninja").exists():
            subprocess.run(["meson", "setup", CROSS_BUILD, SOURCE, "--werror", "--cross-file",
                            SOURCE / "build-aux/windows-x64.ini"], check=True)
        subprocess.run(["ninja", "-C", CROSS_BUILD], check=True)
        # The first program starts Wine's services, which hold on to its standard error.
        keeper = subprocess.Popen(["wine", "cmd"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL, env={**os.environ, "DISPLAY": ""})
        assert keeper.stdout.readline(), "Wine does not start"
        with keeper:
            yield
