"""Run the society model: over seeds, across a sweep, or under measured moderators."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.report.pages.simulate import simulation_document
from fairhearing.report.render.html import write_report
from fairhearing.society.batch import SeedRun, Variant, check_size, run_all
from fairhearing.society.moderation import analyse_moderation, moderation_variants
from fairhearing.society.outcomes import summarize
from fairhearing.society.parameters import PARAMETERS, SEED, parse_settings
from fairhearing.society.rates import Measurements, rates_file, read_rates
from fairhearing.society.scenario import BUILT_IN, Scenario, load_scenario
from fairhearing.society.series import SEEDS_IN_BANDS, Bands, series_table
from fairhearing.society.simulation import ScenarioList, Simulation
from fairhearing.society.sweep import analyse_sweep, parse_axis, sweep_variants
from fairhearing.storage import write_text
from fairhearing.tables import check_outputs, write_table

ScenarioSource = str | PathLike[str] | Scenario
Settings = Mapping[str, float] | Iterable[str]

_RUNS_TO_COMPARE = 30


def simulate(
    scenario: ScenarioSource = "trial-1",
    *,
    set: Settings = (),
    runs: int | None = None,
    seed: int | None = None,
    sweep: str | Sequence[str] = (),
    moderation: Measurements | None = None,
    out: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Simulation:
    """Simulate how microaggressions change a community. This is a thought experiment.

    `scenario` is a built-in name or a file, and `set` changes its parameters. The runs take the
    seeds `seed`, `seed + 1`, …; there is one by default, or 30 for each point of a `sweep`
    (one or two of "KEY=FROM:TO:STEP") and each moderator of `moderation` (a probe's or an audit's
    result, or its JSON file). The first seed is by default the scenario's, or else 0. `out` gets
    the time series, or a sweep's chances, as a table.
    """
    settings = parse_settings(set)
    chosen = load_scenario(scenario).with_settings(settings)
    axes = [parse_axis(text) for text in ([sweep] if isinstance(sweep, str) else sweep)]
    if axes and moderation is not None:
        raise InputError(
            f"Give {option('sweep')} or {option('moderation')}, not both. To sweep under one "
            f"moderator, give its acts_removed and objections_removed to {option('set')}."
        )
    moderators = [] if moderation is None else read_rates(moderation)
    if axes:
        variants = sweep_variants(axes)
    else:
        variants = moderation_variants(moderators) if moderators else [Variant()]
    if runs is None:
        runs = _RUNS_TO_COMPARE if axes or moderators else 1
    if seed is None:
        seed = chosen.seed or 0
    seeds = range(seed, seed + runs)
    check_size(chosen, variants, seeds)
    inputs = _files(scenario, moderation)
    check_outputs(tables={option("out"): out}, others={option("report"): report}, inputs=inputs)

    finished: list[SeedRun] = []
    bands = Bands()

    def series_tables() -> Iterator[pl.DataFrame]:
        recorded = seeds if out else seeds[:SEEDS_IN_BANDS]
        for run, series in run_all(
            chosen,
            variants,
            seeds,
            recorded,
            threads=threads,
            scheduler=scheduler,
            workers=workers,
        ):
            finished.append(run)
            if series is not None:
                bands.add(run, series)
                if out:
                    yield series_table(run, series, name_moderator=bool(moderators))

    if out and not axes:
        write_table(series_tables(), out, inputs=inputs)
    else:
        list(series_tables())

    by_variant = [finished[start : start + runs] for start in range(0, len(finished), runs)]
    result = Simulation(
        scenario=chosen.name,
        description=chosen.description,
        settings=settings,
        runs=finished,
        outcomes=None if axes or moderators else summarize(finished),
        sweep=analyse_sweep(axes, by_variant) if axes else None,
        moderation=analyse_moderation(moderators, by_variant) if moderators else None,
        parameters=chosen.parameters,
        bands=None if axes else bands.table(),
        changes=chosen.changes,
    )
    if out and result.sweep:
        write_table(result.sweep.chances(), out, inputs=inputs)
    if report:
        write_report(simulation_document(result), report, inputs=inputs)
    return result


def save_scenario(
    scenario: ScenarioSource,
    path: str | PathLike[str],
    *,
    set: Settings = (),
    seed: int | None = None,
) -> Scenario:
    """Write a scenario, with any changes, as a file that lists and explains every parameter."""
    saved = load_scenario(scenario).derive(Path(path).stem, parse_settings(set))
    if seed is not None:
        saved = replace(saved, seed=int(SEED.check(seed)))
    write_text(path, saved.to_toml(), inputs=_files(scenario, None))
    return saved


def list_scenarios(scenario: ScenarioSource = "trial-1", *, set: Settings = ()) -> ScenarioList:
    """The built-in scenarios, and every parameter with its value in `scenario`."""
    chosen = load_scenario(scenario).with_settings(parse_settings(set))
    return ScenarioList(
        [load_scenario(name) for name in BUILT_IN], list(PARAMETERS.values()), chosen
    )


def _files(scenario: ScenarioSource, moderation: Measurements | None) -> list[Path]:
    files = [] if isinstance(scenario, Scenario) else [Path(scenario)]
    return [*files, rates_file(moderation)] if isinstance(moderation, str | PathLike) else files
