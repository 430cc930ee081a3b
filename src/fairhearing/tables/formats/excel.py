"""Excel and OpenDocument workbooks."""

import logging
import zipfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.tables.files import DAMAGE, File, NoTableError
from fairhearing.tables.formats.header import (
    HEAD_ROWS,
    find_header,
    has_text_name,
    header_index,
)
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.formats.rows import IS_FILLED, data_rows
from fairhearing.tables.formats.workbook_size import check_size
from fairhearing.tables.names import distinct, fold, quoted, shown

if TYPE_CHECKING:
    import fastexcel

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(file: File) -> bool:
    """Whether the content is a workbook's."""
    if file.compression != "zip":
        return file.signature.startswith(_OLD_EXCEL)
    try:
        with zipfile.ZipFile(file.stored) as archive:
            return any(n.startswith("xl/") or n == "content.xml" for n in archive.namelist())
    except DAMAGE:
        return False  # reading it as an archive names the damage


class ExcelReader(Reader):
    """Reads one sheet. The format is not made for streaming, so the sheet is held whole."""

    def __init__(self, file: File, sheet: str | int | None) -> None:
        import fastexcel

        try:
            check_size(file)
            cells = _load(fastexcel.read_excel(file.stored.read_bytes()), sheet, file)
        except (fastexcel.FastExcelError, *DAMAGE) as error:
            raise InputError(
                f"{file.name} is a damaged or password-protected workbook ({shown(error)}). "
                "Save it again, or as CSV."
            ) from None
        header = find_header(_head(cells), file)
        cells = cells.slice(header.rows_before_data)
        # A column without a name is still the user's data, unless it is empty too.
        names = header.cells + [""] * (cells.width - len(header.cells))
        kept = [place for place, column in enumerate(cells) if names[place] or column.count()]
        self.header = [names[place] for place in kept]
        self.extra_headers = header.extra
        cells = cells[:, kept]
        cells.columns = distinct(self.header)
        self._cells = pl.concat([cells.clear(), *data_rows([cells], file)])
        self.rows = self._cells.height

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows below the header."""
        yield self._cells[list(columns)]


def _load(workbook: "fastexcel.ExcelReader", sheet: str | int | None, file: File) -> pl.DataFrame:
    """The sheet asked for; or else the first with a column of comments; or else the longest."""
    names = workbook.sheet_names
    sheets = {}
    for name in names if sheet is None else [_sheet_name(sheet, names, file.name)]:
        loaded = workbook.load_sheet(name, header_row=None, dtypes="string")
        if loaded.width == 0 or (sheet is None and loaded.visible != "visible"):
            continue
        cells = loaded.to_polars()
        if cells.select(IS_FILLED.any()).item():
            sheets[name] = cells
            head = _head(cells)
            if has_text_name(head[header_index(head)]):
                sheets = {name: cells}
                break
    if not sheets:
        raise NoTableError(f"{file.name} is empty. Export it again.")
    chosen = max(sheets, key=lambda name: sheets[name].height)
    if sheet is None and len(names) > 1:
        others = f"{option('sheet')} chooses among {quoted(names)}"
        file.tell(f"reading the sheet {shown(chosen)}; {others}.", logging.WARNING)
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
    blank_above = cells.select(IS_FILLED.arg_max()).item()
    return [[cell or "" for cell in row] for row in cells.head(blank_above + HEAD_ROWS).rows()]
