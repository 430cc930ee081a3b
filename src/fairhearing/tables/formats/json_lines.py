"""JSON Lines of plain records, such as Reddit dumps, at the speed of Polars.

A field may first appear on the last line, so one pass finds the fields before any row is given.
A regular expression passes over the lines that hold only known fields; Python parses the rest.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import export_of, reddit, replies
from fairhearing.tables.exports.reading import Reading, Record, Remarks
from fairhearing.tables.formats.cursor import line_blocks
from fairhearing.tables.formats.json_records import json_records
from fairhearing.tables.formats.json_values import check_depth, parse_line
from fairhearing.tables.formats.records import HEAD_RECORDS, KeyedReader, frame_of, nested_fields
from fairhearing.tables.formats.rows import EMPTY_AS_NULL
from fairhearing.tables.limits import check_width

_PLAIN_KEY = re.compile(r"[\w .@-]{0,100}", re.ASCII)
_MOST_KEYS_IN_PATTERN = 1000
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_PATTERN_DEPTH = 8
# Polars turns half of a surrogate pair into a NUL and may swallow what follows it. Where it
# writes a list or an object as text, it leaves keys and control characters unescaped.
_HALF_PAIR = (
    r"(?i)\\ud[89ab]..(?:[^\\]|\\[^u]|\\u[^d]|\\ud[^c-f])"
    r"|(?:[^0-9a-f]|(?:[^\\]u|[^u])....|\\u(?:[^d]...|d[^89ab]..))\\ud[c-f]"
)
_ESCAPE_IN_KEY = r'\\["\\n](?:[^"\\\n]|\\.)*" *:'
_UNESCAPED = r"(?s)^[\[{].*[\x00-\x09\x0b-\x1f].*[\]}]$"
_NESTED_COMMENTS = rf'"{replies.FIELD}" *: *(?:\[ *\{{|\{{ *")'


class NotPlainError(Exception):
    """The file is more than one flat object a line, so `RecordReader` must read it."""


class JsonLinesReader(KeyedReader):
    """Reads one flat object a line."""

    def __init__(self, text: TextFile, head: str) -> None:
        self._text = text
        first = _plain_records(head, text.name)
        keys: dict[str, None] = {}
        unread = set().union(*map(replies.unread_fields, first))
        rows = 0
        for first_line, piece in line_blocks(text):
            whole = pl.Series("line", [piece]).cast(pl.String)
            if whole.str.contains(_NESTED_COMMENTS).item():
                raise NotPlainError
            numbered = (
                whole.str.split("\n").explode().to_frame().with_row_index("number", first_line)
            )
            unknown = numbered.filter(pl.col("line").str.contains(r"\S"))
            rows += unknown.height
            if not reddit.is_dump(keys):
                listing = unknown.filter(pl.col("line").str.contains(r"\[ *\{")).head(20)
                for number, line in listing.iter_rows():
                    unread |= replies.unread_fields(self._record(line, number))
            # A few lines usually teach all the fields, so the rest is sifted again after them.
            for lesson in (20, unknown.height):
                if unknown.height > 20:
                    unknown = unknown.filter(~pl.col("line").str.contains(_known_record(keys)))
                for number, line in unknown.head(lesson).iter_rows():
                    keys.update(dict.fromkeys(self._record(line, number)))
                    check_width(len(keys), text.name)
                unknown = unknown.slice(lesson)
        super().__init__(keys, rows, Remarks(unread=set() if reddit.is_dump(keys) else unread))

    def records(self) -> Iterator[dict[str, Any]]:
        return json_records(self._text, Reading(self._text.file))

    def _record(self, line: str, number: int) -> Record:
        record = parse_line(line, self._text.name, number)
        if not isinstance(record, dict):
            raise InputError(
                f"{self._text.name}, line {number:,}: this is not a JSON object, as the lines "
                "before it are. Mend or remove that line."
            )
        check_depth(record, self._text.name)
        return record

    def _pieces(self, keys: Sequence[str]) -> Iterator[pl.DataFrame]:
        for first_line, piece in line_blocks(self._text):
            frame = _read_regular(piece, keys)
            if frame is None:
                lines = enumerate(piece.decode().split("\n"), start=first_line)
                frame = frame_of([self._record(t, n) for n, t in lines if t.strip()], keys)
            yield frame


def _plain_records(head: str, name: str) -> list[Record]:
    """The records on a file's first lines, if there are several and each is plain."""
    lines = [line for line in head.split("\n", HEAD_RECORDS)[:-1] if line.strip()]
    try:
        records = [parse_line(line, name, 0) for line in lines]
        check_depth(records, name)
    except InputError:
        raise NotPlainError from None  # the careful reader finds the fault again, with its line
    is_plain = all(isinstance(record, dict) and not export_of(record) for record in records)
    if len(records) < 2 or not is_plain or nested_fields(records):
        raise NotPlainError
    return records


def _read_regular(piece: bytes, keys: Sequence[str]) -> pl.DataFrame | None:
    """The piece as Polars reads it; None where it holds what only Python reads, such as NaN."""
    whole = pl.Series([piece]).cast(pl.String)
    if not piece.strip() or any(whole.str.contains(p).item() for p in (_HALF_PAIR, _ESCAPE_IN_KEY)):
        return None
    try:
        frame = pl.read_ndjson(piece, schema=dict.fromkeys(keys, pl.String))
    except (pl.exceptions.ComputeError, UnicodeEncodeError):
        return None
    if any(frame.select(pl.all().str.contains(_UNESCAPED).any()).row(0)):
        return None
    return frame.select(EMPTY_AS_NULL)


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
