"""Places in a text, and the patterns that find them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# One character for one, so that a place in the plain text is the same place in the original.
_PLAIN = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Span:
    """Characters `start` to `end` of a text, counted in code points."""

    text: str
    start: int
    end: int


def whole_words(*patterns: str) -> re.Pattern[str]:
    """Match any of `patterns` as whole words, in any case, however people space and punctuate.

    In a pattern, an apostrophe may be left out, and ` ~ ` skips a few words of one sentence.
    """
    either = "|".join(patterns).replace("'", "'?").replace(" ~ ", r"\b[^.!?]{1,40}?\b")
    return re.compile(r"(?<!\w)(?:" + either.replace(" ", r"[\s,-]{1,3}") + r")(?!\w)", re.I)


def find_spans(pattern: re.Pattern[str], text: str) -> list[Span]:
    """Each match of `pattern`, with curly quotes read as straight ones."""
    found = pattern.finditer(text.translate(_PLAIN))
    return [Span(text[match.start() : match.end()], *match.span()) for match in found]


def outermost(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, without those that lie inside another."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.end > kept[-1].end:
            kept.append(span)
    return kept
