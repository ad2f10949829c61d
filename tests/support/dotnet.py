"""Finds the runtimes that build-aux/dependencies.sh provides, and compiles test programs."""

import fcntl
import functools
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.tenure import BUILD, SOURCE

VERSIONS = (8, 9, 10)
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tenure"
CONTROL_API = sorted(SOURCE.glob("data/control/*.cs"))


def _find(pattern, what):
    roots = sorted(CACHE.glob("dotnet-*/lib/dotnet"))
    if shutil.which("dotnet"):
        roots.insert(0, Path(shutil.which("dotnet")).resolve().parent)
    for root in roots:
        for found in sorted(root.glob(pattern), reverse=True):
            return root, found
    pytest.skip(f"{what} is not installed")


@functools.cache
def framework(version, name="Microsoft.NETCore.App"):
    """The installation's root, and the framework's folder in it."""
    return _find(f"shared/{name}/{version}.*", f"{name} {version}")


def host(version=10):
    """The `dotnet` whose newest runtime is of this major version."""
    return framework(version)[0] / "dotnet"


def csc():
    """The command that runs the SDK's C# compiler."""
    root, compiler = _find("sdk/*/Roslyn/bincore/csc.dll", "the .NET SDK")
    return [root / "dotnet", compiler]


def references(*folders):
    """Compiler options that reference the managed assemblies of frameworks."""
    return [f"-r:{path}" for folder in folders for path in sorted(folder.glob("*.dll"))
            if ".Native." not in path.name]


def build(*sources, web=False, library=False, options=()):
    """Compiles C# files, once, to an assembly named after the first. It runs on any of the
    runtimes, as `[host(version), assembly]`; with `web`, on ASP.NET Core 10."""
    sources = [Path(source) for source in sources]
    inputs = repr((web, library, options)).encode() + b"".join(s.read_bytes() for s in sources)
    folder = BUILD / "programs" / hashlib.sha256(inputs).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    assembly = folder / f"{sources[0].stem}.dll"
    settings = assembly.with_suffix(".runtimeconfig.json")
    name, version = ("Microsoft.AspNetCore.App", 10) if web else ("Microsoft.NETCore.App", 8)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not settings.exists():
            folders = {framework(version)[1], framework(version, name)[1]}
            done = subprocess.run(
                [*csc(), "-nologo", "-nostdlib", "-optimize", "-unsafe", "-debug:portable",
                 "-target:library" if library else "-target:exe", f"-out:{assembly}",
                 *options, *references(*folders), *sources], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout
            settings.write_text(json.dumps({"runtimeOptions": {
                "rollForward": "LatestMajor",
                "framework": {"name": name, "version": f"{version}.0.0"}}}))
    return assembly


def command(source, *arguments, version=10, **options):
    """The command that runs one C# file. The options are those of `build`."""
    return [host(version), build(source, **options), *map(str, arguments)]
