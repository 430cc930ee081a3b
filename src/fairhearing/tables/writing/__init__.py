"""Writing a table, batch by batch, in the format that its file's name asks for."""

import gzip
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
import zstandard

from fairhearing.errors import InputError
from fairhearing.storage import PathLike, check_output, whole_file
from fairhearing.tables.names import as_written
from fairhearing.tables.values import as_text
from fairhearing.tables.writing.workbook import write_workbook

Frames = Iterable[pl.DataFrame]

_NONE: Mapping[str, PathLike] = {}


def write_table(
    frames: pl.DataFrame | Frames, path: PathLike, *, inputs: Iterable[object] = ()
) -> None:
    """Write a frame, or frames with one schema, whole or not at all. `-` is CSV on stdout."""
    target = check_table_output(path, inputs=inputs)
    batches = iter([frames] if isinstance(frames, pl.DataFrame) else frames)
    batches = map(_named_as_written, chain([next(batches, pl.DataFrame())], batches))
    if os.fspath(path) == "-":
        for block in _delimited(batches, ","):
            sys.stdout.buffer.write(block)
        sys.stdout.buffer.flush()
        return
    suffix, compression = _suffixes(target)
    with whole_file(target) as temporary:
        if suffix in _BINARY_WRITERS:
            _BINARY_WRITERS[suffix](batches, temporary)
        else:
            with _COMPRESSORS[compression](temporary, "wb") as stream:
                for block in _TEXT_WRITERS[suffix](batches):
                    stream.write(block)


def check_table_output(path: PathLike, *, inputs: Iterable[object] = ()) -> Path:
    """As `check_output`, and refuse a name that tells no table format."""
    target = check_output(path, inputs=inputs)
    if os.fspath(path) != "-":
        suffix, compression = _suffixes(target)
        if suffix not in _TEXT_WRITERS and (suffix not in _BINARY_WRITERS or compression):
            raise InputError(
                f"Cannot tell a format from the name {os.fspath(path)}. End it in .csv, .tsv, "
                ".jsonl or .json (each also with .gz or .zst), or in .parquet or .xlsx."
            )
    return target


def check_outputs(
    *,
    tables: Mapping[str, PathLike | None] = _NONE,
    others: Mapping[str, PathLike | None] = _NONE,
    inputs: Sequence[object] = (),
) -> None:
    """Check all that a command will write, each under its option's name, before any work."""
    options: dict[Path, str] = {}
    for option, path in {**tables, **others}.items():
        if not path:
            continue
        if option not in tables and os.fspath(path) == "-":
            raise InputError(f"{option} cannot go to standard output. Name a file.")
        check = check_table_output if option in tables else check_output
        first = options.setdefault(check(path, inputs=inputs).resolve(), option)
        if first != option:
            raise InputError(f"{first} and {option} name the same file. Give each its own.")


def _named_as_written(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([series.alias(as_written(series.name)) for series in frame])


def _suffixes(path: Path) -> tuple[str, str]:
    last = path.suffix.lower()
    return (Path(path.stem).suffix.lower(), last) if last in _COMPRESSORS else (last, "")


def flat(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with text in place of the types that a cell of CSV or Excel cannot hold."""
    return pl.DataFrame(
        [
            as_text(series)
            if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Duration, pl.Object)
            else series
            for series in frame
        ]
    )


def _delimited(frames: Frames, separator: str) -> Iterator[bytes]:
    for place, frame in enumerate(frames):
        buffer = io.BytesIO()
        frame = flat(frame)
        if frame.width == 1 and frame.dtypes[0] == pl.String:
            frame = frame.fill_null("")  # written as "", where an empty line would be no row
        frame.write_csv(buffer, separator=separator, include_header=place == 0)
        yield buffer.getvalue()


def _json_lines(frames: Frames) -> Iterator[bytes]:
    for frame in frames:
        buffer = io.BytesIO()
        pl.DataFrame([as_text(s) if s.dtype == pl.Binary else s for s in frame]).write_ndjson(
            buffer
        )
        yield buffer.getvalue()


def _json_list(frames: Frames) -> Iterator[bytes]:
    yield b"["
    for place, lines in enumerate(filter(None, _json_lines(frames))):
        yield (b",\n" if place else b"\n") + lines.rstrip().replace(b"\n", b",\n")
    yield b"\n]\n"


def _write_parquet(frames: Frames, path: Path) -> None:
    # Parts on disk keep memory flat, and keep the caller's generator out of Polars' threads.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".", suffix=".partial") as folder:
        parts: list[Path] = []
        for frame in frames:
            buffer = io.BytesIO()
            frame.write_parquet(buffer, compression="lz4")
            parts.append(Path(folder, f"{len(parts)}.parquet"))
            parts[-1].write_bytes(buffer.getbuffer())
        with _os_errors():
            scan = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
            scan.sink_parquet(path, row_group_size=100_000)


@contextmanager
def _os_errors() -> Iterator[None]:
    """Polars reports a full disk only in words, which end in the system's number for it."""
    try:
        yield
    except (OSError, pl.exceptions.ComputeError) as error:
        number = str(error).partition("(os error ")[2].partition(")")[0]
        if not number.isdigit():
            raise
        raise OSError(int(number), os.strerror(int(number))) from None


@contextmanager
def _gzip(path: Path) -> Iterator[gzip.GzipFile]:
    """Without a name or a time in its header, so that the same table gives the same bytes."""
    with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as stream:
        yield stream


_TEXT_WRITERS: dict[str, Callable[[Frames], Iterator[bytes]]] = {
    ".csv": lambda frames: _delimited(frames, ","),
    ".tsv": lambda frames: _delimited(frames, "\t"),
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_list,
}
_BINARY_WRITERS: dict[str, Callable[[Frames, Path], None]] = {
    ".parquet": _write_parquet,
    ".xlsx": lambda frames, path: write_workbook(map(flat, frames), path),
}
_COMPRESSORS: dict[str, Callable[[Path, str], AbstractContextManager[Any]]] = {
    "": open,
    ".gz": lambda path, _: _gzip(path),
    ".zst": zstandard.open,
}
