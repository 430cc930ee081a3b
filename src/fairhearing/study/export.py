"""A study's answers as tables: one row a rating, and one row a rater."""

import json
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from fairhearing.results import UNLISTED, Result
from fairhearing.study.dealing import abandoned_before
from fairhearing.study.design import Design
from fairhearing.study.status import CURRENT_STATE
from fairhearing.study.store import Study
from fairhearing.tables import add_columns

# Whether a rating counts towards its quota. No question can take a name that has a space.
_COUNTS = "counts towards quota"


@dataclass(frozen=True)
class StudyExport(Result):
    """The ratings and the raters, under pseudonyms.

    `group` and `label` are the columns to give `align`. `excluded` counts the ratings left out
    because their raters failed attention checks.
    """

    ratings: pl.DataFrame = field(metadata=UNLISTED)
    raters: pl.DataFrame = field(metadata=UNLISTED)
    rows: int
    excluded: int
    group: str | None
    label: str
    out: Path | None = None
    raters_out: Path | None = None


def collect(study: Study, *, keep_excluded: bool, participant_ids: bool) -> StudyExport:
    """Read every answer, as the database stands at one moment."""
    design = study.design
    with study.database.reading() as db:
        raters = _raters(db, design, abandoned_before(design, study.clock()))
        ratings = _ratings(db, design)
        items = {
            name: json.loads(row) for name, row in db.execute("SELECT name, columns FROM items")
        }

    timing = ratings.group_by("rater").agg(median_seconds=pl.col("seconds").median().round(2))
    raters = raters.join(timing, on="rater", how="left", maintain_order="left")
    profile = [question.name for question in design.rater_questions]
    about_rater = raters.select("rater", *profile, "rater_status", "checks_failed")
    ratings = ratings.join(about_rater, on="rater", maintain_order="left")
    given = ratings.height
    if not keep_excluded:
        ratings = ratings.filter(_COUNTS)
    ratings = ratings.drop(_COUNTS)

    first = ["item", "text", "rater", *profile]
    return StudyExport(
        ratings=_with_item_columns(ratings.select(*first, pl.exclude(first)), items),
        raters=raters if participant_ids else raters.drop("participant"),
        rows=ratings.height,
        excluded=given - ratings.height,
        group=design.groups.by if design.groups else next(iter(profile), None),
        label=design.questions[0].name,
    )


def _with_item_columns(
    ratings: pl.DataFrame, items: dict[str, dict[str, str | None]]
) -> pl.DataFrame:
    columns = next(iter(items.values()))
    if not columns:
        return ratings
    inputs = pl.DataFrame(list(items.values()), schema=dict.fromkeys(columns, pl.String))
    rows = ratings["item"].replace_strict(list(items), range(len(items)), return_dtype=pl.UInt32)
    joined = add_columns(inputs[rows.cast(pl.UInt32)], ratings.to_dict())
    return joined[:, [*range(inputs.width, joined.width), *range(inputs.width)]]


def _ratings(db: sqlite3.Connection, design: Design) -> pl.DataFrame:
    asks = design.asks()
    answer = "(SELECT answer FROM answers WHERE task = tasks.id AND question = ? AND about = ?)"
    rows = db.execute(
        f"SELECT name, text, pseudonym, {', '.join([answer] * len(asks))}, round(seconds, 2), "
        "held FROM tasks JOIN items ON items.id = item JOIN raters ON raters.id = rater "
        "WHERE tasks.state = 'answered' ORDER BY item, pseudonym",
        [part for ask in asks for part in (ask.question.name, ask.about)],
    )
    text_columns = ["item", "text", "rater", *(ask.column for ask in asks)]
    schema = {**dict.fromkeys(text_columns, pl.String), "seconds": pl.Float64, _COUNTS: pl.Boolean}
    frame = pl.DataFrame(list(map(tuple, rows)), schema=schema, orient="row")
    labelled = [ask for ask in asks if ask.question.labels]
    return frame.with_columns(
        *(pl.col(ask.column).replace_strict(ask.question.labels, default=None) for ask in labelled),
        *(pl.col(ask.column).alias(f"{ask.column}_answer") for ask in labelled),
    )


def _raters(db: sqlite3.Connection, design: Design, cutoff: float) -> pl.DataFrame:
    rows = db.execute(
        f"""
        SELECT profile, pseudonym AS rater, participant, {CURRENT_STATE} AS rater_status,
            shown_code AS completion_code,
            strftime('%Y-%m-%dT%H:%M:%SZ', joined_at, 'unixepoch') AS started,
            count(*) FILTER (WHERE kind = 'item' AND tasks.state = 'answered') AS answered,
            count(*) FILTER (WHERE kind = 'item' AND tasks.state = 'skipped') AS skipped,
            count(*) FILTER (WHERE kind = 'check' AND passed) AS checks_passed,
            count(*) FILTER (WHERE kind = 'check' AND NOT passed) AS checks_failed,
            count(*) FILTER (WHERE kind = 'practice' AND passed) AS practice_right,
            round(total(seconds), 2) AS seconds
        FROM raters LEFT JOIN tasks ON tasks.rater = raters.id
        GROUP BY raters.id ORDER BY raters.id
        """,
        {"cutoff": cutoff},
    )
    profile = [question.name for question in design.rater_questions]
    words = ["rater", "participant", *profile, "rater_status", "completion_code", "started"]
    counts = ["answered", "skipped", "checks_passed", "checks_failed", "practice_right"]
    schema = {
        **dict.fromkeys(words, pl.String),
        **dict.fromkeys(counts, pl.Int64),
        "seconds": pl.Float64,
    }
    records = [dict(row) | json.loads(row["profile"] or "{}") for row in rows]
    return pl.DataFrame(records, schema=schema)
