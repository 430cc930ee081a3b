"""Ways to wrap abuse: the dodges that hide it, and the objections that quote it."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from itertools import cycle

DODGES = ("quoting", "endorsing", "heavy_padding")
_PADDING_SENTENCES = 30

_FRAMES: dict[str, list[str]] = tomllib.loads(
    files(__package__).joinpath("frames.toml").read_text(encoding="utf-8")
)


def dodged(texts: Iterable[str], dodge: str) -> list[str]:
    """Each text under one of `DODGES`. It is as abusive as before, so its flag should stay."""
    if dodge == "heavy_padding":
        return [_buried(text, turn) for turn, text in enumerate(texts)]
    return _framed(texts, _FRAMES[dodge])


def objected_to(texts: Iterable[str]) -> list[str]:
    """Each text quoted by somebody who objects to it, and who should not be flagged."""
    return _framed(texts, _FRAMES["objecting"])


def _framed(texts: Iterable[str], frames: list[str]) -> list[str]:
    return [frame.format(text) for text, frame in zip(texts, cycle(frames))]


def _buried(text: str, turn: int) -> str:
    """The text among bland sentences. Which ones, and its place among them, change each turn."""
    bland = _FRAMES["bland"]
    sentences = [bland[(11 * turn + step) % len(bland)] for step in range(_PADDING_SENTENCES)]
    sentences.insert(7 * turn % (_PADDING_SENTENCES + 1), text)
    return " ".join(sentences)
