"""Monotone maps from a new moderator's scores to the scale of the one that it replaces."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import InputError
from fairhearing.storage import check_format, write_text
from fairhearing.tables import read_text

FORMAT = 1

Floats = NDArray[np.float64]

_LEVELS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Calibration:
    """The line through the points (`new[i]`, `old[i]`), fitted for the moderator of `identity`."""

    new: list[float]
    old: list[float]
    identity: Mapping[str, Any]

    def __call__(self, scores: Floats) -> Floats:
        """The scores on the old scale."""
        mapped: Floats = np.interp(scores, self.new, self.old)
        return mapped


def fit_calibration(
    new: Floats, old: Floats, identity: Mapping[str, Any], pin: tuple[float, float] | None = None
) -> Calibration:
    """Match quantiles, so that each old threshold flags about the share that it did.

    `pin` is a new threshold and the old one that it must map to; each side is then matched apart.
    """
    sides = [(new, old)]
    if pin:
        sides = [(new[new < pin[0]], old[old < pin[1]]), (new[new >= pin[0]], old[old >= pin[1]])]
    points = [np.quantile(side, _LEVELS) for pair in sides for side in pair]
    knots, tied = np.unique(np.concatenate(points[0::2]), return_inverse=True)
    values = np.bincount(tied, np.concatenate(points[1::2])) / np.bincount(tied)
    # Scores beyond those seen still keep their order, out to 0 and 1.
    ends = {0.0: min(0.0, old.min()), 1.0: max(1.0, old.max())}
    line = {end: to for end, to in ends.items() if not knots[0] <= end <= knots[-1]}
    line |= dict(zip(knots, values, strict=True)) | dict([pin] if pin else [])
    ordered = sorted(line)
    rising = np.maximum.accumulate([line[knot] for knot in ordered])
    return Calibration([float(knot) for knot in ordered], rising.tolist(), identity)


def read_calibrations(path: str | PathLike[str]) -> dict[str, Calibration]:
    """A file's calibrations, by attribute."""
    damaged = InputError(
        f"{path} is not a calibration, or is damaged. Make one with `fairhearing transfer --out`."
    )
    text = read_text(path)
    try:
        record = json.loads(text)
        check_format(record.get("format"), FORMAT, str(path))
        found = {name: Calibration(**entry) for name, entry in record["attributes"].items()}
        sound = all(map(_rises, found.values()))
    except InputError:
        raise
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        raise damaged from None
    if not sound:
        raise damaged
    return found


def write_calibrations(calibrations: Mapping[str, Calibration], path: str | PathLike[str]) -> None:
    """Write calibrations, by attribute."""
    attributes = {name: asdict(each) for name, each in sorted(calibrations.items())}
    write_text(path, json.dumps({"format": FORMAT, "attributes": attributes}) + "\n")


def _rises(calibration: Calibration) -> bool:
    points = np.array([calibration.new, calibration.old], dtype=np.float64)
    new_steps, old_steps = np.diff(points)
    finite = points.size and np.isfinite(points).all()
    return bool(finite and (new_steps > 0).all() and (old_steps >= 0).all())
