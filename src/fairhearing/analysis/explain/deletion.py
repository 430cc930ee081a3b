"""Word attributions for any moderator: how far does the score fall when a word is left out?

Deletion alone cannot see a cause that is there twice: of two insults, either keeps the score up.
So where the falls leave most of a score unexplained, each word is also scored by itself and with
its neighbour, and the rest of the score is shared among those that raise it alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fairhearing.text.words import is_unspaced, word_spans

Floats = NDArray[np.float64]
#: Gives each of some texts a score, or NaN.
ScoreTexts = Callable[[list[str]], Floats]

#: A longer text is explained in this many runs of words, which bounds the texts to be scored.
MOST_DELETIONS = 120

# A moderator is never given an empty text, so this stands in for one.
_BLANK = "."
# Less than this much of a score is not worth a second round of calls.
_LEAST_UNEXPLAINED = 0.2


@dataclass(frozen=True)
class Attribution:
    """What characters `start` to `end` add to a score; None where that could not be had."""

    word: str
    start: int
    end: int
    weight: float | None


def noise_floor(words: Sequence[Attribution]) -> float:
    """The weight up to which a word is noise: a tenth of the heaviest."""
    return max((abs(word.weight or 0) for word in words), default=0) / 10


def joined(words: Sequence[Attribution]) -> list[Attribution]:
    """The words, with neighbours in a script without spaces made one where they pull one way."""
    floor, whole = noise_floor(words), list(words[:1])
    for before, word in pairwise(words):
        pulls = (before.weight or 0, word.weight or 0)
        touch = before.end == word.start and is_unspaced(before.word) and is_unspaced(word.word)
        if touch and (min(pulls) > floor or max(pulls) < -floor):
            last = whole[-1]
            weight = (last.weight or 0) + pulls[1]
            whole[-1] = Attribution(last.word + word.word, last.start, word.end, weight)
        else:
            whole.append(word)
    return whole


def without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """The text with these spans cut out."""
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text.strip() or _BLANK


def delete_words(text: str, score: ScoreTexts, most: int = MOST_DELETIONS) -> list[Attribution]:
    """Each word's weight in one text's score."""
    ((_, words),) = weigh_words([text], score, most)
    return words


def weigh_words(
    texts: Sequence[str], score: ScoreTexts, most: int = MOST_DELETIONS
) -> list[tuple[float, list[Attribution]]]:
    """Each text's score and its words' weights, in one or two calls of `score`.

    A text of n words or runs needs n + 1 copies of itself scored, and then perhaps 2n scraps that
    are together three times its length.
    """
    runs = [_runs(text, most) for text in texts]
    copies = [
        [text, *(without(text, [run]) for run in own)]
        for text, own in zip(texts, runs, strict=True)
    ]
    scored = _score_lists(copies, score)
    weights = [scores[0] - scores[1:] for scores in scored]

    unexplained = [s[0] - falls.clip(min=0).sum() for s, falls in zip(scored, weights, strict=True)]
    masked = [
        at
        for at, rest in enumerate(unexplained)
        if runs[at] and rest > max(scored[at][0] / 2, _LEAST_UNEXPLAINED)
    ]
    scraps = _score_lists([_scraps(texts[at], runs[at]) for at in masked], score)
    for at, scores in zip(masked, scraps, strict=True):
        rises = _rises(scores)
        weights[at] += rises * unexplained[at] / max(rises.sum(), unexplained[at])

    return [
        (float(scores[0]), _attributions(text, own, falls))
        for text, own, scores, falls in zip(texts, runs, scored, weights, strict=True)
    ]


def _runs(text: str, most: int) -> list[tuple[int, int]]:
    words = word_spans(text)
    size = max(1, -(-len(words) // most))
    runs = [words[first : first + size] for first in range(0, len(words), size)]
    return [(run[0][0], run[-1][1]) for run in runs]


def _score_lists(lists: Sequence[list[str]], score: ScoreTexts) -> list[Floats]:
    if not lists:
        return []
    scores = np.asarray(score([text for texts in lists for text in texts]), dtype=np.float64)
    return np.split(scores, np.cumsum([len(texts) for texts in lists])[:-1])


def _scraps(text: str, runs: Sequence[tuple[int, int]]) -> list[str]:
    """A blank, each run by itself, and each two neighbours."""
    pairs = [text[start:end] for (start, _), (_, end) in pairwise(runs)]
    return [_BLANK, *(text[start:end] for start, end in runs), *pairs]


def _rises(scores: Floats) -> Floats:
    """What each run adds to a blank, with half of what it adds only together with a neighbour."""
    alone, paired = np.split(np.nan_to_num(scores[1:] - scores[0]).clip(min=0), [len(scores) // 2])
    jointly = (paired - alone[:-1] - alone[1:]).clip(min=0) / 2
    rises: Floats = alone + np.append(jointly, 0) + np.append(0, jointly)
    return rises


def _attributions(text: str, runs: Sequence[tuple[int, int]], weights: Floats) -> list[Attribution]:
    return [
        Attribution(text[start:end], start, end, None if np.isnan(weight) else float(weight))
        for (start, end), weight in zip(runs, weights, strict=True)
    ]
