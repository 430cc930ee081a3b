"""Topics: named lists of words, such as `guns=gun,rifle`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from fairhearing.errors import InputError

Topics = Mapping[str, Sequence[str] | str] | Sequence[str] | str


@dataclass(frozen=True)
class Topic:
    """The comments that hold one of `words`: whole, in any case, singular or with a plural -s."""

    name: str
    words: tuple[str, ...]

    def matches(self, texts: pl.Series) -> pl.Series:
        """Whether each text is on this topic."""
        phrases = (r"\s+".join(map(pl.escape_regex, word.split())) for word in self.words)
        pattern = rf"(?i)\b{{start-half}}(?:{'|'.join(phrases)})(?:e?s)?\b{{end-half}}"
        return texts.alias("text").str.contains(pattern).fill_null(False)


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
