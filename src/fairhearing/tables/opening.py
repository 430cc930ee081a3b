"""One way to open every kind of input."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import polars as pl

from fairhearing.tables.files import File
from fairhearing.tables.formats.detection import reader_of
from fairhearing.tables.formats.frames import FrameReader
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.many.gathering import entries_of, is_archive_of_many, is_many
from fairhearing.tables.many.joining import ManyReader
from fairhearing.tables.table import Table

if TYPE_CHECKING:
    import pandas

logger = logging.getLogger(__name__)

Source: TypeAlias = Union[
    str,
    os.PathLike[str],
    Sequence[os.PathLike[str]],
    Sequence[str],
    Sequence[Mapping[str, Any]],
    pl.DataFrame,
    "pandas.DataFrame",
    Table,
]


def open_table(
    source: Source,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
    clean_text: bool = False,
) -> Table:
    """Open a file (`-` is standard input), many files, a list or a data frame.

    A folder, a pattern, a zip of many and a list of `Path` objects are each one table, with a
    column `file`. A list of strings is a list of comments. `clean_text` turns HTML and garbled
    characters in the comments into plain text.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, Iterator):  # such as `folder.glob(...)`
        source = list(source)
    named = _paths_in(source)
    if not named:
        held = FrameReader(source)
        fingerprint = _digest(held.fingerprint, "cleaned") if clean_text else held.fingerprint
        return Table(held, name="the data", fingerprint=fingerprint, clean_text=clean_text)

    reader: Reader
    file = None if is_many(named) else File(named[0])
    if file is None or is_archive_of_many(file):
        reader = many = ManyReader(entries_of(file or named), named, encoding, sheet)
        name, path, paths, content = many.name, many.path, many.paths, many.fingerprint
    else:
        reader = reader_of(file, encoding, sheet)
        name, path, content = file.name, file.path, file.fingerprint
        paths = [path] if path else []
    # A run resumes by the fingerprint, so it must tell apart two readings of the same bytes.
    readings = ["converted"] * reader.remarks.converted + ["cleaned"] * clean_text
    fingerprint = _digest(content, encoding, sheet, *readings)
    for what, count in (+reader.remarks.absent).items():
        logger.info("%s lacks %s %s.", name, f"{count:,}", what)
    return Table(
        reader, name=name, fingerprint=fingerprint, path=path, paths=paths, clean_text=clean_text
    )


def _paths_in(source: object) -> list[str]:
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return list(map(os.fspath, source))
    return []


def _digest(content: Callable[[], str], *options: object) -> Callable[[], str]:
    return lambda: hashlib.sha256(" ".join(map(str, [content(), *options])).encode()).hexdigest()
