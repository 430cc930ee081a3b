"""How well a judge's scores or classes match the truth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import (
    DRAWS,
    NO_ITEMS,
    Floats,
    Z,
    from_draws,
    resample,
    share_estimate,
)
from fairhearing.results import Result

_BINS = 10


@dataclass(frozen=True)
class CalibrationBin(Result):
    """The scores from `low` to `high`: their mean, and the share of positives among them."""

    low: float
    high: float
    mean_score: float
    positive_rate: Estimate


@dataclass(frozen=True)
class Quality(Result):
    """A judge's scores against yes-or-no truth. `calibration` leaves out the empty bins."""

    precision: Estimate
    recall: Estimate
    f1: Estimate
    macro_f1: Estimate
    accuracy: Estimate
    auc: Estimate
    calibration_error: Estimate
    calibration: list[CalibrationBin]


@dataclass(frozen=True)
class ClassFigures(Result):
    """One class against the rest. The `n` of `recall` counts its true items."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class ClassQuality(Result):
    """Predicted classes against true ones. `confusion[i][j]` counts class i predicted as j."""

    accuracy: Estimate
    macro_f1: Estimate
    classes: dict[str, ClassFigures]
    confusion: list[list[int]]


def binary_quality(
    truth: ArrayLike, scores: ArrayLike, threshold: float, weights: ArrayLike | None = None
) -> Quality:
    """Judge scores, of which those at or above `threshold` are flags. NaN leaves an item out.

    `weights` says how many items each entry counts. For a sample's weights, see `weighted_quality`.
    """
    labels, values = np.asarray(truth, dtype=np.float64), np.asarray(scores, dtype=np.float64)
    counts = np.ones(len(values)) if weights is None else np.asarray(weights, dtype=np.float64)
    known = ~np.isnan(labels) & ~np.isnan(values) & (counts > 0)
    positive, values, counts = labels[known] > 0, values[known], counts[known]
    confusion = np.bincount(2 * positive + (values >= threshold), counts, 4).reshape(2, 2)
    overall = _from_confusion(confusion.astype(np.float64), ["negative", "positive"])
    flags = overall.classes["positive"]
    bins, error = _calibration(positive, values, counts)
    auc = area_under_curve(positive, values, counts, np.ones(len(counts)))
    return Quality(
        flags.precision,
        flags.recall,
        flags.f1,
        overall.macro_f1,
        overall.accuracy,
        auc,
        error,
        bins,
    )


def class_quality(
    truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str], groups: ArrayLike | None = None
) -> ClassQuality:
    """Judge predictions, given as names of `classes` or as their places.

    Items with one value of `groups`, such as variants of a template, are resampled together.
    """
    size = len(classes)
    cells = _codes(truth, classes) * size + _codes(predicted, classes)
    confusion = np.bincount(cells, minlength=size**2).reshape(size, size).astype(np.float64)
    quality = _from_confusion(confusion, classes)
    if groups is None or len(cells) == 0:
        return quality
    names, members = np.unique(np.asarray(groups), return_inverse=True)
    by_group = np.bincount(members * size**2 + cells, minlength=len(names) * size**2)
    kinds, counts = np.unique(by_group.reshape(len(names), -1), axis=0, return_counts=True)

    def widened(alone: Estimate, statistic: Callable[[Floats], Floats]) -> Estimate:
        grouped = resample(counts, lambda w: statistic((w @ kinds).reshape(-1, size, size)))
        if alone.low is None or alone.high is None or grouped.low is None or grouped.high is None:
            return alone
        return replace(alone, low=min(alone.low, grouped.low), high=max(alone.high, grouped.high))

    def figures(k: int, alone: ClassFigures) -> ClassFigures:
        return ClassFigures(
            widened(alone.precision, lambda c: c[:, k, k] / c[:, :, k].sum(axis=1)),
            widened(alone.recall, lambda c: c[:, k, k] / c[:, k].sum(axis=1)),
            widened(alone.f1, lambda c: _f1(c)[:, k]),
        )

    return ClassQuality(
        widened(quality.accuracy, lambda c: np.trace(c, axis1=1, axis2=2) / c.sum(axis=(1, 2))),
        widened(quality.macro_f1, lambda c: np.nanmean(_f1(c), axis=1)),
        {name: figures(k, quality.classes[name]) for k, name in enumerate(classes)},
        quality.confusion,
    )


def _codes(labels: ArrayLike, classes: Sequence[str]) -> NDArray[np.int64]:
    given = np.asarray(labels)
    places: dict[Any, int] = {name: place for place, name in enumerate(classes)}
    if given.dtype.kind in "iub":
        places = {place: place for place in range(len(classes))}
    if unknown := set(given.tolist()) - places.keys():
        raise ValueError(f"{unknown.pop()!r} is not among the classes {list(classes)}.")
    return np.array([places[label] for label in given.tolist()], dtype=np.int64)


def _f1(confusions: Floats) -> Floats:
    """[draws x classes] F1, from [draws x true x predicted] counts."""
    hits = np.diagonal(confusions, axis1=1, axis2=2)
    f1: Floats = 2 * hits / (confusions.sum(axis=1) + confusions.sum(axis=2))
    return f1


def _from_confusion(confusion: Floats, classes: Sequence[str]) -> ClassQuality:
    n = round(confusion.sum())
    figures = {}
    for k, name in enumerate(classes):
        hits, true, predicted = confusion[k, k], confusion[k].sum(), confusion[:, k].sum()
        figures[name] = ClassFigures(
            _share(hits, predicted, f"no item was predicted to be {name}"),
            _share(hits, true, f"no item is truly {name}"),
            _f1_estimate(hits, true + predicted - hits, name),
        )
    seen = confusion.sum(axis=0) + confusion.sum(axis=1) > 0
    macro_f1 = Estimate.undefined("the items hold fewer than two classes", n)
    if seen.sum() > 1:
        table = confusion[np.ix_(seen, seen)]
        size = len(table)
        prior = np.where(np.eye(size), 1 / size, 1 / (size * (size - 1)))
        draws = np.random.default_rng(0).standard_gamma(table + prior, (DRAWS, size, size))
        macro_f1 = from_draws(float(_f1(table[None]).mean()), _f1(draws).mean(axis=1), n)
    accuracy = _share(confusion.trace(), confusion.sum(), NO_ITEMS)
    return ClassQuality(accuracy, macro_f1, figures, confusion.astype(np.int64).tolist())


def _share(hits: float, n: float, why: str) -> Estimate:
    return share_estimate(min(hits / n, 1.0), n, round(n)) if n else Estimate.undefined(why)


def _f1_estimate(hits: float, true_or_predicted: float, name: str) -> Estimate:
    """F1 rises with the share of hits among items true or predicted, whose interval is Wilson's."""
    share = _share(hits, true_or_predicted, f"no item is {name}, truly or as predicted")
    ends = (None if s is None else 2 * s / (1 + s) for s in (share.value, share.low, share.high))
    value, low, high = ends
    return replace(share, value=value, low=low, high=high)


