"""A leak that runs through the framework is told in the program's own names."""

from pathlib import Path

from support import dotnet
from support.tenure import report, tenure


def test_a_wrapped_handler_is_blamed_on_its_subscriber(tmp_path):
    program = dotnet.build(Path(__file__).with_name("Quotes.cs"), web=True)
    recording = tmp_path / "quotes.tenure"
    tenure("run", "-o", recording, "--snapshot-at-exit", "--", dotnet.host(), program)
    top = report("inspections", recording)[0]
    assert (top["kind"], top["type"]) == ("event-handlers", "Quotes.Service")
    assert "2,000 Service objects" in top["title"]
    assert top["allocated_by"] == "Quotes.Program.Main"
