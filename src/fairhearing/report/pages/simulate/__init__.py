"""The report of a simulation: one scenario over its seeds, or a sweep."""

import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fairhearing.agreement import Estimate
from fairhearing.errors import option
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Document,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.simulate import charts
from fairhearing.report.pages.simulate.charts import ENDING_NAMES, MONITOR_NAMES
from fairhearing.report.pages.simulate.moderation import moderation_findings, moderation_sections
from fairhearing.report.wording import coefficient, count, percent, rate
from fairhearing.society.batch import SeedRun
from fairhearing.society.model import Ending
from fairhearing.society.outcomes import Outcomes
from fairhearing.society.parameters import PARAMETERS, spell_settings
from fairhearing.society.scenario import Scenario
from fairhearing.society.series import SEEDS_IN_BANDS
from fairhearing.society.simulation import ScenarioList, Simulation
from fairhearing.society.sweep import Sweep

_ROWS_SHOWN = 200
_PHRASES = {
    Ending.NO_PERPETRATORS: "with no potential perpetrator left",
    Ending.NO_NEGATIVE_REACTORS: "with nobody left who would object",
    Ending.DEADLOCK: "in deadlock, too polarized for change",
    Ending.TICK_LIMIT: "at the tick limit, undecided",
}
_MODEL = (
    "Each agent is marginalized (m) or not (p), and holds two convictions from 0 to 100: c1, that "
    "microaggressions are acceptable, and c2, that marginalized people overreact. In each tick "
    "everyone meets someone. One with a high c1 may commit a microaggression; the other approves, "
    "stays silent or objects, and both are changed by it. The model is that of Johannah Sprinz "
    "(2022), “Y'all are just too sensitive”. The moderator is fairhearing's own extension."
)


def simulation_document(result: Simulation) -> Document:
    """The report of `simulate`."""
    if result.sweep:
        findings, sections = _sweep_findings(result.sweep), [_sweep_section(result.sweep)]
    elif result.moderation:
        findings = moderation_findings(result.moderation)
        sections = moderation_sections(result.moderation, result.bands)
    else:
        assert result.outcomes is not None
        findings = _findings(result.runs, result.outcomes)
        sections = [_endings_section(result.runs, result.outcomes), _time_section(result)]
    first, last = result.runs[0].seed, result.runs[-1].seed
    subtitle = [
        f"Scenario {result.scenario}",
        spell_settings(result.settings),
        f"seed {first}" if first == last else f"seeds {first} to {last}",
    ]
    return Document(
        title="A simulated society: a thought experiment",
        subtitle=" · ".join(filter(None, subtitle)),
        findings=findings,
        sections=[*sections, _scenario_section(result)],
    )


def _findings(runs: Sequence[SeedRun], outcomes: Outcomes) -> list[str]:
    if len(runs) == 1:
        (run,) = runs
        return [
            f"The society ended {_PHRASES[run.ending]}, after {count(run.ticks, 'tick')}.",
            f"Mean belief that microaggressions are acceptable (c1) ended at {run.mean_c1:.1f} "
            f"out of 100, and belief that marginalized people overreact (c2) at {run.mean_c2:.1f}.",
            f"Another seed can end otherwise. {option('runs', 30)} gives each ending's chance.",
        ]
    endings = sorted(Ending, key=lambda ending: -(outcomes.endings[ending].value or 0))
    groups = [(ending, [run for run in runs if run.ending is ending]) for ending in endings]
    return [
        f"{len(own):,} of {len(runs):,} runs ended {_PHRASES[ending]}, typically after "
        f"{np.median([run.ticks for run in own]):,.0f} ticks and with a mean c1 of "
        f"{np.median([run.mean_c1 for run in own]):.1f}."
        for ending, own in groups
        if own
    ]


def _spread(values: Sequence[float], digits: int) -> Figure:
    if not values:
        return Figure("–")
    low, median, high = (f"{each:,.{digits}f}" for each in np.percentile(values, [5, 50, 95]))
    return Figure(median, f"{low} to {high}" if len(values) > 1 else "")