def area_under_curve(
    positive: NDArray[np.bool_], scores: Floats, counts: Floats, weights: Floats
) -> Estimate:
    """The chance that a positive outscores a negative, as precise as DeLong's variance says.

    An entry is `counts` items, each of which stands for `weights`.
    """
    n = round(counts.sum())
    if positive.all() or not positive.any():
        return Estimate.undefined("it needs both positive and negative items", n)
    ranks = np.unique(scores, return_inverse=True)[1]
    mass = counts * weights
    yes, no = np.bincount(ranks, mass * positive), np.bincount(ranks, mass * ~positive)
    beaten = (no.cumsum() - no / 2) / no.sum()
    beating = 1 - (yes.cumsum() - yes / 2) / yes.sum()
    auc = float(np.clip(yes @ beaten / yes.sum(), 0, 1))
    widest = auc * (1 - auc)
    # As for a mean share, an imagined item of the widest spread keeps a small class honest.
    variance, fewest = 0.0, np.inf
    for side, places in ((positive, beaten), (~positive, beating)):
        total, heaviest = mass[side].sum(), weights[side].max()
        spread = (mass * weights)[side] @ (places[ranks[side]] - auc) ** 2
        variance += (spread + widest * heaviest**2) / (total + heaviest) / total
        fewest = min(fewest, total**2 / (mass @ (weights * side)))
    return share_estimate(auc, widest / variance if widest else fewest, n)


def bins_of(scores: Floats) -> NDArray[np.int64]:
    """The bin of calibration, from 0, that holds each score."""
    return np.minimum((scores * _BINS).astype(np.int64), _BINS - 1)


def _calibration(
    positive: NDArray[np.bool_], scores: Floats, counts: Floats
) -> tuple[list[CalibrationBin], Estimate]:
    """Ten equal bins of score, and the mean gap between score and truth over them."""
    n = round(counts.sum())
    if n == 0 or scores.min() < 0 or scores.max() > 1:
        return [], Estimate.undefined("the scores are not probabilities" if n else NO_ITEMS, n)
    places = bins_of(scores)
    sizes, hits, totals = (np.bincount(places, counts * x, _BINS) for x in (1, positive, scores))
    used = np.flatnonzero(sizes)
    rates = [share_estimate(hits[b] / sizes[b], sizes[b], round(sizes[b])) for b in used]
    bins = [
        CalibrationBin(int(b) / _BINS, (int(b) + 1) / _BINS, float(totals[b] / sizes[b]), rate)
        for b, rate in zip(used, rates, strict=True)
    ]
    total = counts.sum()
    gaps = (hits - totals)[used] / total
    squares = np.bincount(places, counts * (positive - scores) ** 2, _BINS)[used] + 1 / len(used)
    errors = np.sqrt((squares / total**2 - gaps**2 / total).clip(min=0))
    noise = np.random.default_rng(0).standard_normal((DRAWS, len(used))) * errors
    # Noise adds to the error wherever a bin's true gap may be nil, so the low end reaches further.
    excess = np.where(np.abs(gaps) < 3 * errors, np.abs(noise), noise).sum(axis=1)
    value = float(np.abs(gaps).sum())
    low = max(value - float(np.quantile(excess, 0.975)), 0.0)
    return bins, Estimate(value, low, min(value + Z * float(np.linalg.norm(errors)), 1.0), n)
