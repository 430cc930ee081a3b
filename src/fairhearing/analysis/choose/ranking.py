"""How each moderator ranks the comments, and the thresholds that keep it within a budget."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fairhearing.agreement.intervals import Floats

_ROUNDING = 1e-9


class Ranking:
    """Scores, as [comments x moderators]. A missing one is NaN, and is never a flag."""

    def __init__(self, scores: Floats) -> None:
        self.scores = scores
        self._ascending = [np.sort(own[~np.isnan(own)]) for own in scores.T]

    @cached_property
    def tails(self) -> Floats:
        """The least budget at which each moderator flags each comment. Ties go together."""
        tails = np.column_stack([self.rate(m, own) for m, own in enumerate(self.scores.T)])
        return np.where(np.isnan(self.scores), 1.0, tails)

    def rate(self, moderator: int, thresholds: ArrayLike) -> Floats:
        """The share of the comments that a moderator flags at each threshold."""
        own = self._ascending[moderator]
        return (len(own) - np.searchsorted(own, thresholds)) / len(self.scores)

    def rates(self, thresholds: Floats) -> Floats:
        """The share of the comments that each moderator flags at its threshold."""
        return np.array([self.rate(m, threshold) for m, threshold in enumerate(thresholds)])

    def threshold(self, moderator: int, budget: float) -> float:
        """The threshold that flags most within the budget; nothing, if the top ties exceed it."""
        own = self._ascending[moderator]
        allowed = math.floor(budget * len(self.scores) + _ROUNDING)
        if allowed >= len(own):
            return min(math.floor(own[0] * 100) / 100, float(own[0])) if len(own) else 1.0
        passed = own[-allowed - 1]
        above = own[np.searchsorted(own, passed, side="right") :]
        return _short_number(float(passed), float(above[0] if len(above) else passed + 0.02))

    def thresholds(self, budget: float) -> Floats:
        """Every moderator's threshold for one budget."""
        return np.array([self.threshold(m, budget) for m in range(self.scores.shape[1])])


def _short_number(above: float, at_most: float) -> float:
    """A number between two scores that is easy to read, and flags the same comments."""
    middles = (round((above + at_most) / 2, digits) for digits in range(2, 17))
    return next((middle for middle in middles if above < middle <= at_most), at_most)
