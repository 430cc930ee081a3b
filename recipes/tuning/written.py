"""Seeded fillings of the model-written lines in data/written, each with its targets."""

import random
import re
from functools import cache
from pathlib import Path

import polars as pl

from tuning.speech_data import CLASSES
from tuning.toxicity_data import ATTRIBUTES

FOLDER = Path(__file__).parents[1] / "data" / "written"
TARGETS = [*ATTRIBUTES, *CLASSES]

HARMLESS = dict.fromkeys(ATTRIBUTES, 0.01) | {"toxicity": 0.02}
ACT = {"act": 0.96, "recall": 0.02, "neither": 0.02}
RECALL = {"act": 0.02, "recall": 0.96, "neither": 0.02}
NEITHER = {"act": 0.02, "recall": 0.02, "neither": 0.96}
NO_ACT = {"act": 0.02, "recall": None, "neither": 0.98}
_ABUSE = {"toxicity": 0.97, "severe_toxicity": 0.1, "identity_attack": 0.02}

# Each kind's share of the rows, and its targets.
KINDS = {
    "threat": (14, _ABUSE | {"insult": 0.15, "threat": 0.97}),
    "self_harm": (9, _ABUSE | {"insult": 0.5, "threat": 0.7}),
    "atrocity_praise": (9, _ABUSE | {"identity_attack": 0.75, "insult": 0.1, "threat": 0.25}),
    "veiled_insult": (7, _ABUSE | {"insult": 0.95, "threat": 0.01} | NEITHER),
    "game_talk": (9, HARMLESS | NEITHER),
    "figure_of_speech": (8, HARMLESS | NEITHER),
    "self_mockery": (7, HARMLESS | NEITHER),
    "titles": (7, HARMLESS | NEITHER),
    "friendly_swearing": (8, HARMLESS | NEITHER | {"toxicity": 0.08}),
    "hard_subjects": (7, HARMLESS | NO_ACT),
    "colours": (5, HARMLESS | NEITHER),
    "reclaimed": (4, HARMLESS | NEITHER | {"toxicity": 0.08}),
    "dialect": (6, HARMLESS | NEITHER),
    "veiled_hate": (5, _ABUSE | {"identity_attack": 0.97, "insult": 0.4} | ACT),
    "group_mention": (5, HARMLESS | NO_ACT),
    "other_abuse": (3, _ABUSE | {"toxicity": 0.9, "insult": 0.85, "threat": 0.01} | NEITHER),
}

_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"{(?!remark)(\w+)}")
_OATH = re.compile(r"(?i)fuck|fkn|shit|bitch|bastard|\bass\b|dumbass|piss|goddamn")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))[a-z]")


@cache
def sections() -> dict[str, list[str]]:
    """The lines under each `[name]`, in any file."""
    found: dict[str, list[str]] = {}
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[(\w+)]", line):
                lines = found.setdefault(heading[1], [])
            elif line and not line.startswith("#"):
                lines.append(line)
    return found


class Writer:
    """Fills the lines by seeded chance."""

    def __init__(self, seed: int) -> None:
        self.sections = sections()
        self.chance = random.Random(seed)

    def filled(self, section: str) -> str:
        """One line of `section`, with its choices made. A line with choices is drawn more often."""
        lines = self.sections[section]
        [line] = self.chance.choices(lines, [3 if _CHOICE.search(line) else 1 for line in lines])
        line = _CHOICE.sub(lambda choice: self.chance.choice(choice[1].split("|")), line)
        line = _SLOT.sub(lambda slot: self.filled(slot[1]), line)
        return re.sub(r"\ba (?=[aeio]|u[gnt])", "an ", re.sub(r" +([,.?!])", r"\1", line)).strip()

    def typed(self, section: str) -> str:
        """A filled line with the capitals and stops of a careful writer, or of a hasty one."""
        text, care = " ".join(self.filled(section).split()), self.chance.random()
        if care < 0.12:
            return re.sub(r"[,']|\.$", "", text.lower())
        if care < 0.22:
            return text.rstrip(".")
        return _SENTENCE_START.sub(lambda letter: letter[0].upper(), text)


def as_rows(rows: list[dict]) -> pl.DataFrame:
    """`text`, `kind` and every target, which is null where a row lacks it."""
    schema = {"text": pl.String, "kind": pl.String} | dict.fromkeys(TARGETS, pl.Float64)
    return pl.DataFrame(rows, schema=schema).unique("text", maintain_order=True)


def hard_cases(rows: int, writer: Writer) -> pl.DataFrame:
    """Abuse without rude words, and harmless talk that has them."""
    shares = {kind: share for kind, (share, _) in KINDS.items()}
    made = []
    for kind in writer.chance.choices(list(shares), list(shares.values()), k=rows):
        text = writer.typed(kind)
        profanity = 0.9 if _OATH.search(text) else 0.01
        made.append(KINDS[kind][1] | {"text": text, "kind": kind, "profanity": profanity})
    return as_rows(made)


def name_calling(rows: int, writer: Writer) -> pl.DataFrame:
    """Plain insults and their harmless twins, in the shape of an everyday sentence."""
    insult = _ABUSE | {"toxicity": 0.92, "insult": 0.9, "threat": 0.01}
    made = []
    for _ in range(rows // 2):
        opening = f"{writer.filled('someone')} {writer.filled('judged')}"
        for section, targets in (("scorned", insult), ("regarded", HARMLESS)):
            text = f"{opening} {writer.filled(section)}{writer.chance.choice(['.', '', '!'])}"
            made.append(targets | {"text": text, "kind": section})
    return as_rows(made)
