"""`score`: the input's rows, with a column of scores for each moderator."""

from os import PathLike

import polars as pl

from fairhearing.moderators.languages import warn_of
from fairhearing.moderators.loading import Specs
from fairhearing.runs import open_comments
from fairhearing.runs.rows import ScoredRows, Scoring
from fairhearing.tables import Source, check_table_output, write_table


def score(
    source: Source,
    *,
    moderators: Specs | None = None,
    out: str | PathLike[str] | None = None,
    text: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    clean_text: bool = False,
    threads: int | None = None,
) -> Scoring:
    """Score every row of `source`, in order, with `moderators` (the built-in panel by default).

    The name of `out` chooses CSV, Parquet, JSON Lines or Excel. Answers from remote moderators are
    kept beside it, in `<out>.answers`, so that calling again pays for none of them twice.
    From a run folder, the scores that it holds are read, and by default all of them.
    """
    comments = open_comments(
        source, text=text, encoding=encoding, sheet=sheet, clean_text=clean_text
    )
    target = None if out is None else check_table_output(out, inputs=[comments.source])
    loaded = comments.load(moderators or comments.stored or "panel", threads)
    beside = target.with_name(f"{target.name}.answers") if target and str(target) != "-" else None
    rows = ScoredRows(comments, loaded, comments.ledger or beside)
    if target is None:
        result = rows.result(None, pl.concat(rows))
    else:
        write_table(rows, target, inputs=[comments.source])
        result = rows.result(target, None)
    warn_of(result.unread, result.comments)
    return result
