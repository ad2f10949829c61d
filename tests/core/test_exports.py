"""Each export, read by the tool that it is meant for."""

import html.parser
import json
import re
import subprocess

import jsonschema
import pytest

from support import dotnet
from support.tenure import failure, need, tenure

HOSTILE = "=<script>alert(\"x\")</script>&'`|;"
# 2 strings of 40 bytes and 1 of 64 from Cart.Add; 1 hostile object of 24 from Main; a 3 ms pause.
LOG = f"""f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0
t 1 0 System.String
t 2 0 {HOSTILE}\\u000a
f 1 Shop.Program::Main static void () 0x1000 10 0 0
f 2 Shop.Cart::Add void () 0x2000 10 0 0
n 1 1 1 40 1 2
n 2 1 2 24 1
n 3 1 1 64 1 2
i 5
! 7 0x10000 1
! 7 0x10028 1
! 7 0x10050 2
z {HOSTILE}
! 7 0x10068 3
i 10
b 1 1 0 0x10000 168 4096 0
i 13
b 0 0 0 0x10000 0 4096 0
"""


@pytest.fixture
def export(tmp_path):
    log = tmp_path / "shop.log"
    log.write_text(LOG)

    def run(name, *options):
        tenure("export", name, log, "-o", tmp_path / f"out.{name}", "--force", *options)
        return tmp_path / f"out.{name}"
    run.log = log
    return run


def test_folded(export):
    assert sorted(export("folded").read_text().splitlines()) == [
        f"Shop.Program.Main;{HOSTILE.replace(';', ',')}␊ 24",
        "Shop.Program.Main;Shop.Cart.Add;System.String 144"]
    assert export("folded", "--weight", "objects", "--type", "System.*").read_text() == (
        "Shop.Program.Main;Shop.Cart.Add;System.String 3\n")
    assert "cannot weigh" in failure("export", "folded", export.log, "--weight", "colour",
                                     "-o", export.log.with_name("x"), status=2)


@pytest.mark.parametrize("weight, unit, total, of_add", [
    ("bytes", "B", "168B", "144B"), ("objects", "minimum", "4", "3")])
def test_pprof(export, weight, unit, total, of_add):
    need("go")
    top = subprocess.run(["go", "tool", "pprof", "-top", "-symbolize=none", f"-unit={unit}",
                          export("pprof", "--weight", weight)],
                         capture_output=True, text=True, check=True).stdout
    assert f"100% of {total} total" in top and HOSTILE in top
    assert re.search(rf" {of_add} +\S+ +Shop.Cart.Add$", top, re.MULTILINE)


def test_speedscope(export):
    schemas = list(dotnet.CACHE.glob("speedscope/**/file-format-schema.json"))
    if not schemas:
        pytest.skip("speedscope is not installed")
    document = json.loads(export("speedscope").read_text())
    jsonschema.Draft7Validator(json.loads(schemas[0].read_text())).validate(document)
    names = [frame["name"] for frame in document["shared"]["frames"]]
    [profile] = document["profiles"]
    assert {tuple(names[frame] for frame in sample): weight
            for sample, weight in zip(profile["samples"], profile["weights"])} == {
        ("Shop.Program.Main", HOSTILE + "\n"): 24,
        ("Shop.Program.Main", "Shop.Cart.Add", "System.String"): 144}


def test_chrome(export):
    events = json.loads(export("chrome").read_text())["traceEvents"]
    assert [(round(event["ts"]), event["dur"]) for event in events if event["ph"] == "X"] == [
        (10000, 3000)]
    assert [event["name"] for event in events if event.get("cat") == "mark"] == [HOSTILE]
    assert max(event["args"]["bytes"] for event in events if event["name"] == "Allocated") == 168


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "srcset", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_html_in_a_browser(export, tmp_path):
    need("chromium")
    page = Page(subprocess.run(
        ["chromium", "--headless", "--no-sandbox", "--disable-gpu",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
         f"--user-data-dir={tmp_path}/browser", "--dump-dom", export("html").as_uri()],
        capture_output=True, text=True, check=True, timeout=120).stdout)
    assert "img" in page.tags and "script" not in page.tags
    assert all(source.startswith(("data:image/png", "#")) for source in page.sources)
    assert {"168 B", "144 B", HOSTILE, HOSTILE + "␊"} <= set(page.texts)


@pytest.mark.parametrize("name, start", [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_pictures(export, name, start):
    picture = export(name, "--chart", "allocations").read_bytes()
    assert picture.startswith(start) and b"<script" not in picture


def test_markdown_keeps_names_in_code_spans(export):
    table = tenure("report", "allocations", export.log, "--format", "markdown").stdout
    assert "| `` " + HOSTILE.replace("|", "\\|") + "␊ `` | 1 | 24 B |" in table
