"""No public name, argument, flag, route or JSON key may disappear.

Run this file with Python to add what is new to `surface.txt`. Never take a line out of it.
"""

import inspect
import json
import runpy
import tempfile
from contextlib import chdir
from dataclasses import fields, is_dataclass
from pathlib import Path
from shutil import copytree

from starlette.testclient import TestClient
from typer.testing import CliRunner

from fairhearing.cli.app import build_app
from fairhearing.moderators.loading import installed_kinds
from fairhearing.web.moderation.app import moderation_app

ROOT = Path(__file__).parents[2]
RECORDED = Path(__file__).with_name("surface.txt")
REFERENCE = runpy.run_path(str(ROOT / "docs" / "reference" / "build.py"))

COMMANDS = """
audit comments.csv --by community --truth community --positive work --out run
choose run --truth harmful --budget 20%
score comments.csv -m panel:tcc -m panel:civil --out scores.csv
agree scores.csv --columns tcc,civil --positive >=0.5
transfer scores.csv --from column:tcc --to column:civil
align ratings.csv -m panel:tcc -m panel:cad --gold Newcomers --by community --shuffles 20
sample run --size 12 --out sample.csv
study init sample.csv --out study
study status study
study export study --out exported.csv
classify sample.csv --model acts:small --out classified.csv
probe -m panel:tcc
explain idiot -m toxicity --method deletion
train comments.csv --label community --positive gaming --out model
compare comments.csv --label community --model tfidf --folds 2
guard Mary John
simulate --runs 2 --set tick_limit=5
moderators
fetch panel
"""
REQUESTS = {
    "/v1alpha1/comments:analyze": {
        "comment": {"text": "Hi"},
        "requestedAttributes": {"INSULT": {}},
    },
    "/v1/moderations": {"input": "Hi"},
    "/v1/hearing": {"text": "You idiot", "explain": True},
}
#: Keys that are the examples' moderators, groups and labels, where a user has their own.
NAMED_BY_THE_INPUT = {
    *("ahsd", "cad", "civil", "edos", "hatexplain", "mhs", "tcc"),
    *("Newcomers", "Regulars", "Volunteers"),
    *("gaming", "town", "work", "yes", "no"),
}


def keys(value, path):
    """The path of every key in some JSON."""
    if isinstance(value, dict):
        for key, entry in value.items():
            inner = f"{path}.{'*' if key in NAMED_BY_THE_INPUT else key}"
            yield inner
            yield from keys(entry, inner)
    elif isinstance(value, list):
        for entry in value:
            yield from keys(entry, f"{path}[]")


def arguments(name, function):
    """Each argument; with its place, where callers can pass it by place."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        by_place = f" at {place}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"python {name}({each.name}{by_place})"


def python_surface():
    for name, value in REFERENCE["public_names"]():
        yield f"python {name}"
        if inspect.isfunction(value):
            yield from arguments(name, value)
        elif inspect.isclass(value):
            for own, method in REFERENCE["methods"](value):
                yield from arguments(f"{name}.{own}", method)
        if is_dataclass(value):
            yield from (f"python {name}.{f.name}" for f in fields(value) if f.name[0] != "_")
    yield from (
        f"kind {kind}" for kind, entry in installed_kinds().items() if "fairhearing" in entry.module
    )


def command_surface():
    for path, command in REFERENCE["commands"]():
        yield f"command {path}"
        for each in command.params:
            flags = [flag for flag in (*each.opts, *each.secondary_opts) if flag.startswith("-")]
            yield from (f"command {path} {flag}" for flag in flags)
    app = build_app()
    with tempfile.TemporaryDirectory() as folder, chdir(copytree(ROOT / "examples", f"{folder}/e")):
        for words in map(str.split, COMMANDS.strip().splitlines()):
            done = CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False)
            assert done.exit_code in (0, 1), done.stderr
            name = " ".join(words[: 2 if words[0] == "study" else 1])
            yield from keys(json.loads(done.stdout), f"json {name} ")


def server_surface():
    client = TestClient(moderation_app())
    paths = ("/", "/docs", "/openapi.json", "/health", "/metrics", "/$discovery/rest", "/batch")
    for path in (*paths, "/v1alpha1/comments:suggestscore", *REQUESTS):
        if client.get(path).status_code != 404:
            yield f"route {path}"
    yield from keys(client.get("/health").json(), "json /health ")
    for path, body in REQUESTS.items():
        yield from keys(client.post(path, json=body).json(), f"json {path} ")


def surface():
    return {*python_surface(), *command_surface(), *server_surface()}


def test_nothing_public_has_disappeared():
    assert set(RECORDED.read_text("utf-8").splitlines()) - surface() == set()


if __name__ == "__main__":
    RECORDED.touch()
    lines = sorted({*RECORDED.read_text("utf-8").splitlines(), *surface()})
    RECORDED.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
