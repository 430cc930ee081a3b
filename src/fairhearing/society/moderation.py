"""The thought experiment: moderators with measured error rates, against each other and none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from fairhearing.agreement import Estimate
from fairhearing.results import Result
from fairhearing.society.batch import SeedRun, Variant
from fairhearing.society.model import Ending
from fairhearing.society.outcomes import Difference, Outcomes, difference, summarize
from fairhearing.society.rates import Rates


@dataclass(frozen=True)
class Extremes(Result):
    """The least and the most that a figure comes to, as the rates move within their intervals."""

    least: float | None
    most: float | None


@dataclass(frozen=True)
class AcrossIntervals(Result):
    """Outcomes over the measured rates and the four corners of their intervals."""

    no_perpetrators: Extremes
    ticks_to_no_perpetrators: Extremes
    mean_c1: Extremes


@dataclass(frozen=True)
class Moderated(Rates):
    """What becomes of the society under one moderator."""

    outcomes: Outcomes
    against_none: Difference
    across_intervals: AcrossIntervals


@dataclass(frozen=True)
class Pair(Difference):
    """Moderator `a`'s outcomes less moderator `b`'s."""

    a: str
    b: str


@dataclass(frozen=True)
class ModeratorComparison(Result):
    """Each moderator beside the unmoderated society and beside each other, on the same seeds."""

    unmoderated: Outcomes
    moderators: Sequence[Moderated]
    pairs: Sequence[Pair]


def moderation_variants(moderators: Sequence[Rates]) -> list[Variant]:
    """No moderator; then each at its measured rates, and at the corners of their intervals."""
    variants = [Variant(_settings(0, 0))]
    for rates in moderators:
        acts, objections = rates.acts_removed, rates.objections_removed
        measured = (acts.value or 0, objections.value or 0)
        for shares in dict.fromkeys([measured, *product(_ends(acts), _ends(objections))]):
            variants.append(Variant(_settings(*shares), rates.name, keep_series=shares == measured))
    return variants


def _ends(rate: Estimate) -> list[float]:
    return [end for end in (rate.low, rate.high) if end is not None] or [rate.value or 0]


def _settings(acts: float, objections: float) -> dict[str, float]:
    return {"acts_removed": 100 * acts, "objections_removed": 100 * objections}


def analyse_moderation(
    moderators: Sequence[Rates], by_variant: Sequence[Sequence[SeedRun]]
) -> ModeratorComparison:
    """The comparison, from each variant's runs in the order of `moderation_variants`."""
    unmoderated = by_variant[0]
    measured, findings = {}, []
    for rates in moderators:
        own = [runs for runs in by_variant if runs[0].moderator == rates.name]
        outcomes = [summarize(runs) for runs in own]
        measured[rates.name] = own[0]
        across = AcrossIntervals(
            no_perpetrators=_extremes(each.endings[Ending.NO_PERPETRATORS] for each in outcomes),
            ticks_to_no_perpetrators=_extremes(each.ticks_to_no_perpetrators for each in outcomes),
            mean_c1=_extremes(each.mean_c1 for each in outcomes),
        )
        findings.append(
            Moderated(
                **vars(rates),
                outcomes=outcomes[0],
                against_none=difference(own[0], unmoderated),
                across_intervals=across,
            )
        )
    pairs = [
        Pair(**vars(difference(measured[a], measured[b])), a=a, b=b)
        for a, b in combinations(measured, 2)
    ]
    return ModeratorComparison(summarize(unmoderated), findings, pairs)


def _extremes(estimates: Iterable[Estimate]) -> Extremes:
    values = [each.value for each in estimates if each.value is not None]
    return Extremes(min(values, default=None), max(values, default=None))
