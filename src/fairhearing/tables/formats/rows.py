"""Leaving out the rows of a sheet that are not data: empty ones, repeated headers, totals."""

import logging
import re
from collections.abc import Iterable, Iterator

import polars as pl

from fairhearing.tables.formats.header import NUMBER_OR_DATE, has_text_name
from fairhearing.tables.names import fold

logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")
_ID = re.compile(r"(?:\w+[ _])?id|item|unit")


def empty_as_null(frame: pl.DataFrame) -> pl.DataFrame:
    """The text columns with null in place of each empty cell."""
    return frame.with_columns(pl.when(pl.all() != "").then(pl.all()).name.keep())


def without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """The rows in which some cell holds more than spaces."""
    if frame.to_series(0).alias("first").str.contains(r"\S").fill_null(False).all():
        return frame
    return frame.filter(pl.any_horizontal(pl.all().str.contains(r"\S").fill_null(False)))


class RowFilter:
    """Keeps a table's data rows, and says once what else it met."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._told: set[str] = set()

    def __call__(self, frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        last = None
        for frame in frames:
            kept = self._without_headers(without_blank_rows(empty_as_null(frame)))
            if kept.height:
                if last is not None:
                    yield last
                last = kept
        if last is not None:
            yield self._without_total(last)

    def _tell(self, what: str) -> None:
        if what not in self._told:
            self._told.add(what)
            logger.warning("%s: leaving out %s.", self._name, what)

    def _without_headers(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Files joined end to end repeat their header. Under A,B alone, a row A,B may be labels."""
        names = frame.columns
        if len(names) < 2 or not (frame[names[1]].alias("second") == names[1]).any():
            return frame
        if not has_text_name(names) and not _ID.fullmatch(fold(names[0])):
            return frame
        cells = (pl.nth(i).str.strip_chars(' "\ufeff').eq_missing(n) for i, n in enumerate(names))
        kept = frame.filter(~pl.all_horizontal(cells))
        if kept.height < frame.height:
            self._tell("the rows that repeat the header")
        return kept

    def _without_total(self, frame: pl.DataFrame) -> pl.DataFrame:
        label, *cells = (cell.strip() if cell else "" for cell in frame.row(-1))
        numbers = [cell for cell in cells if cell]
        if (
            _TOTAL.fullmatch(label)
            and not has_text_name(frame.columns[:1])
            and numbers
            and all(map(NUMBER_OR_DATE.fullmatch, numbers))
        ):
            self._tell("the last row, which holds totals")
            return frame.head(-1)
        return frame
