"""`audit`: score a file of comments with several moderators, and report how far they disagree."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import polars as pl

from fairhearing.analysis.audit.changes import EarlierRun
from fairhearing.analysis.audit.noise import MOST_MODERATORS, RECALL_SAMPLE, Audit, analyse
from fairhearing.analysis.audit.slices import LANGUAGE, by_column, by_topic
from fairhearing.analysis.audit.truth import TruthColumn
from fairhearing.analysis.audit.weighing import Weighing
from fairhearing.errors import InputError, option, require_counts, require_extra
from fairhearing.moderators import load_moderators
from fairhearing.moderators.loading import Specs, as_specs, require_columns
from fairhearing.report.pages.audit import audit_document
from fairhearing.report.render.figures import claim_figures, write_figures
from fairhearing.report.render.html import write_report
from fairhearing.runs import (
    REPORT,
    SUMMARY,
    Cluster,
    Run,
    Selection,
    fill_scores,
    hold_run,
    is_run,
    open_run,
    pinned_to_run,
)
from fairhearing.runs.log import is_log, open_log
from fairhearing.speech import load_classifier
from fairhearing.storage import as_path, write_text
from fairhearing.tables import Source, as_numbers, check_labels, open_table
from fairhearing.tables.names import fold
from fairhearing.text.topics import Topics, parse_topics

_MOST_PAIRS_INDENTED = 2_000


def audit(
    source: Source,
    *,
    out: str | PathLike[str],
    moderators: Specs | None = None,
    text: str | None = None,
    by: Sequence[str] | str = (),
    topics: Topics = (),
    cluster: str | None = None,
    truth: str | None = None,
    positive: str | None = None,
    against: str | PathLike[str] | None = None,
    max_change: float | str | None = None,
    recalls: bool = True,
    recall_model: str | PathLike[str] = "acts:small",
    recall_sample: int = RECALL_SAMPLE,
    sample: int | None = None,
    seed: int = 0,
    show_text: bool = True,
    figures: str | PathLike[str] | None = None,
    replace: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    clean_text: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Audit:
    """Audit `moderators` (the built-in panel by default) on the comments of `source`.

    The run folder `out` gets `report.html`, `summary.json` and every score. Calling again with the
    same folder scores only what it lacks. `by` names columns to slice by, or `language`, `topics`
    maps names to words, and `truth` is a column of your own labels, of which `positive` are the
    flags. Intervals and tests respect the threads or authors in the column `cluster`.

    `source` may be a server's log, whose moderators are then the default. `against` is an earlier
    run to compare with: `changes.over_limit` names each moderator whose flag rate moved by more
    than `max_change`, such as 0.02 or "2%". `figures` is a folder for charts and tables.
    """
    require_counts(sample=sample, recall_sample=recall_sample)
    if scheduler or workers:
        require_extra("cluster", "Scoring on a cluster")
    if positive and not truth:
        raise InputError(f"{option('positive')} names labels of a column. Add {option('truth')}.")
    folder = as_path(out)
    earlier, limit = _earlier_run(against, folder), _limit(max_change, against)
    _refuse_run(source)
    log = open_log(source) if isinstance(source, str | PathLike) and is_log(source) else None
    table = open_table(
        log.table if log else source, encoding=encoding, sheet=sheet, clean_text=clean_text
    )
    text_column = table.text_column(text)
    sliced_by = dict.fromkeys(
        LANGUAGE if fold(name) == LANGUAGE else table.column(name)
        for name in ([by] if isinstance(by, str) else by)
    )
    on_topics = [by_topic(topic) for topic in parse_topics(topics)]
    cluster = table.column(cluster) if cluster else None
    if truth:
        truth = table.column(truth)
        check_labels((batch[truth] for batch in table.batches([truth])), positive=positive)
    if figures:
        _claim_figures(as_path(figures), folder)

    named = as_specs(moderators)
    specs = named or (list(log.moderators) if log else ["panel"])
    specs = specs if replace else pinned_to_run(folder, specs)
    panel = load_moderators(specs, threads=threads)
    if len(panel) > MOST_MODERATORS:
        raise InputError(
            f"An audit takes {MOST_MODERATORS} moderators at most, and these are {len(panel)}. "
            "Audit them in groups."
        )
    require_columns(panel, table)
    served = log.served if log and not named else ()
    baseline = EarlierRun(earlier, panel, limit, served) if earlier else None
    classifier = load_classifier(recall_model, threads) if recalls else None

    selection = Selection(table.fingerprint(), text_column, sample, seed if sample else None)
    with hold_run(folder, table, selection, replace=replace) as stored:
        # A fault in a column should not wait until the scoring is over, and an old run is gone.
        slicers = [*(by_column(stored, column) for column in sliced_by), *on_topics]
        labels = TruthColumn.of(stored, truth, positive) if truth else None
        weighing = Weighing(stored, cluster)
        dask = Cluster(specs, scheduler, workers) if scheduler or workers else None
        result = analyse(
            fill_scores(stored, panel, dask),
            slicers,
            weighing,
            truth=labels,
            baseline=baseline,
            classifier=classifier,
            recall_sample=recall_sample,
            seed=seed,
        )
        document = audit_document(result, to_share=True)
        write_report(document, result.folder / REPORT, show_text=show_text)
        write_text(result.folder / SUMMARY, _summary(result))
        if figures:
            write_figures(document, figures)
    return result


def _refuse_run(source: Source) -> None:
    if isinstance(source, str | PathLike) and is_run(as_path(source)):
        raise InputError(
            f"{source} is an audit already. To add a slice or a moderator, audit its input again "
            f"with {option('out', source)}: the scores that it holds are not made again."
        )


def _summary(result: Audit) -> str:
    # Nobody reads so many pairs by eye, and indenting them would take longer than the audit.
    indent = 2 if len(result.pairs) * len(result.slices) <= _MOST_PAIRS_INDENTED else None
    return json.dumps(result.to_dict(), indent=indent) + "\n"


def _earlier_run(against: str | PathLike[str] | None, out: Path) -> Run | None:
    if against and as_path(against).resolve() == out.resolve():
        raise InputError(
            f"{option('against')} and {option('out')} name the same folder, so the earlier run "
            "would be lost. Give each run a folder of its own."
        )
    return open_run(against) if against else None


def _limit(max_change: float | str | None, against: object) -> float | None:
    if max_change is None:
        return None
    if not against:
        raise InputError(f"{option('max_change')} needs an earlier run. Add {option('against')}.")
    try:
        limit = as_numbers(pl.Series([str(max_change)])).item()
    except InputError:
        limit = None
    if limit is None or not 0 <= limit < 1:
        raise InputError(
            f"{option('max_change', max_change)} is no share of the comments. "
            "For two percentage points, write 0.02 or 2%."
        )
    return float(limit)


def _claim_figures(figures: Path, out: Path) -> None:
    if figures.resolve() == out.resolve():
        raise InputError(
            f"{option('figures')} needs a folder of its own, such as {out / 'figures'}."
        )
    # Inside a new run's folder, it would make that look like a folder of somebody else's files.
    if figures.exists() or not figures.resolve().is_relative_to(out.resolve()):
        claim_figures(figures)
