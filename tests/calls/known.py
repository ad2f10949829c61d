"""Records the programs whose calls are known."""

import contextlib
import subprocess
from collections import Counter
from pathlib import Path

from support import dotnet
from support.tenure import TENURE, sql, tenure

PROGRAMS = Path(__file__).parent / "programs"


def program(name, *arguments, version=10):
    return dotnet.command(PROGRAMS / f"{name}.cs", *arguments, version=version)


def record(output, command, *options, allocations="off", **settings):
    return tenure("run", "-f", "-o", output, "--calls", "--allocations", allocations, *options,
                  "--", *command, **settings)


def bare(command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@contextlib.contextmanager
def running(output, scenario, *options):
    """`tenure run` of a scenario that starts by printing its process id; and that id."""
    command = [TENURE, "run", "-o", output, "--calls", *options, "--", *program("Known", scenario)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        try:
            yield run, int(run.stdout.readline())
            run.stdin.close()
            run.wait(60)
        finally:
            run.terminate()


def shorten(name):
    """Known.Program.<>c.<Outer>b__6_0 is "λ", and a state machine's step is "Fetch.MoveNext"."""
    if ">b__" in name:
        return "λ"
    if ">d__" in name:
        return name.split("<")[1].split(">")[0] + "." + name.split(".")[-1]
    return name.split(".")[-1]


def counts(recording, column="count", table="calls"):
    """By the function's full name."""
    return Counter({row["name"]: row["total"] for row in sql(recording, f"""
        SELECT name, sum({column}) AS total FROM {table} JOIN sites ON sites.id = site
        JOIN frames ON frames.id = stack JOIN functions ON functions.id = function
        GROUP BY name""")})


def paths(recording, where="1"):
    """The calls of each path, such as "Main Recursion Fibonacci"."""
    names = {row["id"]: row["name"] for row in sql(recording, "SELECT id, name FROM functions")}
    texts = {0: ""}
    for frame in sql(recording, "SELECT * FROM frames WHERE id > 0 ORDER BY id"):
        name = shorten(names[frame["function"]])
        texts[frame["id"]] = f"{texts[frame['parent']]} {name}".strip()
    found = Counter()
    for row in sql(recording, f"""SELECT stack, sum(count) AS calls FROM calls
                                  JOIN sites ON sites.id = site WHERE {where} GROUP BY stack"""):
        found[texts[row["stack"]]] += row["calls"]
    return +found


def under(found, start):
    return {path[len(start) + 1:]: calls for path, calls in found.items()
            if path.startswith(start + " ")}


def compile_source(folder):
    """A command that has the SDK's compiler write the same Known.dll into `folder` each time."""
    return [*dotnet.csc(), "-nologo", "-nostdlib", "-unsafe", "-deterministic", "-parallel-",
            f"-out:{folder}/Known.dll", *dotnet.references(dotnet.framework(10)[1]),
            PROGRAMS / "Known.cs"]
