"""Agreement between two judges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import TypeVar

import numpy as np

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import (
    Floats,
    from_draws,
    gamma_draws,
    mean_share,
    proportion,
    share_estimate,
)
from fairhearing.agreement.patterns import Integers, Patterns
from fairhearing.agreement.totals import Totals
from fairhearing.results import Result

ONE_LABEL = "every verdict is the same, so chance alone explains the agreement"
ONE_ITEM = "one item is too few"

_NONE_SHARED = "no item was judged by both"
_SHARE_OF_YES = np.array([0, 0.5, 0.5, 1])

#: How often two judges said no and no, no and yes, yes and no, and yes and yes.
FourCells = tuple[float, float, float, float]
_Numbers = TypeVar("_Numbers", float, Floats)


@dataclass(frozen=True)
class PairAgreement(Result):
    """How two judges agree on the items that both judged.

    `prevalence` is the share of their verdicts in category 1 where there are two categories, and
    in the commonest category otherwise.
    """

    a: str
    b: str
    cohen_kappa: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate


def all_pairs(patterns: Patterns, names: Sequence[str]) -> list[PairAgreement]:
    """Every pair of judges, in the order of `names`."""
    pairs = combinations(range(len(names)), 2)
    return [pair_agreement(patterns, i, j, names[i], names[j]) for i, j in pairs]


def pair_agreement(patterns: Patterns, i: int, j: int, a: str, b: str) -> PairAgreement:
    """The agreement of judges `i` and `j`, who are called `a` and `b`."""
    size = patterns.categories
    pair = patterns.select([i, j])
    both = (pair.codes >= 0).all(axis=1)
    codes, counts = pair.codes[both], pair.counts[both]
    n = int(counts.sum())
    if size == 2:
        cells = np.bincount(2 * codes[:, 0] + codes[:, 1], counts, 4)
        return PairAgreement(a, b, *yes_or_no_agreement(tuple(cells.tolist())))
    if n == 0:
        none = Estimate.undefined(_NONE_SHARED)
        return PairAgreement(a, b, none, none, none, none)

    features = _features(codes, size)
    totals = Totals(features.shape[1])
    totals.add(features, counts)
    shares = (features[:, 2 : 2 + size] + features[:, 2 + size :]) / 2
    label_totals = counts @ shares
    agreement = proportion(totals.sums[1], n)
    prevalence = mean_share(shares[:, prevalent_category(label_totals)], counts)
    if n == 1 or size == 1:
        none = Estimate.undefined(ONE_ITEM if n == 1 else ONE_LABEL, n)
        return PairAgreement(a, b, none, agreement, prevalence, none)

    draws = totals.draws(*_imagined_items(size))
    is_varied = np.count_nonzero(label_totals) > 1
    kappa = totals.estimate(_kappa, draws, n) if is_varied else Estimate.undefined(ONE_LABEL, n)
    return PairAgreement(a, b, kappa, agreement, prevalence, totals.estimate(_ac1, draws, n))


@lru_cache(maxsize=2**14)
def yes_or_no_agreement(cells: FourCells) -> tuple[Estimate, Estimate, Estimate, Estimate]:
    """Kappa, agreement, prevalence and AC1 for two categories, quick enough for many thousands."""
    total = sum(cells)
    if (n := round(total)) == 0:
        none = Estimate.undefined(_NONE_SHARED)
        return none, none, none, none
    agreement = share_estimate((cells[0] + cells[3]) / total, n, n)
    prevalence = mean_share(_SHARE_OF_YES, np.array(cells))
    if n == 1:
        none = Estimate.undefined(ONE_ITEM, n)
        return none, agreement, prevalence, none
    # Half an item in each cell is Jeffreys' prior.
    draws = [gamma_draws(count + 0.5, cell) for cell, count in enumerate(cells)]
    kappa = Estimate.undefined(ONE_LABEL, n)
    if total not in (cells[0], cells[3]):
        kappa = from_draws(kappa_of_cells(*cells), kappa_of_cells(*draws), n)
    return kappa, agreement, prevalence, from_draws(ac1_of_cells(*cells), ac1_of_cells(*draws), n)


def kappa_of_cells(
    neither: _Numbers, second: _Numbers, first: _Numbers, both: _Numbers
) -> _Numbers:
    """Cohen's kappa, from how many items got a yes from neither judge, from one, and from both."""
    beyond = 2 * (neither * both - first * second)
    split = first + second
    return beyond / (beyond + split * (split + neither + both))


def ac1_of_cells(neither: _Numbers, second: _Numbers, first: _Numbers, both: _Numbers) -> _Numbers:
    """Gwet's AC1, from the same four numbers."""
    split = first + second
    yes, no = 2 * both + split, 2 * neither + split
    return 1 - 2 * split * (yes + no) / (yes * yes + no * no)


def prevalent_category(label_totals: Floats) -> int:
    """The category whose share is reported as the prevalence."""
    return 1 if len(label_totals) == 2 else int(label_totals.argmax())


def _features(codes: Integers, size: int) -> Floats:
    """For each item: 1, whether the two agree, the first's category, the second's."""
    one_hot = np.eye(size)
    first, second = codes.T
    return np.column_stack([np.ones(len(codes)), first == second, one_hot[first], one_hot[second]])


def _imagined_items(size: int) -> tuple[Floats, Floats]:
    """One agreement and one disagreement, spread over the categories."""
    categories = np.arange(size)
    seconds = np.concatenate([categories, np.roll(categories, 1)])
    codes = np.column_stack([np.tile(categories, 2), seconds])
    return _features(codes, size), np.full(2 * size, 1 / size)


def _shares(sums: Floats) -> tuple[Floats, Floats, Floats]:
    means = sums[:, 1:] / sums[:, :1]
    first, second = np.split(means[:, 1:], 2, axis=1)
    return means[:, 0], first, second


def _kappa(sums: Floats) -> Floats:
    observed, first, second = _shares(sums)
    return beyond_chance(observed, (first * second).sum(axis=1))


def _ac1(sums: Floats) -> Floats:
    observed, first, second = _shares(sums)
    return beyond_chance(observed, gwet_chance((first + second) / 2))


def beyond_chance(observed: Floats, chance: Floats) -> Floats:
    """How much of the agreement that chance leaves possible was reached."""
    return (observed - chance) / (1 - chance)


def gwet_chance(shares: Floats) -> Floats:
    """Gwet's chance agreement, from [draws x categories] shares."""
    chance: Floats = (shares * (1 - shares)).sum(axis=1) / (shares.shape[1] - 1)
    return chance
