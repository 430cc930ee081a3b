"""`score`: the input's rows, with a column of scores for each moderator."""

import logging
from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path

import polars as pl

from fairhearing import progress
from fairhearing.moderators import (
    Moderator,
    announce_calls,
    is_remote,
    load_moderators,
)
from fairhearing.moderators.loading import Specs, require_columns
from fairhearing.runs.rows import RowScorer, Scoring
from fairhearing.tables import Source, check_table_output, open_table, write_table

_ROWS = 5_000

logger = logging.getLogger(__name__)


def score(
    source: Source,
    *,
    moderators: Specs | None = None,
    out: str | PathLike[str] | None = None,
    text: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> Scoring:
    """Score every row of `source`, in order, with `moderators` (the built-in panel by default).

    The name of `out` chooses CSV, Parquet, JSON Lines or Excel. Answers from remote moderators are
    kept beside it, in `<out>.answers`, so that calling again pays for none of them twice.
    """
    table = open_table(source, encoding=encoding, sheet=sheet)
    text_column = table.text_column(text)
    target = None if out is None else check_table_output(out, inputs=[table])
    judges = load_moderators(moderators or "panel", threads=threads)
    require_columns(judges, table)
    scorer = RowScorer(judges, text_column, _ledger(target, judges))
    announce_calls(judges, (scorer.comments_of(rows)[0] for rows in table.batches(rows=_ROWS)))

    def scored(advance: Callable[[float], None]) -> Iterator[pl.DataFrame]:
        for rows in table.batches(rows=_ROWS):
            yield scorer.score(rows, advance)
        if not scorer.rows:
            yield scorer.score(table.read(), advance)

    frame = None
    with progress.track("Scoring", table.estimated_rows) as advance:
        if target:
            write_table(scored(advance), target, inputs=[table])
        else:
            frame = pl.concat(scored(advance))
    return Scoring(
        scorer.rows - scorer.skipped.total(),
        dict(sorted(scorer.skipped.items())),
        {judge.name: judge.threshold for judge in judges},
        scorer.flagged,
        {name: dict(sorted(reasons.items())) for name, reasons in scorer.missing.items()},
        target,
        frame,
    )


def _ledger(target: Path | None, judges: Sequence[Moderator]) -> Path | None:
    if target is None or str(target) == "-" or not any(map(is_remote, judges)):
        return None
    ledger = target.with_name(f"{target.name}.answers")
    logger.info("Remote answers are kept in %s, so that none is asked for twice.", ledger)
    return ledger
