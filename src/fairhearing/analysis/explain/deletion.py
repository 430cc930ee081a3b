"""Word attributions for any moderator: how far does the score fall when a word is left out?"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

#: A longer text is explained in this many runs of words, which bounds the texts to be scored.
MOST_DELETIONS = 120

# macOS stores an accent as a mark of its own, which `\w` leaves out.
_LETTERS = r"\w[\w\u0300-\u036f]*"
_WORD = re.compile(rf"{_LETTERS}(?:['’*-]+{_LETTERS})*|[^\w\s\x00-\x7f’‘“”–—…]")


@dataclass(frozen=True)
class Attribution:
    """What characters `start` to `end` add to a score; None where that could not be had."""

    word: str
    start: int
    end: int
    weight: float | None


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word or emoji starts and ends."""
    return [match.span() for match in _WORD.finditer(text)]


class Deletions:
    """A text, then a copy of it without each word, and what their scores say of the words."""

    def __init__(self, text: str, most: int = MOST_DELETIONS) -> None:
        words = word_spans(text)
        size = max(1, -(-len(words) // most))
        runs = [words[first : first + size] for first in range(0, len(words), size)]
        self._spans = [(run[0][0], run[-1][1]) for run in runs]
        # A moderator is never given an empty text, so a lone word leaves a full stop behind.
        variants = [(text[:start] + text[end:]).strip() or "." for start, end in self._spans]
        self.texts = [text, *variants]

    def attributions(self, scores: NDArray[np.float64]) -> list[Attribution]:
        """Each word's weight, from a score for each of `texts`."""
        falls = scores[0] - scores[1:]
        return [
            Attribution(
                self.texts[0][start:end], start, end, None if np.isnan(fall) else float(fall)
            )
            for (start, end), fall in zip(self._spans, falls, strict=True)
        ]


def delete_words(
    text: str, score: Callable[[list[str]], NDArray[np.float64]], most: int = MOST_DELETIONS
) -> list[Attribution]:
    """Each word's weight: the text's score, less its score without the word."""
    deletions = Deletions(text, most)
    return deletions.attributions(np.asarray(score(deletions.texts)))