def _endings_section(runs: Sequence[SeedRun], outcomes: Outcomes) -> Section:
    if len(runs) == 1:
        final = runs[0].monitors
        rows: list[list[Cell]] = [
            [name, *(_monitor(final[monitor + group]) for group in ("_p", "_m", ""))]
            for monitor, name in MONITOR_NAMES.items()
        ]
        header = ["Monitor", "Non-marginalized", "Marginalized", "All"]
        return Section("The ending", [Grid("At the last tick", header, rows)])
    rows = []
    for ending, name in ENDING_NAMES.items():
        own = [run for run in runs if run.ending == ending]
        rows.append(
            [
                name,
                len(own),
                rate(outcomes.endings[ending]),
                _spread([run.ticks for run in own], 0),
                _spread([run.mean_c1 for run in own], 1),
                _spread([run.mean_c2 for run in own], 1),
            ]
        )
    each_run: list[list[Cell]] = [
        [
            str(run.seed),
            ENDING_NAMES[run.ending],
            run.ticks,
            *map(_monitor, (run.mean_c1, run.mean_c2)),
        ]
        for run in runs[:_ROWS_SHOWN]
    ]
    finals = ["Ticks", "Final mean c1", "Final mean c2"]
    blocks: list[Block] = [
        Grid("How the runs ended", ["Ending", "Runs", "Chance", *finals], rows),
        Note("A chance has its 95% interval; the rest are medians, with the middle 90% of runs."),
        Details(
            "Run by run",
            [Grid(f"The first {len(each_run)} runs", ["Seed", "Ending", *finals], each_run)],
        ),
    ]
    return Section("The endings", blocks)


def _monitor(value: float) -> Cell:
    if isinstance(value, int):
        return value
    return Figure("–", "nobody") if np.isnan(value) else Figure(f"{value:.1f}")


def _time_section(result: Simulation) -> Section:
    assert result.bands is not None
    blocks: list[Block] = [
        Chart(
            name,
            f"{name} by tick, for each group.",
            partial(charts.by_group, result.bands, monitor),
        )
        for monitor, name in MONITOR_NAMES.items()
    ]
    if len(result.runs) > 1:
        shown = min(len(result.runs), SEEDS_IN_BANDS)
        explanation = (
            f"Each line is the median of {shown} seeds, and its band holds the middle 90% of them. "
            "A run that has ended keeps its last values."
        )
        blocks.insert(0, Text(explanation))
    return Section("Over time", blocks, in_terminal=False)


def _sweep_findings(sweep: Sweep) -> list[str]:
    key, phrase = sweep.axes[0].key, _PHRASES[sweep.ending]
    chances = [point.endings[sweep.ending].value or 0 for point in sweep.points]
    least, most = percent(min(chances)), percent(max(chances))
    if least == most:
        return ["The chance of each ending is the same all across the sweep."]
    reach = f"Across the sweep, from {least} to {most} of the runs ended {phrase}."
    tips = [tip for tip in sweep.tipping_points if tip.at.value is not None]
    if not tips:
        return [
            reach,
            f"That share never crosses one half as {key} varies, so no tipping point lies here.",
        ]
    places = [
        f"at {key} = {_place(tip.at).value}"
        + (f" when {spell_settings(tip.settings)}" if tip.settings else "")
        + (f" (95% interval: {_place(tip.at).detail})" if _place(tip.at).detail else "")
        for tip in ([tips[0], tips[-1]] if len(tips) > 1 else tips)
    ]
    return [f"The society tips {', and '.join(places)}.", reach]


def _place(tip: Estimate) -> Figure:
    return coefficient(tip, 1 if abs(tip.value or 0) >= 10 else 2)


