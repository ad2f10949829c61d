"""Records a loaded Kestrel server exactly, with server GC, snapshots on a timer, and assemblies
that load and unload. Prints the memory of both processes over time, and fails unless every request
was answered and the recording agrees with the runtime's own counts.
"""

import argparse
import http.client
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from profiler import subject  # noqa: E402
from support import dotnet  # noqa: E402
from support.stage import Stage, descendants, memory, read_line  # noqa: E402
from support.tenure import TENURE, report  # noqa: E402

SERVER = Path(__file__).parent / "workloads/Soak.cs"
SERVER_GC = {"DOTNET_gcServer": "1", "DOTNET_GCDynamicAdaptationMode": "0"}
REQUESTS_BETWEEN_PLUGINS = 100
PARTS_OF_A_PLUGIN = 10


def ask(connection: http.client.HTTPConnection, kind: str, number: int) -> bool:
    try:
        connection.request("GET", f"/{kind}/{number}")
        answer = connection.getresponse()
        body = answer.read()
        return answer.status == 200 and bool(json.loads(body)["id"] == number)
    except (OSError, http.client.HTTPException):
        connection.close()
        return False


def load(port: int, pids: list[int], output: Path, options: argparse.Namespace) -> Counter[str]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    sent: Counter[str] = Counter()
    total = options.seconds * options.rate
    start = time.monotonic()
    slowest_s = 0.0
    print("seconds  requests  slowest ms  server MB  tenure MB  file MB")
    for number in range(1, total + 1):
        time.sleep(max(0.0, start + number / options.rate - time.monotonic()))
        kind = "orders" if number % REQUESTS_BETWEEN_PLUGINS else "plugins"
        asked = time.monotonic()
        sent[kind if ask(connection, kind, sent[kind]) else "failed"] += 1
        slowest_s = max(slowest_s, time.monotonic() - asked)
        if number % (total // 20) == 0:
            server, recorder = (memory(pid, "VmRSS") / 1e6 for pid in pids)
            print(f"{time.monotonic() - start:7.0f}  {number:8}  {slowest_s * 1000:10.0f}  "
                  f"{server:9.1f}  {recorder:9.1f}  {output.stat().st_size / 1e6:7.1f}", flush=True)
            slowest_s = 0.0
    connection.close()
    return sent


def compare(output: Path, sent: Counter[str], last_line: str) -> list[tuple[str, int, int, float]]:
    """Rows of what, the recording's figure, the true one, and the difference allowed."""
    is_server, *figures = last_line.split()
    allocated, young, older, oldest = (int(figure) for figure in figures)
    summary = report("summary", output)
    snapshots = report("snapshots", output)
    counts = subject.counts("allocations", output)
    # The server counts before it exits: it allocates a little more, and the timer may still fire.
    return [
        ("server GC", is_server == "True", True, 0),
        ("failed requests", sent["failed"], 0, 0),
        ("complete", summary["complete"], True, 0),
        ("whole snapshots", sum(row["complete"] for row in snapshots), max(len(snapshots), 1), 0),
        ("orders", counts.get("Soak.Order", 0), sent["orders"], 0),
        ("objects of plugins", counts.get("First.Part", 0) + counts.get("Second.Part", 0),
         PARTS_OF_A_PLUGIN * sent["plugins"], 0),
        ("bytes", summary["allocated_bytes"], allocated, allocated / 1000 + 300_000),
        ("generation 0", summary["collections"][0], young - older, 0),
        ("generation 1", summary["collections"][1], older - oldest, 0),
        ("generation 2", summary["collections"][2], oldest, 1),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--rate", type=int, default=1000, help="requests a second")
    parser.add_argument("--snapshot-every", default="10")
    parser.add_argument("--keep", type=Path, help="where to leave the recording")
    options = parser.parse_args()
    plugins = subject.plugins_order(0).split()[2:]
    with Stage() as stage, tempfile.TemporaryDirectory() as folder:
        output = options.keep or Path(folder) / "soak.tenure"
        recorder = stage.start(
            TENURE, "run", "-o", output, "--snapshot-every", options.snapshot_every, "--",
            *dotnet.command(SERVER, web=True), *plugins,
            env=SERVER_GC)
        port = int(read_line(recorder.stdout))
        sent = load(port, [descendants(recorder.pid)[0], recorder.pid], output, options)
        last_line, errors = recorder.communicate(timeout=120)
        if recorder.returncode != 0:
            print(f"tenure gave {recorder.returncode}: {errors.decode()}")
            return 1
        rows = compare(output, sent, last_line.decode())
    wrong = [row for row in rows if abs(row[1] - row[2]) > row[3]]
    for row in rows:
        print(f"{row[0]:20}{row[1]:14}{row[2]:14}  {'WRONG' if row in wrong else 'right'}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
