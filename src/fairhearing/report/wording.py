"""Figures in words that a reader who is no statistician can use."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from fairhearing.agreement import Estimate
from fairhearing.report.document import Figure

# The bands of Landis and Koch (1977), in everyday words: their "fair" reads as praise.
_STRENGTHS = ((0.2, "very weak"), (0.4, "weak"), (0.6, "moderate"), (0.8, "strong"))


def percent(share: float) -> str:
    """A share, with enough digits that a rare thing never reads as 0% nor a common one as 100%."""
    edge = min(abs(share), abs(1 - share))
    if 0 < edge < 0.00005:
        return "<0.01%" if share < 0.5 else ">99.99%"
    return f"{share:.{0 if edge == 0 else 2 if edge < 0.001 else 1}%}"


def decimal(value: float, digits: int = 2) -> str:
    """A coefficient, never written as -0.00."""
    return f"{value:z.{digits}f}"


def rate(estimate: Estimate) -> Figure:
    """A share and its interval, for a table."""
    return figure(estimate, percent)


def coefficient(estimate: Estimate, digits: int = 2) -> Figure:
    """A kappa or its like and its interval, for a table."""
    return figure(estimate, lambda value: decimal(value, digits))


def figure(estimate: Estimate, spell: Callable[[float], str]) -> Figure:
    """Any estimate and its interval, for a table."""
    if estimate.value is None:
        return Figure("undefined", estimate.why or "", estimate=estimate)
    if estimate.low is None or estimate.high is None:
        return Figure(spell(estimate.value), estimate=estimate)
    interval = f"{spell(estimate.low)} to {spell(estimate.high)}"
    return Figure(spell(estimate.value), interval, estimate=estimate)


def chance(p: float) -> Figure:
    """A p-value, for a table."""
    return Figure("<0.001" if p < 0.001 else f"{p:.3f}")


def odds(share: float) -> str:
    """A share as people say it, "4 in 5", or as a percentage where no small fraction is close."""
    near = Fraction(share).limit_denominator(10)
    if 0 < near < 1 and abs(near - share) <= 0.015:
        return f"{near.numerator} in {near.denominator}"
    return percent(share)


def strength(kappa: float) -> str:
    """A plain word for this much agreement."""
    if kappa <= 0:
        return "no better than chance"
    return next((name for top, name in _STRENGTHS if kappa <= top), "very strong")


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: 1 comment, 1,200 comments."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Sequence[str]) -> str:
    """Names in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def tally(counts: Mapping[str, int]) -> str:
    """Counts by reason: 9 empty and 2 removed; or none."""
    return listing([f"{number:,} {reason}" for reason, number in counts.items()]) or "none"
