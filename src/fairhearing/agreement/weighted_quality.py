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
    binary_quality,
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
    truth: ArrayLike, scores: ArrayLike, threshold: float, weights: ArrayLike
) -> Quality:
    """Judge scores, none of them NaN.

    The AUC and the calibration are as precise as Kish's effective number of items, their `n`.
    """
    mass, values = np.asarray(weights, dtype=np.float64), np.asarray(scores, dtype=np.float64)
    true, said = (np.where(flags, "yes", "no") for flags in (truth, values >= threshold))
    overall = weighted_class_quality(true, said, ("no", "yes"), mass)
    flags = overall.classes["yes"]
    return replace(
        binary_quality(truth, values, threshold, mass * mass.sum() / (mass @ mass)),
        precision=flags.precision,
        recall=flags.recall,
        f1=flags.f1,
        macro_f1=overall.macro_f1,
        accuracy=overall.accuracy,
    )


def _mean(figures: Sequence[Estimate], n: int) -> Estimate:
    """The mean of those defined. One error lowers two classes' F1, so their ends move together."""
    ends = [(each.value, each.low, each.high) for each in figures if each.value is not None]
    if len(ends) < 2:
        return Estimate.undefined("the items hold fewer than two classes", n)
    value, low, high = np.array(ends).mean(axis=0).tolist()
    return Estimate(value, low, high, n)