def _sweep_section(sweep: Sweep) -> Section:
    keys, name = [axis.key for axis in sweep.axes], ENDING_NAMES[sweep.ending]
    seen = [each for each in Ending if any(point.endings[each].value for point in sweep.points)]
    rows: list[list[Cell]] = [
        [
            *(f"{value:.10g}" for value in point.settings.values()),
            *(rate(point.endings[each]) for each in seen),
        ]
        for point in sweep.points[:_ROWS_SHOWN]
    ]
    caption = "The chance of each ending, with its 95% interval"
    if len(rows) < len(sweep.points):
        caption += f": the first {len(rows)} points. {option('out')} writes them all"
    chances = Grid(caption, [*keys, *(ENDING_NAMES[each] for each in seen)], rows)
    method = Text(
        f"The tipping point is where the chance of “{name.lower()}” first crosses one half. Every "
        "point runs the same seeds, and the tipping point's interval comes from resampling them."
    )
    if len(keys) == 1:
        description = f"A line for each ending, against {keys[0]}. The table has the same figures."
        chart = Chart(
            "The chance of each ending", description, partial(charts.chances, sweep, seen)
        )
        return Section("The sweep", [method, chart, chances])
    description = f"A grid of {keys[0]} by {keys[1]}, darker where the chance is higher."
    tips: list[list[Cell]] = [
        [f"{tip.settings[keys[1]]:.10g}", _place(tip.at)] for tip in sweep.tipping_points
    ]
    blocks: list[Block] = [
        method,
        Chart(f"The chance of “{name.lower()}”", description, partial(charts.chance_grid, sweep)),
        Grid("Tipping points", [keys[1], f"Tips at {keys[0]}"], tips),
        Details("Every point", [chances]),
    ]
    return Section("The sweep", blocks)


def _scenario_section(result: Simulation) -> Section:
    varied = result.runs[0].settings
    rows: list[list[Cell]] = [
        [name, Figure("varied" if name in varied else f"{value:.10g}"), PARAMETERS[name].meaning]
        for name, value in result.parameters.items()
    ]
    changed = f" Here it was changed: {spell_settings(result.settings)}." if result.settings else ""
    blocks: list[Block] = [
        Note(result.caveat),
        Text(_MODEL),
        Text(f"Scenario {result.scenario}. {result.description}{changed}"),
        Details("Every parameter", [Grid("Parameters", ["Name", "Value", "Meaning"], rows)]),
    ]
    changes: list[list[Cell]] = [
        [tick, spell_settings(followed)]
        for tick, values in sorted(result.changes.items())
        if (followed := {name: value for name, value in values.items() if name not in varied})
    ]
    if changes:
        caption = "Changes during a run"
        if len(changes) > _ROWS_SHOWN:
            caption += f": the first {_ROWS_SHOWN} of {len(changes):,}"
        blocks.insert(-1, Grid(caption, ["After tick", "Change"], changes[:_ROWS_SHOWN]))
    return Section("The model", blocks)


def catalogue_document(catalogue: ScenarioList) -> Document:
    """The built-in scenarios, and every parameter."""
    values = catalogue.chosen.parameters
    parameters: list[list[Cell]] = [
        [
            each.name,
            Figure(f"{values[each.name]:.10g}"),
            f"{each.low:,} to {each.high:,}",
            each.meaning,
        ]
        for each in catalogue.parameters
    ]
    scenarios = [[each.name, each.description] for each in catalogue.scenarios]
    tables = [
        Grid(
            f"Parameters, for {option('set')} and {option('sweep')}",
            ["Name", catalogue.chosen.name, "Range", "Meaning"],
            parameters,
        ),
        Grid(f"Scenarios, for {option('scenario')}", ["Name", "What it shows"], scenarios),
    ]
    return Document("The society model", sections=[Section("Catalogue", tables)])


def saved_document(scenario: Scenario, path: Path) -> Document:
    """Where a scenario went, and how to run it."""
    advice = f"Edit it, then run: fairhearing simulate --scenario {shlex.quote(str(path))}"
    return Document(f"Scenario {scenario.name}", advice, written=[path])
