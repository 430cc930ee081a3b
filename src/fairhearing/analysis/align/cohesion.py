"""Cohesion: whether a group agrees more within itself than with other raters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Literal

import numpy as np

from fairhearing.agreement import Estimate
from fairhearing.agreement.patterns import distinct_rows
from fairhearing.analysis.align.cohesion_measures import MEASURES, item_terms, measures
from fairhearing.analysis.align.intervals import Sums
from fairhearing.analysis.align.permutation import benjamini_hochberg, permutation_test
from fairhearing.analysis.align.ratings import Floats, Mask
from fairhearing.analysis.align.verdicts import Verdicts, Votes
from fairhearing.tables import seeded_keys

#: The test's cost is items times shuffles, and its power is set by the number of raters.
MAX_ITEMS_TESTED = 5000

_FEWEST_ITEMS_TESTED = 100

Question = Literal["accuracy", "consensus", "distinction", "projection"]

_APART = "no item was rated by both sides, or all ratings are the same"
_WHY = {
    "xrr": _APART,
    "normalized_xrr": "it needs agreement above chance within both sides",
    "gai": "it needs agreement within the group, and agreement above chance across",
    "plurality_size": "the group rated no item",
    "negentropy": "the group rated no item",
    "cross_negentropy": _APART,
    "voting_agreement": _APART,
}


@dataclass(frozen=True)
class Significance:
    """How often raters drawn by lot give a value as extreme, plain and by Benjamini-Hochberg."""

    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Cohesion:
    """A group's ratings against those of all other raters."""

    group: str
    irr: Estimate
    xrr: Estimate
    normalized_xrr: Estimate
    gai: Estimate
    plurality_size: Estimate
    negentropy: Estimate
    cross_negentropy: Estimate
    voting_agreement: Estimate
    #: The permutation test of each measure that has one, and the number of items that it used.
    tests: Mapping[str, Significance]
    items_tested: int


@dataclass(frozen=True)
class VicariousCohesion:
    """What the raters of `by` predict for `about`, against other ratings.

    Those are: for `accuracy`, the own ratings of `about`; for `consensus`, what `other` predicts
    for `about`; for `distinction`, what `by` predicts for `other`; for `projection`, its own.
    """

    by: str
    about: str
    question: Question
    other: str | None
    #: How well the predictors agree among themselves.
    irr: Estimate
    xrr: Estimate
    gai: Estimate


def measure_cohesion(
    x: Floats, y: Floats, names: Iterable[str] = tuple(_WHY)
) -> dict[str, Estimate]:
    """Measures of the counts `x` against the counts `y`, each [classes x items]."""
    rows = np.concatenate([x, y]).T.astype(np.int32)[(x + y).any(axis=0)]
    kinds, counts = distinct_rows(rows, None, 0, int(rows.max(initial=0)) + 1)
    own, other = np.split(kinds.T.astype(np.float64), 2)
    sums = Sums(item_terms(own, other), counts, _imagined_terms(len(x)))
    rated, both = (int(sums.terms[name][0, 0]) for name in ("rated", "both"))
    items = {"plurality_size": rated, "negentropy": rated}
    draws = measures(sums.terms)
    return {name: sums.estimate(draws[name], _WHY[name], items.get(name, both)) for name in names}


@cache
def _imagined_terms(classes: int) -> dict[str, Floats]:
    """Items with two ratings a side: all alike, split within the sides, or split across them."""
    one = np.eye(classes)
    next_one = np.roll(one, 1, axis=0)
    return item_terms(
        np.hstack([2 * one, one + next_one, 2 * one]),
        np.hstack([2 * one, one + next_one, 2 * next_one]),
    )


def group_cohesion(
    verdicts: Verdicts, *, shuffles: int, seed: int, parts: int = 1
) -> list[Cohesion]:
    """Each group against everyone else, with a permutation test of each measure.

    The `parts` of a file, such as its topics, share the items that tests may use.
    """
    if not verdicts.per_rater or len(verdicts.own) < 2:
        return []
    everyone = sum(votes.counts for votes in verdicts.own.values())
    tested = _items_tested(
        verdicts.items, max(MAX_ITEMS_TESTED // parts, _FEWEST_ITEMS_TESTED), seed
    )
    answers = {group: votes.answers.about(tested) for group, votes in verdicts.own.items()}
    found = []
    for group, votes in verdicts.own.items():
        others = [answers[other] for other in answers if other != group]
        p_values = (
            permutation_test(
                answers[group], others, len(votes.counts), shuffles=shuffles, seed=seed
            )
            if shuffles
            else {}
        )
        figures = measure_cohesion(votes.counts, everyone - votes.counts)
        figures["irr"] = votes.within.krippendorff_alpha
        tests = {
            name: Significance(p, p)
            for name, p in p_values.items()
            if p is not None and figures[name].value is not None
        }
        items = int(tested.sum()) if tests else 0
        found.append(Cohesion(group, **figures, tests=tests, items_tested=items))
    return _adjusted(found)


def _items_tested(items: int, most: int, seed: int) -> Mask:
    tested = np.zeros(items, dtype=bool)
    tested[np.argsort(seeded_keys(np.arange(items), seed))[:most]] = True
    return tested


def _adjusted(found: Sequence[Cohesion]) -> list[Cohesion]:
    """Adjust each measure's p-values for the number of groups."""
    tests = [dict(cohesion.tests) for cohesion in found]
    for measure in MEASURES:
        family = [group for group in tests if measure in group]
        adjusted = benjamini_hochberg([group[measure].p for group in family])
        for group, p in zip(family, adjusted, strict=True):
            group[measure] = Significance(group[measure].p, p)
    return [replace(cohesion, tests=group) for cohesion, group in zip(found, tests, strict=True)]


def vicarious_cohesion(verdicts: Verdicts) -> list[VicariousCohesion]:
    """Pandita et al.'s questions about predictions, from single ratings."""
    found = []
    for by, about, question, other, against in _comparisons(verdicts):
        votes = verdicts.predicted[by, about]
        across = measure_cohesion(votes.counts, against.counts, ("xrr", "gai"))
        irr = votes.within.krippendorff_alpha
        found.append(VicariousCohesion(by, about, question, other, irr, **across))
    return found


def _comparisons(verdicts: Verdicts) -> Iterator[tuple[str, str, Question, str | None, Votes]]:
    predicted = {
        pair: votes
        for pair, votes in verdicts.predicted.items()
        if verdicts.per_rater and not votes.answers.rates
    }
    for by, about in predicted:
        yield by, about, "accuracy", None, verdicts.own[about]
    for (by, about), (other_by, other_about) in combinations(predicted, 2):
        if about == other_about:
            yield by, about, "consensus", other_by, predicted[other_by, about]
        elif by == other_by:
            yield by, about, "distinction", other_about, predicted[by, other_about]
    for by, about in predicted:
        if by != about and by in verdicts.own:
            yield by, about, "projection", None, verdicts.own[by]
