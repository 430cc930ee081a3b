"""The 13 kinds of microaggression (Williams et al. 2021), and the wording that points to each."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from fairhearing.text.spans import Span, find_spans, outermost, whole_words

# What each cue that matches adds to its kind. `data/kinds.toml` describes the three sorts.
_WEIGHTS = {"phrases": 4, "words": 2, "hints": 1}
# How many characters may lie between a word and the group that it is about.
_NEAR = 40


@dataclass(frozen=True)
class Cue:
    """A pattern that speaks for a kind."""

    pattern: re.Pattern[str]
    weight: int
    needs_group: bool

    def spans(self, text: str, groups: Sequence[Span]) -> list[Span]:
        """Where the cue counts, in a text that names groups at `groups`."""
        return [
            span
            for span in find_spans(self.pattern, text)
            if not self.needs_group
            or any(max(span.start - near.end, near.start - span.end) <= _NEAR for near in groups)
        ]


@dataclass(frozen=True)
class KindOfAct:
    """A kind of microaggression."""

    name: str
    #: Ends the sentence "Such a remark can be heard as saying that ...".
    heard_as: str
    cues: Sequence[Cue]


@dataclass(frozen=True)
class Evidence:
    """The cues of one kind that a text holds."""

    strength: int
    spans: list[Span]


def find_cues(text: str) -> dict[str, Evidence]:
    """The evidence for each kind, in the order of `kinds`."""
    group, by_name = _rules()
    groups = find_spans(group, text)
    evidence = {}
    for name, kind in by_name.items():
        found = [(cue.weight, spans) for cue in kind.cues if (spans := cue.spans(text, groups))]
        strength = sum(weight for weight, _ in found)
        evidence[name] = Evidence(strength, outermost(span for _, at in found for span in at))
    return evidence


def kinds() -> Mapping[str, KindOfAct]:
    """The 13 kinds by name."""
    return _rules()[1]


@cache
def _rules() -> tuple[re.Pattern[str], dict[str, KindOfAct]]:
    listed = files("fairhearing.speech").joinpath("data/kinds.toml").read_text("utf-8")
    rules = tomllib.loads(listed)

    def expanded(pattern: str) -> str:
        return re.sub(
            r"<(\w+)>", lambda term: expanded(f"(?:{'|'.join(rules['terms'][term[1]])})"), pattern
        )

    by_name = {}
    for kind in rules["kind"]:
        cues = [
            Cue(whole_words(expanded(pattern)), weight, needs_group=sort == "words")
            for sort, weight in _WEIGHTS.items()
            for pattern in kind.get(sort, [])
        ]
        by_name[kind["name"]] = KindOfAct(kind["name"], kind["heard_as"], cues)
    return whole_words(expanded("<group>")), by_name
