"""Tables that already have types: Parquet files, data frames and Python lists."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.files import File, damaged
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.names import distinct
from fairhearing.tables.values import cell_text

_ROWS_A_FRAME = 50_000


class ParquetReader(Reader):
    """Streams a Parquet file."""

    def __init__(self, file: File) -> None:
        self._file = file
        with self._reporting_damage():
            self._scan = pl.scan_parquet(file.stored.resolve(), glob=False, hive_partitioning=False)
            schema = self._scan.collect_schema()
            self.rows = self._scan.select(pl.len()).collect().item()
        self.header = schema.names()
        self.types = dict(zip(distinct(self.header), schema.dtypes(), strict=True))

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows, in pieces; there is always one, which gives the types."""
        places = {name: place for place, name in enumerate(distinct(self.header))}
        scan = self._scan.select(pl.nth(places[name]).alias(name) for name in columns)
        with self._reporting_damage():
            yield scan.clear().collect()
            yield from scan.collect_batches(chunk_size=_ROWS_A_FRAME)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise damaged(self._file.name, "Parquet file", error) from None


class FrameReader(Reader):
    """Reads a frame or a list that the caller holds in memory."""

    def __init__(self, source: Any) -> None:
        self.header, series = _named_series(source)
        names = distinct(self.header)
        self._frame = pl.DataFrame([s.alias(n) for n, s in zip(names, series, strict=True)])
        self.rows = self._frame.height

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """All the rows."""
        yield self._frame.select(columns)

    def fingerprint(self) -> str:
        """A hash of the names and values, which Polars' own hash is not across versions."""
        digest = hashlib.sha256()
        for piece in self._frame.iter_slices(_ROWS_A_FRAME):
            digest.update(repr(piece.to_dict(as_series=False)).encode())
        return digest.hexdigest()


def _named_series(source: Any) -> tuple[list[str], list[pl.Series]]:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return source.columns, source.get_columns()
    if isinstance(source, pl.Series):
        return [source.name or "text"], [source]
    if hasattr(source, "iloc"):  # pandas, read by value, since its Arrow bridge needs PyArrow
        frame = source.to_frame(source.name or "text") if source.ndim == 1 else source
        if any(name is not None and name not in frame for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        values = [c.astype(object).where(c.notna(), None).tolist() for _, c in frame.items()]
        return [str(name) for name in frame.columns], [_series(each) for each in values]
    if isinstance(source, Mapping):
        if len({len(values) for values in source.values()}) > 1:
            raise InputError("The columns differ in length. Give each one a value for every row.")
        return [str(name) for name in source], [_series(list(v)) for v in source.values()]
    if isinstance(source, bytes) or not hasattr(source, "__iter__"):
        raise InputError(
            f"Cannot read a table from {type(source).__name__}. Give a path, a list of texts or "
            "of dicts, or a Polars or pandas frame."
        )
    records = [each if isinstance(each, Mapping) else {"text": each} for each in source]
    keys = list(dict.fromkeys(key for record in records for key in record)) or ["text"]
    return list(map(str, keys)), [_series([record.get(key) for record in records]) for key in keys]


def _series(values: list[Any]) -> pl.Series:
    """A column of one type where the values share one, and of text where they do not."""
    values = [None if isinstance(v, float) and math.isnan(v) else v for v in values]
    kinds = {type(value) for value in values if value is not None}
    if kinds == {int, float}:
        return pl.Series(values, dtype=pl.Float64)
    if len(kinds) == 1 and not issubclass(kinds.pop(), str | dict | list | tuple):
        series = pl.Series(values)
        if series.dtype != pl.Object:
            return series
    return pl.Series([cell_text(value) for value in values], dtype=pl.String)
