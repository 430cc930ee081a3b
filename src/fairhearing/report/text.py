"""Users' text, made safe to show."""

import re

# Controls (but tab and line feed), surrogates and XML's non-characters.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# Embeddings, overrides and isolates. One that is left open reorders the rest of its line.
_DIRECTION = re.compile("[\u202a-\u202e\u2066-\u2069]")


def as_typed(text: str) -> str:
    """The text with its line breaks and direction marks, for a box that holds nothing else.

    Each character that would command a terminal or break a page becomes a visible mark.
    """
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", _LINE_BREAK.sub("\n", text))


def printable(text: str) -> str:
    """The text as typed, less the direction marks that could reorder the words around it."""
    return _DIRECTION.sub("", as_typed(text))


def one_line(text: str) -> str:
    """The printable text, with a space for each line break."""
    return printable(text).replace("\n", " ")


def shorten(text: str, limit: int) -> str:
    """The text on one printable line of at most `limit` characters."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
