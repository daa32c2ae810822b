#!/usr/bin/env python3
"""Usage: generate.py PERFDB TEMPLATE

Prints the man page or a completion script. Commands and options come from the program's own --help, so the
three always agree. A line of help that is not understood fails the build.
"""
import dataclasses
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Iterable

OPTION_LINE = re.compile(r"  (?:-(\w),|   ) --([\w-]+)(?: (\S+))? +(\S.*)")
LIST_OF_CHOICES = re.compile(r"(\w+(?:, \w+)+) or (\w+)$")


@dataclasses.dataclass(frozen=True)
class Option:
    letter: str
    name: str
    value: str
    help: str
    is_filter: bool

    def spellings(self) -> list[str]:
        return ([f"-{self.letter}"] if self.letter else []) + [f"--{self.name}"]

    def completes(self) -> str:
        """files, folders, recordings, `choices A B C`, or nothing."""
        if listed := LIST_OF_CHOICES.search(self.help.replace(" (default)", "")):
            return f"choices {listed[1].replace(',', '')} {listed[2]}"
        kinds = {"FILE": "files", "PATH": "files", "DIR": "folders"}
        return "recordings" if self.name == "recording" else kinds.get(self.value, "nothing")


@dataclasses.dataclass(frozen=True)
class Command:
    name: str  # such as "top" or "export html"
    summary: str
    operands: str
    options: list[Option]
    details: list[str]  # paragraphs

    def completes(self) -> str:
        if "COMMAND" in self.operands:
            return "commands"
        return "files" if "FILE" in self.operands else "recordings" if re.search(
            "RECORDING|OLD", self.operands) else "nothing"


@dataclasses.dataclass(frozen=True)
class Program:
    version: str
    first_words: dict[str, str]  # with their summaries
    formats: dict[str, str]
    commands: list[Command]

    def common_options(self) -> list[Option]:
        return [option for option in self.commands[0].options
                if all(option in command.options for command in self.commands)]

    def all_options(self) -> list[Option]:
        return list(dict.fromkeys(option for command in self.commands for option in command.options))


def ask(perfdb: str, *words: str) -> list[str]:
    return subprocess.check_output([perfdb, *words], encoding="utf-8").strip().split("\n\n")


def read_entries(paragraphs: list[str]) -> dict[str, str]:
    lists = [text for text in paragraphs if text.startswith(("Commands:", "Reports:", "Formats:"))]
    return dict(re.findall(r"^  (\S+) +(.+)", "\n".join(lists), re.MULTILINE))


def read_options(paragraph: str) -> Iterable[Option]:
    heading, *lines = re.sub(r"\n {10,}", " ", paragraph).split("\n")
    for line in lines:
        if not (match := OPTION_LINE.fullmatch(line)):
            sys.exit(f"generate.py: not an option: {line}")
        yield Option(match[1] or "", match[2], match[3] or "", match[4], heading.startswith("Filters"))


def read_command(perfdb: str, name: str) -> Command:
    usage, summary, *rest = ask(perfdb, *name.split(), "--help")
    lists = [text for text in rest if text.startswith(("Options:", "Filters ("))]
    return Command(name, summary, usage.partition("[OPTION...]")[2].strip(),
                   [option for text in lists for option in read_options(text)],
                   [text for text in rest if text not in lists])


def read_program(perfdb: str) -> Program:
    first_words = read_entries(ask(perfdb, "--help"))
    formats = read_entries(ask(perfdb, "export", "--help"))
    names = [name for name in first_words if name != "export"] + [f"export {name}" for name in formats]
    return Program(ask(perfdb, "--version")[0].split()[1], first_words, formats,
                   [read_command(perfdb, name) for name in names])


