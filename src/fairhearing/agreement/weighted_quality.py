"""The figures of `quality`, for a sample whose items stand for unequal numbers of comments."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.quality import (
    ClassFigures,
    ClassQuality,
    Quality,
    area_under_curve,
    binary_quality,
    bins_of,
    class_quality,
)
from fairhearing.agreement.weighted import WeightedLabels


def weighted_class_quality(
    truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str], weights: ArrayLike
) -> ClassQuality:
    """Judge predictions, given as names of `classes`. `confusion` counts items, unweighted."""
    true, said = np.asarray(truth), np.asarray(predicted)
    figures = {}
    for name in classes:
        labels, flags = WeightedLabels(true == name, weights), said == name
        figures[name] = ClassFigures(
            labels.precision(flags), labels.recall(flags), labels.f1(flags)
        )
    return ClassQuality(
        WeightedLabels(true == said, weights).share(),
        _mean([each.f1 for each in figures.values()], len(true)),
        figures,
        class_quality(true, said, classes).confusion,
    )


def weighted_quality(
    truth: ArrayLike, scores: ArrayLike, threshold: float, weights: ArrayLike, inflation: float = 1
) -> Quality:
    """Judge scores; NaN leaves an item out. `inflation` multiplies variances, as clusters do."""
    given = np.array([truth, scores, weights], dtype=np.float64)
    true, values, mass = given[:, ~np.isnan(given).any(axis=0)]
    counted = binary_quality(true, values, threshold)
    if not len(true):
        return counted
    positive, flags, worth = true > 0, values >= threshold, np.full(len(true), 1 / inflation)
    labels = WeightedLabels(positive, mass, worth)
    # Kish's rule: weights that add up to as many equal items as would be as telling.
    whole = binary_quality(true, values, threshold, worth * mass * mass.sum() / (mass @ mass))
    f1s = [labels.f1(flags), WeightedLabels(~positive, mass, worth).f1(~flags)]
    figures = {
        "precision": labels.precision(flags),
        "recall": labels.recall(flags),
        "f1": f1s[0],
        "macro_f1": _mean(f1s, len(true)),
        "accuracy": WeightedLabels(positive == flags, mass, worth).share(),
        "auc": area_under_curve(positive, values, worth, mass),
        "calibration_error": whole.calibration_error,
    }
    places = bins_of(values)
    bands = [
        replace(band, positive_rate=replace(labels.share(places == place), n=each.positive_rate.n))
        for place, band, each in zip(
            np.unique(places), whole.calibration, counted.calibration, strict=False
        )
    ]
    sized = {name: replace(each, n=getattr(counted, name).n) for name, each in figures.items()}
    return Quality(**sized, calibration=bands)


def _mean(figures: Sequence[Estimate], n: int) -> Estimate:
    """The mean of those defined. One error lowers two classes' F1, so their ends move together."""
    ends = [(each.value, each.low, each.high) for each in figures if each.value is not None]
    if len(ends) < 2:
        return Estimate.undefined("the items hold fewer than two classes", n)
    value, low, high = np.array(ends).mean(axis=0).tolist()
    return Estimate(value, low, high, n)
