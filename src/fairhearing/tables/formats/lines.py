"""Text with one comment a line: plain text, or a CSV file of one column."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.formats.cursor import Cursor, cursor_on
from fairhearing.tables.formats.header import has_text_name, looks_like_names
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.names import shown

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"[ \t]*(?:\r\n?|\n|\Z)')
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_IDENTIFIER = re.compile(r"[^\W\d_]+(?:_[^\W_]+)+")
_SHORT_NAME = re.compile(r"\w[\w-]*(?: [\w-]+)?")
_TITLE_LINES = 10


class LineReader(Reader):
    """Reads one column, in which a comma is part of the comment."""

    def __init__(self, text: TextFile, head: str, estimated_rows: int) -> None:
        self._text, self.rows = text, estimated_rows
        lines = re.split(r"\r\n?|\n", head, maxsplit=_TITLE_LINES)[:_TITLE_LINES]
        cells = [re.sub(r'^"(.*)"$', r"\1", line.strip()) for line in lines]
        is_csv = bool(re.search(r"\.[ct]sv(\.\w+)?$", text.name, re.IGNORECASE))
        place = _header_line(cells, is_csv)
        self.header = ["text" if place is None else cells[place]]
        self._lines_before_data = 0 if place is None else place + 1
        # In plain text a quote is a quote; only a table wraps its cells in them.
        self.is_prose = place is None and not is_csv
        if place is None:
            text.file.tell("reading it as plain text: one comment a line, no header.")
        elif not has_text_name(self.header):
            text.file.tell(f"taking {shown(self.header[0])} as the header.")

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The comments, in pieces of any size."""
        skip = self._lines_before_data
        with cursor_on(self._text) as cursor:
            while cursor.refill():
                skipped = cursor.whole_lines()[:skip] if skip else []
                cursor.advance(sum(map(len, skipped)), len(skipped))
                skip -= len(skipped)
                cells = _plain_cells(cursor) if self.is_prose else self._quoted_cells(cursor)
                yield pl.DataFrame([pl.Series(name, cells, pl.String) for name in columns])

    def _quoted_cells(self, cursor: Cursor) -> list[str | None]:
        text = b"".join(cursor.whole_lines()).decode()
        cells: list[str | None] = []
        position = 0
        while position < len(text):
            if match := _QUOTED.match(text, position):
                cells.append(match[1].replace('""', '"') or None)
            elif match := _LINE.match(text, position):
                if match[1].startswith('"') and match[1].count('"') % 2:
                    break
                if match[1].strip():
                    cells.append(match[1])
            position = match.end() if match else len(text)
        parsed = text[:position].encode()
        cursor.advance(len(parsed), len(parsed.splitlines()))
        if cursor.ended and cursor.pending:
            raise InputError(
                f"{cursor.name}, line {cursor.line:,}: a quote is never closed "
                f"({shown(text[position : position + 100])}). Put the whole cell in quotes, and "
                'double each quote inside it ("").'
            )
        return cells


def _plain_cells(cursor: Cursor) -> list[str | None]:
    lines = cursor.whole_lines()
    cursor.advance(sum(map(len, lines)), len(lines))
    return [line.decode().rstrip("\r\n") for line in lines if line.strip()]


def _header_line(cells: list[str], is_csv: bool) -> int | None:
    """The line that names the column, if one does."""
    first = next((place for place, cell in enumerate(cells) if cell), None)
    if first is None:
        return None
    if has_text_name([cells[first]]):
        return first
    for place in range(first + 1, len(cells)):
        is_below_title = not cells[place - 1] or (is_csv and place == first + 1)
        if is_below_title and has_text_name([cells[place]]):
            return place
    # A first line of one or two words may be a name or a comment. Only the extension can tell.
    name = _SHORT_NAME if is_csv else _IDENTIFIER
    return first if name.fullmatch(cells[first]) and looks_like_names([cells[first]]) else None
