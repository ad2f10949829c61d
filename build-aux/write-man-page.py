"""Usage: write-man-page.py PROGRAM TEMPLATE VERSION. Prints the page, filled in from --help."""

import os
import re
import sys
from collections.abc import Iterable

from help_text import Command, Option, print_filled, read_commands, read_options


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("|", r"|\:")
    return r"\&" + re.sub(r"[^\0-\x7f]", lambda match: rf"\[u{ord(match[0]):04X}]", text)


def format_options(options: Iterable[Option]) -> list[str]:
    lines = []
    for option in options:
        names = ", ".join(rf"\fB{escape(name)}\fR" for name in (option.short, option.name) if name)
        value = rf" \fI{escape(option.value)}\fR" if option.value else ""
        if not option.name.startswith("--help"):
            lines += [".TP", names + value, escape(option.description)]
    return lines


def format_usage(program: str, command: Command) -> str:
    return rf"\fB{escape(program)} {escape(command.name)}\fR {escape(command.synopsis)}"


def format_command(program: str, command: Command, filters: list[Option]) -> list[str]:
    has_filters = bool(filters) and set(filters) <= set(command.options)
    lines = [f".SS {escape(command.name)}", format_usage(program, command), ".PP",
             escape(command.summary + (". It takes the FILTERS below." if has_filters else "."))]
    lines += format_options(option for option in command.options
                            if not (has_filters and option in filters))
    if command.kinds:
        lines += [".PP", rf"\fI{command.synopsis.split()[0]}\fR is one of:"]
    for kind in command.kinds:
        lines += [".TP", rf"\fB{escape(kind.name)}\fR", escape(kind.summary)]
        if kind.options:
            lines += [".RS", *format_options(kind.options), ".RE"]
    return lines


def find_filters(commands: list[Command]) -> list[Option]:
    """The options that are common to all commands that filter."""
    lists = [command.options for command in commands
             if any(option.name == "--type" for option in command.options)]
    return [option for first in lists[:1] for option in first
            if all(option in other for other in lists)]


def main(program: str, template: str, version: str) -> None:
    name = os.path.basename(program)
    commands = read_commands(program)
    filters = find_filters(commands)
    parts = {
        "VERSION": [version],
        "SYNOPSIS": ["\n.br\n".join(format_usage(name, command) for command in commands)],
        "COMMANDS": [line for command in commands
                     for line in format_command(name, command, filters)],
        "FILTERS": format_options(filters),
        "OPTIONS": format_options(read_options(program)),
    }
    print_filled(template, {key: "\n".join(lines) for key, lines in parts.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
