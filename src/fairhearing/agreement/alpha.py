"""Krippendorff's alpha: one less the disagreement within items over that among all verdicts."""

import numpy as np

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import Counts, Floats
from fairhearing.agreement.pairs import ONE_ITEM, ONE_LABEL
from fairhearing.agreement.patterns import Integers
from fairhearing.agreement.totals import Totals


def nominal_features(votes: Floats) -> Floats:
    """For each item with two verdicts or more: its disagreement, then its votes."""
    judges = votes.sum(axis=1)
    disagreement = (judges**2 - (votes**2).sum(axis=1)) / np.maximum(judges - 1, 1)
    return np.column_stack([disagreement, votes * (judges > 1)[:, None]])


def nominal_alpha(sums: Floats) -> Floats:
    """Alpha from sums of `nominal_features`."""
    verdicts = sums[:, 1:].sum(axis=1)
    alpha: Floats = 1 - (verdicts - 1) * sums[:, 0] / (verdicts**2 - (sums[:, 1:] ** 2).sum(axis=1))
    return alpha


class IntervalAlpha:
    """Alpha for numbers, gathered batch by batch, so that scores need not be categories."""

    def __init__(self) -> None:
        self._totals = Totals(4)
        self._n = 0
        self._origin = 0.0
        self._least, self._most = np.inf, -np.inf

    def add(
        self, values: Floats, votes: Integers | None = None, counts: Counts | None = None
    ) -> None:
        """Add [items x judges] values, NaN where missing.

        With `votes`, each value was given that many times; with `counts`, so was each item.
        """
        given = ~np.isnan(values) * (1.0 if votes is None else votes.astype(np.float64))
        paired = given.sum(axis=1) > 1
        if not paired.any():
            return
        values, given = values[paired], given[paired]
        counts = np.ones(len(values), dtype=np.int64) if counts is None else counts[paired]
        used = values[given > 0]
        if self._n == 0:
            self._origin = float(used[0])  # squares about a nearby origin lose no digits
        self._least, self._most = min(self._least, used.min()), max(self._most, used.max())
        self._totals.add(self._features(values, given), counts)
        self._n += int(counts.sum())

    def _features(self, values: Floats, given: Floats) -> Floats:
        offsets = np.where(given > 0, values - self._origin, 0)
        judges, total, squares = ((given * offsets**power).sum(axis=1) for power in range(3))
        return np.column_stack(
            [(judges * squares - total**2) / (judges - 1), judges, total, squares]
        )

    def estimate(self) -> Estimate:
        """Alpha over everything added."""
        if self._n < 2:
            why = ONE_ITEM if self._n else "no item has verdicts from two judges"
            return Estimate.undefined(why, self._n)
        if self._least == self._most:
            return Estimate.undefined(ONE_LABEL, self._n)
        _, verdicts, total, squares = self._totals.sums
        judges = round(verdicts / self._n)
        mean = total / verdicts
        spread = np.sqrt(max(squares / verdicts - mean**2, 0))
        # Imagined items agree at either end of the usual range, or split between the two ends.
        ends = (self._origin + mean + np.array([-2, 2]) * spread).clip(self._least, self._most)
        if mean + self._origin - self._least < spread or self._most - mean - self._origin < spread:
            ends = np.array([self._least, self._most])
        half = judges // 2
        given = np.array([[judges, 0], [0, judges], [half, judges - half]], dtype=np.float64)
        imagined = self._features(np.broadcast_to(ends, given.shape), given)
        draws = self._totals.draws(imagined, np.array([1, 1, 2]) / judges)
        return self._totals.estimate(_interval_alpha, draws, self._n)


def _interval_alpha(sums: Floats) -> Floats:
    within, verdicts, total, squares = sums.T
    alpha: Floats = 1 - (verdicts - 1) * within / (verdicts * squares - total**2)
    return alpha
