"""Agreement among any number of judges, of whom any may skip an item."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.agreement.alpha import IntervalAlpha, nominal_alpha, nominal_features
from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import Counts, Floats, mean_share
from fairhearing.agreement.pairs import (
    ONE_ITEM,
    ONE_LABEL,
    beyond_chance,
    gwet_chance,
    prevalent_category,
)
from fairhearing.agreement.patterns import Integers, Patterns, distinct_rows
from fairhearing.agreement.totals import Totals
from fairhearing.results import Result

Level = Literal["nominal", "ordinal", "interval"]

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class PanelAgreement(Result):
    """How a panel agrees. `agreement` is the mean share of an item's pairs of judges who agree.

    `prevalence` is the share of verdicts in category 1 where there are two categories, and in the
    commonest category otherwise.
    """

    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate


def panel_agreement(
    verdicts: Patterns | ArrayLike, *, level: Level = "nominal", values: ArrayLike | None = None
) -> PanelAgreement:
    """The agreement in counted patterns, or in [items x categories] numbers of votes.

    `level` changes alpha alone. Ordinal categories rank as their codes do; interval ones lie at
    `values`, by default their codes.
    """
    return agreement_of_votes(*_distinct_votes(verdicts), level=level, values=values)


def agreement_of_votes(
    votes: Integers, counts: Counts, *, level: Level = "nominal", values: ArrayLike | None = None
) -> PanelAgreement:
    """As `panel_agreement`, where `counts[i]` items got `votes[i]`."""
    judges = votes.sum(axis=1, dtype=np.int64)
    votes, counts, judges = votes[judges > 0], counts[judges > 0], judges[judges > 0]
    paired = judges > 1
    n = round(float(counts[paired].sum()))
    size = votes.shape[1]

    totals, alpha_totals = Totals(3 + size), Totals(1 + size)
    agreeing = np.zeros(len(votes))
    step = _CELLS_AT_ONCE // size + 1
    for piece in (slice(start, start + step) for start in range(0, len(votes), step)):
        features = _features(votes[piece].astype(np.float64))
        agreeing[piece] = features[:, 2]
        totals.add(features, counts[piece])
        alpha_totals.add(nominal_features(votes[piece].astype(np.float64)), counts[piece])
    prevalence = mean_share(votes[:, prevalent_category(totals.sums[3:])] / judges, counts)
    if n == 0:
        none = Estimate.undefined("no item has verdicts from two judges")
        return PanelAgreement(none, none, none, prevalence, none)
    agreement = mean_share(agreeing[paired], counts[paired])
    if n == 1 or size == 1:
        none = Estimate.undefined(ONE_ITEM if n == 1 else ONE_LABEL, n)
        return PanelAgreement(none, none, agreement, prevalence, none)

    imagined, weights = _imagined_items(size, round(counts[paired] @ judges[paired] / n))
    draws = totals.draws(_features(imagined), weights)
    paired_votes = alpha_totals.sums[1:]
    if np.count_nonzero(paired_votes) == 1:
        fleiss = alpha = Estimate.undefined(ONE_LABEL, n)
    else:
        fleiss = totals.estimate(_fleiss, draws, n)
        if level == "nominal" or size == 2:  # two categories have but one distance
            alpha_draws = alpha_totals.draws(nominal_features(imagined), weights)
            alpha = alpha_totals.estimate(nominal_alpha, alpha_draws, n)
        else:
            alpha = _scaled_alpha(votes, counts, _positions(level, values, paired_votes))
    return PanelAgreement(fleiss, alpha, agreement, prevalence, totals.estimate(_ac1, draws, n))


def coefficients_without(votes: Integers, counts: Floats) -> dict[str, Floats]:
    """Each field of `PanelAgreement` with each row of [groups x kinds of vote] counts left out."""
    rest = counts.sum(axis=0) - counts
    sums = rest @ _features(votes.astype(np.float64))
    return {
        "fleiss_kappa": _fleiss(sums),
        "krippendorff_alpha": nominal_alpha(rest @ nominal_features(votes.astype(np.float64))),
        "agreement": sums[:, 2] / sums[:, 1],
        "prevalence": sums[:, 4] / sums[:, 0],
        "gwet_ac1": _ac1(sums),
    }


def _distinct_votes(verdicts: Patterns | ArrayLike) -> tuple[Integers, NDArray[np.int64]]:
    if isinstance(verdicts, Patterns):
        votes, counts = verdicts.votes(), verdicts.counts
    else:
        votes, counts = np.asarray(verdicts).astype(np.int64), None
        if votes.ndim != 2 or (votes < 0).any() or (votes != np.asarray(verdicts)).any():
            raise ValueError("Votes are a matrix of whole numbers, one row for each item.")
    return distinct_rows(votes, counts, 0, int(votes.max(initial=1)) + 1)


def _features(votes: Floats) -> Floats:
    """For each item: 1, whether it has a pair, its share of agreeing pairs, each label's share."""
    judges = votes.sum(axis=1)
    agreeing = (votes * (votes - 1)).sum(axis=1) / np.maximum(judges * (judges - 1), 1)
    return np.column_stack([np.ones(len(votes)), judges > 1, agreeing, votes / judges[:, None]])


def _imagined_items(size: int, judges: int) -> tuple[Floats, Floats]:
    """Items on which all agree, and items that split the judges between two categories."""
    one_hot = np.eye(size)
    split = one_hot * (judges // 2) + np.roll(one_hot, 1, axis=1) * (judges - judges // 2)
    return np.concatenate([one_hot * judges, split]), np.full(2 * size, 2 / judges / size)


def _fleiss(sums: Floats) -> Floats:
    shares = sums[:, 3:] / sums[:, :1]
    return beyond_chance(sums[:, 2] / sums[:, 1], (shares**2).sum(axis=1))


def _ac1(sums: Floats) -> Floats:
    return beyond_chance(sums[:, 2] / sums[:, 1], gwet_chance(sums[:, 3:] / sums[:, :1]))


def _positions(level: Level, values: ArrayLike | None, paired_votes: Floats) -> Floats:
    """Krippendorff's ordinal distance is the interval distance between mid-ranks."""
    if level == "ordinal":
        return np.cumsum(paired_votes) - paired_votes / 2
    return np.asarray(range(len(paired_votes)) if values is None else values, dtype=np.float64)


def _scaled_alpha(votes: Integers, counts: Counts, positions: Floats) -> Estimate:
    alpha = IntervalAlpha()
    step = _CELLS_AT_ONCE // votes.shape[1] + 1
    for piece in (slice(start, start + step) for start in range(0, len(votes), step)):
        alpha.add(np.broadcast_to(positions, votes[piece].shape), votes[piece], counts[piece])
    return alpha.estimate()
