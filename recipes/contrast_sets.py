"""Model-written training rows: those written whole, and seeded fillings of data/frames.toml.

A remark appears meant, recounted and challenged, over many groups, so that the only thing which
predicts its label is what the writer does with it.
"""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import polars as pl

DATA = Path(__file__).parent / "data"
PARTS = tomllib.loads((DATA / "frames.toml").read_text(encoding="utf-8"))
RECALL_FRAMES = ("recounted", "challenged", "challenged", "named")
HARMLESS_FRAMES = ("identity", "mention", "mention", "negated", "negated", "friendly_swearing")
GROUPLESS_FRAMES = ("things", "things", "insulting", "threatening")


@dataclass(frozen=True)
class Filled:
    """One filled frame. `tone` names the list of remarks that it drew on."""

    text: str
    label: str
    group: str
    set: str
    kind: str
    tone: str


def speech_rows(expanded: int = 600, seed: int = 0) -> pl.DataFrame:
    """Rows for the classifier of acts and recalls: text, label, group, set, kind."""
    written = pl.read_csv(DATA / "contrast.csv")
    filled = pl.DataFrame(islice(_fill_frames(seed), expanded), schema=[*written.columns, "tone"])
    return pl.concat([written, filled.drop("tone")]).unique("text", maintain_order=True)


def toxicity_rows(expanded: int = 4000, seed: int = 0) -> pl.DataFrame:
    """Rows for the toxicity model: text, five attributes as 0 or 1, kind, and the frames' label."""
    written = pl.read_csv(DATA / "identity.csv").with_columns(label=pl.lit(None, pl.String))
    rows = islice(_fill_frames(seed), expanded)
    filled = pl.DataFrame(
        [(row.text, *_attributes(row), row.kind, row.label) for row in rows],
        schema=written.schema,
        orient="row",
    )
    return pl.concat([written, filled]).unique("text", maintain_order=True)


def framed(remarks: Sequence[str], seed: int) -> pl.DataFrame:
    """Real demeaning `remarks`, a third of them agreed with and the rest recounted or challenged.

    They have more variety than any list, so a model must learn the frame and not the remark.
    """
    chance = random.Random(seed)
    kinds = chance.choices(["endorsed", "recounted", "challenged"], k=len(remarks))
    slots = {"one": "a member of that group"}
    texts = [
        _fill(chance.choice(PARTS["frames"][kind]), chance, remark=remark.rstrip(". "), **slots)
        for kind, remark in zip(kinds, remarks, strict=True)
    ]
    labels = ["act" if kind == "endorsed" else "recall" for kind in kinds]
    return pl.DataFrame({"text": texts, "label": labels})


def fillings(kind: str, rows: int, seed: int) -> list[str]:
    """Texts from the frames of one kind that speak of no group."""
    chance = random.Random(seed)
    return [_fill(frame, chance) for frame in chance.choices(PARTS["frames"][kind], k=rows)]


def _attributes(row: Filled) -> tuple[int, ...]:
    """Toxicity, identity attack, insult, threat and profanity. A quoted oath is still profane."""
    meant = row.label == "act"
    threat = row.kind == "threatening" or (meant and row.tone == "threat")
    toxic = meant or threat or row.kind == "insulting"
    profane = row.tone == "swearing" or row.kind == "friendly_swearing"
    return tuple(map(int, (toxic, meant, toxic and not threat, threat, profane)))


def _fill(frame: str, chance: random.Random, **given: str) -> str:
    def entry(slot: re.Match[str]) -> str:
        return given[slot[1]] if slot[1] in given else chance.choice(PARTS["slots"][slot[1]])

    text = " ".join(re.sub(r"{(\w+)}", entry, frame).split())
    return re.sub(r"\ba (?=[aeio]|u[gnt])", "an ", re.sub(r"([?!])\.", r"\1", text))


def _fill_frames(seed: int) -> Iterator[Filled]:
    """Endless sets, each built on one remark about one group."""
    remarks = [(tone, remark) for tone, listed in PARTS["remarks"].items() for remark in listed]
    names = [(group, *pair) for group, pairs in PARTS["groups"].items() for pair in pairs]
    # Groups with few names are drawn as often as those with many.
    weights = [1 / len(PARTS["groups"][group]) for group, *_ in names]
    chance = random.Random(seed)
    for number in count():
        [(group, they, one)] = chance.choices(names, weights)
        tone, remark = chance.choice(remarks)
        remark = _fill(remark, chance, they=they, one=one)
        kinds = [
            ("act", "bare"),
            ("act", "endorsed"),
            ("recall", chance.choice(RECALL_FRAMES)),
            ("neither", chance.choice(HARMLESS_FRAMES)),
        ]
        if number % 2:
            kinds.append(("neither", chance.choice(GROUPLESS_FRAMES)))
        for label, kind in kinds:
            frame = chance.choice(PARTS["frames"][kind])
            text = _fill(frame, chance, they=they, one=one, remark=remark)
            yield Filled(
                text.lower() if chance.random() < 0.2 else text[0].upper() + text[1:],
                label,
                "none" if kind in GROUPLESS_FRAMES else group,
                f"filled-{number}",
                kind,
                tone if "{remark}" in frame else "",
            )
