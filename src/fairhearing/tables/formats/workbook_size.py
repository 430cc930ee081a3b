"""Refusing a small workbook that is huge inside, before the parser tries to hold it."""

import re
import zipfile
from array import array
from collections.abc import Iterator

from fairhearing.errors import InputError
from fairhearing.tables.files import CHUNK_BYTES, File
from fairhearing.tables.limits import FREE_EXPANSION_BYTES, MAX_SHEET_CELLS, MIB, check_expansion

_MAX_UNPACKED_BYTES = 2048 * MIB
_MAX_REPETITION = 10

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,7})(\d{1,10})"[^<>]*(?<!/)>')
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,10})""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[ />]")
_ODS_ROW = re.compile(rb"<table:table-row\b")
_ODS_CELL = re.compile(rb"<table:table-cell\b")
_ODS_REPEATS = re.compile(rb'[^<>]*?-repeated="(\d{1,10})"')


def check_size(file: File) -> None:
    """The parser allocates each sheet's whole rectangle, and copies a text for each of its uses."""
    if file.compression != "zip":
        return
    with zipfile.ZipFile(file.stored) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(unpacked, file.stored.stat().st_size, file.name)
        most_text = min(max(FREE_EXPANSION_BYTES, _MAX_REPETITION * unpacked), _MAX_UNPACKED_BYTES)
        measure = _open_document_size if "content.xml" in archive.namelist() else _excel_sizes
        if unpacked > _MAX_UNPACKED_BYTES or any(
            cells > MAX_SHEET_CELLS or text > most_text for cells, text in measure(archive)
        ):
            raise InputError(
                f"{file.name} is past the limit for a workbook: {MAX_SHEET_CELLS:,} cells a sheet, "
                f"empty ones included, {_MAX_UNPACKED_BYTES // MIB:,} MiB unpacked, and "
                f"{most_text // MIB:,} MiB of text once each repeated cell is spelt out. "
                "Save it as CSV, which may be any size."
            )


def _excel_sizes(archive: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    """As the sheets are read: the cells that this one spans, and the bytes of text in all."""
    names = archive.namelist()
    lengths = array("q")
    for name in (name for name in names if name.lower().endswith("sharedstrings.xml")):
        for block in _blocks(archive, name, b"</si>"):
            lengths.extend(map(len, _SHARED_STRING.split(block)[1:]))
    text = 0
    for name in (name for name in names if name.startswith("xl/worksheets/")):
        rows = columns = 0
        for block in _blocks(archive, name, b"</c>"):
            if cells := _FILLED_CELL.findall(block):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *map(_column_number, letters))
            uses = map(int, _SHARED_CELL.findall(block))
            text += sum(lengths[use] for use in uses if use < len(lengths))
            yield rows * columns, text


def _open_document_size(archive: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    """The filled cells and their bytes so far, with each row and cell as often as it repeats."""
    cells = text = 0
    for block in _blocks(archive, "content.xml", b"</table:table-row>"):
        for row in _ODS_ROW.split(block)[1:]:
            for cell in _ODS_CELL.split(row)[1:]:
                if b"office:value-type" in cell:
                    uses = _repeats(row) * _repeats(cell)
                    cells, text = cells + uses, text + uses * len(cell)
        yield cells, text


def _repeats(element: bytes) -> int:
    return int(found[1]) if (found := _ODS_REPEATS.match(element)) else 1


def _blocks(archive: zipfile.ZipFile, name: str, ending: bytes) -> Iterator[bytes]:
    """A member's bytes, cut only after `ending`."""
    held: list[bytes] = []
    with archive.open(name) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            whole, found, rest = chunk.rpartition(ending)
            if found:
                yield b"".join([*held, whole, found])
                held = []
            held.append(rest)
    yield b"".join(held)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
