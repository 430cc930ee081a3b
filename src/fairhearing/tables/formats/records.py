"""Records as tables: each record a row, each value as text."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import reddit, replies
from fairhearing.tables.exports.reading import ExportRow, Reading, Record, Remarks
from fairhearing.tables.files import NoTableError
from fairhearing.tables.formats.json_values import check_depth
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.limits import check_width, nested_too_deeply
from fairhearing.tables.names import distinct
from fairhearing.tables.values import cell_text

HEAD_RECORDS = 1000
_RECORDS_A_FRAME = 5000
_MOST_SUBFIELDS = 64  # an object with more is a lookup table, such as labels by rater


def nested_fields(records: Sequence[Record]) -> set[str]:
    """The fields that hold a small object, whose parts become columns such as `scores.insult`."""
    if records and reddit.is_dump(records[0]):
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
    if not nested:
        return record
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


class KeyedReader(Reader):
    """What the readers of records share: the fields that a first pass found, as columns."""

    def __init__(self, keys: Collection[str], rows: int, remarks: Remarks) -> None:
        self._is_reddit = reddit.is_dump(keys)
        self._keys = [*keys, *(reddit.added_columns(keys) if self._is_reddit else ())]
        self.header = [cell_text(key) or "" for key in self._keys]
        self.rows, self.remarks = rows, remarks

    @abstractmethod
    def _pieces(self, keys: Sequence[str]) -> Iterator[pl.DataFrame]: ...

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The records, in pieces of any size."""
        keys = dict(zip(distinct(self.header), self._keys, strict=True))
        sources = (s for name in columns if self._is_reddit for s in reddit.SOURCES.get(name, ()))
        needed = [name for name in dict.fromkeys([*columns, *sources]) if name in keys]
        for frame in self._pieces([keys[name] for name in needed]):
            frame.columns = needed
            yield reddit.mended(frame).select(columns) if self._is_reddit else frame


class RecordReader(KeyedReader):
    """Reads, one at a time, the records that `source` finds in a text."""

    def __init__(
        self, text: TextFile, source: Callable[[TextFile, Reading], Iterator[Record]]
    ) -> None:
        self._text, self._source = text, source
        self._has_replies = False
        try:
            while not self._survey():
                self._has_replies = True
        except RecursionError:
            raise nested_too_deeply(text.name) from None

    def _survey(self) -> bool:
        """Find the fields. False at the first reply inside a comment, which changes every row."""
        reading = Reading(self._text.file, is_survey=True, converted=self._has_replies)
        records = self._records(reading)
        head = list(islice(records, HEAD_RECORDS))
        self._nested = nested_fields(head)
        keys: Record = {}
        rows = 0
        for record in chain(head, records):
            rows += 1
            if not isinstance(record, ExportRow) and replies.reply_fields(record):
                return False
            check_depth(record, self._text.name)
            keys.update(_flattened(record, self._nested))
            check_width(len(keys), self._text.name)
            is_known = isinstance(record, ExportRow) and not self._has_replies
            if not is_known and not reddit.is_dump(record):
                reading.unread |= replies.unread_fields(record)
        if not keys and reading.skipped:
            keys = ExportRow({}, id=None, parent=None, time=None, thread=None, text=None)
        if not keys:
            raise NoTableError(
                f"{self._text.name} is empty: it holds no comments. Export it again with them "
                "(yt-dlp needs --write-comments)."
            )
        super().__init__(keys, rows, reading)
        return True

    def _records(self, reading: Reading) -> Iterator[Record]:
        for record in self._source(self._text, reading):
            if self._has_replies and not isinstance(record, ExportRow):
                yield from replies.with_replies(record, reading)
            else:
                yield record

    def records(self) -> Iterator[Record]:
        return self._source(self._text, Reading(self._text.file))

    def _pieces(self, keys: Sequence[str]) -> Iterator[pl.DataFrame]:
        records = self._records(Reading(self._text.file))
        while piece := [_flattened(r, self._nested) for r in islice(records, _RECORDS_A_FRAME)]:
            yield frame_of(piece, keys)
