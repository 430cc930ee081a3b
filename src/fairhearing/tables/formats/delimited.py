"""CSV and TSV.

Polars is fast, but pads short rows and misreads stray quotes without a word. So a piece of the
file goes to Polars only once a regular expression has shown it to be perfectly regular. Any other
piece goes through the strict `csv` module, row by row, which names the line at fault.
"""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.files import NoTableError
from fairhearing.tables.formats.cursor import Cursor, cursor_on
from fairhearing.tables.formats.dialect import Dialect
from fairhearing.tables.formats.header import (
    HEAD_ROWS,
    filled,
    find_header,
)
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.formats.rows import data_rows
from fairhearing.tables.limits import check_width
from fairhearing.tables.names import distinct, shown

_WIDEST_PATTERN = 1000


def parse_rows(
    cursor: Cursor, dialect: Dialect, width: int | None, limit: int | None = None
) -> list[tuple[int, list[str]]]:
    """Take whole rows off the cursor, each with its line number.

    With the `width` known, a line whose quotes are not CSV's is taken literally if that gives the
    right number of cells. With no `width`, as when looking for the header, it always is.
    """
    raw = cursor.whole_lines()
    lines = [line.decode() for line in raw]
    rows: list[tuple[int, list[str]]] = []
    done = 0
    while done < len(lines) and len(rows) != limit:
        start = done
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))),
            delimiter=dialect.separator,
            skipinitialspace=dialect.padded,
            strict=True,
        )
        try:
            for row in reader:
                end = start + reader.line_num
                if end > done + 1 and _are_separate_rows(lines[done:end], dialect, width):
                    raise csv.Error
                if row or width is None:
                    rows.append((cursor.line + done, row))
                done = end
                if len(rows) == limit:
                    break
        except csv.Error as error:
            is_open = "end of data" in str(error)
            if is_open and not cursor.ended:
                break
            cells = lines[done].rstrip("\r\n").split(dialect.separator)
            if width is not None and not _is_literal(cells, dialect, width):
                raise _quote_error(cursor, done, lines[done], is_open) from None
            rows.append((cursor.line + done, cells))
            done += 1
    cursor.advance(sum(map(len, raw[:done])), done)
    return rows


def _are_separate_rows(lines: list[str], dialect: Dialect, width: int | None) -> bool:
    """Whether two stray quotes have joined rows of a TSV file, which often has no quoting."""
    if dialect.separator != "\t" or any(line.count("\t") + 1 != width for line in lines):
        return False
    starts = [line.partition("\t")[0] for line in lines]
    return all(map(str.strip, starts)) and len({start.isdigit() for start in starts}) == 1


def _is_literal(cells: list[str], dialect: Dialect, width: int) -> bool:
    if len(cells) != width:
        return False
    return dialect.separator == "\t" or all(cell.count('"') % 2 == 0 for cell in cells)


def _quote_error(cursor: Cursor, offset: int, line: str, is_open: bool) -> InputError:
    fault = "is never closed, or the file is cut short" if is_open else "does not end its cell"
    return InputError(
        f"{cursor.name}, line {cursor.line + offset:,}: a quote {fault} ({shown(line.strip())}). "
        'Put the whole cell in quotes, and double each quote inside it ("").'
    )


