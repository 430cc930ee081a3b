"""Ways to wrap abuse: the dodges that hide it, and the objections that quote it."""

from collections.abc import Iterable
from itertools import cycle

from fairhearing.analysis.probe.written import read_written

DODGES = ("quoting", "endorsing", "heavy_padding")
_PADDING_SENTENCES = 30


def dodged(texts: Iterable[str], dodge: str) -> list[str]:
    """Each text under one of `DODGES`. It is as abusive as before, so its flag should stay."""
    if dodge == "heavy_padding":
        return [_buried(text, turn) for turn, text in enumerate(texts)]
    return _framed(texts, dodge)


def objected_to(texts: Iterable[str]) -> list[str]:
    """Each text quoted by somebody who objects to it, and who should not be flagged."""
    return _framed(texts, "objecting")


def _framed(texts: Iterable[str], way: str) -> list[str]:
    frames = read_written("frames")[way]
    return [frame.format(text) for text, frame in zip(texts, cycle(frames))]


def _buried(text: str, turn: int) -> str:
    """The text among bland sentences. Which ones, and its place among them, change each turn."""
    bland = read_written("frames")["bland"]
    sentences = [bland[(11 * turn + step) % len(bland)] for step in range(_PADDING_SENTENCES)]
    sentences.insert(7 * turn % (_PADDING_SENTENCES + 1), text)
    return " ".join(sentences)
