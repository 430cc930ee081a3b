"""Shares of items that may be weighted, or come in clusters such as threads.

Sums are kept apart in a fixed number of groups, each of whole clusters. How a figure moves when
one group is left out then tells its error, in flat memory: the delete-a-group jackknife.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import NO_ITEMS, Floats, Z, share_estimate

GROUPS = 64

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Grouping:
    """Each item's group, from 0 to below `GROUPS`, and how many items it stands for."""

    groups: NDArray[np.int64]
    weights: Floats
    is_weighted: bool = False
    is_clustered: bool = False

    @property
    def is_simple(self) -> bool:
        """Whether the usual intervals hold, so that the groups tell nothing new."""
        return not (self.is_weighted or self.is_clustered)

    def __getitem__(self, items: NDArray[np.int64] | NDArray[np.bool_]) -> "Grouping":
        return replace(self, groups=self.groups[items], weights=self.weights[items])

    def share(self, hits: NDArray[np.bool_], among: NDArray[np.bool_]) -> "Share":
        """The share of `hits` among some of the items."""
        weights = self.weights * among
        found, totals = (
            np.bincount(self.groups, w, GROUPS).astype(float) for w in (weights * hits, weights)
        )
        return Share(found, totals, int(among.sum()), float(weights @ weights), self.is_simple)


@dataclass(frozen=True)
class Share:
    """The weight of the hits, and of all `n` items, in each group."""

    hits: Floats
    totals: Floats
    n: int
    #: The sum of the squared weights.
    squares: float
    is_simple: bool

    @cached_property
    def value(self) -> float:
        """The share, which needs one item or more."""
        return min(max(float(self.hits.sum() / self.totals.sum()), 0.0), 1.0)

    @property
    def worth(self) -> float:
        """How many items of equal weight would be as telling, by Kish's rule."""
        return self.n if self.is_simple else float(self.totals.sum() ** 2 / self.squares)

    @cached_property
    def freedom(self) -> float:
        """The degrees of freedom with which the share's error is known."""
        return math.inf if self.is_simple else max(int(in_use(self.totals).sum()) - 1, 1)

    def effective(self, caution: float = 1.0) -> float:
        """How many independent items would be as telling, were the error `caution` times larger."""
        used = in_use(self.totals)
        if self.is_simple or used.sum() == 1:
            return self.n if self.is_simple else 1.0
        without = (self.hits.sum() - self.hits[used]) / (self.totals.sum() - self.totals[used])
        error = caution * jackknife_error(without)
        if error < _ROUNDING:
            return self.worth
        return min(self.worth, self.value * (1 - self.value) / error**2)

    def estimate(self, why: str = NO_ITEMS) -> Estimate:
        """The share with Wilson's interval, at its effective size (Korn and Graubard 1998)."""
        if not self.n:
            return Estimate.undefined(why)
        return share_estimate(self.value, self.effective(student(self.freedom) / Z), self.n)


def in_use(totals: Floats) -> NDArray[np.bool_]:
    """Which groups hold any weight. A difference of sums can leave a trace in an empty one."""
    return np.asarray(totals > _ROUNDING * totals.sum())


def jackknife_error(without: Floats) -> float:
    """A figure's standard error, from its values with each group left out in turn."""
    return math.sqrt((len(without) - 1) * without.var())


@cache
def student(freedom: float) -> float:
    """How many standard errors a 95% interval reaches to either side."""
    if math.isinf(freedom):
        return Z
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def widened(estimate: Estimate, without: Floats, least: float = -1.0) -> Estimate:
    """A figure from `least` to 1, with an interval that reaches as far as the jackknife's."""
    if (value := estimate.value) is None:
        return estimate
    if len(without) < 2 or not np.isfinite(without).all():
        return replace(estimate, low=None, high=None, why="it rests on too few for an interval")
    reach = student(len(without) - 1) * jackknife_error(without)
    ends = [value - reach, value + reach, estimate.low, estimate.high]
    low, *_, high = sorted(min(max(end, least), 1.0) for end in ends if end is not None)
    return Estimate(value, min(low, value), high, estimate.n)


def chance_of_gap(one: Share, other: Share) -> float:
    """The two-sided p-value of the gap between two shares of different items.

    It is the likelihood-ratio test with Yates's correction, which holds far into the tails where
    hits are rare, at the shares' effective sizes.
    """
    from scipy.special import rel_entr, stdtr

    sizes = np.array([one.effective(), other.effective()])
    hits = sizes * [one.value, other.value]
    expected = np.outer([hits.sum(), (sizes - hits).sum()], sizes / sizes.sum())
    gaps = np.array([hits, sizes - hits]) - expected
    corrected = expected + np.sign(gaps) * (np.abs(gaps) - 0.5).clip(min=0)
    distance = math.sqrt(max(2 * rel_entr(corrected.clip(min=0), expected).sum(), 0))
    return float(2 * stdtr(min(one.freedom, other.freedom), -distance))


def difference(one: Estimate, other: Estimate) -> Estimate:
    """`one - other`, for figures of different items, with Newcombe's interval."""
    n = one.n + other.n
    if one.value is None or other.value is None:
        return Estimate.undefined(one.why or other.why or NO_ITEMS, n)
    gap = one.value - other.value
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return Estimate(gap, None, None, n, one.why or other.why)
    below = math.hypot(one.value - one.low, other.high - other.value)
    above = math.hypot(one.high - one.value, other.value - other.low)
    return Estimate(gap, gap - below, gap + above, n)


def holm(chances: Sequence[float]) -> list[float]:
    """P-values that allow for how many were tested (Holm 1979)."""
    order = np.argsort(chances, kind="stable")
    adjusted = np.empty(len(order))
    scaled = np.array(chances)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return [float(chance) for chance in adjusted]
