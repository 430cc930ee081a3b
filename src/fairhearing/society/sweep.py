"""Sweeps: the chance of each ending as one or two parameters vary, and where it tips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.agreement import Estimate, resample
from fairhearing.errors import InputError
from fairhearing.results import Result
from fairhearing.society.batch import SeedRun, Variant
from fairhearing.society.model import Ending
from fairhearing.society.outcomes import Outcomes, summarize
from fairhearing.society.parameters import find_parameter

MAX_VALUES = 1_001
MAX_POINTS = 10_201


@dataclass(frozen=True)
class Axis(Result):
    """A swept parameter and its values."""

    key: str
    values: Sequence[float]


@dataclass(frozen=True)
class Point(Outcomes):
    """The outcomes at one combination of values."""

    settings: Mapping[str, float]


@dataclass(frozen=True)
class TippingPoint(Result):
    """Where `key` first takes the sweep's ending through one half, at the second key's value."""

    key: str
    at: Estimate
    settings: Mapping[str, float]


@dataclass(frozen=True)
class Sweep(Result):
    """Outcomes over a grid. `ending` is the one whose chance varies most."""

    axes: Sequence[Axis]
    ending: Ending
    tipping_points: Sequence[TippingPoint]
    points: Sequence[Point]

    def chances(self) -> pl.DataFrame:
        """One row a point: its settings, and each ending's chance with its interval."""
        return pl.DataFrame(
            [
                {key: float(value) for key, value in point.settings.items()}
                | {
                    f"{ending}{suffix}": number
                    for ending, each in point.endings.items()
                    for suffix, number in (
                        ("", each.value),
                        ("_low", each.low),
                        ("_high", each.high),
                    )
                }
                | {"mean_c1": point.mean_c1.value, "mean_c2": point.mean_c2.value}
                for point in self.points
            ]
        )


def parse_axis(text: str) -> Axis:
    """The axis written KEY=FROM:TO:STEP. TO is included where a step lands on it."""
    name, _, span = text.partition("=")
    if span.count(":") != 2:
        raise InputError(
            f"Write a sweep as KEY=FROM:TO:STEP, like p_c1_mean=40:55:1, not {text!r}."
        )
    parameter = find_parameter(name)
    *ends, stride = span.split(":")
    # Decimals, so that three steps of 0.1 reach 0.3.
    first, last = (Decimal(str(parameter.check(end))) for end in ends)
    try:
        step = abs(Decimal(stride)).copy_sign(last - first)
        steps = int((last - first) / step) if abs(last - first) < MAX_VALUES * abs(step) else -1
    except ArithmeticError:
        steps = -1
    if steps < 0 or not step.is_finite():
        raise InputError(
            f"The step of {parameter.name} must be a number that gives at most {MAX_VALUES:,} "
            f"values, not {stride!r}."
        )
    return Axis(parameter.name, [parameter.check(first + i * step) for i in range(steps + 1)])


def sweep_variants(axes: Sequence[Axis]) -> list[Variant]:
    """A variant for each combination of values; the first key changes slowest."""
    keys = [axis.key for axis in axes]
    if len(keys) > 2 or len(set(keys)) < len(keys):
        raise InputError(f"Sweep one key or two different ones, not {', '.join(keys)}.")
    points = int(np.prod([len(axis.values) for axis in axes]))
    if points > MAX_POINTS:
        raise InputError(
            f"That sweep has {points:,} points, and the limit is {MAX_POINTS:,}. Take larger steps."
        )
    grid = product(*(axis.values for axis in axes))
    return [Variant(dict(zip(keys, values, strict=True)), keep_series=False) for values in grid]


def analyse_sweep(axes: Sequence[Axis], by_variant: Sequence[Sequence[SeedRun]]) -> Sweep:
    """The sweep's findings, from each variant's runs in the order of `sweep_variants`."""
    endings = np.array([[run.ending.value for run in runs] for runs in by_variant])
    ending = max(Ending, key=lambda each: np.ptp((endings == each.value).sum(axis=1)))
    first, *second = axes
    reached = (endings == ending.value).reshape(len(first.values), -1, endings.shape[1])
    slices = [{axis.key: value} for axis in second for value in axis.values] or [{}]
    return Sweep(
        axes=axes,
        ending=ending,
        tipping_points=[
            TippingPoint(first.key, tipping_point(first.values, reached[:, index].T), settings)
            for index, settings in enumerate(slices)
        ],
        points=[Point(**vars(summarize(runs)), settings=runs[0].settings) for runs in by_variant],
    )


def tipping_point(values: Sequence[float], reached: NDArray[np.bool_]) -> Estimate:
    """Where the share of seeds in `reached` [seed, value] first crosses one half.

    Every value runs the same seeds, so the interval resamples whole seeds.
    """
    patterns, counts = np.unique(reached, axis=0, return_counts=True)
    at = np.array(values, float)

    def crossing(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        shares = weights @ patterns.astype(float) / weights.sum(axis=1, keepdims=True)
        crossed = (shares >= 0.5) != (shares[:, :1] >= 0.5)
        found = np.flatnonzero(crossed.any(axis=1))
        after = crossed[found].argmax(axis=1)
        before, beyond = shares[found, after - 1], shares[found, after]
        places = np.full(len(shares), np.nan)
        places[found] = at[after - 1] + (0.5 - before) / (beyond - before) * np.diff(at)[after - 1]
        return places

    return resample(counts, crossing, why="the chance does not cross one half in this range")
