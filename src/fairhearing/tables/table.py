"""One way to read every kind of input."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.files import File
from fairhearing.tables.formats.delimited import DelimitedReader
from fairhearing.tables.formats.dialect import find_dialect
from fairhearing.tables.formats.excel import ExcelReader, is_workbook
from fairhearing.tables.formats.frames import FrameReader, ParquetReader
from fairhearing.tables.formats.header import looks_like_names
from fairhearing.tables.formats.json_lines import JsonLinesReader, is_json_lines
from fairhearing.tables.formats.lines import LineReader
from fairhearing.tables.formats.records import DocumentReader, json_records
from fairhearing.tables.limits import MAX_CELL_CHARACTERS, MIB, check_width
from fairhearing.tables.names import (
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

if TYPE_CHECKING:
    import pandas

Source: TypeAlias = Union[
    str,
    os.PathLike[str],
    Sequence[str],
    Sequence[Mapping[str, Any]],
    pl.DataFrame,
    "pandas.DataFrame",
    "Table",
]

_HEAD_BYTES = MIB
# `[deleted]` and `{user} said` are comments, so JSON is told by more than its first character.
_JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:["\]]|\Z|\{\s*["}]|\[\s*["\[\]{\d]))')
# Lines that are all in quotes may be CSV too, but only JSON escapes with a backslash.
_JSON_STRINGS = re.compile(r'(?s)(?=.*?\\(?:"[^\r\n]|u[0-9a-f]{4}))(?:"(?:[^"\\\n]|\\.)*+"\s*)++')
_NOT_A_TABLE = (
    (re.compile(r"\s*(?:<\?xml|<!doctype html|<html)", re.IGNORECASE), "is a web page or XML"),
    (re.compile(r"%PDF-|\{\\rtf|SQLite format 3"), "is a document or a database"),
    (re.compile(r"PAR1\x15"), "is Parquet inside an archive, which must be unpacked"),
    (re.compile(r"version https://git-lfs"), "is a Git LFS pointer to a file not yet fetched"),
    (re.compile(r"\s*```"), "starts with a Markdown code fence, which must be removed"),
    (re.compile(r"\s*(?://|/\*)[^\n]*\s*[\[{]"), "starts with a comment, which JSON forbids"),
    (re.compile(r"\s*\[?\s*\{\s*'[^'\n]*':"), "holds Python's single quotes, which JSON forbids"),
)


class Reader(Protocol):
    """One format's way to give rows."""

    header: list[str]
    extra_headers: list[dict[str, str]]

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The named columns of every row, in order, in pieces of any size."""


class Table:
    """Rows that can be read any number of times, in batches, whatever their source.

    Text formats and workbooks give String columns in which an empty cell is null, so ids keep
    their zeros and `NA` stays a comment. Parquet files and frames keep their types.

    `skipped` counts, by reason, what an export holds that is no comment and so is no row: system
    notices, media stubs and pingbacks. It is complete once the table is open.
    """

    def __init__(
        self,
        reader: Reader,
        *,
        name: str,
        path: Path | None,
        estimated_rows: int | None,
        fingerprint: Callable[[], str],
        json: TextFile | None = None,
    ) -> None:
        check_width(len(reader.header), name)
        if not reader.header:
            raise InputError(f"{name} is empty: it holds no rows. Export it again.")
        self.name = name
        self.path = path
        self.estimated_rows = estimated_rows
        self.columns = distinct(reader.header)
        self.extra_headers = reader.extra_headers
        self.skipped: Counter[str] = Counter()
        self._reader = reader
        self._fingerprint = fingerprint
        self._json = json

    def fingerprint(self) -> str:
        """A hash that changes when the content does."""
        return self._fingerprint()

    def column(self, name: str) -> str:
        """The column that `name` means, whatever its case and spacing."""
        column = self._only_column(name)
        if column.startswith("^") and column.endswith("$"):  # Polars takes that for a pattern.
            raise InputError(
                f"The column {shown(column)} of {self.name} cannot be used under a name that "
                "starts with ^ and ends with $. Rename it."
            )
        return column

    def _only_column(self, name: str) -> str:
        column = find_column(name, self.columns, self.name)
        written = [cell.strip() for cell in self._reader.header]
        if name != column and (count := Counter(map(fold, written))[fold(column)]) > 1:
            raise self._repeated(column, count)
        if (count := written.count(column)) > 1:
            raise self._repeated(column, count)
        return column

    def _repeated(self, column: str, count: int) -> InputError:
        return InputError(
            f"{self.name} has {count} columns named {shown(column)}. Give each its own name."
        )

    def text_column(self, name: str | None = None) -> str:
        """The column of comments: the one named, or else the one with a usual name."""
        if name is not None:
            return self._only_column(name)
        candidates = self.columns if len(self.columns) == 1 else text_candidates(self.columns)
        if len(candidates) == 1:
            return self._only_column(candidates[0])
        if candidates:
            cause = f"The comments of {self.name} could be in {quoted(candidates)}"
        elif looks_like_names(self._reader.header):
            cause = f"No column of {self.name} has a usual name for comments"
        else:
            cause = f"The first row of {self.name} looks like data, so it may need a header"
        raise InputError(
            f"{cause}. Name the column with --text. Its columns are {quoted(self.columns)}."
        )

    def id_column(self) -> str | None:
        """The column that identifies each comment, if one has a usual name. See `as_ids`."""
        return usual_column(ID_NAMES, self.columns)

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
        if self._json is not None:
            return json_records(self._json)
        return (row for batch in self.batches() for row in batch.iter_rows(named=True))

    def _resolve(self, columns: Iterable[str] | None) -> list[str]:
        if columns is None:
            return self.columns
        return list(dict.fromkeys(find_column(name, self.columns, self.name) for name in columns))

    def _frames(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        rows_before = 0
        for frame in self._reader.frames(columns):
            self._check_cells(frame, rows_before)
            rows_before += frame.height
            yield frame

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


def open_table(
    source: Source, *, encoding: str | None = None, sheet: str | int | None = None
) -> Table:
    """Open a file (`-` is standard input), a list or a data frame. Content decides the format."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _open_file(File(source), encoding, sheet)
    reader = FrameReader(source)
    return Table(
        reader,
        name="the data",
        path=None,
        estimated_rows=reader.rows,
        fingerprint=reader.fingerprint,
    )


