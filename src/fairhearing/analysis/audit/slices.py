"""Parts of a run: by the values of a column, by month, or by topic."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from fairhearing import progress
from fairhearing.analysis.audit.languages import shard_languages
from fairhearing.errors import InputError, option
from fairhearing.runs import Run, Shard
from fairhearing.tables import as_dates, as_text
from fairhearing.tables.categories import Categories
from fairhearing.tables.names import fold, usual_column
from fairhearing.text.languages import NAMES
from fairhearing.text.topics import Topic

BLANK, OTHERS, UNCLEAR = "(blank)", "(all others)", "(unclear)"
LANGUAGE = "language"
#: A column's commonest values get a slice each, and the rest share one.
MOST_SLICES = 50
MOST_VALUES = 200_000

_RARE_LANGUAGE = 0.01
_DAY_AND_MONTH = r"^\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b"
_NAMES_A_TIME = re.compile(r"date|time|created|published|posted|utc|_at$", re.IGNORECASE)


@dataclass(frozen=True)
class Slicer:
    """Gives each comment of a shard the name of its slice, or null for none."""

    by: str
    names: Callable[[Shard], pl.Series]
    #: The slices, in the order to show them.
    order: Sequence[str]
    topic: Topic | None = None
    tells_languages: bool = False

    def condition(self, value: str) -> str:
        """The condition that the comments of one slice meet."""
        if self.topic:
            return f"topic:{self.topic.name}={','.join(self.topic.words)}"
        return f"in:{self.by}={value}"


def by_topic(topic: Topic) -> Slicer:
    """One slice, of the comments on a topic."""

    def names(shard: Shard) -> pl.Series:
        return topic.matches(shard.texts).replace_strict({True: topic.name}, default=None)

    return Slicer("topic", names, [topic.name], topic)


def by_column(run: Run, name: str) -> Slicer:
    """A slice for each value of a column, or for each month if it holds dates.

    `language` needs no such column.
    """
    if fold(name) == LANGUAGE and not usual_column([LANGUAGE], run.columns):
        return _by_language(run)
    column = run.column(name)

    def cells(shard: Shard) -> pl.Series:
        return shard.select([column]).to_series()

    first = next(
        (found for shard in run.batches() if len(found := cells(shard).drop_nulls())), None
    )
    if first is not None and _holds_dates(first):
        return _by_month(run, column, cells)

    categories, blanks = Categories(), 0
    for shard in run.batches():
        blanks += categories.add(cells(shard)).null_count()
        if len(categories) > MOST_VALUES:
            raise InputError(
                f"The column {column!r} has more than {MOST_VALUES:,} different values, too many "
                f"to slice by. Give {option('by')} a column of categories or dates."
            )
    spelt = categories.names()
    sizes = Counter({spelt[key]: size for key, size in categories.sizes().items()})
    sizes += Counter({BLANK: blanks})
    kept = sorted(sizes, key=lambda value: (-sizes[value], value))[:MOST_SLICES]

    def names(shard: Shard) -> pl.Series:
        found = Categories().add(cells(shard)).replace(spelt).fill_null(BLANK)
        return found.set(~found.is_in(kept), OTHERS)

    return Slicer(column, names, [*kept, OTHERS] if len(sizes) > len(kept) else kept)


def _by_language(run: Run) -> Slicer:
    sizes: Counter[str | None] = Counter()
    with progress.track("Telling languages", run.comments) as advance:
        for shard in run.batches():
            sizes.update(shard_languages(shard))
            advance(len(shard))
    # A stray comment in a rare language is more often the detector's slip than not.
    kept = {
        code: NAMES.get(code, code) if code else UNCLEAR
        for code, size in sizes.most_common(MOST_SLICES)
        if not code or code in NAMES or size >= _RARE_LANGUAGE * run.comments
    }

    def names(shard: Shard) -> pl.Series:
        return shard_languages(shard).replace_strict(kept, default=OTHERS, return_dtype=pl.String)

    return Slicer(
        LANGUAGE,
        names,
        [*kept.values(), *[OTHERS] * (len(sizes) > len(kept))],
        tells_languages=True,
    )


def _holds_dates(cells: pl.Series) -> bool:
    if cells.dtype in (pl.Date, pl.Datetime):
        return True
    text = as_text(cells).str.strip_chars()
    # A number may be an id or a count, so it is a time only where the column's name says so.
    numbers = text.cast(pl.Float64, strict=False).count() == len(text)
    if numbers and not _NAMES_A_TIME.search(cells.name):
        return False
    # Where most are plainly dates, a bad one is for the user to hear of.
    if 2 * text.str.contains(rf"{_DAY_AND_MONTH}|^\d{{4}}-\d\d-\d\d").sum() > len(text):
        return True
    try:
        return as_dates(cells).count() > 0
    except InputError:
        return False


def _by_month(run: Run, column: str, cells: Callable[[Shard], pl.Series]) -> Slicer:
    # Whether 01/02/2024 is in January may be told only by a date in another shard.
    days = pl.Series(column, [], pl.String)
    for shard in run.batches():
        found = as_text(cells(shard)).str.strip_chars().str.extract(_DAY_AND_MONTH, 0)
        days = pl.concat([days, found.drop_nulls()]).unique(maintain_order=True)

    def names(shard: Shard) -> pl.Series:
        dates = as_dates(pl.concat([as_text(cells(shard)), days]) if len(days) else cells(shard))
        return dates.head(len(shard)).dt.strftime("%Y-%m").fill_null(BLANK)

    months = {month for shard in run.batches() for month in names(shard).unique()}
    return Slicer(column, names, sorted(months))
