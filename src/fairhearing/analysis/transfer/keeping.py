"""How well new verdicts keep the old ones, where each comment may stand for many."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement import Estimate, PairAgreement, Patterns, pair_agreement, proportion
from fairhearing.agreement.intervals import Floats, resample
from fairhearing.agreement.pairs import beyond_chance, gwet_chance
from fairhearing.agreement.weighted import WeightedLabels

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class OldVerdicts:
    """The old moderator's flags, and the comments' weights if they are a weighted sample."""

    flags: Flags
    weights: Floats | None

    def changed(self, verdicts: Flags, among: Flags | None = None) -> Estimate:
        """The share of verdicts that differ, among all the comments or the marked ones."""
        return self._share(verdicts != self.flags, among)

    def agreement(self, verdicts: Flags, a: str, b: str) -> PairAgreement:
        """Kappa and its companions."""
        if self.weights is None:
            patterns = Patterns.count(np.column_stack([self.flags, verdicts]))
            return pair_agreement(patterns, 0, 1, a, b)
        kinds, counts = np.unique([self.flags, verdicts, self.weights], axis=1, return_counts=True)
        old, new, weights = kinds
        cells = np.column_stack([old == new, old, new]) * weights[:, None]

        def figures(draws: Floats) -> Floats:
            alike, first, second = (draws @ cells).T / (draws @ weights)
            share = (first + second) / 2
            kappa = beyond_chance(alike, first * second + (1 - first) * (1 - second))
            ac1 = beyond_chance(alike, gwet_chance(np.column_stack([share, 1 - share])))
            return np.array([kappa, share, ac1])

        def estimate(place: int) -> Estimate:
            return resample(counts, lambda draws: figures(draws)[place])

        kappa, prevalence, ac1 = map(estimate, range(3))
        return PairAgreement(a, b, kappa, self._share(verdicts == self.flags), prevalence, ac1)

    def _share(self, hits: Flags, among: Flags | None = None) -> Estimate:
        if self.weights is not None:
            return WeightedLabels(hits, self.weights).share(among)
        counted = hits if among is None else hits[among]
        return proportion(int(counted.sum()), len(counted))
