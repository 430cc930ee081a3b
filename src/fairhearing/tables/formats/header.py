"""Finding the header among the first rows of a sheet or a delimited file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fairhearing.tables.files import File
from fairhearing.tables.limits import check_width
from fairhearing.tables.names import distinct, text_rank

Row = Sequence[str]

HEAD_ROWS = 200
_MAX_PREAMBLE = 30
_LONGEST_NAME = 80
NUMBER_OR_DATE = re.compile(r"[-+.,]?\d[\d.,:/ TZ+-]*(?:[eE][-+]?\d+|%)?")
_UNIT = re.compile(r"[-%]|\([^()]{1,12}\)|\[(?!removed|deleted)[^\[\]]{1,12}\]")


@dataclass(frozen=True)
class Header:
    """Where a table starts among the rows of a file, and what its columns are called."""

    cells: list[str]
    """The header as written, without the blank cells at its end that stand over nothing."""
    extra: list[dict[str, str]]
    """Further header rows, such as Qualtrics' question wording, by column."""
    rows_before_data: int


def filled(row: Row) -> list[str]:
    """The cells of a row that hold something, trimmed."""
    return [cell.strip() for cell in row if cell.strip()]


def has_text_name(row: Row) -> bool:
    """Whether a cell is one of the usual names for a column of comments."""
    return any(len(cell) <= _LONGEST_NAME and text_rank(cell) is not None for cell in row)


def looks_like_names(row: Row) -> bool:
    """Whether the cells could all be names, so that none is a number, a date or a paragraph."""
    cells = filled(row)
    return bool(cells) and not any(
        len(cell) > _LONGEST_NAME or NUMBER_OR_DATE.fullmatch(cell) for cell in cells
    )


def header_index(rows: Sequence[Row]) -> int:
    """The first row of names, past a title or export details; failing that, the first row."""
    places = [place for place, row in enumerate(rows) if filled(row)]
    width = sorted(len(filled(rows[place])) for place in places)[-2:][0]  # one row may be ragged
    for place, following in zip(places[:_MAX_PREAMBLE], [*places[1:], None], strict=False):
        row = rows[place]
        # Alone in its row, "Comments" is a title if a fuller header follows.
        is_alone = len(filled(row)) == 1 and width > 1
        if _is_named(row) and not (is_alone and any(map(_is_named, rows[place + 1 : place + 6]))):
            return place
        if following is None or not _is_preamble(rows, place, following, width):
            return place if looks_like_names(row) or _is_set_apart(rows, place) else places[0]
    return places[0]


def _is_named(row: Row) -> bool:
    return has_text_name(row) and looks_like_names(row)


def _is_set_apart(rows: Sequence[Row], place: int) -> bool:
    """Whether a row of odd names, such as 1, 2, 3, is still the header: only a title is above."""
    return all(len(filled(row)) <= 1 and not has_text_name(row) for row in rows[:place])


def _is_preamble(rows: Sequence[Row], place: int, following: int, width: int) -> bool:
    cells = filled(rows[place])
    is_index_header = len(cells) == width - 1 and not rows[place][0].strip()
    if len(cells) <= width / 2 and not is_index_header:
        return True
    below = rows[following]
    if len(cells) < len(filled(below)) and following > place + 1:
        return True
    is_detail = cells[0].endswith(":") and not cells[-1].endswith(":")
    if is_detail or (cells[0].startswith("#") and len(cells) < width):
        return True
    # Group names above the real names repeat or leave gaps; export details end in an empty row.
    has_gaps = len(set(cells)) < len(filled(below)) and not is_index_header
    if has_gaps and _is_named(below):
        return True
    return any(
        not filled(gap) and _is_named(row)
        for gap, row in zip(rows[place:_MAX_PREAMBLE], rows[place + 1 :], strict=False)
    )


def find_header(rows: Sequence[Row], file: File) -> Header:
    """Read the header from the first rows, of which at least one is not blank."""
    index = header_index(rows)
    if any(filled(row) for row in rows[:index]):
        file.tell(f"taking row {index + 1} as the header; above it is a title.")
    cells = list(rows[index])
    used = max(
        max((place for place, cell in enumerate(row, start=1) if cell.strip()), default=0)
        for row in rows[index:]
    )
    cells = cells[:used]
    check_width(len(cells), file.name)
    below = [place for place in range(index + 1, len(rows)) if filled(rows[place])][:2]
    extra = below[: _extra_header_rows(cells, [rows[place] for place in below])]
    if extra:
        file.tell(f"the header takes up {len(extra) + 1} rows.")
    named = [dict(zip(distinct(cells), rows[place], strict=False)) for place in extra]
    return Header(cells, named, max(extra, default=index) + 1)


def _extra_header_rows(header: Row, below: Sequence[Row]) -> int:
    """Count Qualtrics' rows of wording and import ids, or a row of units."""
    for count, row in enumerate(below, start=1):
        if sum(cell.startswith('{"ImportId"') for cell in row) > len(filled(row)) / 2:
            return count
    if not below:
        return 0
    is_legacy_qualtrics = list(header[:2]) == ["V1", "V2"] and "ResponseID" in below[0][:1]
    units = filled(below[0])
    is_units = (
        len(units) < len(header)
        and not below[0][0].strip()
        and all(map(_UNIT.fullmatch, units))
        and not any(has_text_name([n]) and c for n, c in zip(header, below[0], strict=False))
    )
    return int(is_legacy_qualtrics or is_units)
