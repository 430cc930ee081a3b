"""`fairhearing choose`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish

if TYPE_CHECKING:
    from fairhearing.analysis.choose.asking import Sitting


def choose(
    source: Annotated[
        list[str],
        Argument(metavar="DIR", help="A run folder; or comments, or a server's log, to audit."),
    ],
    budget: Annotated[
        str | None,
        Option(metavar="B", help="What people can review, as 3% or 50/day. At first, 3%."),
    ] = None,
    precision: Annotated[
        str | None,
        Option(metavar="P", help="The share of flags that must be right, as 90%, to hide them."),
    ] = None,
    ask: Annotated[
        int | None, Option(min=1, metavar="N", help="Label N more comments; 400 is usual.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the questions to a sheet, not a page.")
    ] = None,
    labels: Annotated[
        str | None, Option(metavar="FILE", help="That sheet filled in, or a study's export.")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="COL", help="The column of --labels that holds them.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="NAME", help="Choose for this group of a study's raters.")
    ] = None,
    truth: Annotated[
        str | None, Option(metavar="COL", help="A column of past decisions, to use as labels.")
    ] = None,
    positive: Annotated[
        str | None, Option(metavar="LABELS", help="Which labels mean yes, as removed or '>=3'.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="The column of dates, for a budget by the day.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Look for weak slices by this column. Repeatable."),
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="Put the pick in this settings file for serve.")
    ] = None,
    no_text: options.NoText = False,
    seed: options.Seed = 0,
    port: options.Port = 0,
    run: Annotated[
        Path | None, Option(metavar="DIR", help="Where to audit a file; NAME-run by default.")
    ] = None,
    moderators: options.Moderators = None,
    text: options.TextColumn = None,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Audit a random sample of N comments.")
    ] = None,
    no_recalls: Annotated[
        bool, Option("--no-recalls", help="Do not count the recalls that each one silences.")
    ] = False,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    clean_text: options.CleanText = False,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Pick the moderator and threshold to run, from a few hundred of your labels.

    With no labels it opens a page that asks for them. Labels are kept in the run folder, and later
    rounds add to them. A file is audited first, with the built-in models and any -m.
    """
    from fairhearing.analysis.choose.choice import Choice
    from fairhearing.api import choose as api
    from fairhearing.report.pages.choose import choice_document, sheet_document

    def on_page(sitting: "Sitting") -> None:
        from fairhearing.web.labelling import label_in_browser

        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            label_in_browser(sitting, port=port, browser=sys.stdout.isatty())

    result = api.choose(
        options.source(source),
        budget=budget,
        precision=precision,
        ask=ask,
        out=out,
        labels=labels,
        label=label,
        group=group,
        truth=truth,
        positive=positive,
        time=time,
        by=by or (),
        settings=settings,
        show_text=not no_text,
        seed=seed,
        # A program that asks for JSON must not be left waiting on a page.
        labeller=on_page if ask or not as_json else None,
        run=run,
        moderators=moderators,
        text=text,
        sample=sample,
        recalls=not no_recalls,
        encoding=encoding,
        sheet=sheet,
        clean_text=clean_text,
        threads=threads,
    )
    if isinstance(result, Choice):
        finish(result, lambda: choice_document(result), as_json=as_json, missing=result.missing)
    finish(result, lambda: sheet_document(result), as_json=as_json, quiet=str(out) == "-")
