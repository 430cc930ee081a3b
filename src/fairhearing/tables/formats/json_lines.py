"""JSON Lines of plain records, such as Reddit dumps, at the speed of Polars.

A field may first appear on the last line, so one pass finds the fields before any row is given.
A regular expression passes over the lines that hold only known fields; Python parses the rest.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import Record, unwrap
from fairhearing.tables.formats.delimited import Cursor
from fairhearing.tables.formats.json_values import parse_line
from fairhearing.tables.formats.records import HEAD_RECORDS, KeyedReader, frame_of, nested_fields
from fairhearing.tables.formats.rows import empty_as_null
from fairhearing.tables.limits import check_width

_PLAIN_KEY = re.compile(r"[\w .@-]{0,100}", re.ASCII)
_MOST_KEYS_IN_PATTERN = 1000
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_PATTERN_DEPTH = 8
# Polars turns half of a surrogate pair into a NUL and may swallow what follows it.
_HALF_PAIR = (
    r"(?i)\\ud[89ab]..(?:[^\\]|\\[^u]|\\u[^d]|\\ud[^c-f])"
    r"|(?:[^0-9a-f]|(?:[^\\]u|[^u])....|\\u(?:[^d]...|d[^89ab]..))\\ud[c-f]"
)


def is_json_lines(head: str, name: str) -> bool:
    """Whether a file starts with several lines that are each one plain record."""
    lines = [line for line in head.split("\n", HEAD_RECORDS)[:-1] if line.strip()]
    try:
        records = [parse_line(line, name, 0) for line in lines]
    except InputError:
        return False  # the careful reader finds the fault again, and names its line
    return (
        len(records) > 1
        and all(isinstance(record, dict) and unwrap(record) is None for record in records)
        and not nested_fields(records)
    )


class JsonLinesReader(KeyedReader):
    """Reads one flat object a line."""

    def __init__(self, text: TextFile) -> None:
        self._text = text
        keys: dict[str, None] = {}
        rows = 0
        for first_line, piece in self._line_blocks():
            lines = pl.Series([piece]).cast(pl.String).str.split("\n").explode()
            numbered = pl.DataFrame({"line": lines}).with_row_index("number", first_line)
            unknown = numbered.filter(pl.col("line").str.contains(r"\S"))
            rows += unknown.height
            # A few lines usually teach all the fields, so the rest is sifted again after them.
            for lesson in (20, unknown.height):
                unknown = unknown.filter(~pl.col("line").str.contains(_known_record(keys)))
                for number, line in unknown.head(lesson).iter_rows():
                    keys.update(dict.fromkeys(self._record(line, number)))
                    check_width(len(keys), text.name)
                unknown = unknown.slice(lesson)
        super().__init__(keys, rows)

    def _line_blocks(self) -> Iterator[tuple[int, bytes]]:
        """Pieces of whole lines, each with the number of its first."""
        with closing(self._text.chunks()) as chunks:
            cursor = Cursor(chunks, self._text.name)
            while cursor.refill():
                end = len(cursor.pending) if cursor.ended else cursor.pending.rfind(b"\n") + 1
                piece = cursor.pending[:end]
                if piece.strip():
                    yield cursor.line, piece
                cursor.advance(end, piece.count(b"\n"))

    def _record(self, line: str, number: int) -> Record:
        record = parse_line(line, self._text.name, number)
        if not isinstance(record, dict):
            raise InputError(
                f"{self._text.name}, line {number:,}: this is not a JSON object, as the lines "
                "before it are. Mend or remove that line."
            )
        return record

    def _pieces(self, keys: Sequence[str]) -> Iterator[pl.DataFrame]:
        for first_line, piece in self._line_blocks():
            frame = _read_regular(piece, keys)
            if frame is None:
                lines = enumerate(piece.decode().split("\n"), start=first_line)
                frame = frame_of([self._record(t, n) for n, t in lines if t.strip()], keys)
            yield frame


def _read_regular(piece: bytes, keys: Sequence[str]) -> pl.DataFrame | None:
    """The piece as Polars reads it; None where it holds what only Python reads, such as NaN."""
    if pl.Series([piece]).cast(pl.String).str.contains(_HALF_PAIR).item():
        return None
    try:
        frame = pl.read_ndjson(piece, schema=dict.fromkeys(keys, pl.String))
    except (pl.exceptions.ComputeError, UnicodeEncodeError):
        return None
    return empty_as_null(frame)


def _known_record(keys: Iterable[str]) -> str:
    """A pattern for a line that is one object, not deeply nested, with no field but `keys`."""
    plain = [key.replace(".", r"\.") for key in keys if _PLAIN_KEY.fullmatch(key)]
    names = "|".join(plain[:_MOST_KEYS_IN_PATTERN]) or r"[^\s\S]"
    inner = rf'[^"\[\]{{}}]|{_STRING}'
    nested = rf"[\[{{](?:{inner})*[\]}}]"
    for _ in range(_PATTERN_DEPTH):
        nested = rf"[\[{{](?:{inner}|{nested})*[\]}}]"
    field = rf'"(?:{names})" *: *(?:{_STRING}|[-+.0-9A-Za-z]+|{nested}) *'
    return rf"\A *\{{ *(?:{field}(?:, *{field})*)?\}}[ \r]*\z"
