"""Where a comment's sentences are."""

import re

from fairhearing.text.words import UNSPACED

#: Beyond this many, neighbouring sentences share a span, which bounds the work of one request.
MOST_SPANS = 100

_CLOSERS = "\"'”’»)\\]」』）】》"
_BREAK = re.compile(
    rf"(?<=[.!?…؟۔])[{_CLOSERS}“«]*(\s+)"  # German closes a quotation with “ or «.
    r"|(\n\s*)"
    # These need no space after them. In Japanese, と carries a sentence on past its quotation.
    rf"|(?<![。！？])[。！？｡।॥][。！？!?]*+(?:[{_CLOSERS}]++(?!と|って)|(?![{_CLOSERS}]))()"
    rf"|(?<=[{UNSPACED}])[!?]++(?=\w)()"
)
_ABBREVIATION = re.compile(r"\b(?:mrs?|ms|dr|prof|st|vs|e\.g|i\.e|u\.s)\.$", re.IGNORECASE)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's start and end, in characters, without the space around it."""
    pieces, start = [], 0
    for found in _BREAK.finditer(text):
        end = found.start(found.lastindex or 0)
        if not _ABBREVIATION.search(text, max(start, end - 6), end):
            pieces.append((start, end))
            start = found.end()
    pieces.append((start, len(text)))
    spans = []
    for start, end in pieces:
        if sentence := text[start:end].strip():
            first = text.index(sentence[0], start)
            spans.append((first, first + len(sentence)))
    size = max(1, -(-len(spans) // MOST_SPANS))
    return [(spans[at][0], spans[at : at + size][-1][1]) for at in range(0, len(spans), size)]


def utf16_length(text: str) -> int:
    """A length as Perspective and JavaScript count it, in which an emoji is two."""
    return len(text.encode("utf-16-le")) // 2
