"""`fairhearing.align`: rater groups against each other, and against moderators."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast

from fairhearing.analysis.align.alignment import Alignment, Plan, analyse
from fairhearing.analysis.align.flags import Asked, ask_moderators
from fairhearing.analysis.align.reading.files import read_ratings
from fairhearing.analysis.align.reading.layout import (
    MIN_RATERS,
    Files,
    Layout,
    listed,
    parse_codes,
)
from fairhearing.analysis.align.verdicts import Method
from fairhearing.errors import option, require_counts
from fairhearing.moderators.loading import Specs
from fairhearing.report.pages.align import alignment_document
from fairhearing.report.render.figures import claim_figures, write_figures
from fairhearing.report.render.html import write_report
from fairhearing.runs import open_run
from fairhearing.tables import Source, check_outputs, write_table
from fairhearing.tables.ratings import open_ratings
from fairhearing.text.topics import Topics, parse_topics

Names = str | Sequence[str]
PathName = str | PathLike[str]


def align(
    source: Source,
    *,
    item: Names | None = None,
    rater: str | None = None,
    group: Names = (),
    label: str | None = None,
    groups: Names = (),
    vicarious: str | None = None,
    codes: Mapping[str, str] | Names = (),
    positive: str | None = None,
    missing: str | None = None,
    nominal: bool = False,
    text: str | None = None,
    weight: str | None = None,
    raters: Source | None = None,
    raters_id: str | None = None,
    items: Source | None = None,
    items_id: str | None = None,
    predictions: Source | None = None,
    predictions_group: Names = (),
    moderators: Specs = (),
    run: PathName | None = None,
    predictors: Specs = (),
    question: str | None = None,
    method: str = "majority",
    min_raters: int = MIN_RATERS,
    shuffles: int = 1000,
    by: Names = (),
    topics: Topics = (),
    gold: str | None = None,
    labels_out: PathName | None = None,
    report: PathName | None = None,
    figures: PathName | None = None,
    show_text: bool = True,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Alignment:
    """Compare groups of raters with each other, with their predictions, and with moderators.

    `source` has one row a rating (`item`, `rater`, `group` and `label` name its columns), or one
    row an item (`groups` names a column for each group). `vicarious` is the pattern of the columns
    that hold predictions, such as `"{about}_TOXIC"` or `"{by}_{about}"`. `raters`, `items` and
    `predictions` are further tables, joined by id.

    `moderators` are scored now, those of the folder `run` are looked up, and `predictors` are chat
    models that answer as each group about each other. The other options are those of the command.
    """
    require_counts(min_raters=min_raters)
    plan = Plan(cast(Method, method), gold, shuffles, seed, listed(by), parse_topics(topics))
    joined = [
        None if t is None else open_ratings(t, encoding=encoding)
        for t in (raters, items, predictions)
    ]
    files = Files(open_ratings(source, encoding=encoding, sheet=sheet), *joined)
    audit = open_run(run) if run else None
    check_outputs(
        tables={option("labels_out"): labels_out},
        others={option("report"): report},
        inputs=[source, raters, items, predictions, *(audit.folder.iterdir() if audit else ())],
    )
    if figures:
        claim_figures(figures)
    asked = Asked.load(audit, moderators, predictors, question, threads)
    layout = Layout(
        item=item if item is None or isinstance(item, str) else ",".join(item),
        rater=rater,
        group=listed(group),
        label=label,
        groups=listed(groups),
        vicarious=vicarious,
        codes=parse_codes(codes),
        text=text,
        weight=weight,
        positive=positive,
        missing=missing,
        nominal=nominal,
        min_raters=min_raters,
        items_id=items_id,
        raters_id=raters_id,
        predictions_group=listed(predictions_group),
        item_columns=[*plan.by, *asked.columns],
    )
    ratings = read_ratings(files, layout)
    plan = plan.with_gold(list(ratings.own), needed=labels_out is not None)
    result = analyse(ratings, ask_moderators(ratings, asked), plan)

    if labels_out and result.labels is not None:
        write_table(result.labels, labels_out)
    if report:
        write_report(alignment_document(result), report, show_text=show_text)
    if figures:
        write_figures(alignment_document(result), figures)
    return replace(result, written=[Path(path) for path in (labels_out, report, figures) if path])
