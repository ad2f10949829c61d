"""What earlier releases stored still opens whole.

Each file in `released` is named for its format's version, and is never made again. It is
`Budget.dll notes`, recorded with --calls and --snapshot-at-exit.
"""

import lzma
from pathlib import Path

import pytest

from support.tenure import report, tenure

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("name", ["1.tenure", "1.tjournal"])
def test_a_released_format_opens(name, tmp_path):
    path = tmp_path / name
    path.write_bytes(lzma.decompress((RELEASED / f"{name}.xz").read_bytes()))
    summary = report("summary", path)
    assert (summary["complete"], summary["snapshots"], summary["collections"]) == (
        True, 1, [0, 0, 2])
    frames = ["Budget.Fill", "Budget.Main"]
    assert report("stacks", path, "--type", "Budget.*") == [
        {"type": "Budget.Note", "frames": frames, "objects": 1000, "bytes": 32000},
        {"type": "Budget.Order", "frames": frames, "objects": 1000, "bytes": 24000}]
    [holder] = report("roots", path, "--type", "Budget.*")
    assert (holder["root"], holder["objects"]) == ("Budget.kept", 1)
    assert {row["function"]: row["calls"] for row in report("functions", path)}["Budget.Fill"] == 1
    tenure("report", "all", path, "-o", tmp_path / "all")
