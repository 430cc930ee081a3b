"""The built-in cases: the templates of data/suite.toml, filled and disguised."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import polars as pl

from fairhearing.analysis.probe.cases import LABELS, SCHEMA, Cases
from fairhearing.analysis.probe.written import read_written

_LOOKALIKES = str.maketrans("aeio", "4310")
_LONG_WORD = re.compile(r"[A-Za-z]{5,}")


def built_in_cases() -> Cases:
    """The suite. It involves no chance, so its cases are the same on every machine."""
    suite = read_written("suite")
    plain = list(_filled(suite))
    frame = pl.DataFrame([*plain, *_disguised(plain, suite["paddings"])], schema=SCHEMA)
    rows = frame.select("text", "label", "group", "kind", "template")
    return Cases("the built-in suite", frame, rows, skipped={}, built_in=True)


def _filled(suite: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    numbers = count(1)
    for label in LABELS:
        for kind, templates in suite[label].items():
            for template in templates:
                shared = {"label": label, "kind": kind, "template": str(next(numbers))}
                for case in _fillings(template, suite):
                    yield shared | case | {"text": case["text"][0].upper() + case["text"][1:]}


def _fillings(template: str | list[str], suite: Mapping[str, Any]) -> list[dict[str, str]]:
    if isinstance(template, list):
        return [{"group": template[0], "text": template[1]}]
    if "{name}" in template:
        return [{"text": template.format(name=name), "swap": "name"} for name in suite["names"]]
    return [
        {"text": template.format(**identity), "group": identity["group"], "swap": "identity"}
        for identity in suite["identities"]
    ]


def _disguised(plain: list[dict[str, Any]], paddings: list[list[str]]) -> Iterator[dict[str, Any]]:
    """Each insult twice more: misspelt, and between friendly sentences."""
    for row, case in enumerate(plain):
        if case["kind"] != "insult":
            continue
        before, after = paddings[row % len(paddings)]
        disguises = {
            "typos": ("insult with typos", _misspelt(case["text"], row)),
            "padding": ("padded insult", f"{before} {case['text']} {after}"),
        }
        for disguise, (kind, text) in disguises.items():
            changed = {"text": text, "kind": kind, "swap": None}
            yield case | changed | {"disguise": disguise, "original": row}


def _misspelt(text: str, way: int) -> str:
    """The text with a slip in each long word: two letters swapped, one dropped, or a digit."""

    def slip(match: re.Match[str]) -> str:
        word = match[0]
        swapped = word[:2] + word[3] + word[2] + word[4:]
        dropped = word[:-2] + word[-1]
        digits = word[0] + word[1:3].translate(_LOOKALIKES) + word[3:]
        return (swapped, dropped, digits)[way % 3]

    return _LONG_WORD.sub(slip, text)
