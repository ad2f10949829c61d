"""Usage: write-completion.py PROGRAM TEMPLATE. Prints a shell's completion, filled in from --help.

What a word may be is a list of choices, or one of @file, @folder, @pid, @command and @text.
"""

import os
import re
import shlex
import sys

from help_text import Command, Option, print_filled, read_commands

PLACEHOLDERS = {"OUT": "@file", "FILE": "@file", "INPUT": "@file", "FOLDER": "@folder"}
ZSH_ACTIONS = {"@file": "_files", "@folder": "_files -/", "@pid": "_pids", "@text": " "}


def describe_value(option: Option, commands: list[Command]) -> str:
    if option.value == "KIND":
        return " ".join(kind.name for command in commands if command.name == "report"
                        for kind in command.kinds if kind.name != "all")
    return PLACEHOLDERS.get(option.value) or " ".join(option.list_choices()) or "@text"


def describe_operands(command: Command) -> list[str]:
    """The last stands for all that follow."""
    first, _, rest = command.synopsis.partition(" ")
    if command.kinds:
        return [" ".join(kind.name for kind in command.kinds), "@file"]
    if first == "PID" and re.match(r"[a-z]+\|", rest):
        orders = [order.split()[0] for order in rest.replace("on|off", "").split("|")]
        return ["@pid", " ".join(orders), "@text"]
    if first == "PID":
        return ["@pid", "@text"]
    if command.synopsis.endswith("COMMAND..."):
        return ["@command"]
    return ["@file" if first.startswith("INPUT") else "@text"]


def format_for_bash(options: list[Option], operands: list[str], commands: list[Command]) -> str:
    entries = [f"[{name}]={shlex.quote(option.value and describe_value(option, commands))}"
               for option in options for name in (option.short, option.name) if name]
    return f"options+=({' '.join(entries)}) operands+=({shlex.join(operands)})"


def format_for_zsh(options: list[Option], operands: list[str], commands: list[Command]) -> str:
    def act(value: str) -> str:
        return ZSH_ACTIONS.get(value, f"({value})")

    def escape(text: str) -> str:
        return re.sub(r"[][:\\]", r"\\\g<0>", text)

    specs = []
    for option in options:
        value = f":{escape(option.value)}:{act(describe_value(option, commands))}"
        for name in filter(None, (option.short, option.name)):
            joint = "=" if option.value and name == option.name else ""
            specs.append(f"*{name}{joint}[{escape(option.description)}]{option.value and value}")
    specs += [f":operand:{act(operand)}" for operand in operands[:-1]]
    specs += ["*::command:_normal" if operand == "@command" else f"*:operand:{act(operand)}"
              for operand in operands[-1:]]
    return f"specs+=({shlex.join(specs)})"


def main(program: str, template: str) -> None:
    commands = read_commands(program)
    format_case = format_for_zsh if template.endswith(".zsh.in") else format_for_bash
    name = os.path.basename(program)
    parts = {
        "PROGRAM": name,
        "FUNCTION": "_" + name.replace("-", "_"),
        "COMMANDS": shlex.join(f"{command.name}:{command.summary}" for command in commands),
        "COMMAND_CASES": "\n  ".join(
            f"{command.name}) "
            f"{format_case(command.options, describe_operands(command), commands)} ;;"
            for command in commands),
        "KIND_CASES": "\n  ".join(
            f"{command.name}/{kind.name}) {format_case(kind.options, [], commands)} ;;"
            for command in commands for kind in command.kinds if kind.options),
    }
    print_filled(template, parts)


if __name__ == "__main__":
    main(*sys.argv[1:])
