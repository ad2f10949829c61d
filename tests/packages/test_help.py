"""The man pages and the completions, in man, bash and zsh themselves."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from packages.tools import run
from support.tenure import BUILD, need, tenure

FOLDERS = {"tenure": "cli", "tenure-collect": "collector"}
ENV = {"PATH": os.pathsep.join([*(f"{BUILD}/src/{name}" for name in FOLDERS.values()),
                                os.environ["PATH"]])}
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")

# Each starts an interactive shell on a terminal, which lists what it finds as <<MATCH>>.
BASH = f"""source {BASH_COMPLETION}
for name in tenure tenure-collect; do source {BUILD}/data/completion/$name; done
show() {{ "_${{1//-/_}}" "$@"; printf '<<%s>>' "${{COMPREPLY[@]}}"; COMPREPLY=(); }}
complete -F show tenure tenure-collect
"""
ZSH = f"""fpath=({BUILD}/data/completion $fpath)
autoload -U compinit && compinit -D -u
compadd() {{
  local -a found
  [[ ${{@[(I)-[OAD]]}} == 0 ]] && builtin compadd -O found "$@"
  printf '<<%s>>' $found >/dev/tty
  builtin compadd "$@"
}}
unsetopt auto_list
bindkey -e
"""


def listed(*command):
    return {line.split()[0] for line in tenure(*command).stdout.splitlines()[1:]}


def options_in(text):
    return set(re.findall(r"--[a-z][\w-]+", text))


@pytest.mark.parametrize("program", FOLDERS)
def test_the_man_page_has_every_command_kind_and_option(program):
    need("man")
    done = subprocess.run(["man", "--warnings", "-l", BUILD / f"data/man/{program}.1"], text=True,
                          capture_output=True, env={**os.environ, "MANWIDTH": "100"})
    assert (done.returncode, done.stderr) == (0, "")
    commands = re.findall(rf"^ +{program} ([a-z]+)", run(program, "--help", env=ENV), re.M)
    assert "snapshot" in commands
    filters = done.stdout.partition("\nFILTERS\n")[2]
    for command in commands:
        section = re.search(rf"^   {command}\n(?:(?: {{4}}.*)?\n)+", done.stdout, re.M)[0]
        kinds = listed(command) if command in ("report", "export") else set()
        assert kinds <= set(section.split())
        for kind in ((), *([kind] for kind in kinds)):
            wanted = options_in(run(program, command, *kind, "--help", env=ENV)) - {"--help"}
            assert wanted <= options_in(section + filters), (command, kind)


@pytest.fixture(params=["bash", "zsh"])
def complete(request, tmp_path):
    need(request.param, "script")
    if not BASH_COMPLETION.exists():
        pytest.skip("bash-completion is not installed")
    (tmp_path / "shop.tenure").touch()
    (tmp_path / "shelf").mkdir()
    (tmp_path / ".rc").write_text({"bash": BASH, "zsh": ZSH}[request.param])
    shell = {"bash": "bash --norc -i", "zsh": "zsh -f -i"}[request.param]

    def offer(*lines):
        """Types each line and a tab."""
        keys = "".join(f"{line}\t\x01\x0becho NEXT$?\n" for line in lines)
        screen = run("script", "-qec", shell, "/dev/null", input=f"source .rc\n{keys}exit 0\n",
                     cwd=tmp_path, env={**ENV, "TERM": "vt100", "HISTFILE": "/dev/null"})
        return [set(re.findall(r"<<([^<>]+)>>", part))
                for part in re.split(r"NEXT\d", screen)[:len(lines)]]

    return offer


def test_completion(complete):
    cases = {
        "tenure s": {"snapshot", "sql", "shop.tenure", "shelf"},
        "tenure-collect sn": {"snapshot"},
        "tenure report ": listed("report"),
        "tenure export ": listed("export"),
        "tenure report heap sho": {"shop.tenure"},
        "tenure report --top 3 dom": {"dominators"},
        "tenure report heap shop.tenure --format ": {"table", "csv", "json", "markdown"},
        "tenure report heap shop.tenure --fate=s": {"surviving"},
        "tenure report timeline --lay": {"--layers"},
        "tenure report heap --lay": set(),
        "tenure report timeline --layers ": {"generations", "types"},
        "tenure export svg --chart fl": {"flame"},
        "tenure run --snapshot-at": {"--snapshot-at-exit", "--snapshot-at-heap"},
        "tenure run --allocations ": {"exact", "sampled", "off"},
        "tenure run -C sh": {"shelf"},
        "tenure run --allocations=off -- sha256s": {"sha256sum"},
        "tenure control 1 st": {"stop", "status"},
    }
    for line, offered in zip(cases, complete(*cases), strict=True):
        assert offered == cases[line], line
