"""Write the reference pages from the source: `make reference`."""

import inspect
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from fairhearing.cli.app import build_app

PUBLIC_MODULES = ("fairhearing", "fairhearing.guard", "fairhearing.society")
#: All that a moderator of your own needs; the rest of that package is internal.
MODERATOR_NAMES = ("Moderator", "Batch", "Scores", "Spec", "Traits")

COMMANDS_OPENING = """# Commands

Made from the source by `make reference`. Results go to standard output; progress and warnings go to
standard error. Column names match whatever their case.

| Exit code | Meaning |
|---|---|
| 0 | Success |
| 1 | `guard` blocked, or a check or limit that you asked for failed |
| 2 | Bad input, with one message that names the cause and the cure |
| 3 | The work finished, with some scores missing |
| 130, 141 | Interrupted; the output's reader closed it |
"""
PYTHON_OPENING = """# Python API

Made from the source by `make reference`. The names on this page, the commands with their flags and
JSON keys, and the moderation server's routes are the public surface: a program that uses them keeps
working in every later release. Everything else is internal.

Each function takes a path, a list, or a Polars or pandas frame. Each result is a frozen dataclass
with `to_dict()`, `table(name)` for one of its fields as a flat frame, and a notebook display.
"""


def commands(group=None, path="fairhearing"):
    """Every command, by the words that call it."""
    for name, command in (group or get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def public_names():
    """Every public object, by its full name."""
    listed = {module: import_module(module).__all__ for module in PUBLIC_MODULES}
    for module, names in (listed | {"fairhearing.moderators": MODERATOR_NAMES}).items():
        for name in sorted(names):
            yield f"{module}.{name}", getattr(import_module(module), name)


def methods(kind):
    """A class's own public methods."""
    for name in vars(kind):
        if not name.startswith("_") and callable(getattr(kind, name, None)):
            yield name, getattr(kind, name)


def call(name, function):
    """A signature without its annotations, which would bury the names."""
    bare = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return f"{name}{inspect.Signature(bare)}"


def commands_page():
    lines = [COMMANDS_OPENING]
    for path, command in commands():
        lines += [f"## `{path}`\n", inspect.cleandoc(command.help) + "\n"]
        lines += ["| Argument | Meaning | Default |", "|---|---|---|"]
        for each in command.params:
            flags = [*each.opts, *each.secondary_opts] if each.opts[0].startswith("-") else []
            words = " ".join(filter(None, [", ".join(flags), each.metavar])) or each.name.upper()
            unset = each.default is None or isinstance(each.default, bool)
            default = "required" if each.required else "" if unset else f"`{each.default}`"
            cells = (f"`{words}`", each.help or "", default)
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


def python_page():
    lines = [PYTHON_OPENING]
    for name, value in public_names():
        lines.append(f"## `{name}`\n")
        if not callable(value):
            lines.append(f"`{value!r}`\n")
            continue
        if inspect.isfunction(value):
            lines.append(f"`{call(name.rpartition('.')[2], value)}`\n")
        lines.append(re.sub(r"(?m)^    (\w+): ", r"- `\1`: ", inspect.getdoc(value)) + "\n")
        if is_dataclass(value):
            listed = [f"`{each.name}`" for each in fields(value) if not each.name.startswith("_")]
            lines.append(f"Fields: {', '.join(listed)}.\n")
        if inspect.isclass(value):
            for own, method in methods(value):
                summary = (inspect.getdoc(method) or "").partition("\n")[0]
                lines.append(f"- `{call(own, method)}`: {summary}\n")
    return "\n".join(lines)


PAGES = {"commands.md": commands_page, "python.md": python_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), "utf-8", newline="\n")
