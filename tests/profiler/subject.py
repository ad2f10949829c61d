"""Loads the profiler library into programs, with only the documented variables and sockets."""

import os
import socket
import struct
import subprocess
import uuid
from pathlib import Path

from support import dotnet
from support.stage import LIBRARY, read_line
from support.tenure import report, sql, tenure

PROGRAMS = Path(__file__).parent / "programs"
CLSID = "7E4E0B5A-3C1D-4F6B-9A27-54656E757265"


def command(program, version=10):
    return dotnet.command(PROGRAMS / f"{program}.cs", version=version)


def plugins_order(count):
    """Has Target.cs load, run and unload two plugins in turn."""
    first, second = (dotnet.build(PROGRAMS / "Plugin.cs", library=True, options=options)
                     for options in ((), ("-define:SECOND",)))
    return f"plugins {count} {first} {second}"


def variables(**settings):
    return {"CORECLR_ENABLE_PROFILING": "1", "CORECLR_PROFILER": f"{{{CLSID}}}",
            "CORECLR_PROFILER_PATH": str(LIBRARY),
            **{f"TENURE_{name.upper()}": str(value) for name, value in settings.items()}}


def run(arguments, env=None, input="", **settings):
    done = subprocess.run(arguments, env={**os.environ, **variables(**settings), **(env or {})},
                          input=input, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def start(stage, version=10, env=None, **settings):
    """Target.cs, ready for orders. Without settings it runs without the profiler."""
    target = stage.start(*command("Target", version),
                         env={**(variables(**settings) if settings else {}), **(env or {})})
    assert read_line(target.stdout) == "ready"
    return target


def socket_path(pid, prefix="tenure"):
    start_ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    variables = Path(f"/proc/{pid}/environ").read_text().split("\0")
    folder = next((item[7:] for item in variables if item.startswith("TMPDIR=")), "") or "/tmp"
    return Path(folder) / f"{prefix}-{pid}-{start_ticks}-socket"


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(120)
    connection.connect(str(path))
    return connection


def request(pid, line):
    """The reply, and the connection's stream."""
    with connect(socket_path(pid)) as connection:
        connection.sendall(line.encode() + b"\n")
        stream = connection.makefile("rb")
    return stream.readline().decode().rstrip("\n"), stream


def ask(pid, line):
    reply, stream = request(pid, line)
    stream.close()
    return reply


def control(pid, line):
    """The figures of a reply that must be `ok`."""
    status, *figures = ask(pid, line).split(" ")
    assert status == "ok", figures
    return {key: int(value) for key, value in (figure.split("=") for figure in figures)}


def _counted(text):
    data = f"{text}\0".encode("utf-16-le")
    return struct.pack("<I", len(data) // 2) + data


def _diagnose(pid, command_set, command, body):
    """Sends a message to the runtime's diagnostics socket, and gives the reply's first field."""
    header = b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20 + len(body), command_set, command, 0)
    with connect(socket_path(pid, "dotnet-diagnostic")) as connection:
        connection.sendall(header + body)
        return struct.unpack("<I", connection.recv(24, socket.MSG_WAITALL)[20:])[0]


def force_collection(pid):
    """As another tool does it: with an event session that has the GCHeapCollect keyword."""
    _diagnose(pid, 2, 3, struct.pack("<IIBIQI", 1, 1, False, 1, 0x800000, 4)
              + _counted("Microsoft-Windows-DotNETRuntime") + struct.pack("<I", 0))


def attach(pid, *settings):
    """The result of the diagnostics socket's AttachProfiler."""
    data = "".join(f"{setting}\0" for setting in settings).encode()
    return _diagnose(pid, 3, 1, struct.pack("<I", 60000) + uuid.UUID(CLSID).bytes_le
                     + _counted(LIBRARY) + struct.pack("<I", len(data)) + data)


def imported(journal):
    recording = journal.with_name(f"{journal.name}.tenure")
    tenure("import", journal, "-o", recording, "--force")
    return recording


def counts(kind, recording, *options):
    return {row["type"]: row["objects"] for row in report(kind, recording, *options)}


def items(recording, *options):
    """How many of Target.cs's items were allocated."""
    return counts("allocations", recording, *options).get("Target.Item", 0)


def stacks(recording, name, *options):
    """The objects of one type, by their frames from the innermost."""
    return {tuple(row["frames"]): row["objects"]
            for row in report("stacks", recording, "--type", name, *options) if row["type"] == name}


def properties(recording):
    return {row["key"]: row["value"] for row in sql(recording, "SELECT key, value FROM properties")}


def check_agreement(recording, at_least, walked_share=1 / 3):
    """Every cached stack was compared with the runtime's walk, and enough came from the cache."""
    found = properties(recording)
    checked = int(found["stacks_checked"])
    print({key: value for key, value in found.items() if key.startswith("stacks_")})
    assert checked >= at_least
    assert int(found["stacks_walked"]) < checked * walked_share
    assert int(found["stacks_disagreed"]) == 0
