"""Real nettraces of programs/Collections.cs, which prints the runtime's own counters."""

import json
import os
import subprocess
from pathlib import Path

from support import dotnet

RUNTIME = "Microsoft-Windows-DotNETRuntime"
SAMPLER = "Microsoft-DotNETCore-SampleProfiler"


def command(version, *arguments):
    program = Path(__file__).parent / "programs/Collections.cs"
    return dotnet.command(program, *arguments, version=version)


def record(path, providers, *arguments, version=10, **settings):
    """Returns the counters. Each setting becomes a DOTNET_ variable."""
    settings = {"EnableEventPipe": 1, "EventPipeOutputPath": path, "EventPipeConfig": providers,
                **settings}
    environment = os.environ | {f"DOTNET_{name}": str(value) for name, value in settings.items()}
    done = subprocess.run(command(version, *arguments), env=environment, capture_output=True,
                          check=True, timeout=600)
    return json.loads(done.stdout)
