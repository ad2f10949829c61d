"""Runs the programs that were built."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENURE_BUILD_DIR", SOURCE / "build"))
SHARED = SOURCE.parent / "shared"
TENURE = BUILD / "src/cli/tenure"
FACETS = re.findall(r"^  TN_FACET_(\w+),", (SOURCE / "src/analysis/selection.h").read_text(),
                    re.MULTILINE)


def tenure(*arguments, status=0, timeout=240, **options):
    """Runs `tenure` and checks its exit status, unless that is None."""
    command = [str(part) for part in (TENURE, *arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    assert status in (None, done.returncode), f"{command} gave {done.returncode}: {done.stderr}"
    return done


def record(path, command, *options, **settings):
    """`tenure run` of a command to its end. Returns the path."""
    tenure("run", "-o", path, "--force", *options, "--", *command, **settings)
    return path


def report(kind, *arguments):
    return json.loads(tenure("report", kind, *arguments, "--format", "json").stdout)


def report_so_far(kind, *arguments):
    """Of a recording under way, which does not open until its first checkpoint: None till then."""
    done = tenure("report", kind, *arguments, "--format", "json", status=None)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout) if done.returncode == 0 else None


def sql(recording, query):
    return json.loads(tenure("sql", recording, query, "--format", "json").stdout)


def lacks_only_pauses(recording):
    """Whether it was paused, and is otherwise whole."""
    return sql(recording, "SELECT min(finished) AND EXISTS (SELECT 1 FROM pauses)"
               " AND NOT EXISTS (SELECT 1 FROM losses) AS yes FROM processes") == [{"yes": 1}]


def losses(recording):
    return [row["text"] for row in sql(recording, "SELECT text FROM losses")]


def failure(*arguments, status=1, **options):
    """The one line with which a command fails."""
    lines = tenure(*arguments, status=status, **options).stderr.splitlines()
    assert len(lines) == 1, lines
    return lines[0]


def _skip(reason):
    import pytest  # here, since benchmarks and the fuzzer use this module without it

    pytest.skip(reason)


def shared(path):
    """A file of the optional folder beside the checkout; skips the test without it."""
    if not (SHARED / path).exists():
        _skip(f"../shared/{path} is not there")
    return SHARED / path


def need(*programs):
    """Skips the test unless all are installed."""
    for program in programs:
        if not shutil.which(program):
            _skip(f"{program} is not installed")
