"""JSON documents as tables: each record a row, each value as text."""

import json
import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import (
    Record,
    is_reddit,
    records_in,
    reddit_text,
    replies_left_out,
    unwrap_document,
)
from fairhearing.tables.formats.json_values import is_list, json_values
from fairhearing.tables.limits import check_width
from fairhearing.tables.names import distinct, shown

logger = logging.getLogger(__name__)

HEAD_RECORDS = 1000
_RECORDS_A_FRAME = 5000
_MOST_SUBFIELDS = 64  # an object with more is a lookup table, such as labels by rater


def cell_text(value: Any) -> str | None:
    """A JSON value as Polars reads it into a text column. Lists and objects stay JSON."""
    if value is None:
        return None
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # Half of an emoji, left where a service cut a comment short, is not valid Unicode.
    return (text if text.isascii() else _whole_characters(text)) or None


def _whole_characters(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def nested_fields(records: Sequence[Record]) -> set[str]:
    """The fields that hold a small object, whose parts become columns such as `scores.insult`."""
    if is_reddit([key for record in records[:1] for key in record]):
        return set()
    parts: dict[str, set[str]] = {}
    for record in records:
        for key, value in record.items():
            if isinstance(value, dict) and value:
                parts.setdefault(key, set()).update(name for name, _ in _leaves(key, value))
    return {key for key, names in parts.items() if len(names) <= _MOST_SUBFIELDS}


def _leaves(prefix: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{prefix}.{key}", inner)
    else:
        yield prefix, value


def _flattened(record: Record, nested: Collection[str]) -> Record:
    flat = {}
    for key, value in record.items():
        if key not in nested:
            flat[key] = value
        elif value is not None:
            flat.update(_leaves(key, value))
    return flat


def frame_of(records: Sequence[Record], keys: Sequence[str]) -> pl.DataFrame:
    """The given fields of records, as text columns that are named by their place."""
    return pl.DataFrame(
        [
            pl.Series(str(place), [cell_text(record.get(key)) for record in records], pl.String)
            for place, key in enumerate(keys)
        ]
    )


class KeyedReader:
    """What the readers of JSON share: the fields that a first pass found, as columns."""

    def __init__(self, keys: Iterable[str], rows: int) -> None:
        self._keys = list(keys)
        self._is_reddit = is_reddit(self._keys)
        if self._is_reddit and "body" not in self._keys and "title" in self._keys:
            self._keys.append("body")
        self.header = [cell_text(key) or "" for key in self._keys]
        self.extra_headers: list[dict[str, str]] = []
        self.rows = rows

    def _pieces(self, keys: Sequence[str]) -> Iterator[pl.DataFrame]:
        raise NotImplementedError

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The records, in pieces of any size."""
        keys = dict(zip(distinct(self.header), self._keys, strict=True))
        needed = list(columns)
        if self._is_reddit and "body" in needed:
            needed += [name for name in ("title", "selftext") if name in keys.keys() - needed]
        for frame in self._pieces([keys[name] for name in needed]):
            frame.columns = needed
            yield reddit_text(frame)[list(columns)] if self._is_reddit else frame


class DocumentReader(KeyedReader):
    """Reads any JSON whose records can be told, one record at a time."""

    def __init__(self, text: TextFile) -> None:
        self._text = text
        self._nested = nested_fields(list(islice(json_records(text), HEAD_RECORDS)))
        keys: Record = {}
        rows = absent_replies = 0
        for record in self._flat_records():
            keys.update(record)
            check_width(len(keys), text.name)
            rows += 1
            absent_replies += replies_left_out(record)
        if not keys:
            raise InputError(
                f"{text.name} is empty: it holds no comments. Export it again (with "
                "--write-comments, if it comes from yt-dlp)."
            )
        if absent_replies > 0:
            logger.info(
                "%s lacks %s replies: YouTube lists at most five with each thread.",
                *(text.name, f"{absent_replies:,}"),
            )
        super().__init__(keys, rows)

    def _flat_records(self) -> Iterator[Record]:
        records = json_records(self._text)
        return (_flattened(each, self._nested) for each in records) if self._nested else records

    def _pieces(self, keys: Sequence[str]) -> Iterator[pl.DataFrame]:
        records = self._flat_records()
        while piece := list(islice(records, _RECORDS_A_FRAME)):
            yield frame_of(piece, keys)


def json_records(text: TextFile) -> Iterator[Record]:
    """Every record of a JSON or JSON Lines file, with its values as they were parsed."""
    values = json_values(text)
    first = list(islice(values, 2))
    if len(first) == 1 and not is_list(text):
        yield from unwrap_document(first[0])
    elif first and all(isinstance(value, list) for value in first) and _is_header(first[0]):
        yield from (_row_record(first[0], row) for row in chain(first[1:], values))
    else:
        for number, value in enumerate(chain(first, values), start=1):
            if isinstance(first[0], dict) and isinstance(value, str | int | float):
                raise InputError(
                    f"{text.name}, record {number:,}: {shown(value)} is not a JSON object, as the "
                    "first record is. Mend or remove it."
                )
            yield from records_in(value)


def _is_header(row: list[Any]) -> bool:
    return bool(row) and all(isinstance(cell, str) for cell in row)


def _row_record(header: list[str], row: Any) -> Record:
    cells = row if isinstance(row, list) else [row]
    names = distinct([*header, *[""] * (len(cells) - len(header))])
    return dict(zip(names, cells, strict=False))
