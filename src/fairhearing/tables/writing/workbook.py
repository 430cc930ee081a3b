"""Writing Excel workbooks in which every text stays text and nothing is cut."""

import datetime
import math
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.names import shown

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL = 32_767
_EXACT_DIGITS = 10**15  # Excel rounds a longer number, such as a tweet's id
_CURE = "Write .csv, .parquet or .jsonl instead."


def write_workbook(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write frames of flat columns to one sheet."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".", suffix=".partial") as scratch:
        options = {
            "constant_memory": True,
            "tmpdir": scratch,
            "use_zip64": True,
            "remove_timezone": True,
            "default_date_format": "yyyy-mm-dd hh:mm:ss",
        }
        workbook = xlsxwriter.Workbook(str(path), options)
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        try:
            _write_rows(sheet, frames)
        except BaseException:
            sheet.row_data_fh.close()  # or Windows cannot remove the scratch folder
            raise
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _write_rows(sheet: Any, frames: Iterable[pl.DataFrame]) -> None:
    row = 0
    for frame in frames:
        if frame.width > _MAX_COLUMNS or max(row, 1) + frame.height > _MAX_ROWS:
            raise InputError(
                f"An Excel sheet holds at most {_MAX_ROWS - 1:,} rows and {_MAX_COLUMNS:,} "
                f"columns, and this table has more. {_CURE}"
            )
        names = frame.columns
        for cells in [names, *frame.iter_rows()] if row == 0 else frame.iter_rows():
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * _MAX_CELL:
                    raise InputError(
                        f"Row {row:,} of the column {shown(names[column])} is longer than the "
                        f"{_MAX_CELL:,} characters that an Excel cell holds. {_CURE}"
                    )
                _write_cell(sheet, row, column, cell)
            row += 1


def _write_cell(sheet: Any, row: int, column: int, cell: object) -> None:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float | Decimal) and math.fabs(cell) < _EXACT_DIGITS:
        sheet.write_number(row, column, cell)
    elif isinstance(cell, datetime.date):
        sheet.write_datetime(row, column, cell)
    elif (text := str(cell)).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a text into the sheet as markup; in two runs it is escaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)
