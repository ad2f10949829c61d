"""Makes packages, and checks what is installed from them."""

import os
import subprocess

from support import dotnet
from support.tenure import SOURCE, report

APP_ID = "io.github.tenure_profiler.Tenure"


def run(*command, env=None, **options):
    """The output of a command that must succeed."""
    done = subprocess.run([str(part) for part in command], env={**os.environ, **(env or {})},
                          capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def make(script, folder, *arguments, source=SOURCE):
    """The files that a script of build-aux makes."""
    return run(source / "build-aux" / script, *arguments,
               env={"TENURE_PACKAGE_DIR": str(folder)}).splitlines()


def unpack_archive(target, folder):
    archive, = make("make-archive", folder, target)
    run("tar", "-xzf", archive, "-C", folder)
    return folder / f"tenure-collect-{target}"


def check_sample(prefix, folder, before=(), host=None):
    """The installed command line records the installed sample, and finds its leak."""
    tenure, recording = [*before, prefix / "bin/tenure"], folder / "shop.tenure"
    headless = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    run(*tenure, "run", "-o", recording, "--snapshot-at-exit", "--", host or dotnet.host(),
        prefix / "share/tenure/sample/Shop.dll", 1, cwd=folder, env=headless)
    assert "Checkout.IssueReceipt" in run(*tenure, "report", "stacks", recording, "--live",
                                          "--type", "Shop.Receipt", env=headless)
    run(*tenure, "export", "png", recording, "-o", folder / "timeline.png", env=headless)
    assert (folder / "timeline.png").read_bytes().startswith(b"\x89PNG")
    assert report("summary", recording)["complete"]
    return recording


def check_window(prefix, recording, start):
    """The installed window opens a recording, and finds the installed sample."""
    window = start(recording, program=prefix / "bin/tenure")
    window.find("Timeline", "list item")
    window.quit()
    window = start(program=prefix / "bin/tenure")
    window.click(window.find("Try the Sample", "label"))
    window.find("Chart: Timeline", "image")
    window.press("Stop Recording")
    window.find("Save As…")
