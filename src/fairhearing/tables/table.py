"""Rows that can be read any number of times, whatever their source."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.tables.cleaning import cleaned, warn_of_unclean
from fairhearing.tables.exports.replies import unread_columns
from fairhearing.tables.formats.header import looks_like_names
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.limits import MAX_CELL_CHARACTERS, check_width
from fairhearing.tables.names import (
    EXPORTED,
    ID_NAMES,
    PARENT_NAMES,
    distinct,
    find_column,
    fold,
    quoted,
    shown,
    text_candidates,
    usual_column,
)

logger = logging.getLogger(__name__)

_ROWS_GLANCED_AT = 5000


class Table:
    """Rows that can be read any number of times, in batches.

    Text formats and workbooks give String columns in which an empty cell is null, so ids keep
    their zeros and `NA` stays a comment. Parquet files and frames keep their types.
    """

    def __init__(
        self,
        reader: Reader,
        *,
        name: str,
        fingerprint: Callable[[], str],
        path: Path | None = None,
        paths: Sequence[Path] = (),
        clean_text: bool = False,
    ) -> None:
        check_width(len(reader.header), name)
        if not reader.header:
            raise InputError(f"{name} is empty: it holds no rows. Export it again.")
        self.name = name
        #: The file, folder or archive that was named, if it was one; and every file that is read.
        self.path, self.paths = path, paths
        self.estimated_rows = reader.rows
        self.columns = distinct(reader.header)
        self.extra_headers = reader.extra_headers
        #: What an export holds that is no comment, and so no row: notices, stubs and pingbacks.
        self.skipped = reader.remarks.skipped
        self._reader = reader
        self._fingerprint = fingerprint
        self._clean_text = clean_text
        self._comments = next(iter(self._text_candidates()), None) if clean_text else None
        self._glances_left = _ROWS_GLANCED_AT
        self._unread: set[str] = set()
        self._warn_of_unread(reader.remarks.unread)

    def fingerprint(self) -> str:
        """A hash that changes when the content does."""
        return self._fingerprint()

    def column(self, name: str) -> str:
        """The column that `name` means, whatever its case and spacing."""
        column = find_column(name, self.columns, self.name)
        written = [cell.strip() for cell in self._reader.header]
        count = written.count(column.strip())
        if name != column:
            count = list(map(fold, written)).count(fold(column))
        if count > 1:
            raise InputError(
                f"{self.name} has {count} columns named {shown(column)}. Give each its own name."
            )
        return column

    def text_column(self, name: str | None = None) -> str:
        """The column of comments: the one named, or else the one with a usual name.

        It is this column that `clean_text` converts from here on, or that a notice is given about.
        """
        candidates = self._text_candidates() if name is None else [name]
        if len(candidates) == 1:
            self._comments = self.column(candidates[0])
            return self._comments
        if candidates:
            cause = f"The comments of {self.name} could be in {quoted(candidates)}"
        elif looks_like_names(self._reader.header):
            cause = f"No column of {self.name} has a usual name for comments"
        else:
            cause = f"The first row of {self.name} looks like data, so it may need a header"
        raise InputError(
            f"{cause}. Name the column with {option('text')}. "
            f"Its columns are {quoted(self.columns)}."
        )

    def _text_candidates(self) -> list[str]:
        if self._reader.text_column:
            return [self._reader.text_column]
        return self.columns if len(self.columns) == 1 else text_candidates(self.columns)

    def id_column(self) -> str | None:
        """The column that identifies each comment, if one has a usual name. See `as_ids`."""
        return "id" if EXPORTED.issubset(self.columns) else usual_column(ID_NAMES, self.columns)

    def parent_column(self) -> str | None:
        """The column with the id of the comment that each one answers, if there is one."""
        return usual_column(PARENT_NAMES, self.columns) if self.id_column() else None

    def batches(
        self, columns: Iterable[str] | None = None, *, rows: int = 50_000
    ) -> Iterator[pl.DataFrame]:
        """The rows in order, exactly `rows` at a time but for the last batch."""
        held: list[pl.DataFrame] = []
        count = 0
        for frame in self._frames(self._resolve(columns)):
            held.append(frame)
            count += frame.height
            if count >= rows:
                joined = pl.concat(held)
                whole = count - count % rows
                yield from (joined.slice(start, rows).rechunk() for start in range(0, whole, rows))
                held, count = [joined.slice(whole)], count - whole
        if count:
            yield pl.concat(held, rechunk=True)

    def read(self, columns: Iterable[str] | None = None) -> pl.DataFrame:
        """All the rows at once."""
        names = self._resolve(columns)
        frames = list(self._frames(names)) or [pl.DataFrame(schema=dict.fromkeys(names, pl.String))]
        return pl.concat(frames, rechunk=True)

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row as a dict. Those of a JSON file keep their types and their nesting."""
        rows = (row for batch in self.batches() for row in batch.iter_rows(named=True))
        return self._reader.records() or rows

    def _resolve(self, columns: Iterable[str] | None) -> list[str]:
        if columns is None:
            return self.columns
        return list(dict.fromkeys(find_column(name, self.columns, self.name) for name in columns))

    def _frames(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        rows_before = 0
        for frame in self._reader.frames(columns):
            self._check_cells(frame, rows_before)
            if rows_before < _ROWS_GLANCED_AT:
                self._warn_of_unread(unread_columns(frame.head(_ROWS_GLANCED_AT)))
            rows_before += frame.height
            yield self._with_readable_comments(frame)

    def _warn_of_unread(self, fields: set[str]) -> None:
        if new := sorted(fields - self._unread):
            self._unread |= fields
            logger.warning(
                "%s: what look like comments in %s are left unread. To read them, save each as a "
                "record of its own.",
                self.name,
                quoted(new),
            )

    def _with_readable_comments(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self._comments is None or frame.schema.get(self._comments) != pl.String:
            return frame
        if self._clean_text:
            return frame.with_columns(cleaned(frame[self._comments]))
        if self._glances_left > 0:
            texts = frame[self._comments].head(self._glances_left)
            self._glances_left -= len(texts)
            if warn_of_unclean(texts, self.name):
                self._glances_left = 0
        return frame

    def _check_cells(self, frame: pl.DataFrame, rows_before: int) -> None:
        for series in frame:
            if series.dtype == pl.String and series.estimated_size() > MAX_CELL_CHARACTERS:
                too_long = (series.str.len_chars() > MAX_CELL_CHARACTERS).arg_true()
                if too_long.len():
                    raise InputError(
                        f"{self.name}, row {rows_before + too_long[0] + 1:,}: the cell in "
                        f"{shown(series.name)} is longer than the limit of "
                        f"{MAX_CELL_CHARACTERS:,} characters. Shorten it or remove the row."
                    )
