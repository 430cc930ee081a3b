"""Topics: named lists of words, such as `guns=gun,rifle`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from fairhearing.errors import InputError
from fairhearing.text.spans import Span, find_spans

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
        pattern = rf"(?i)\b{{start-half}}{self._phrases(pl.escape_regex)}\b{{end-half}}"
        return texts.alias("text").str.contains(pattern).fill_null(False)

    def spans(self, text: str) -> list[Span]:
        """Where a text touches this topic."""
        return find_spans(re.compile(rf"(?i)(?<!\w){self._phrases(re.escape)}(?!\w)"), text)

    def _phrases(self, escape: Callable[[str], str]) -> str:
        longest_first = sorted(self.words, key=len, reverse=True)
        either = "|".join(r"\s+".join(map(escape, word.split())) for word in longest_first)
        return f"(?:{re.sub(_APOSTROPHE, _APOSTROPHE, either)})(?:e?s)?"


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
