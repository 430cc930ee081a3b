"""`choose`: which moderator to run, and at what threshold, from a few hundred labels."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from fairhearing.analysis.choose import asking, evidence
from fairhearing.analysis.choose.asking import Labeller, QuestionSheet
from fairhearing.analysis.choose.choice import Choice, decide
from fairhearing.analysis.choose.constraint import constraint_for, parse_budget, parse_precision
from fairhearing.analysis.choose.pool import Pool, ShardColumn, gather
from fairhearing.analysis.choose.ratings import read_ratings
from fairhearing.analysis.choose.sheets import is_sheet, read_sheet
from fairhearing.analysis.choose.store import LabelStore
from fairhearing.api.choose_input import open_audited
from fairhearing.errors import InputError, option, require_counts
from fairhearing.moderators.loading import Specs
from fairhearing.report.pages.choose import choice_document
from fairhearing.report.render.html import write_report
from fairhearing.runs import Run
from fairhearing.storage import PathLike, as_path, write_text
from fairhearing.tables import (
    Source,
    Table,
    as_binary,
    check_labels,
    check_outputs,
    open_table,
    write_table,
)

logger = logging.getLogger(__name__)


def choose(
    source: Source,
    *,
    budget: str | float | None = None,
    precision: str | float | None = None,
    ask: int | None = None,
    out: PathLike | None = None,
    labels: Source | None = None,
    label: str | None = None,
    group: str | None = None,
    truth: str | None = None,
    positive: str | None = None,
    time: str | None = None,
    by: Sequence[str] | str = (),
    settings: PathLike | None = None,
    show_text: bool = True,
    seed: int = 0,
    labeller: Labeller | None = None,
    run: PathLike | None = None,
    moderators: Specs | None = None,
    text: str | None = None,
    sample: int | None = None,
    recalls: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    clean_text: bool = False,
    threads: int | None = None,
) -> Choice | QuestionSheet:
    """Pick a moderator and its threshold for a `budget` (`"3%"`, `"50/day"`) or a `precision`.

    `source` is a run folder, or comments or a server's log to audit into the folder `run` first.
    `moderators` join its candidates.

    With `out`, it writes `ask` comments to label, and returns a `QuestionSheet`. Otherwise it
    returns the `Choice` that follows from the run's stored labels, from `labels` (that sheet filled
    in, or a study's export) or from `truth` (a column of past decisions). `labeller` takes the
    questions in place of a sheet, as the command line's page does.
    """
    _check_options(ask, out, labels, label, group, truth, positive, settings, labeller)
    allowed = None if budget is None else parse_budget(budget)
    target = None if precision is None else parse_precision(precision)
    given = None if labels is None else open_table(labels)
    check_outputs(tables={"out": out}, others={"settings": settings}, inputs=[source, given])
    audited = open_audited(
        source,
        run=run,
        moderators=moderators,
        columns=[name for name in (truth, time) if name],
        by=[by] if isinstance(by, str) else by,
        reading={"encoding": encoding, "sheet": sheet, "clean_text": clean_text},
        auditing={"text": text, "sample": sample, "recalls": recalls, "threads": threads},
    )
    stored, store = audited.run, LabelStore(audited.run.folder)
    constraint = constraint_for(stored, allowed, target, time, store.last_constraint())

    answers: dict[str, bool | None] = {}
    ratings = None
    if given and is_sheet(given, prompts := store.prompts()) and group is None:
        answers = read_sheet(given, prompts, label=label, positive=positive)
    elif given:
        ratings = read_ratings(given, label=label, positive=positive, group=group)
    if given and not answers and (ratings is None or ratings.is_empty()):
        raise InputError(
            f"{given.name} holds no label. Write yes or no beside each comment, in the column "
            f"{label or 'label'!r}, and save the file."
        )
    columns = audited.columns | _truth_column(stored, truth, positive)
    pool = gather(stored, columns)

    if out is not None:
        store.save(answers)
        asking.refuse_to_lose_labels(as_path(out), store)
        sitting = asking.open_round(stored, pool, constraint, size=ask, seed=seed)
        questions = asking.question_rows(sitting, as_path(out))
        write_table(questions, out, inputs=list(stored.folder.glob("*.json")))
        known = sum(each.answer in ("yes", "no") for each in store.prompts())
        return QuestionSheet(as_path(out), questions.height, known, stored.folder)
    if labeller and (ask or not (given or truth)):
        store.save(answers)
        answers = {}
        asking.hold_sitting(stored, pool, constraint, labeller, size=ask, seed=seed)

    if given and ratings is not None:
        labelled = _rated(stored, pool, columns, given.name, ratings)
    else:
        labelled = evidence.from_rounds(pool, store.rounds(answers))
    if truth:
        labelled = evidence.from_truth(
            stored, pool, gather(stored, columns, having="truth"), labelled
        )
    evidence.require_both_labels(labelled, stored.folder, truth)
    store.save(answers)
    labelled = replace(labelled, caveats=audited.caveats + labelled.caveats)
    for caveat in labelled.caveats:
        logger.warning("%s", caveat)

    recalls = recalls and audited.recalls
    choice = decide(
        stored, pool, labelled, constraint, audited.slices, recalls=recalls, threads=threads
    )
    _write(choice, given, show_text)
    if settings is not None:
        _write_settings(choice, settings)
    return choice


def _check_options(
    ask: int | None,
    out: object,
    labels: object,
    label: str | None,
    group: str | None,
    truth: str | None,
    positive: str | None,
    settings: object,
    labeller: Labeller | None,
) -> None:
    require_counts(ask=ask)
    if ask and ask > asking.LARGEST_ROUND:
        raise InputError(f"A round asks about {asking.LARGEST_ROUND:,} comments at most.")
    if ask and out is None and labeller is None:
        raise InputError(f"{option('ask')} needs {option('out')}, a file for the questions.")
    if labels is None and (label or group):
        name = "label" if label else "group"
        raise InputError(
            f"{option(name)} is about a file of labels. Give it with {option('labels')}."
        )
    if positive and labels is None and not truth:
        raise InputError(f"{option('positive')} needs {option('truth')} or {option('labels')}.")
    if out is not None and settings is not None:
        raise InputError(
            f"{option('out')} only asks questions, so there is no pick for {option('settings')} "
            "yet. Give it together with the labels."
        )


def _truth_column(run: Run, truth: str | None, positive: str | None) -> dict[str, ShardColumn]:
    if not truth:
        return {}
    column = run.column(truth)
    check_labels(run.cells(column), positive=positive)
    return {"truth": lambda shard: as_binary(shard.select([column]).to_series(), positive=positive)}


def _rated(
    run: Run, pool: Pool, columns: Mapping[str, ShardColumn], name: str, ratings: pl.DataFrame
) -> evidence.Labelled:
    texts = ratings["text"].implode()
    rated: ShardColumn = lambda shard: shard.texts.is_in(texts).replace(False, None)  # noqa: E731
    found = gather(run, {**columns, "rated": rated}, having="rated")
    return evidence.from_ratings(ratings, name, found, pool, LabelStore(run.folder).rounds())


def _write(choice: Choice, given: Table | None, show_text: bool) -> None:
    write_report(choice_document(choice), choice.report, show_text=show_text)
    write_text(
        choice.report.with_name("choice.json"), json.dumps(choice.to_dict(), indent=2) + "\n"
    )
    if not (given and given.path and given.path.resolve() == choice.weighted_labels.resolve()):
        write_table(choice.labelled.exported(choice.comments), choice.weighted_labels)


def _write_settings(choice: Choice, path: PathLike) -> None:
    from fairhearing.moderators.settings import write_settings

    if choice.spec is None or choice.command is None:
        raise InputError(
            f"{path} was left as it is, since there is no pick that a server can run. "
            f"{choice.report} says why."
        )
    write_settings(path, [choice.spec])
    logger.info("The pick is now the moderator in %s.", path)
