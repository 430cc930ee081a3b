"""`fairhearing align`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def align(
    file: options.File,
    item: Annotated[
        str | None, Option(metavar="COL", help="The item's id; A,B if two columns make it.")
    ] = None,
    rater: Annotated[str | None, Option(metavar="COL", help="The rater's id.")] = None,
    group: Annotated[
        list[str] | None, Option(metavar="COL", help="The rater's group; A,B crosses two columns.")
    ] = None,
    label: Annotated[str | None, Option(metavar="COL", help="The rater's own answer.")] = None,
    groups: Annotated[
        str, Option(metavar="A,B,…", help="With one row an item: a column for each group.")
    ] = "",
    vicarious: Annotated[
        str | None,
        Option(
            metavar="PATTERN",
            help="The columns of predictions: '{about}_TOXIC', or with --groups '{by}_{about}'.",
        ),
    ] = None,
    codes: Annotated[
        list[str] | None,
        Option(metavar="NAME=CODE", help="What stands for a group in column names: Democrat=DEM."),
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="ANSWERS", help="The answers that count as yes: toxic, 4,5 or '>=3'."),
    ] = None,
    missing: Annotated[
        str | None, Option(metavar="ANSWERS", help="Answers that mean not asked, such as -1.")
    ] = None,
    nominal: Annotated[
        bool, Option("--nominal", help="Read numbered answers as classes, and not as a scale.")
    ] = False,
    text: options.TextColumn = None,
    weight: Annotated[
        str | None,
        Option(metavar="COL", help="How many comments of the corpus an item stands for."),
    ] = None,
    raters: Annotated[
        Path | None, Option(metavar="FILE", help="A file with each rater's groups.")
    ] = None,
    raters_id: Annotated[str | None, Option(metavar="COL", help="Its column of ids.")] = None,
    items: Annotated[
        Path | None, Option(metavar="FILE", help="A file with each item's text and other columns.")
    ] = None,
    items_id: Annotated[str | None, Option(metavar="COL", help="Its column of ids.")] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="A file with the columns of --vicarious.")
    ] = None,
    predictions_group: Annotated[
        list[str] | None, Option(metavar="COL", help="The predictors' group, if not --group.")
    ] = None,
    moderators: options.Moderators = None,
    run: Annotated[
        Path | None, Option(metavar="DIR", help="Compare with the moderators of this audit.")
    ] = None,
    predictor: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="A chat model, to answer as each group about each other."),
    ] = None,
    question: Annotated[
        str | None, Option(metavar="TEXT", help="What to ask it, with {by} and {about}.")
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="How a group reaches a verdict: majority or dawid-skene.")
    ] = "majority",
    min_raters: Annotated[
        int, Option(min=1, metavar="N", help="Withhold a group with fewer raters.")
    ] = 3,
    shuffles: Annotated[
        int, Option(min=0, metavar="N", help="Shuffles in the test of cohesion; 0 skips it.")
    ] = 1000,
    by: Annotated[
        list[str] | None, Option(metavar="COL", help="Repeat everything for each value.")
    ] = None,
    topic: options.Topic = None,
    gold: Annotated[
        str | None, Option(metavar="GROUP", help="The group whose verdicts count as the labels.")
    ] = None,
    labels_out: Annotated[
        Path | None, Option(metavar="FILE", help="Write those labels, for train, compare or probe.")
    ] = None,
    report: options.Report = None,
    figures: options.Figures = None,
    no_text: options.NoText = False,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Compare groups of raters with each other, with their predictions, and with moderators.

    FILE has one row a rating (--item, --rater, --group, --label), or one row an item (--groups).
    Exports of fairhearing study, MTurk, Label Studio and Qualtrics are known by their content.
    """
    from fairhearing.api import align as api
    from fairhearing.report.pages.align import alignment_document

    result = api.align(
        file,
        item=item,
        rater=rater,
        group=group or (),
        label=label,
        groups=groups,
        vicarious=vicarious,
        codes=codes or (),
        positive=positive,
        missing=missing,
        nominal=nominal,
        text=text,
        weight=weight,
        raters=raters,
        raters_id=raters_id,
        items=items,
        items_id=items_id,
        predictions=predictions,
        predictions_group=predictions_group or (),
        moderators=moderators or (),
        run=run,
        predictors=predictor or (),
        question=question,
        method=method,
        min_raters=min_raters,
        shuffles=shuffles,
        by=by or (),
        topics=topic or (),
        gold=gold,
        labels_out=labels_out,
        report=report,
        figures=figures,
        show_text=not no_text,
        seed=seed,
        threads=threads,
        encoding=encoding,
        sheet=sheet,
    )
    finish(result, lambda: alignment_document(result), as_json=as_json, missing=result.missing)
