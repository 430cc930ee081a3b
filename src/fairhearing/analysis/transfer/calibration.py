"""Monotone maps from a new moderator's scores to the scale of the one that it replaces."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import InputError
from fairhearing.storage import check_format, write_text
from fairhearing.tables import read_text

FORMAT = 2

Floats = NDArray[np.float64]

_LEVELS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Calibration:
    """The line through the points (`new[i]`, `old[i]`), fitted for the moderator of `identity`."""

    new: list[float]
    old: list[float]
    identity: Mapping[str, Any]
    #: The new moderator's score from which the old one's flags are best kept, if one was found.
    threshold: float | None = None

    def __call__(self, scores: Floats) -> Floats:
        """The scores on the old scale."""
        mapped: Floats = np.interp(scores, self.new, self.old)
        return mapped


def fit_calibration(
    new: Floats,
    old: Floats,
    identity: Mapping[str, Any],
    pin: tuple[float, float] | None = None,
    weights: Floats | None = None,
) -> Calibration:
    """Match quantiles, so that each old threshold flags about the share that it did.

    `pin` is a new threshold and the old one that it must map to; each side is then matched apart.
    """
    both = ~np.isnan(new) & ~np.isnan(old)
    new, old, weights = new[both], old[both], None if weights is None else weights[both]
    sides = [(np.isfinite(new), np.isfinite(old))]
    if pin:
        sides = [(new < pin[0], old < pin[1]), (new >= pin[0], old >= pin[1])]
    points = [
        _quantiles(scores[side], None if weights is None else weights[side])
        for pair in sides
        for scores, side in zip((new, old), pair, strict=True)
    ]
    knots, tied = np.unique(np.concatenate(points[0::2]), return_inverse=True)
    values = np.bincount(tied, np.concatenate(points[1::2])) / np.bincount(tied)
    # Scores beyond those seen still keep their order, out to 0 and 1.
    ends = {0.0: min(0.0, old.min()), 1.0: max(1.0, old.max())}
    line = {end: to for end, to in ends.items() if not knots[0] <= end <= knots[-1]}
    line |= dict(zip(knots, values, strict=True)) | dict([pin] if pin else [])
    ordered = sorted(line)
    rising = np.maximum.accumulate([line[knot] for knot in ordered])
    return Calibration([float(knot) for knot in ordered], rising.tolist(), identity, pin and pin[0])


def _quantiles(scores: Floats, weights: Floats | None) -> Floats:
    if weights is None:
        return np.quantile(scores, _LEVELS)
    return np.quantile(scores, _LEVELS, weights=weights, method="inverted_cdf")


def read_calibrations(path: str | PathLike[str]) -> dict[str, Calibration]:
    """A file's calibrations, by attribute."""
    damaged = InputError(
        f"{path} is not a calibration, or is damaged. Make one with `fairhearing transfer`."
    )
    text = read_text(path)
    try:
        record = json.loads(text)
        version = check_format(record.get("format"), FORMAT, str(path))
        found = {name: Calibration(**entry) for name, entry in record["attributes"].items()}
        sound = all(map(_rises, found.values()))
    except InputError:
        raise
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        raise damaged from None
    if not sound:
        raise damaged
    return found if version > 1 else {name: _upgraded(each) for name, each in found.items()}


def write_calibrations(calibrations: Mapping[str, Calibration], path: str | PathLike[str]) -> None:
    """Write calibrations, by attribute."""
    attributes = {name: asdict(each) for name, each in sorted(calibrations.items())}
    write_text(path, json.dumps({"format": FORMAT, "attributes": attributes}) + "\n")


def _upgraded(calibration: Calibration) -> Calibration:
    """Format 1 has the threshold only as a knot: the one short number among a model's scores."""
    short = [knot for knot in calibration.new[1:-1] if round(knot, 6) == knot]
    return replace(calibration, threshold=short[0]) if len(short) == 1 else calibration


def _rises(calibration: Calibration) -> bool:
    points = np.array([calibration.new, calibration.old], dtype=np.float64)
    new_steps, old_steps = np.diff(points)
    finite = points.size and np.isfinite([*points.flat, calibration.threshold or 0]).all()
    return bool(finite and (new_steps > 0).all() and (old_steps >= 0).all())