def _open_file(file: File, encoding: str | None, sheet: str | int | None) -> Table:
    def fingerprint() -> str:
        return hashlib.sha256(f"{file.fingerprint()} {encoding} {sheet}".encode()).hexdigest()

    def table(reader: Reader, rows: int, json: TextFile | None = None) -> Table:
        return Table(
            reader,
            name=file.name,
            path=file.path,
            estimated_rows=rows,
            fingerprint=fingerprint,
            json=json,
        )

    if is_workbook(file):
        workbook = ExcelReader(file, sheet)
        return table(workbook, workbook.rows)
    if sheet is not None:
        raise InputError(f"{file.name} is not a workbook, so it has no sheets. Leave out --sheet.")
    if (
        file.signature.startswith(b"PAR1")
        and not file.signature[4:].decode("latin-1").isprintable()
    ):
        parquet = ParquetReader(file)
        return table(parquet, parquet.rows)
    size = file.estimated_size
    text = TextFile(file, encoding)
    head = _head(text)
    if _JSON_START.match(head) or _JSON_STRINGS.fullmatch(head.rpartition("\n")[0]):
        json = JsonLinesReader(text) if is_json_lines(head, file.name) else DocumentReader(text)
        return table(json, json.rows, text)
    dialect = find_dialect(head)
    reader = LineReader(text, head) if dialect is None else DelimitedReader(text, dialect)
    return table(reader, max(1, head.count("\n") * size // len(head.encode()) - 1))


def _head(text: TextFile) -> str:
    """The start of a text that may be a table."""
    start = b""
    with closing(text.chunks()) as chunks:
        for chunk in chunks:
            start += chunk if start else chunk.lstrip(b"\r\n")
            if len(start) >= _HEAD_BYTES:
                break
    head = start[:_HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise InputError(f"{text.name} is empty. Export it again.")
    for pattern, cause in _NOT_A_TABLE:
        if pattern.match(head):
            raise InputError(
                f"{text.name} {cause}. Give a CSV, JSON, JSON Lines, Parquet or Excel file."
            )
    return head
