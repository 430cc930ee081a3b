"""`transfer`: carry a threshold, and a scale, over from one moderator to another."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.analysis.transfer.calibration import (
    Calibration,
    fit_calibration,
    read_calibrations,
    write_calibrations,
)
from fairhearing.analysis.transfer.threshold import Transfer, find_transfer
from fairhearing.errors import InputError, require_counts
from fairhearing.moderators import Batch, Moderator, announce_calls, load_moderators
from fairhearing.moderators.loading import require_columns
from fairhearing.runs import open_run
from fairhearing.runs.scored import attribute_columns, part, score_paced
from fairhearing.runs.shards import ROW
from fairhearing.storage import as_path
from fairhearing.tables import (
    Source,
    as_numbers,
    as_text,
    check_outputs,
    open_table,
    seeded_keys,
    skip_reasons,
    write_table,
)
from fairhearing.tables.names import short_name
from fairhearing.tables.reservoir import Reservoir

#: A larger input is sampled: more comments than this no longer move a threshold.
SAMPLE = 200_000

_STEP = 2_000

logger = logging.getLogger(__name__)


def transfer(
    source: Source,
    *,
    old: str | Moderator,
    new: str | Moderator,
    out: str | PathLike[str] | None = None,
    changes: str | PathLike[str] | None = None,
    attribute: str | None = None,
    text: str | None = None,
    sample: int = SAMPLE,
    seed: int = 0,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> Transfer:
    """Find the threshold at which the moderator `new` best keeps the decisions of `old`.

    `source` may be a run folder, whose remote answers are then reused. `changes` gets the
    comments whose verdict changes. `out` gets, or gains, a calibration for `serve`: one for
    `attribute` (TOXICITY, or the one that `new` names), and one for each further attribute that
    both sides have.
    """
    require_counts(sample=sample)
    before, after = _one(old, threads), _one(new, threads)
    if before.identity == after.identity:
        logger.warning(
            "--from and --to name the same model. For the scores in a column of the file, "
            "write --from column:NAME."
        )
    comments = _open(source, [before, after], text, encoding, sheet)
    check_outputs(tables={"--changes": changes}, others={"--out": out}, inputs=[source])
    target, listed = (as_path(path) if path else None for path in (out, changes))
    calibrations = read_calibrations(target) if target and target.exists() else {}

    rows = _sampled(comments, sample, seed)
    batch = Batch(as_text(rows[comments.text_column]), rows, comments.ledger)
    olds, news = _score([before, after], batch)
    scored = pl.DataFrame(
        {
            "row": rows[ROW] + 1,
            "text": batch.text,
            "old_score": olds["score"],
            "new_score": news["score"],
        }
    ).drop_nulls()
    result = find_transfer(scored, (before.name, after.name), before.threshold, seed)

    fitted = {}
    if target:
        main = (attribute or str(after.identity.get("attribute", "toxicity"))).upper()
        recorded = rows if before.identity.get("kind") == "column" else pl.DataFrame()
        fitted = dict(
            _further(after, [*recorded, *attribute_columns(olds)], attribute_columns(news))
        )
        pin = (result.threshold, before.threshold)
        scores = scored["new_score"].to_numpy(), scored["old_score"].to_numpy()
        fitted[main] = fit_calibration(*scores, after.identity, pin)
        write_calibrations(calibrations | fitted, target)
    if listed:
        write_table(result.changes, listed, inputs=[source])
    return replace(
        result,
        missing={"old": olds["score"].null_count(), "new": news["score"].null_count()},
        calibrated=tuple(sorted(fitted)),
        written=tuple(filter(None, (target, listed))),
    )


@dataclass(frozen=True)
class _Rows:
    """Batches of rows, each with its rows' places in the input."""

    batches: Iterable[tuple[pl.DataFrame, np.ndarray]]
    text_column: str
    ledger: Path | None = None


def _open(
    source: Source,
    moderators: Sequence[Moderator],
    text: str | None,
    encoding: str | None,
    sheet: str | None,
) -> _Rows:
    if isinstance(source, str | PathLike) and as_path(source).is_dir():
        run = open_run(source)
        shards = ((shard.rows, shard.row_numbers) for shard in run.batches())
        return _Rows(shards, run.text_column, run.ledger)
    table, size = open_table(source, encoding=encoding, sheet=sheet), 50_000
    require_columns(moderators, table)
    batches = enumerate(table.batches(rows=size))
    numbered = ((rows, place * size + np.arange(rows.height)) for place, rows in batches)
    return _Rows(numbered, table.text_column(text))


def _sampled(comments: _Rows, size: int, seed: int) -> pl.DataFrame:
    reservoir, found = Reservoir(size), 0
    for rows, numbers in comments.batches:
        kept = skip_reasons(rows[comments.text_column]).is_null().to_numpy()
        numbered = rows.hstack([pl.Series(ROW, numbers)])
        reservoir.add(numbered.filter(kept), seeded_keys(numbers[kept], seed))
        found += kept.sum()
    if not found:
        raise InputError(
            f"The column {comments.text_column!r} holds no comment. Name another with --text."
        )
    return reservoir.rows().sort(ROW)


def _one(spec: str | Moderator, threads: int | None) -> Moderator:
    moderator, *others = load_moderators([spec], threads=threads)
    if others:
        raise InputError(f"{spec} is several moderators. Name one, as in {spec}:{moderator.name}.")
    return moderator


def _score(moderators: Sequence[Moderator], batch: Batch) -> list[pl.DataFrame]:
    parts = [part(batch, start, _STEP) for start in range(0, len(batch), _STEP)]
    announce_calls(moderators, parts)
    with progress.track("Scoring", len(batch)) as advance:
        done = [score_paced(moderators, each, advance) for each in parts]
    return [
        pl.concat([scored.frame for scored in own], how="diagonal")
        for own in zip(*done, strict=True)
    ]


def _further(
    new: Moderator, olds: Sequence[pl.Series], news: Sequence[pl.Series]
) -> Iterator[tuple[str, Calibration]]:
    """A calibration for each attribute of the built-in model that the old side also has."""
    if new.identity.get("kind") != "toxicity":
        return
    by_name = {short_name(column.name).strip().upper(): column for column in olds}
    for column in news:
        if (name := column.name.upper()) in by_name:
            both = pl.DataFrame({"new": column, "old": as_numbers(by_name[name])}).drop_nulls()
            # Labels of 0 and 1 are no scale to map to; TOXICITY is fitted only with its threshold.
            if both["old"].n_unique() > 2 and name != "TOXICITY":
                identity = {
                    "kind": "toxicity",
                    "attribute": column.name,
                    "model": new.identity["model"],
                }
                yield (
                    name,
                    fit_calibration(both["new"].to_numpy(), both["old"].to_numpy(), identity),
                )