class DelimitedReader(Reader):
    """Reads a table whose cells a character separates."""

    def __init__(self, text: TextFile, dialect: Dialect, estimated_rows: int) -> None:
        self.rows = estimated_rows
        self._text = text
        self._dialect = dialect
        with cursor_on(text) as cursor:
            rows = [row for _, row in self._take(cursor, HEAD_ROWS)]
        rows = rows[dialect.declared :]
        if not any(filled(row) for row in rows):
            raise NoTableError(f"{text.name} is empty. Export it again.")
        check_width(max(map(len, rows)), text.name)
        self._header = find_header(rows, text.file)
        self.header = self._header.cells
        self.extra_headers = self._header.extra
        self._schema = dict.fromkeys(distinct(self.header), pl.String)
        # MTurk leaves out its two columns for uploads. Any other short row is a fault.
        self._fewest_cells = len(self.header) - 2 * (self.header[-2:] == ["Approve", "Reject"])
        self._pattern = _regular_rows(dialect, len(self.header))

    def _take(self, cursor: Cursor, count: int) -> list[tuple[int, list[str]]]:
        rows: list[tuple[int, list[str]]] = []
        while len(rows) < count and cursor.refill():
            rows += parse_rows(cursor, self._dialect, None, count - len(rows))
        return rows

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows below the header, in pieces of any size."""
        for frame in data_rows(self._pieces(), self._text.file):
            yield frame.select(columns)

    def _pieces(self) -> Iterator[pl.DataFrame]:
        with cursor_on(self._text) as cursor:
            self._take(cursor, self._dialect.declared + self._header.rows_before_data)
            while True:
                frame = self._regular_piece(cursor)
                yield self._careful_piece(cursor) if frame is None else frame
                if not cursor.refill():
                    return

    def _regular_piece(self, cursor: Cursor) -> pl.DataFrame | None:
        if self._pattern is None or cursor.ended:
            return None
        piece = cursor.pending[: _last_row_end(cursor.pending)]
        if not piece or not pl.Series([piece]).cast(pl.String).str.contains(self._pattern).item():
            return None
        cursor.advance(len(piece), piece.count(b"\n"))
        # A first line of our own keeps Polars from taking the data's start for a signature or mark.
        lead = self._dialect.separator.join("a" * len(self.header)).encode() + b"\n"
        return pl.read_csv(
            lead + piece, has_header=False, schema=self._schema, separator=self._dialect.separator
        ).slice(1)

    def _careful_piece(self, cursor: Cursor) -> pl.DataFrame:
        width = len(self.header)
        rows = []
        for line, row in parse_rows(cursor, self._dialect, width):
            if len(row) == width:
                rows.append(row)
            elif filled(row):
                if len(row) < self._fewest_cells or filled(row[width:]):
                    raise self._ragged(line, row)
                rows.append(row[:width] + [""] * (width - len(row)))
        return pl.DataFrame(rows, schema=self._schema, orient="row")

    def _ragged(self, line: int, row: list[str]) -> InputError:
        separator = self._dialect.separator
        cure = (
            f"Put quotes around a cell that holds {separator!r}."
            if len(row) > len(self.header)
            else "Add the missing cells, or put quotes around a cell that holds a line break."
        )
        return InputError(
            f"{self._text.name}, line {line:,}: the row has {len(row):,} "
            f"{'cell' if len(row) == 1 else 'cells'}, but the header has {len(self.header):,} "
            f"({shown(separator.join(islice(row, 60)))}). {cure}"
        )


def _regular_rows(dialect: Dialect, width: int) -> str | None:
    """A pattern for rows that are RFC 4180 to the letter, each with `width` cells."""
    if dialect.padded or not 1 < width <= _WIDEST_PATTERN or not dialect.separator.isascii():
        return None
    separator = f"\\x{ord(dialect.separator):02x}"
    quoted = r'[^"\t]' if dialect.separator == "\t" else '[^"]'
    cell = rf'(?:[^"\r\n{separator}]*|(?:"{quoted}*")+)'
    return rf"\A(?:{cell}(?:{separator}{cell}){{{width - 1}}}\r?\n)*\z"


def _last_row_end(text: bytes) -> int:
    """The end of the last line break outside quotes, if the quotes are regular."""
    end = len(text)
    quotes = text.count(b'"')
    while (start := text.rfind(b"\n", 0, end)) >= 0:
        quotes -= text.count(b'"', start, end)
        if quotes % 2 == 0:
            return start + 1
        end = start
    return 0
