"""`transfer`: carry a threshold, and a scale, over from one moderator to another."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike

import polars as pl

from fairhearing.analysis.transfer.calibration import (
    Calibration,
    Floats,
    fit_calibration,
    read_calibrations,
    write_calibrations,
)
from fairhearing.analysis.transfer.threshold import Transfer, find_transfer
from fairhearing.errors import InputError, option, require_counts
from fairhearing.moderators import Moderator, Scores, traits_of
from fairhearing.moderators.identities import attribute_of, identity_for
from fairhearing.runs import Comments, open_comments, score_comments
from fairhearing.runs.shards import ROW
from fairhearing.storage import as_path
from fairhearing.tables import (
    Source,
    as_numbers,
    as_text,
    check_outputs,
    seeded_keys,
    skip_reasons,
    write_table,
)
from fairhearing.tables.names import short_name
from fairhearing.tables.reservoir import Reservoir
from fairhearing.tables.weights import as_weights, weight_column

#: A larger input is sampled: more comments than this no longer move a threshold.
SAMPLE = 200_000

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

    `source` may be a run folder, whose scores are then read, and whose moderators go by their
    names. A `weight` column, as a sample has, is followed. `changes` gets the comments whose
    verdict changes. `out` gets, or gains, a calibration for `serve`: one for `attribute` (TOXICITY,
    or the one that `new` names), and one for each further attribute that both sides have.
    """
    require_counts(sample=sample)
    comments = open_comments(source, text=text, encoding=encoding, sheet=sheet)
    check_outputs(tables={option("changes"): changes}, others={option("out"): out}, inputs=[source])
    target, listed = (as_path(path) if path else None for path in (out, changes))
    calibrations = read_calibrations(target) if target and target.exists() else {}
    before, after = _one(comments, old, threads), _one(comments, new, threads)
    if before.identity == after.identity:
        logger.warning(
            "%s and %s name the same model. For the scores in a column of the file, write %s.",
            *(option("old"), option("new"), option("old", "column:NAME")),
        )

    rows = _sampled(comments, sample, seed)
    batch = comments.batch(rows, [before, after])
    weight = weight_column(rows.columns)
    weights = as_weights(rows[weight]) if weight else None
    olds, news = score_comments([before, after], batch, ledger=comments.ledger)
    pair = {"old_score": olds.values, "new_score": news.values}
    scored = pl.DataFrame({"row": rows[ROW] + 1, "text": batch.text, **pair}, nan_to_null=True)
    if weights is not None:
        scored = scored.with_columns(weight=weights)
    result = find_transfer(scored.drop_nulls(), (before.name, after.name), before.threshold, seed)

    fitted = {}
    if target:
        # Beside a recorded score, the input may hold the old moderator's other attributes.
        recorded = [] if traits_of(before).reads_text else list(rows)
        others = [
            *recorded,
            *(pl.Series(*each, nan_to_null=True) for each in olds.attributes.items()),
        ]
        fitted = dict(_further(after, news, others, weights))
        main = (attribute or attribute_of(after.identity)).upper()
        pin = (result.threshold, before.threshold)
        fitted[main] = fit_calibration(news.values, olds.values, after.identity, pin, weights)
        write_calibrations(calibrations | fitted, target)
    if listed:
        write_table(result.changes, listed, inputs=[source])
    return replace(
        result,
        missing={side: scored[f"{side}_score"].null_count() for side in ("old", "new")},
        calibrated=tuple(sorted(fitted)),
        written=tuple(filter(None, (target, listed))),
    )


def _sampled(comments: Comments, size: int, seed: int) -> pl.DataFrame:
    reservoir = Reservoir(size)
    for rows in comments.numbered(50_000):
        kept = rows.filter(skip_reasons(as_text(rows[comments.text_column])).is_null())
        reservoir.add(kept, seeded_keys(kept[ROW], seed))
    if (drawn := reservoir.rows()).is_empty():
        raise InputError(
            f"The column {comments.text_column!r} holds no comment. "
            f"Name another with {option('text')}."
        )
    return drawn.sort(ROW)


def _one(comments: Comments, spec: str | Moderator, threads: int | None) -> Moderator:
    moderator, *others = comments.load(spec, threads)
    if others:
        raise InputError(f"{spec} is several moderators. Name one, as in {spec}:{moderator.name}.")
    return moderator


def _further(
    new: Moderator, news: Scores, olds: Sequence[pl.Series], weights: Floats | None
) -> Iterator[tuple[str, Calibration]]:
    """A calibration for each further attribute of the new model that the old side also has."""
    by_name = {short_name(column.name).strip().upper(): column for column in olds}
    for attribute, scores in news.attributes.items():
        identity = identity_for(new.identity, attribute)
        # TOXICITY is fitted only with its threshold.
        if identity and (name := attribute.upper()) in by_name and name != "TOXICITY":
            old = as_numbers(by_name[name]).cast(pl.Float64)
            if old.drop_nulls().n_unique() > 2:  # Labels of 0 and 1 are no scale to map to.
                yield name, fit_calibration(scores, old.to_numpy(), identity, weights=weights)
