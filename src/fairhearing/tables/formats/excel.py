"""Excel and OpenDocument workbooks."""

import logging
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.files import CHUNK_BYTES, DAMAGE, File
from fairhearing.tables.formats.header import (
    HEAD_ROWS,
    find_header,
    has_text_name,
    header_index,
)
from fairhearing.tables.formats.rows import RowFilter, without_blank_rows
from fairhearing.tables.limits import MAX_SHEET_CELLS, MIB, check_expansion
from fairhearing.tables.names import distinct, fold, quoted, shown

if TYPE_CHECKING:
    import fastexcel

logger = logging.getLogger(__name__)

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,7})(\d{1,10})"[^<>]*(?<!/)>')
_MAX_UNPACKED_BYTES = 2048 * MIB


def is_workbook(file: File) -> bool:
    """Whether the content is a workbook's."""
    if file.compression != "zip":
        return file.signature.startswith(_OLD_EXCEL)
    try:
        with zipfile.ZipFile(file.stored) as archive:
            return any(n.startswith("xl/") or n == "content.xml" for n in archive.namelist())
    except DAMAGE:
        return False  # reading it as an archive names the damage


class ExcelReader:
    """Reads one sheet. The format is not made for streaming, so the sheet is held whole."""

    def __init__(self, file: File, sheet: str | int | None) -> None:
        import fastexcel

        try:
            _check_size(file)
            cells = _load(fastexcel.read_excel(file.stored.read_bytes()), sheet, file.name)
        except (fastexcel.FastExcelError, *DAMAGE) as error:
            raise InputError(
                f"{file.name} is a damaged or password-protected workbook ({shown(error)}). "
                "Save it again, or as CSV."
            ) from None
        header = find_header(_head(cells), file.name)
        cells = cells.slice(header.rows_before_data)
        # A column without a name is still the user's data, unless it is empty too.
        names = header.cells + [""] * (cells.width - len(header.cells))
        kept = [place for place, column in enumerate(cells) if names[place] or column.count()]
        self.header = [names[place] for place in kept]
        self.extra_headers = header.extra
        cells = cells[:, kept]
        cells.columns = distinct(self.header)
        self._cells = pl.concat([cells.clear(), *RowFilter(file.name)([cells])])
        self.rows = self._cells.height

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows below the header."""
        yield self._cells[list(columns)]


def _load(workbook: "fastexcel.ExcelReader", sheet: str | int | None, file: str) -> pl.DataFrame:
    """The sheet asked for; or else the first with a column of comments; or else the longest."""
    names = workbook.sheet_names
    sheets = {}
    for name in names if sheet is None else [_sheet_name(sheet, names, file)]:
        loaded = workbook.load_sheet(name, header_row=None, dtypes="string")
        if loaded.width == 0 or (sheet is None and loaded.visible != "visible"):
            continue
        cells = loaded.to_polars()
        if without_blank_rows(cells).height:
            sheets[name] = cells
            head = _head(cells)
            if has_text_name(head[header_index(head)]):
                sheets = {name: cells}
                break
    if not sheets:
        raise InputError(f"{file} is empty. Export it again.")
    chosen = max(sheets, key=lambda name: sheets[name].height)
    if sheet is None and len(names) > 1:
        among = quoted(names)
        logger.warning("Reading the sheet %s; --sheet chooses among %s.", shown(chosen), among)
    return _unrounded(sheets[chosen], workbook, chosen)


def _unrounded(cells: pl.DataFrame, workbook: "fastexcel.ExcelReader", name: str) -> pl.DataFrame:
    """Read as text, a number is rounded to nine decimals; read as a number, it is whole."""
    if not any(column.str.contains(r"^-?\d+\.\d{7,9}$").any() for column in cells):
        return cells
    exact = workbook.load_sheet(name, header_row=None, dtypes="float").to_polars()
    columns = []
    for text, number in zip(cells, exact, strict=True):
        differs = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        columns.append(number.cast(pl.String).zip_with(differs, text))
    return pl.DataFrame(columns)


def _sheet_name(sheet: str | int, names: list[str], file: str) -> str:
    for name in names:
        if fold(name) == fold(str(sheet)):
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(f"{file} has no sheet {shown(sheet)}. Its sheets are {quoted(names)}.")


def _head(cells: pl.DataFrame) -> list[list[str]]:
    blank_above = cells.select(pl.any_horizontal(pl.all().str.contains(r"\S")).arg_max()).item()
    return [[cell or "" for cell in row] for row in cells.head(blank_above + HEAD_ROWS).rows()]


def _check_size(file: File) -> None:
    """The parser allocates each sheet's whole rectangle, so one far cell would take all memory."""
    if file.compression != "zip":
        return
    with zipfile.ZipFile(file.stored) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_expansion(unpacked, file.stored.stat().st_size, file.name)
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        if unpacked > _MAX_UNPACKED_BYTES or any(
            _spanned_cells(archive, name) > MAX_SHEET_CELLS for name in sheets
        ):
            raise InputError(
                f"{file.name} is past the limit for a workbook: {MAX_SHEET_CELLS:,} cells a sheet, "
                f"empty ones included, and {_MAX_UNPACKED_BYTES // MIB:,} MiB unpacked. "
                "Save it as CSV, which may be any size."
            )


def _spanned_cells(archive: zipfile.ZipFile, sheet: str) -> int:
    rows = columns = 0
    with archive.open(sheet) as stream:
        tail = b""
        while (chunk := stream.read(CHUNK_BYTES)) and rows * columns <= MAX_SHEET_CELLS:
            if cells := _FILLED_CELL.findall(tail + chunk):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *map(_column_number, letters))
            tail = chunk[-1000:]
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
