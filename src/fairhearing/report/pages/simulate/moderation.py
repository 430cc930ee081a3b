"""The part of a simulation's report that compares moderators."""

from collections.abc import Callable
from functools import partial

import polars as pl

from fairhearing.agreement import Estimate
from fairhearing.errors import option
from fairhearing.report.charts import intervals
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.simulate import charts
from fairhearing.report.pages.simulate.charts import MONITOR_NAMES, unmoderated_name
from fairhearing.report.wording import coefficient, count, decimal, listing, percent, rate
from fairhearing.society.model import Ending
from fairhearing.society.moderation import Extremes, ModeratorComparison
from fairhearing.society.outcomes import Difference, Outcomes

_MEASURES = ["Perpetrators die out", "Ticks until they do", "Final mean c1"]


def moderation_findings(moderation: ModeratorComparison) -> list[str]:
    """The comparison in sentences."""
    moderators, baseline = moderation.moderators, _cleared(moderation.unmoderated)
    chances = sorted(_cleared(each.outcomes).value or 0 for each in moderators)
    reach = " to ".join(dict.fromkeys(map(percent, (chances[0], chances[-1]))))
    under = moderators[0].name if len(moderators) == 1 else "the moderators"
    findings = [
        f"In this thought experiment the perpetrators die out in {percent(baseline.value or 0)} of "
        f"{count(baseline.n, 'run')} with no moderator, and in {reach} with {under}."
    ]
    gains = {each.name: each.against_none.no_perpetrators for each in moderators}
    for sign, likely in ((1, "more"), (-1, "less")):
        if names := [name for name, gain in gains.items() if _clear_sign(gain) == sign]:
            findings.append(
                f"Beyond the luck of the seeds, that is {likely} likely with {listing(names)}."
            )
    if len(findings) == 1:
        findings.append(
            f"These seeds cannot tell that difference from luck; more {option('runs')} may."
        )
    shifts = sorted(
        (ticks.value or 0, each.name)
        for each in moderators
        if _clear_sign(ticks := each.against_none.ticks_to_no_perpetrators)
    )
    if shifts:
        ends = [
            f"{abs(ticks):,.0f} ticks {'sooner' if ticks < 0 else 'later'} with {name}"
            for ticks, name in dict.fromkeys([shifts[0], shifts[-1]])
        ]
        findings.append(f"Where they die out either way, it happens {listing(ends)}.")
    return findings


def _cleared(outcomes: Outcomes) -> Estimate:
    return outcomes.endings[Ending.NO_PERPETRATORS]


def _clear_sign(change: Estimate) -> int:
    return ((change.low or 0) > 0) - ((change.high or 0) < 0)


def _outcome_cells(outcomes: Outcomes) -> list[Cell]:
    ticks, c1 = outcomes.ticks_to_no_perpetrators, outcomes.mean_c1
    return [rate(_cleared(outcomes)), coefficient(ticks, 0), coefficient(c1, 1)]


def _difference_cells(change: Difference) -> list[Cell]:
    share = change.no_perpetrators
    value, low, high = (
        f"{100 * (each or 0):+z.1f}" for each in (share.value, share.low, share.high)
    )
    ticks, c1 = change.ticks_to_no_perpetrators, change.mean_c1
    return [
        Figure(f"{value} points", f"{low} to {high}"),
        coefficient(ticks, 0),
        coefficient(c1, 1),
    ]


def _extremes_cell(span: Extremes, spell: Callable[[float], str]) -> Figure:
    ends = [spell(end) for end in (span.least, span.most) if end is not None]
    return Figure(" to ".join(dict.fromkeys(ends)) or "–")


def moderation_sections(
    moderation: ModeratorComparison, bands: pl.DataFrame | None
) -> list[Section]:
    """The comparison's tables and charts."""
    moderators, nothing = moderation.moderators, Figure("0%")
    unmoderated = unmoderated_name([each.name for each in moderators])
    outcomes: list[list[Cell]] = [
        [unmoderated, nothing, nothing, *_outcome_cells(moderation.unmoderated)]
    ]
    against: list[list[Cell]] = []
    across: list[list[Cell]] = []
    for each in moderators:
        removed = (
            Figure(percent(share.value or 0))
            for share in (each.acts_removed, each.objections_removed)
        )
        outcomes.append([each.name, *removed, *_outcome_cells(each.outcomes)])
        against.append([each.name, *_difference_cells(each.against_none)])
        spans = each.across_intervals
        across.append(
            [
                each.name,
                *(
                    _extremes_cell(Extremes(share.low, share.high), percent)
                    for share in (each.acts_removed, each.objections_removed)
                ),
                _extremes_cell(spans.no_perpetrators, percent),
                _extremes_cell(spans.ticks_to_no_perpetrators, partial(decimal, digits=0)),
                _extremes_cell(spans.mean_c1, partial(decimal, digits=1)),
            ]
        )
    pairs: list[list[Cell]] = [
        [f"{pair.a} less {pair.b}", *_difference_cells(pair)] for pair in moderation.pairs
    ]
    chances = {unmoderated: _cleared(moderation.unmoderated)}
    chances |= {each.name: _cleared(each.outcomes) for each in moderators}
    header = ["Moderator", "Acts removed", "Objections removed", *_MEASURES]
    blocks: list[Block] = [
        Text(
            "A removed act counts as an uneventful encounter, and a removed objection as silence. "
            "Every moderator runs the same seeds, with the same meetings and the same noise."
        ),
        Chart(
            "The chance that the perpetrators die out",
            "A dot and a 95% interval for each moderator. The table has the same figures.",
            partial(intervals, {"Chance": chances}, "Share of seeds"),
        ),
        Grid("At the measured rates, with 95% intervals over seeds", header, outcomes),
        Grid(
            "The change from having no moderator, seed by seed", ["Moderator", *_MEASURES], against
        ),
        Grid("The least and the most, across the rates' own intervals", header, across),
        Note(
            "The rates were measured on texts; flagged recalls stand for removed objections. The "
            "model counts no cost to the person who was silenced."
        ),
    ]
    if pairs:
        table = Grid("One moderator less another, seed by seed", ["Pair", *_MEASURES], pairs)
        blocks.append(Details("Moderators against each other", [table]))
    assert bands is not None
    over_time: list[Block] = [
        Chart(
            MONITOR_NAMES[monitor],
            f"{MONITOR_NAMES[monitor]} by tick, for each moderator and for none.",
            partial(charts.by_moderator, bands, monitor),
        )
        for monitor in ("perpetrators", "mean_c1", "mean_c2")
    ]
    legend = Text("Each line is a median over seeds, and its band holds the middle 90% of them.")
    return [
        Section("The moderators", blocks),
        Section("Over time", [legend, *over_time], in_terminal=False),
    ]