def roff(text: str) -> str:
    """Keeps dashes and quotes as typed, so that what is copied from the page works."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}
    return re.sub(r"^\.", r"\\&.", "".join(escapes.get(letter, letter) for letter in text), flags=re.MULTILINE)


def man_options(options: Iterable[Option]) -> Iterable[str]:
    for option in options:
        label = ", ".join(rf"\fB{roff(spelling)}\fR" for spelling in option.spellings())
        yield f".TP\n{label}" + (rf" \fI{roff(option.value)}\fR" if option.value else "") + f"\n{roff(option.help)}"


def man_paragraph(text: str) -> str:
    """Indented lines are examples or tables, and stay as they are."""
    return ".PP\n" + re.sub(r"(^ .*(\n .*)*)", r".EX\n\1\n.EE", roff(text), flags=re.MULTILINE)


def man_commands(program: Program) -> Iterable[str]:
    for command in program.commands:
        yield f'.SS "{roff(f"perfdb {command.name} {command.operands}".strip())}"\n{roff(command.summary)}'
        if any(option.is_filter for option in command.options):
            yield "It takes the \\fBFILTERS\\fR."
        yield from man_options(option for option in command.options
                               if not option.is_filter and option not in program.common_options())
        yield from map(man_paragraph, command.details)


def man_parts(program: Program) -> dict[str, Iterable[str]]:
    return {"VERSION": [program.version],
            "COMMON_OPTIONS": man_options(program.common_options()),
            "FILTERS": man_options(option for option in program.all_options() if option.is_filter),
            "COMMANDS": man_commands(program)}


def bash_parts(program: Program) -> dict[str, Iterable[str]]:
    def names(options: list[Option]) -> str:
        return " ".join(f"--{option.name}" for option in options)

    return {"FIRST_WORDS": [" ".join(program.first_words)],
            "FORMATS": [" ".join(program.formats)],
            "COMMON_OPTIONS": [names(program.common_options())],
            "OPTIONS": (f"    '{command.name}') echo '{names(command.options)}' ;;" for command in program.commands),
            "OPERANDS": (f"    '{command.name}') echo {command.completes()} ;;" for command in program.commands),
            "VALUES": dict.fromkeys(f"    {' | '.join(option.spellings())}) echo {option.completes()} ;;"
                                    for option in program.all_options() if option.value)}


def zsh_action(completes: str) -> str:
    if completes.startswith("choices "):
        return f"({completes.removeprefix('choices ')})"
    return {"files": "_files", "folders": "_files -/", "recordings": "_perfdb_recordings", "nothing": " "}[completes]


def zsh_specs(options: list[Option]) -> Iterable[str]:
    for option in options:
        description = re.sub(r"([][:\\])", r"\\\1", option.help)
        value = f":{option.value}:{zsh_action(option.completes())}" if option.value else ""
        for spelling in option.spellings():
            joint = "" if not value else "=" if spelling.startswith("--") else "+"
            yield shlex.quote(f"{'*' if 'repeatable' in option.help else ''}{spelling}{joint}[{description}]{value}")


def zsh_parts(program: Program) -> dict[str, Iterable[str]]:
    def entries(summaries: dict[str, str]) -> Iterable[str]:
        return (f"        {shlex.quote(f'{name}:{summary}')}" for name, summary in summaries.items())

    def case(command: Command) -> str:
        # With a blank action, zsh would offer no options where an operand may stand.
        kind = command.completes()
        operands = (["'*::: : _normal'"] if kind == "commands" else
                    [f"'*: :{zsh_action(kind).strip() or '()'}'"] if command.operands else [])
        return "\n        ".join([f"    '{command.name}') _arguments -s -S : \\"] + [
            f"{spec} \\" for spec in [*zsh_specs(command.options), *operands]] + [";;"])

    return {"FIRST_WORDS": entries(program.first_words),
            "FORMATS": entries(program.formats),
            "COMMON_OPTIONS": (f"        {spec}" for spec in zsh_specs(program.common_options())),
            "COMMANDS": map(case, program.commands)}


def main(perfdb: str, template: str) -> None:
    parts_of = {"perfdb.1.in": man_parts, "perfdb.bash.in": bash_parts, "perfdb.zsh.in": zsh_parts}
    parts = parts_of[Path(template).name](read_program(str(Path(perfdb).resolve())))
    text = re.sub(r"@([A-Z_]+)@", lambda mark: "\n".join(parts[mark[1]]), Path(template).read_text("utf-8"))
    sys.stdout.buffer.write(text.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
