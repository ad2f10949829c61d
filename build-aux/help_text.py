"""Reads a program's commands and options from its --help, for the man pages and the completions."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

OPTION = re.compile(r" +(?:(-\w), )?(--[\w-]+)(?:[ =](\S+))?(?: +(.*))?")
CHOICES = re.compile(r"(?:Only |.*: )?([\w-]+(?:, [\w-]+)+)(?: or ([\w-]+)|, \.\.\.)(?: objects)?")


@dataclass(frozen=True)
class Option:
    short: str
    name: str
    value: str
    description: str

    def list_choices(self) -> list[str]:
        """From a value such as `on|off`, or a description such as `table, csv or json`."""
        if re.fullmatch(r"[a-z\d.-]+(\|[a-z\d.-]+)+", self.value):
            return self.value.split("|")
        match = CHOICES.fullmatch(self.description)
        return [word for word in (*match[1].split(", "), match[2]) if word] if match else []


@dataclass
class Kind:
    """A command's first operand, such as a report, with the options that only it has."""
    name: str
    summary: str
    options: list[Option]


@dataclass
class Command:
    name: str
    synopsis: str
    summary: str
    options: list[Option]
    kinds: list[Kind] = field(default_factory=list)


def _run(*command: str) -> str:
    return subprocess.run(command, env={**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"},
                          check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read_options(*command: str) -> list[Option]:
    matches = map(OPTION.fullmatch, _run(*command, "--help").splitlines())
    return [Option(*match.groups("")) for match in matches if match]


def _read_kinds(program: str, command: Command) -> list[Kind]:
    return [Kind(name, summary, [option for option in read_options(program, command.name, name)
                                 if option not in command.options])
            for name, summary in re.findall(r"^  (\S+) +(.*)$", _run(program, command.name), re.M)]


def read_commands(program: str) -> list[Command]:
    usage = rf"^  {os.path.basename(program)} ([a-z][\w-]*) ?(.*)\n +(.*)$"
    commands = [Command(name, synopsis, summary.rstrip("."), read_options(program, name))
                for name, synopsis, summary in re.findall(usage, _run(program, "--help"), re.M)]
    for command in commands:
        if command.synopsis.startswith(("KIND ", "FORMAT ")):
            command.kinds = _read_kinds(program, command)
    return commands


def print_filled(template: str, parts: dict[str, str]) -> None:
    """Prints the file, with each @KEY@ replaced by its part."""
    text = Path(template).read_text(encoding="utf-8")
    sys.stdout.buffer.write(re.sub(r"@([A-Z_]+)@", lambda key: parts[str(key[1])], text).encode())
