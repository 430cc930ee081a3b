"""Leaving out the rows of a sheet that are not data: empty ones, repeated headers, totals."""

import re
from collections.abc import Iterable, Iterator
from logging import WARNING

import polars as pl

from fairhearing.tables.files import File
from fairhearing.tables.formats.header import NUMBER_OR_DATE, filled, has_text_name
from fairhearing.tables.names import fold

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")
_ID = re.compile(r"(?:\w+[ _])?id|item|unit")

IS_FILLED = pl.any_horizontal(pl.all().str.contains(r"\S").fill_null(False))
EMPTY_AS_NULL = pl.when(pl.all() != "").then(pl.all()).name.keep()


def data_rows(frames: Iterable[pl.DataFrame], file: File) -> Iterator[pl.DataFrame]:
    """The rows below a header that are data, with null in place of each empty cell."""
    last = None
    for frame in frames:
        if not frame.to_series(0).str.contains(r"\S").fill_null(False).all():
            frame = frame.filter(IS_FILLED)
        frame = _without_headers(frame.select(EMPTY_AS_NULL), file)
        if frame.height:
            if last is not None:
                yield last
            last = frame
    if last is not None:
        yield _without_total(last, file)


def _without_headers(frame: pl.DataFrame, file: File) -> pl.DataFrame:
    """Files joined end to end repeat their header. Under A,B alone, a row A,B may be labels."""
    names = [name.strip() for name in frame.columns]
    if len(names) < 2 or names[1] not in frame.to_series(1):
        return frame
    if not has_text_name(names) and not _ID.fullmatch(fold(names[0])):
        return frame
    cells = (pl.nth(i).str.strip_chars(' "\ufeff').eq_missing(n) for i, n in enumerate(names))
    kept = frame.filter(~pl.all_horizontal(cells))
    if kept.height < frame.height:
        file.tell("leaving out the rows that repeat the header.", WARNING)
    return kept


def _without_total(frame: pl.DataFrame, file: File) -> pl.DataFrame:
    label, *cells = (cell or "" for cell in frame.row(-1))
    if (
        _TOTAL.fullmatch(label.strip())
        and not has_text_name(frame.columns[:1])
        and filled(cells)
        and all(map(NUMBER_OR_DATE.fullmatch, filled(cells)))
    ):
        file.tell("leaving out the last row, which holds totals.", WARNING)
        return frame.head(-1)
    return frame
