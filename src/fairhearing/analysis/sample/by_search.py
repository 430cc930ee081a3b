"""Candidate posts from a dump, by search terms and community."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.analysis.sample.drawing import Matcher, Sample, draw, led_by, matched, pick_rows
from fairhearing.errors import InputError, option
from fairhearing.tables import Table, as_text, skip_reasons
from fairhearing.tables.names import fold, quoted

_COMMUNITY_NAMES = ("subreddit", "community", "channel", "forum")

logger = logging.getLogger(__name__)


def sample_search(
    table: Table,
    *,
    keywords: Mapping[str, Matcher],
    any_keyword: Matcher,
    communities: Sequence[str],
    community_column: str | None,
    text: str | None,
    by: Sequence[str],
    size: int | None,
    seed: int,
) -> Sample:
    """The posts that hold a keyword: all of them, or `size` drawn evenly over the columns `by`."""
    text = table.text_column(text)
    columns = list(dict.fromkeys(map(table.column, by)))
    place = _community_column(table, community_column) if communities else None
    wanted = _community_names(pl.Series(communities, dtype=pl.String)).to_list()
    left_out: Counter[str] = Counter()
    seen: set[str] = set()
    hits = Counter(dict.fromkeys(keywords, 0))

    def cells() -> Iterator[tuple[NDArray[np.int64], pl.DataFrame]]:
        for row_numbers, rows in _numbered(table, [text, *columns, *filter(None, [place])]):
            texts = as_text(rows[text])
            keep = pl.repeat(True, rows.height, eager=True)
            if place:
                homes = _community_names(rows[place])
                seen.update(homes.drop_nulls().unique())
            tests = {
                "posts in other communities": homes.is_in(wanted) if place else keep,
                "empty, removed or deleted posts": skip_reasons(texts).is_null(),
                "posts with no keyword": any_keyword(texts),
            }
            for reason, passes in tests.items():
                left_out[reason] += int((keep & ~passes.fill_null(False)).sum())
                keep = keep & passes.fill_null(False)
            found = texts.filter(keep)
            hits.update({word: int(meets(found).sum()) for word, meets in keywords.items()})
            values = {name: as_text(rows[name]) for name in columns} or {"posts": _all(rows.height)}
            yield row_numbers[keep.to_numpy()], pl.DataFrame(values).filter(keep)

    drawn = draw(cells(), size, seed)
    if drawn is None and not left_out.total():
        raise InputError(f"{table.name} has a header but no posts. Export it again.")
    if wanted and not seen.intersection(wanted):
        raise InputError(
            f"No post of {table.name} is in {quoted(wanted)}. Its communities are "
            f"{quoted(sorted(seen))}."
        )
    if absent := [name for name in wanted if name not in seen]:
        logger.warning("No post of %s is in %s.", table.name, quoted(absent))
    if drawn is None:
        reasons = "; ".join(f"{reason}: {number:,}" for reason, number in (+left_out).items())
        raise InputError(
            f"No post of {table.name} matches ({reasons}). Try other {option('keywords')}."
        )
    rows = pick_rows(
        drawn.row_numbers, ((numbers, _held(rows)) for numbers, rows in _numbered(table, None))
    )
    texts = as_text(rows[text])
    leading = {
        "item": pl.Series(drawn.row_numbers + 1),
        "text": texts,
        "keywords": matched(texts, keywords, "|"),
        "weight": pl.Series(drawn.weights),
    }
    return Sample(
        source=table.name,
        seed=seed,
        comments=sum(cell.comments for cell in drawn.cells),
        drawn=rows.height,
        cells=drawn.cells,
        keywords=dict(hits),
        left_out=dict(+left_out),
        rows=led_by(leading, [column for column in rows if column.name != text]),
    )


def _numbered(
    table: Table, columns: Sequence[str] | None
) -> Iterator[tuple[NDArray[np.int64], pl.DataFrame]]:
    start = 0
    with progress.track("Searching" if columns else "Gathering", table.estimated_rows) as advance:
        for rows in table.batches(columns):
            yield np.arange(start, start + rows.height), rows
            start += rows.height
            advance(rows.height)


def _held(rows: pl.DataFrame) -> Callable[[], pl.DataFrame]:
    return lambda: rows


def _all(rows: int) -> pl.Series:
    return pl.repeat("all", rows, eager=True)


def _community_column(table: Table, name: str | None) -> str:
    usual = (c for usual in _COMMUNITY_NAMES for c in table.columns if fold(c) == usual)
    if column := table.column(name) if name else next(usual, None):
        return column
    raise InputError(
        f"Which column of {table.name} holds the community? Name it with "
        f"{option('community_column')}. Its columns are {quoted(table.columns)}."
    )


def _community_names(names: pl.Series) -> pl.Series:
    return as_text(names).str.strip_chars().str.to_lowercase().str.replace(r"^/?r/", "")
