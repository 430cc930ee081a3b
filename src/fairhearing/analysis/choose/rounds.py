"""Which comments to ask about, and each one's chance of having been asked.

A round gives every distinct text a chance, and draws exactly as many as were wanted. Chances depend
on scores and never on answers. The questions are shuffled, so whoever stops half-way has answered
a random half, and the round's chances are simply halved.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement.intervals import Floats
from fairhearing.analysis.choose.pool import Keys, Pool
from fairhearing.analysis.choose.ranking import Ranking

#: By a text's key: whether a moderator should act on it, or None for a skip.
TextLabels = Mapping[int, bool | None]


@dataclass(frozen=True)
class Round:
    """The chance that a draw gave each of `keys`, which ascend; what it asked, and the answers."""

    keys: Keys
    chances: Floats
    asked: Sequence[int]
    answers: TextLabels = field(default_factory=dict)


def chances_of(keys: Keys, rounds: Sequence[Round]) -> Floats:
    """The chance that any round put each text before someone; 0 for one that no round knew of."""
    passed_over = np.ones(len(keys))
    for each in rounds:
        places = np.minimum(np.searchsorted(each.keys, keys), len(each.keys) - 1)
        chances = np.where(each.keys[places] == keys, each.chances[places], 0.0)
        passed_over *= 1 - chances * len(each.answers) / len(each.asked)
    return 1 - passed_over


def draw_round(
    pool: Pool, earlier: Sequence[Round], *, size: int, focus: float, seed: int
) -> Round:
    """Draw `size` texts that have no answer yet, or as many as are left.

    The new chances top the earlier ones up to what one round of the whole size would have given, so
    a round after a further moderator or another budget goes where the labels are thinnest.
    """
    keys, first, text_of = np.unique(pool.keys, return_index=True, return_inverse=True)
    answered = np.array([key for each in earlier for key in each.answers], dtype=np.uint64)
    unanswered = ~np.isin(keys, answered)
    size = min(size, int(unanswered.sum()))
    worth = np.bincount(text_of, _worth(pool.ranking, focus)).astype(np.float64)
    chances = _top_up(chances_of(keys, earlier), worth, unanswered, size)

    generator = np.random.default_rng([seed, len(answered)])
    line = generator.permutation(np.flatnonzero(unanswered))
    line = line[_alike_together(pool.ranking.tails[first[line]], focus)]
    # Evenly spaced points along the line give each kind of comment its due number.
    points = generator.random() + np.arange(size)
    drawn = line[np.searchsorted(chances[line].cumsum()[:-1], points, side="right")]
    return Round(keys, chances, generator.permutation(keys[np.unique(drawn)]).tolist())


def _worth(ranking: Ranking, focus: float) -> Floats:
    """How much a label of each comment tells: the root of its part in the errors (Neyman).

    A flag bears on its moderator's precision, a near flag on that at other budgets, and whatever
    may be harmful on recall. The last term keeps a chance for comments that all moderators pass.
    """
    tails = ranking.tails
    flagged = (tails <= focus).mean(axis=1)
    nearly = (np.minimum(focus / tails, 1) ** 2).mean(axis=1)
    suspect = np.minimum(focus / np.exp(np.log(tails).mean(axis=1)), 1) ** 2
    worth: Floats = np.sqrt(flagged + 0.03 * nearly + 0.1 * suspect + 0.4 * focus**2)
    return worth


def _top_up(before: Floats, worth: Floats, unanswered: NDArray[np.bool_], size: int) -> Floats:
    """Chances that add up to `size`, and bring each text's total in line with its worth."""
    if size == unanswered.sum():
        return np.ones(len(worth))

    def chances(scale: float) -> Floats:
        return np.clip((scale * worth - before) / np.maximum(1 - before, 1e-12), 0, 1)

    low, high = 0.0, 1 / worth.min()
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if chances(middle) @ unanswered < size else (low, middle)
    return chances(high)


def _alike_together(tails: Floats, focus: float) -> NDArray[np.intp]:
    """An order: by how many moderators flag a comment, then by which, then by its mean rank."""
    flags = tails <= focus
    return np.lexsort((np.log(tails).mean(axis=1), *flags.T, flags.sum(axis=1)))
