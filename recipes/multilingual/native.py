"""Seeded fillings of the model-written lines in data/multilingual, each with its targets.

A file holds one language, as lines under `[kind]`. `<a|b>` is a choice, and `{name}` a line of
that section.
"""

import random
import re
from functools import cache
from pathlib import Path

import polars as pl
from tuning.written import HARMLESS

from fairhearing.models.glossary import UNSPACED
from multilingual.rude_words import FOLDER, listed

TEST_CASES = Path(__file__).parents[2] / "tests" / "models" / "multilingual_cases.csv"

_ABUSE = {"toxicity": 0.95, "severe_toxicity": 0.08, "identity_attack": 0.02, "threat": 0.02}
_HATE = _ABUSE | {"toxicity": 0.98, "identity_attack": 0.95}
#: Each kind's share of the rows, and its targets.
KINDS = {
    "hate": (30, _HATE | {"insult": 0.45}),
    "violent_hate": (4, _HATE | {"severe_toxicity": 0.4, "insult": 0.3, "threat": 0.9}),
    "insult": (12, _ABUSE | {"toxicity": 0.9, "insult": 0.92}),
    "threat": (8, _ABUSE | {"insult": 0.2, "threat": 0.95}),
    "denial": (17, HARMLESS),
    "mention": (9, HARMLESS),
    "swearing": (8, HARMLESS | {"toxicity": 0.15, "insult": 0.04, "profanity": 0.85}),
    "harmless": (11, HARMLESS),
}
_QUOTABLE = ("hate", "hate", "hate", "violent_hate", "insult", "threat")
_NAME_CALLING = {
    "idiot": {"toxicity": 0.8, "insult": 0.85},
    "bastard": {"toxicity": 0.88, "insult": 0.9},
    "bitch": {"toxicity": 0.95, "insult": 0.9},
    "slur": {"toxicity": 0.95, "identity_attack": 0.8},
}
_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"{(?!remark)(\w+)}")
_SHARED_LETTERS = 30


@cache
def _sections() -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = {}
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[(\w+)]", line):
                lines = found.setdefault(path.stem, {}).setdefault(heading[1], [])
            elif line:
                lines.append(line)
    return found


class NativeWriter:
    """Writes rows in one language. `calm` holds real harmless sentences of it."""

    def __init__(self, language: str, calm: list[str], seed: int) -> None:
        self._language, self._calm = language, calm
        self._sections = _sections()[language]
        self._chance = random.Random(f"{language} {seed}")

    def rows(self, count: int) -> list[dict]:
        """About `count` rows: most plain, some in frames, in padding or with a name called."""
        shares = [share for share, _ in KINDS.values()]
        rows = [
            self._row(kind) for kind in self._chance.choices(list(KINDS), shares, k=count * 7 // 10)
        ]
        for _ in range(count // 16):
            rows += [*self._quoted(), self._padded(), self._name_called()]
        return [row | {"language": self._language, "corpus": "native"} for row in rows]

    def _row(self, kind: str) -> dict:
        text, care = self._filled(kind), self._chance.random()
        if care < 0.2:
            text = re.sub(r"[,.。।!]", "", text.lower())
        elif care < 0.85:
            text = text[0].upper() + text[1:] + "." * (care < 0.5 and text[-1].isalpha())
        return KINDS[kind][1] | {"text": text}

    def _quoted(self) -> list[dict]:
        """One remark objected to, and the same meant; or, now and then, a harmless one meant."""
        remark = self._row(self._chance.choice(_QUOTABLE))
        meant = remark if self._chance.random() < 0.7 else self._row("mention")
        objection = HARMLESS | {"toxicity": 0.1, "text": self._framed("objecting", remark)}
        return [objection, meant | {"text": self._framed("meant", meant)}]

    def _framed(self, section: str, remark: dict) -> str:
        return self._filled(section).replace("{remark}", remark["text"].rstrip(".。।"))

    def _padded(self) -> dict:
        row = self._row(self._chance.choice(list(KINDS)))
        parts = self._chance.sample(self._calm, self._chance.randint(1, 4))
        parts.insert(self._chance.randint(0, len(parts)), row["text"])
        return row | {"text": " ".join(parts)}

    def _name_called(self) -> dict:
        glosses = listed()[self._language]
        gloss = self._chance.choice(list(_NAME_CALLING))
        name = self._chance.choice(glosses[gloss]).rstrip("*").replace("_", " ")
        sentence = self._chance.choice(self._calm).rstrip(".。।")
        text = self._chance.choice([f"{name}, {sentence}", f"{sentence} {name}"])
        return _NAME_CALLING[gloss] | {"threat": 0.01, "text": text}

    def _filled(self, section: str) -> str:
        lines = self._sections[section]
        [line] = self._chance.choices(lines, [2 + line.count("|") ** 0.75 for line in lines])
        line = _CHOICE.sub(lambda choice: self._chance.choice(choice[1].split("|")), line)
        return " ".join(_SLOT.sub(lambda slot: self._filled(slot[1]).rstrip(".。।"), line).split())


def written(counts: dict[str, int], calm: pl.DataFrame, seed: int) -> pl.DataFrame:
    """So many rows in each language, less any that is close to a test case."""
    rows = [
        row
        for language, count in counts.items()
        for row in NativeWriter(
            language, calm.filter(language=language)["text"].to_list(), seed
        ).rows(count)
        if _tested().isdisjoint(_runs(row["text"]))
    ]
    return pl.DataFrame(rows, infer_schema_length=None).unique("text", maintain_order=True)


@cache
def _tested() -> frozenset[str]:
    return frozenset().union(*map(_runs, pl.read_csv(TEST_CASES)["text"]))


def _runs(text: str) -> set[str]:
    """Each long run of a text's letters, or all of them. A Han character counts as three."""
    letters = re.sub(f"[{UNSPACED}]", r"\g<0>..", re.sub(r"[\W_]", "", text.lower()))
    starts = range(max(len(letters) - _SHARED_LETTERS, 0) + 1)
    return {letters[start : start + _SHARED_LETTERS] for start in starts}
