"""`fairhearing simulate`: the society model, in a batch or live in a browser."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish
from fairhearing.errors import InputError


def simulate(
    scenario: Annotated[
        str, Option(metavar="NAME", help="A built-in scenario (see --list), or a scenario file.")
    ] = "trial-1",
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a parameter. Repeat for more."),
    ] = None,
    runs: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Seeds to run: 1, or 30 with --sweep or --moderation."),
    ] = None,
    seed: Annotated[
        int | None,
        Option(
            min=0, metavar="S", help="The first seed: the scenario's own by default, or else 0."
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=FROM:TO:STEP", help="Vary a parameter, or two, and find where it tips."
        ),
    ] = None,
    moderation: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Compare the moderators in a probe's JSON or an audit's summary."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the time series, or a sweep's chances, as a table."),
    ] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    listing: Annotated[
        bool, Option("--list", help="List the built-in scenarios and every parameter.")
    ] = False,
    save_scenario: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the scenario as a file to edit, and do not run it."),
    ] = None,
    live: Annotated[bool, Option("--live", help="Watch and steer a run in the browser.")] = False,
    browser: Annotated[bool, Option(help="With --live, open the page.")] = True,
    host: options.Host = "127.0.0.1",
    port: options.Port = 0,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    workers: options.Workers = None,
) -> None:
    """Simulate how microaggressions, and the moderation of them, change a community.

    A thought experiment, on the model of Sprinz (2022). Start with: fairhearing simulate --live
    """
    modes = {"--live": live, "--list": listing, "--save-scenario": save_scenario}
    batch = {
        "--runs": runs,
        "--sweep": sweep,
        "--moderation": moderation,
        "--out": out,
        "--report": report,
    }
    given = [flag for flag, value in (modes | batch).items() if value]
    if len(given) > 1 and given[0] in modes:
        raise InputError(f"{given[0]} does not go with {given[1]}. Leave one out.")

    if live:
        from fairhearing.web.live.app import serve_live

        serve_live(scenario, set=settings or (), seed=seed, host=host, port=port, browser=browser)
        return

    from fairhearing.api import simulate as api
    from fairhearing.report.pages import simulate as documents

    if listing:
        catalogue = api.list_scenarios(scenario, set=settings or ())
        finish(catalogue, lambda: documents.catalogue_document(catalogue), as_json=as_json)
    if save_scenario:
        saved = api.save_scenario(scenario, save_scenario, set=settings or (), seed=seed)
        finish(saved, lambda: documents.saved_document(saved, save_scenario), as_json=as_json)

    result = api.simulate(
        scenario,
        set=settings or (),
        runs=runs,
        seed=seed,
        sweep=sweep or (),
        moderation=moderation,
        out=out,
        report=report,
        threads=threads,
        scheduler=scheduler,
        workers=workers,
    )
    written = [path for path in (out, report) if path]
    finish(
        result,
        lambda: replace(documents.simulation_document(result), written=written),
        as_json=as_json,
        quiet=str(out) == "-",
    )
