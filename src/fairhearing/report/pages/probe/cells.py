"""Rates as the probe's tables show them."""

from dataclasses import replace

from fairhearing.agreement import Estimate
from fairhearing.report.document import Figure
from fairhearing.report.wording import rate


def cell(estimate: Estimate) -> Figure:
    """A rate and its interval, or a dash where no case bears on it."""
    return rate(estimate) if estimate.n else Figure("–")


def complement(share: Estimate) -> Estimate:
    """The share of the rest: what is missed, from what is flagged."""
    value, low, high = (None if x is None else 1 - x for x in (share.value, share.high, share.low))
    return replace(share, value=value, low=low, high=high)
