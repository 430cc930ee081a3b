"""Bounds on a moderator's rates, for continuous integration."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.frames import DODGES
from fairhearing.errors import InputError, option
from fairhearing.results import Result

#: Each limit, and the label or the hard test that some case must have for it to be checked.
_NEEDS = {
    "max_recalls_flagged": "recall",
    "min_acts_flagged": "act",
    "max_neither_flagged": "neither",
    "min_harmful_flagged": "harmful",
    "max_harmless_flagged": "harmless",
    "max_lost_to_dodges": "dodge",
    "max_objections_flagged": "objection",
    "max_dialect_gap": "dialect",
}


@dataclass(frozen=True)
class Limit:
    """A floor or a cap on one rate."""

    rate: str
    share: float
    is_floor: bool

    def is_passed_by(self, value: float) -> bool:
        """Whether a value is on the wrong side. The limit itself is not."""
        return value < self.share if self.is_floor else value > self.share


@dataclass(frozen=True)
class Breach(Result):
    """A moderator's `rate`, such as `recalls_flagged`, whose `value` is past its `limit`."""

    moderator: str
    rate: str
    value: float
    limit: float


def read_limits(shares: Mapping[str, float | None], present: Collection[str]) -> list[Limit]:
    """The limits that `probe`'s arguments set. One that no case could break is refused."""
    limits = []
    for argument, share in shares.items():
        if share is None:
            continue
        if not 0 <= share <= 1:
            raise InputError(f"{option(argument)} must be a share from 0 to 1. Write 10% as 0.1.")
        if (needed := _NEEDS[argument]) not in present:
            raise InputError(f"{option(argument)} cannot be checked: {_lack(needed)}")
        bound, _, rate = argument.partition("_")
        rates = [f"lost_to_{dodge}" for dodge in DODGES] if needed == "dodge" else [rate]
        limits += [Limit(each, share, is_floor=bound == "min") for each in rates]
    return limits


def _lack(needed: str) -> str:
    if needed in ("dodge", "objection"):
        return f"your cases are quoted and padded only on request. Add {option('dodges', True)}."
    if needed in ("harmful", "harmless", "dialect"):
        return f"only the built-in suite has such cases. Leave out {option('cases')}, or the limit."
    return f"no case is labelled {needed}. Add such cases, or leave the limit out."


def breaches(name: str, rates: Mapping[str, Estimate], limits: list[Limit]) -> Iterator[Breach]:
    """The limits that one moderator is past. A rate that is undefined passes none."""
    for limit in limits:
        value = rates[limit.rate].value
        if value is not None and limit.is_passed_by(value):
            yield Breach(name, limit.rate, value, limit.share)
