"""Figures from labels of unequal weight, and the rule that names no winner from noise.

A label's weight is how many comments it stands for: one over its chance of being asked. Only the
weights' proportions matter. The intervals are about comments like these, so they do not shrink to
nothing when a small file is labelled whole.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import NO_ITEMS, Floats, Z
from fairhearing.results import Result

Flags = NDArray[np.bool_]
Criterion = Literal["precision", "recall", "f1", "auc"]

#: A lead must be this many standard errors long to show in four studies of five.
_ERRORS_TO_SHOW = Z + 0.84
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Contest(Result):
    """Who leads on the same labels, and whether that could be noise.

    `leads` holds the leader's margin over each other moderator, and `too_close` those whose margin
    may be nil. `more_labels` is about how many would part the leader from them, if the margins
    stay as they look; it is None when that is settled, or when a margin is nil.
    """

    leader: str | None
    decided: bool
    leads: dict[str, Estimate]
    too_close: list[str]
    more_labels: int | None


class WeightedLabels:
    """Yes-or-no labels, each standing for `weights` comments. NaN is no label.

    `counts` says how many separately labelled items an entry merges. Each method takes one value
    an entry (flags, or scores for AUC), where NaN leaves the entry out.
    """

    def __init__(
        self, truth: ArrayLike, weights: ArrayLike | None = None, counts: ArrayLike | None = None
    ) -> None:
        labels = np.asarray(truth, dtype=np.float64)
        ones = np.ones(len(labels))
        self._weights = ones if weights is None else np.asarray(weights, dtype=np.float64)
        self._counts = ones if counts is None else np.asarray(counts, dtype=np.float64)
        self._known = ~np.isnan(labels) & (self._weights > 0) & (self._counts > 0)
        self._positive = labels > 0

    def share(self, among: ArrayLike | None = None) -> Estimate:
        """The share of positives, among all entries or the marked ones."""
        inside = self._known if among is None else self._split(among)[0]
        return self._ratio(self._positive & inside, ~self._positive & inside, inside, inside)

    def precision(self, flags: ArrayLike) -> Estimate:
        """The share of flags that are right."""
        return _explained(self.share(flags), "it flagged no labelled comment")

    def recall(self, flags: ArrayLike) -> Estimate:
        """The share of positives that are flagged."""
        flagged, passed = self._split(flags)
        found = self._ratio(self._positive & flagged, self._positive & passed, flagged, passed)
        return _explained(found, "no label is positive")

    def f1(self, flags: ArrayLike) -> Estimate:
        """F1, which rises with the share of hits among entries that are positive or flagged."""
        flagged, passed = self._split(flags)
        errors = np.where(self._positive, passed, flagged)
        hits = self._ratio(self._positive & flagged, errors, flagged, flagged | passed)
        ends = (None if s is None else 2 * s / (1 + s) for s in (hits.value, hits.low, hits.high))
        value, low, high = ends
        f1 = replace(hits, value=value, low=low, high=high)
        return _explained(f1, "no labelled comment is positive or flagged")

    def total(self, among: ArrayLike | None = None) -> Estimate:
        """How many positives the weights add up to, among all entries or the marked ones."""
        from scipy.special import gammaincinv

        inside = self._known if among is None else self._split(among)[0]
        if not inside.any():
            return Estimate.undefined(NO_ITEMS)
        found = self._positive & inside
        value = float(self._mass(found).sum())
        mean, shape = self._gamma(found, inside)
        low, high = gammaincinv(shape, [0.025, 0.975]) * mean / shape
        return Estimate(value, min(float(low), value), float(high), self._n(inside))

    def lead(
        self, a: ArrayLike, b: ArrayLike, by: Criterion, scales: tuple[float, float] = (1.0, 1.0)
    ) -> Estimate:
        """How far `a` is ahead of `b`, on the entries that both judged, each times its scale.

        The margin's error comes only from entries on which they differ, so it is far smaller than
        their two intervals suggest.
        """
        first, second = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
        both = self._known & ~np.isnan(first) & ~np.isnan(second)
        n = self._n(both)
        value_a, gain_a, base_a = self._parts(first, both, by, scales[0])
        value_b, gain_b, base_b = self._parts(second, both, by, scales[1])
        if math.isnan(margin := value_a - value_b):
            return Estimate.undefined(f"these labels do not give the {by} of both", n)
        # Taken as if the two were equal, which keeps a clean sweep of a few labels uncertain.
        level = (value_a + value_b) / 2
        pulls = (self._weights[both] * (gain_a - gain_b - level * (base_a - base_b))) ** 2
        margin = min(max(margin, -1.0), 1.0)  # Scales can carry it further.
        if pulls.max() < _ROUNDING**2:
            return Estimate(margin, None, None, n, "no label tells them apart")
        half = Z * math.sqrt(self._counts[both] @ pulls + pulls.max())
        return Estimate(margin, max(margin - half, -1.0), min(margin + half, 1.0), n)

    def contest(
        self,
        moderators: Mapping[str, ArrayLike],
        by: Criterion,
        *,
        scales: Mapping[str, float] | None = None,
        leader: str | None = None,
    ) -> Contest:
        """The leader, who wins only if it is clearly ahead of every other.

        That needs no correction for the number of moderators: among equals, the leader clears the
        runner-up less often the more there are. `scales` multiply the figures, as a known flag rate
        turns precision into what is caught. `leader` tests one that was picked on other grounds.
        """
        scale = scales or dict.fromkeys(moderators, 1.0)
        values = {}
        for name, given in moderators.items():
            judged = np.asarray(given, dtype=np.float64)
            value = self._parts(judged, self._known & ~np.isnan(judged), by, scale[name])[0]
            if not math.isnan(value):
                values[name] = value
        if not values:
            return Contest(None, False, {}, list(moderators), None)
        leader = leader or max(values, key=values.__getitem__)
        leads = {
            name: self.lead(moderators[leader], other, by, (scale[leader], scale[name]))
            for name, other in moderators.items()
            if name != leader
        }
        close = [name for name, lead in leads.items() if lead.low is None or lead.low <= 0]
        return Contest(leader, not close, leads, close, _more_labels([leads[n] for n in close]))

    def _split(self, flags: ArrayLike) -> tuple[Flags, Flags]:
        values = np.asarray(flags, dtype=np.float64)
        return self._known & (values > 0), self._known & (values <= 0)

    def _mass(self, entries: Flags) -> Floats:
        return self._weights[entries] * self._counts[entries]

    def _n(self, entries: Flags) -> int:
        return round(float(self._counts[entries].sum()))

    def _gamma(self, found: Flags, possible: Flags) -> tuple[float, float]:
        """The mean and shape of a gamma law for the weight of `found`.

        A rare heavy label is missing from most samples, whose spread then looks small. So half a
        label is imagined, as heavy as any in `possible`. With equal weights it is Jeffreys' prior.
        """
        heaviest = self._weights[possible if possible.any() else self._known].max()
        mean = self._mass(found).sum() + heaviest / 2
        variance = self._mass(found) @ self._weights[found] + heaviest**2 / 2
        return float(mean), float(mean**2 / variance)

    def _ratio(self, hits: Flags, misses: Flags, could_hit: Flags, could_miss: Flags) -> Estimate:
        from scipy.special import fdtri

        if not (hits | misses).any():
            return Estimate.undefined(NO_ITEMS)
        value = float(self._mass(hits).sum() / self._mass(hits | misses).sum())
        hit_mean, hit_shape = self._gamma(hits, could_hit)
        miss_mean, miss_shape = self._gamma(misses, could_miss)
        odds = hit_mean / miss_mean * fdtri(2 * hit_shape, 2 * miss_shape, [0.025, 0.975])
        low, high = odds / (1 + odds)
        return Estimate(
            value, min(float(low), value), max(float(high), value), self._n(hits | misses)
        )

    def _parts(
        self, values: Floats, entries: Flags, by: Criterion, scale: float
    ) -> tuple[float, Floats, Floats]:
        """A figure (NaN if undefined), which a unit of weight moves by `gain - figure * base`."""
        mass, positive = self._mass(entries), self._positive[entries]
        if by == "auc":
            auc, placed, sides = _auc_parts(values[entries], positive, mass)
            return scale * auc, scale * placed, sides
        flagged = (values[entries] > 0).astype(np.float64)
        base = {"precision": flagged, "recall": 1.0 * positive, "f1": (flagged + positive) / 2}[by]
        size = float(mass @ base) or math.nan
        gain = scale * flagged * positive / size
        return float(mass @ gain), gain, base / size


def _auc_parts(scores: Floats, positive: Flags, mass: Floats) -> tuple[float, Floats, Floats]:
    if positive.all() or not positive.any():
        return math.nan, mass, mass
    ranks = np.unique(scores, return_inverse=True)[1]
    yes, no = np.bincount(ranks, mass * positive), np.bincount(ranks, mass * ~positive)
    beaten = (no.cumsum() - no / 2) / no.sum()
    beating = 1 - (yes.cumsum() - yes / 2) / yes.sum()
    base = 1 / np.where(positive, yes.sum(), no.sum())
    gain = np.where(positive, beaten[ranks], beating[ranks]) * base
    return float(yes @ beaten / yes.sum()), gain, base


def _explained(estimate: Estimate, why: str) -> Estimate:
    return estimate if estimate.value is not None else Estimate.undefined(why)


def _more_labels(close: list[Estimate]) -> int | None:
    """Errors shrink with the root of the labels, so the narrowest margin sets the number."""
    needed = []
    for lead in close:
        if lead.value is None or lead.low is None or lead.value <= 0:
            return None
        error = (lead.value - lead.low) / Z
        needed.append(lead.n * ((_ERRORS_TO_SHOW * error / lead.value) ** 2 - 1))
    return int(float(f"{max(needed):.2g}")) if needed else None
