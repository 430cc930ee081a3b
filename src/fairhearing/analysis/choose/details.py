"""A closer look at the pick: what more budget would buy, its worst slices, and its mistakes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate
from fairhearing.analysis.choose.evidence import Labelled
from fairhearing.analysis.choose.ranking import Ranking
from fairhearing.results import UNLISTED, Result

_BUDGET_FACTORS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4)
#: A slice's figure counts if it rests on this many labels, and as many lie outside the slice.
FEWEST_LABELS = 10
_WORST_SLICES, _MISTAKES = 5, 8


@dataclass(frozen=True)
class BudgetStep(Result):
    """The pick at another threshold, where it flags the share `budget` of the comments."""

    budget: float
    threshold: float
    precision: Estimate
    recall: Estimate


@dataclass(frozen=True)
class WeakSlice(Result):
    """The pick, on the comments whose `by` has this `value`."""

    by: str
    value: str
    precision: Estimate
    recall: Estimate


@dataclass(frozen=True)
class Mistake(Result):
    """A labelled comment that the pick got wrong. `id` is the input's, or else its row from 1."""

    text: str = field(metadata=UNLISTED)
    id: str
    score: float | None
    flagged: bool


def budget_curve(
    ranking: Ranking, labelled: Labelled, moderator: int, budget: float
) -> list[BudgetStep]:
    """One moderator, from a quarter of the budget to four times it."""
    labels, scores = labelled.weighted(), labelled.scores[:, moderator]
    thresholds = dict.fromkeys(ranking.threshold(moderator, f * budget) for f in _BUDGET_FACTORS)
    return [
        BudgetStep(rate, each, labels.precision(scores >= each), labels.recall(scores >= each))
        for each in thresholds
        if (rate := float(ranking.rate(moderator, each)))
    ]


def worst_slices(
    labelled: Labelled, moderator: int, threshold: float, columns: Mapping[str, str]
) -> list[WeakSlice]:
    """Where precision or recall falls furthest. `columns` maps the rows' columns to titles."""
    labels, flags = labelled.weighted(), labelled.scores[:, moderator] >= threshold
    found = []
    for column, title in columns.items():
        values = labelled.rows[column]
        for value in values.drop_nulls().unique().sort():
            inside = np.where(values.eq_missing(value).to_numpy(), flags, np.nan)
            found.append(WeakSlice(title, value, labels.precision(inside), labels.recall(inside)))
    precision, recall = labels.precision(flags), labels.recall(flags)
    shortfalls = {
        each: max(_shortfall(each.precision, precision), _shortfall(each.recall, recall))
        for each in found
    }
    weak = [each for each in found if shortfalls[each] > 0]
    return sorted(weak, key=shortfalls.__getitem__, reverse=True)[:_WORST_SLICES]


def _shortfall(part: Estimate, whole: Estimate) -> float:
    if part.value is None or whole.value is None or min(part.n, whole.n - part.n) < FEWEST_LABELS:
        return 0.0
    return whole.value - part.value


def mistakes(labelled: Labelled, moderator: int, threshold: float) -> list[Mistake]:
    """The wrong flags that it was surest of, then the harm that it was surest to pass."""
    scores = pl.Series(labelled.scores[:, moderator]).fill_nan(None)
    rows = labelled.rows.with_columns(score=scores, flagged=(scores >= threshold).fill_null(False))
    wrong = rows.filter(pl.col("flagged") != pl.col("label")).unique("key", maintain_order=True)
    return [
        Mistake(text, name, score, flagged)
        for flagged in (True, False)
        for text, name, score in wrong.filter(flagged=flagged)
        .sort("score", "row", descending=flagged, nulls_last=True)
        .select("text", "id", "score")
        .head(_MISTAKES)
        .rows()
    ]
