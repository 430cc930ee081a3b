"""Topics: named lists of words, such as `guns=gun,rifle`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from fairhearing.errors import InputError
from fairhearing.text.spans import Span, find_spans
from fairhearing.text.words import HANGUL, UNSPACED, is_unspaced

Topics = Mapping[str, Sequence[str] | str] | Sequence[str] | str

_APOSTROPHE = "['’]"


@dataclass(frozen=True)
class Topic:
    """The comments that hold one of `words`: whole, in any case, singular or with a plural -s."""

    name: str
    words: tuple[str, ...]
    #: For a built-in theme, where it is common: in an `act`, in a `recall`, or in `both`.
    typical_of: str | None = None

    def matches(self, texts: pl.Series) -> pl.Series:
        """Whether each text is on this topic."""
        edges = rf"(?:\b{{start-half}}|[{UNSPACED}])", rf"(?:\b{{end-half}}|[{UNSPACED}{HANGUL}])"
        pattern = self._pattern(pl.escape_regex, *edges)
        return texts.alias("text").str.contains(pattern).fill_null(False)

    def spans(self, text: str) -> list[Span]:
        """Where a text touches this topic."""
        edges = rf"(?<![^\W{UNSPACED}])", rf"(?![^\W{UNSPACED}{HANGUL}])"
        return find_spans(re.compile(self._pattern(re.escape, *edges)), text)

    def _pattern(self, escape: Callable[[str], str], start: str, end: str) -> str:
        """Any of the words, between a word's `start` and `end` where its script shows them."""
        by_edges: dict[tuple[str, str], list[str]] = {}
        for word in sorted(self.words, key=len, reverse=True):
            edges = (
                "" if is_unspaced(word) else start,
                "" if is_unspaced(word[-1]) else f"(?:e?s)?{end}",
            )
            by_edges.setdefault(edges, []).append(r"\s+".join(map(escape, word.split())))
        either = (f"{a}(?:{'|'.join(words)}){b}" for (a, b), words in by_edges.items())
        return "(?i)" + re.sub(_APOSTROPHE, _APOSTROPHE, "|".join(either))


def parse_topics(topics: Topics, noun: str = "topic") -> list[Topic]:
    """Read `NAME=WORD,WORD` strings, or a mapping of names to words. A bare word names itself."""
    pairs: Iterable[tuple[str, Sequence[str] | str]]
    if isinstance(topics, Mapping):
        pairs = topics.items()
    else:
        parts = [
            entry.partition("=") for entry in ([topics] if isinstance(topics, str) else topics)
        ]
        pairs = [(name, words if equals else name) for name, equals, words in parts]
    parsed: dict[str, Topic] = {}
    for name, listed in pairs:
        words = listed.split(",") if isinstance(listed, str) else listed
        topic = Topic(name.strip(), tuple(word.strip() for word in words if word.strip()))
        if not topic.name or not topic.words:
            raise InputError(
                f"The {noun} {name!r} needs a name and some words. Write it as guns=gun,rifle."
            )
        if topic.name in parsed:
            raise InputError(f"Two {noun}s are named {topic.name!r}. Rename one, or join them.")
        parsed[topic.name] = topic
    return list(parsed.values())
