"""`fairhearing audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def audit(
    files: options.Files,
    out: Annotated[
        Path, Option(metavar="DIR", help="The run folder: report, summary and every score.")
    ],
    moderators: options.Moderators = None,
    text: options.TextColumn = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Also report by this column, or by language. Repeatable."),
    ] = None,
    topic: options.Topic = None,
    cluster: Annotated[
        str | None,
        Option(metavar="COL", help="Threads or authors, for intervals that allow for them."),
    ] = None,
    truth: Annotated[
        str | None, Option(metavar="COL", help="Your own labels, to measure each moderator by.")
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="LABELS", help="Which labels of --truth are flags, as toxic or '>=3'."),
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="RUN", help="Say what changed since this earlier run.")
    ] = None,
    max_change: Annotated[
        str | None,
        Option(metavar="SHARE", help="Exit 1 if a real change in a flag rate tops this, as 2%."),
    ] = None,
    no_recalls: Annotated[
        bool, Option("--no-recalls", help="Leave out the section on acts and recalls.")
    ] = False,
    recall_model: options.RecallModel = "acts:small",
    recall_sample: Annotated[
        int, Option(min=1, metavar="N", help="How many comments that model reads.")
    ] = 3_000,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Audit a random sample of N comments.")
    ] = None,
    seed: options.Seed = 0,
    no_text: options.NoText = False,
    figures: options.Figures = None,
    replace: Annotated[
        bool, Option("--replace", help="Start afresh if DIR holds an audit of another input.")
    ] = False,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    clean_text: options.CleanText = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Report how far moderators disagree on your comments.

    Without -m, the moderators are the seven of the built-in panel, or for a server's log those that
    it served. The same command goes on where it stopped, and scores only what DIR lacks.
    """
    from fairhearing.api import audit as api
    from fairhearing.report.pages.audit import audit_document

    result = api.audit(
        options.source(files),
        out=out,
        moderators=moderators,
        text=text,
        by=by or (),
        topics=topic or (),
        cluster=cluster,
        truth=truth,
        positive=positive,
        against=against,
        max_change=max_change,
        recalls=not no_recalls,
        recall_model=recall_model,
        recall_sample=recall_sample,
        sample=sample,
        seed=seed,
        show_text=not no_text,
        figures=figures,
        replace=replace,
        encoding=encoding,
        sheet=sheet,
        clean_text=clean_text,
        threads=threads,
        scheduler=scheduler,
        workers=workers,
    )
    finish(
        result,
        lambda: audit_document(result, figures=figures),
        as_json=as_json,
        missing=result.missing,
        blocked=bool(result.changes and result.changes.over_limit),
    )
