"""Consistency traps: two groups agree about a third, and are both wrong about it.

Two groups' predictions about a third are a trap when

1. they agree with each other: a kappa of `MIN_CONSENSUS` or more, on `MIN_ITEMS` items or more;
2. that kappa exceeds the better one's kappa with the third group by `MIN_GAP` or more, and the
   interval of this gap, widened for the number of pairs examined, lies above zero; and
3. where the third group's raters overlap, their own disagreement does not explain the gap.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fairhearing.agreement import Estimate
from fairhearing.analysis.align.intervals import JointKappas, Sums, sign_beyond_noise
from fairhearing.analysis.align.ratings import Floats
from fairhearing.analysis.align.verdicts import Verdicts, Votes, shares_of

MIN_ITEMS = 30
MIN_CONSENSUS = 0.2
MIN_GAP = 0.05


@dataclass(frozen=True)
class TrapCheck:
    """Two groups' predictions about a third, on the items where all three have a verdict."""

    about: str
    by: tuple[str, str]
    #: Cohen's kappa between the two predictions.
    consensus: Estimate
    #: Each prediction's kappa with the third group's own verdict, in the order of `by`.
    accuracy: tuple[Estimate, Estimate]
    #: The consensus, less the greater accuracy.
    gap: Estimate
    #: Above zero when the predictors err together, whatever the number of raters an item has.
    #: None unless enough items have two ratings from the third group.
    shared_error: Estimate | None
    found: bool


def check_traps(verdicts: Verdicts) -> list[TrapCheck]:
    """Examine every two groups that both predict a third."""
    trios = [
        (about, pair)
        for about in verdicts.own
        for pair in combinations([b for b, a in verdicts.predicted if a == about != b], 2)
    ]
    return [_check(about, pair, verdicts, len(trios)) for about, pair in trios]


def _check(about: str, by: tuple[str, str], verdicts: Verdicts, comparisons: int) -> TrapCheck:
    own = verdicts.own[about]
    first, second = (verdicts.predicted[group, about] for group in by)
    kappas = JointKappas([first.verdict, second.verdict, own.verdict], len(verdicts.classes))
    consensus = kappas.estimate(lambda kappa: kappa(0, 1))
    accuracy = (
        kappas.estimate(lambda kappa: kappa(0, 2)),
        kappas.estimate(lambda kappa: kappa(1, 2)),
    )
    gap = kappas.estimate(lambda kappa: kappa(0, 1) - np.maximum(kappa(0, 2), kappa(1, 2)))
    shared_error = _shared_error(first, second, own)
    found = (
        gap.n >= MIN_ITEMS
        and (consensus.value or 0) >= MIN_CONSENSUS
        and (gap.value or 0) >= MIN_GAP
        and sign_beyond_noise(gap, comparisons) > 0
        and (shared_error is None or sign_beyond_noise(shared_error) > 0)
    )
    return TrapCheck(about, by, consensus, accuracy, gap, shared_error, found)


def _shared_error(first: Votes, second: Votes, own: Votes) -> Estimate | None:
    """Spearman's tetrad difference, r(A,B) r(T,T') - r(A,T) r(B,T), among single ratings.

    A verdict from few or careless raters is noisy, and two perfect predictors of the group's view
    would agree better with each other than with that verdict. But if its view is all that they
    share, their correlation is the product of their correlations with it, and this is zero.
    """
    raters = own.counts.sum(axis=0)
    usable = (raters > 1) & first.rated & second.rated
    if usable.sum() < MIN_ITEMS:
        return None
    counts, raters = own.counts[:, usable], raters[usable]
    a, b, t = (
        shares_of(first.counts[:, usable]),
        shares_of(second.counts[:, usable]),
        counts / raters,
    )
    # The chance that two ratings match; for T with itself, two different raters'.
    matches = {"ab": a * b, "at": a * t, "bt": b * t, "tt": t * (counts - 1) / (raters - 1)}
    sums = Sums({"a": a, "b": b, "t": t} | {k: m.sum(axis=0)[None] for k, m in matches.items()})
    means = {name: term / sums.terms["t"].sum(axis=0) for name, term in sums.terms.items()}

    def correlation(x: str, y: str) -> Floats:
        covariance = means[x + y][0] - (means[x] * means[y]).sum(axis=0)
        variances = [1 - (means[side] ** 2).sum(axis=0) for side in (x, y)]
        return covariance / np.sqrt(variances[0] * variances[1])  # type: ignore[no-any-return]

    with np.errstate(divide="ignore", invalid="ignore"):
        # Predictions that run against the group's view are errors, not a way of knowing it.
        explained = correlation("a", "t").clip(min=0) * correlation("b", "t").clip(min=0)
        tetrad = correlation("a", "b") * correlation("t", "t") - explained
    return sums.estimate(tetrad, "the answers do not vary")
