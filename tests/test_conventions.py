"""Rules of the source that no linter knows."""

import ast
import re
from collections import Counter
from pathlib import Path

from typer.main import get_command

import fairhearing
from fairhearing.cli.app import build_app
from fairhearing.cli.options import as_flag

PACKAGE = Path(fairhearing.__file__).parent
TREES = {
    path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")
}


def nodes(kind, *, outside=None):
    for path, tree in TREES.items():
        if path.parts[0] != outside:
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def flags(command):
    for each in command.params:
        yield from (*each.opts, *each.secondary_opts)
    for inner in getattr(command, "commands", {}).values():
        yield from flags(inner)


def test_no_class_name_is_used_twice():
    names = Counter(node.name for _, node in nodes(ast.ClassDef) if node.name[0] != "_")
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_command_line_names_a_flag():
    """A whole command that is printed for pasting may have flags, and so may another program."""
    pasted = {
        id(part)
        for _, node in nodes((ast.Call, ast.JoinedStr, ast.Constant))
        if re.match(r"Command\.of\(|f?['\"].*(fairhearing [a-z]+ |yt-dlp)", ast.unparse(node))
        for part in ast.walk(node)
    }
    named = [
        (str(path), node.value)
        for path, node in nodes(ast.Constant, outside="cli")
        if re.search(r"(?<![\w(-])--[a-z]{2}", str(node.value)) and id(node) not in pasted
    ]
    assert named == []


def test_each_option_that_a_message_names_has_its_flag():
    known = set(flags(get_command(build_app())))
    names = {
        node.args[0].value
        for _, node in nodes(ast.Call)
        if ast.unparse(node.func) == "option" and isinstance(node.args[0], ast.Constant)
    }
    assert len(names) > 20
    assert [n for n in names if not known & {as_flag(n, True), as_flag(n, False)}] == []
