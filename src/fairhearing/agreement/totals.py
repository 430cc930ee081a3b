"""Sums over items, and how they would vary in another sample.

Each coefficient is a function of a few sums, such as the number of agreeing pairs. Drawing the
sums, rather than the items, makes an interval cost the same for any number of items.
"""

from collections.abc import Callable

import numpy as np

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import DRAWS, Counts, Floats, from_draws, gamma_draws

# With more distinct kinds of item than this, the sums are as good as normal.
_MOST_KINDS_KEPT = 1000


class Totals:
    """The sums of some features over all the items added so far."""

    def __init__(self, width: int) -> None:
        self.sums = np.zeros(width)
        self._products = np.zeros((width, width))
        self._kinds = 0
        self._kept: list[tuple[Floats, Counts]] = []

    def add(self, features: Floats, counts: Counts) -> None:
        """Add `counts[i]` items that each have `features[i]`."""
        self.sums += counts @ features
        self._products += (features * counts[:, None]).T @ features
        self._kinds += len(counts)
        if self._kinds <= _MOST_KINDS_KEPT:
            self._kept.append((features, counts))

    def draws(self, imagined: Floats, weights: Floats) -> Floats:
        """Sums as the Bayesian bootstrap draws them, with a fraction of each imagined item added.

        The imagined items stand for what a small sample has not shown, such as agreement on a rare
        label. Without them, the interval of such a sample is far too narrow, or has no width.
        """
        if self._kinds > _MOST_KINDS_KEPT:
            spreads, axes = np.linalg.eigh(self._products)
            root = (axes * np.sqrt(spreads.clip(min=0))) @ axes.T
            noise = np.random.default_rng(len(weights)).standard_normal((DRAWS, len(self.sums)))
            return np.asarray(_drawn(imagined, weights) + self.sums + noise @ root)
        return _drawn(*map(np.concatenate, zip((imagined, weights), *self._kept, strict=True)))

    def estimate(self, statistic: Callable[[Floats], Floats], draws: Floats, n: int) -> Estimate:
        """A coefficient of the sums, which is at most 1, with its interval."""
        with np.errstate(divide="ignore", invalid="ignore"):
            value = float(statistic(self.sums[None, :])[0])
            return from_draws(min(value, 1.0), statistic(draws).clip(max=1), n)


def _drawn(features: Floats, counts: Floats) -> Floats:
    weights = np.array([gamma_draws(count, kind) for kind, count in enumerate(counts.tolist())])
    return np.asarray((features.T @ weights).T)
