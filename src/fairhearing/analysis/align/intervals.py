"""Intervals that resample items, for figures that join several judges."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement import Estimate, PairAgreement, Patterns, pair_agreement
from fairhearing.agreement.intervals import Z, from_draws, share_estimate
from fairhearing.agreement.pairs import ONE_ITEM, beyond_chance
from fairhearing.agreement.totals import Totals
from fairhearing.analysis.align.ratings import Floats, Mask
from fairhearing.analysis.align.verdicts import Codes, judged_by_all

#: Named arrays [parts x items], or their sums [parts x draws].
Terms = Mapping[str, Floats]


class Sums:
    """Terms summed over the items, as observed and as other samples of items would give them."""

    def __init__(
        self, terms: Terms, counts: NDArray[np.int64] | None = None, imagined: Terms | None = None
    ) -> None:
        """Each item stands `counts` times. Two `imagined` items in all widen a small sample."""
        features = np.concatenate(list(terms.values())).T
        counts = np.ones(len(features), dtype=np.int64) if counts is None else counts
        prior = np.concatenate(list(imagined.values())).T if imagined else features[:0]
        totals = Totals(features.shape[1])
        totals.add(features, counts)
        draws = totals.draws(prior, np.full(len(prior), 2 / max(len(prior), 1)))
        ends = np.cumsum([len(term) for term in terms.values()])
        self.n = int(counts.sum())
        #: The first draw is the observed one.
        self.terms = dict(
            zip(terms, np.split(np.vstack([totals.sums, draws]).T, ends), strict=False)
        )

    def estimate(self, draws: Floats, why: str, n: int | None = None) -> Estimate:
        """A figure worked out from `terms`, or `why` where it is undefined."""
        n = self.n if n is None else n
        if n < 2 or not math.isfinite(draws[0]):
            return Estimate.undefined(ONE_ITEM if n == 1 else why, n)
        return from_draws(float(draws[0]), draws[1:], n)


def agreement_of(a: str, b: str, first: Codes, second: Codes, classes: int) -> PairAgreement:
    """Two judges' agreement, on the items where both have a verdict."""
    # In a fixed order, so that a pair has one interval whichever of the two is named first.
    codes = np.column_stack(
        [first, second] if first.tobytes() <= second.tobytes() else [second, first]
    )
    return pair_agreement(Patterns.count(codes, classes), 0, 1, a, b)


class JointKappas:
    """Cohen's kappas among some judges, on the items that all judged, resampled together."""

    def __init__(self, judges: Sequence[Codes], classes: int) -> None:
        patterns = Patterns.count(np.column_stack(judges)[judged_by_all(*judges)], classes)
        # Imagined items: all agree on a class, or one judge alone picks the next.
        dissent = np.vstack([np.zeros(len(judges), dtype=int), np.eye(len(judges), dtype=int)])
        imagined = np.vstack([(dissent + code) % classes for code in range(classes)])
        self._sums = Sums(
            _kappa_terms(patterns.codes, classes), patterns.counts, _kappa_terms(imagined, classes)
        )

    def estimate(self, figure: Callable[[Callable[[int, int], Floats]], Floats]) -> Estimate:
        """Any figure of the kappas, which `figure` asks for by the judges' places."""
        why = "every verdict is the same" if self._sums.n else "no item was judged by all"
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._sums.estimate(figure(self._kappa), why)

    def _kappa(self, i: int, j: int) -> Floats:
        terms = self._sums.terms
        items = terms["0"].sum(axis=0)
        chance = (terms[str(i)] * terms[str(j)]).sum(axis=0) / items**2
        return beyond_chance(terms[f"{min(i, j)}={max(i, j)}"][0] / items, chance)


def _kappa_terms(codes: NDArray[np.integer], classes: int) -> Terms:
    judges = range(codes.shape[1])
    said = {str(judge): np.eye(classes)[:, codes[:, judge]] for judge in judges}
    pairs = combinations(judges, 2)
    return said | {f"{i}={j}": 1.0 * (codes[:, i] == codes[:, j])[None] for i, j in pairs}


def sign_beyond_noise(estimate: Estimate, comparisons: int = 1) -> int:
    """1 or -1 if the interval, widened for this many comparisons (Bonferroni), leaves out zero."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return 0
    stretch = NormalDist().inv_cdf(1 - 0.025 / comparisons) / Z
    if estimate.value > stretch * (estimate.value - estimate.low):
        return 1
    return -1 if -estimate.value > stretch * (estimate.high - estimate.value) else 0


def weighted_share(hits: Mask, among: Mask, weights: Floats | None) -> Estimate | None:
    """A share of the corpus, as precise as Kish's effective number of items; None unweighted."""
    if weights is None:
        return None
    weights = weights * among
    if not weights.any():
        return Estimate.undefined("no item with a weight counts towards it")
    effective = weights.sum() ** 2 / (weights**2).sum()
    share = min(float(weights[hits].sum() / weights.sum()), 1.0)
    return share_estimate(share, effective, int((weights > 0).sum()))
