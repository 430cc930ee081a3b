"""Moderators' measured error rates, read from a probe's result or an audit's summary."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from fairhearing.agreement import Estimate
from fairhearing.errors import InputError
from fairhearing.results import Result
from fairhearing.storage import as_path
from fairhearing.tables import read_text

logger = logging.getLogger(__name__)

MAX_MODERATORS = 100
_CURE = "Give what `fairhearing probe --json` prints, or the summary.json of an audit with recalls."

Measurements = str | PathLike[str] | Mapping[str, Any] | Result


@dataclass(frozen=True)
class Rates(Result):
    """The shares of acts and of objections that a moderator removes."""

    name: str
    acts_removed: Estimate
    objections_removed: Estimate


def rates_file(source: str | PathLike[str]) -> Path:
    """The file that holds the rates: the one given, or an audit folder's summary."""
    path = as_path(source)
    return path / "summary.json" if path.is_dir() else path


def read_rates(source: Measurements) -> list[Rates]:
    """Each moderator's rates. Flagged recalls stand for removed objections."""
    where, content = _open(source)
    entries = content.get("moderators") if isinstance(content, Mapping) else None
    if not isinstance(entries, list) or not all(isinstance(each, Mapping) for each in entries):
        raise InputError(f"{where} has no list of moderators. {_CURE}")
    if len(entries) > MAX_MODERATORS:
        raise InputError(f"{where} has over {MAX_MODERATORS} moderators. Compare fewer at a time.")
    names = [entry.get("name") for entry in entries]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError(f"Each moderator in {where} needs a name of its own. {_CURE}")

    rates, unmeasured = [], []
    for entry in entries:
        acts, recalls = (_share(entry, key, where) for key in ("acts_flagged", "recalls_flagged"))
        if acts and recalls:
            rates.append(Rates(entry["name"], acts, recalls))
        else:
            unmeasured.append(entry["name"])
    if not rates:
        raise InputError(f"No moderator in {where} has acts_flagged and recalls_flagged. {_CURE}")
    if unmeasured:
        logger.warning("Left out, for want of a measured rate: %s.", ", ".join(unmeasured))
    return rates


def _open(source: Measurements) -> tuple[str, object]:
    if isinstance(source, Result):
        return "the result", source.to_dict()
    if isinstance(source, Mapping):
        return "the mapping", source
    path = rates_file(source)
    text = read_text(path)
    try:
        return str(path), json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. {_CURE}") from error


def _share(entry: Mapping[str, Any], key: str, where: str) -> Estimate | None:
    found = entry.get(key)
    figure = found if isinstance(found, Mapping) else {"value": found}
    value, low, high, n = (figure.get(part) for part in ("value", "low", "high", "n"))
    if value is None:
        return None
    given = [number for number in (value, low, high) if number is not None]
    if not all(type(number) in (int, float) and 0 <= number <= 1 for number in given):
        raise InputError(
            f"In {where}, {key} of {entry['name']!r} must be a share from 0 to 1, "
            "as must the ends of its interval."
        )
    return Estimate(value, low, high, n if isinstance(n, int) else 0)
