"""Telling from a file's first lines how its cells are separated, if they are."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from fairhearing.tables.formats.header import (
    HEAD_ROWS,
    filled,
    has_text_name,
    header_index,
    looks_like_names,
)
from fairhearing.tables.limits import MAX_ROW_BYTES

_SEPARATORS = ("\t", ",", ";", "|")
_DECLARATION = re.compile(r'"?sep=([^\w\r\n"])"?[^\w\r\n]*(?:\r\n?|\n)', re.IGNORECASE)

# The module's own limit is lower than a long comment. The reader enforces the real ones.
csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))


@dataclass(frozen=True)
class Dialect:
    """How the cells of a row are written."""

    separator: str
    padded: bool = False
    """Whether a space follows each separator."""
    declared: bool = False
    """Whether the first line is Excel's `sep=`."""


def find_dialect(head: str) -> Dialect | None:
    """The dialect of a file that starts with `head`; None where each line is one comment."""
    if declaration := _DECLARATION.match(head):
        return Dialect(declaration[1], declared=True)
    fits = {
        separator: fit
        for separator in _SEPARATORS
        if separator in head and (fit := _fit(head, separator)) is not None
    }
    if not fits:
        return None
    separator = max(fits, key=fits.__getitem__)
    rows = _rows(head, Dialect(separator))
    names = [cell for cell in rows[header_index(rows)][1:] if cell]
    return Dialect(separator, padded=bool(names) and all(c.startswith(" ") for c in names))


def _rows(head: str, dialect: Dialect) -> list[list[str]]:
    lines = io.StringIO(head, newline="")
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.padded)
    return list(islice(reader, HEAD_ROWS))


def _fit(head: str, separator: str) -> tuple[float, ...] | None:
    """How well a separator makes a table of the text, to compare; None if it makes none."""
    rows = _rows(head, Dialect(separator, padded=True))
    first = next((row for row in rows if filled(row)), None)
    if first is None:
        return None
    index = header_index(rows)
    header = rows[index]
    if len(header) < 2 or (len(first) == 1 and has_text_name(first) and not has_text_name(header)):
        return None
    below = [row for row in rows[index + 1 :] if filled(row)]
    regular = sum(len(row) == len(header) for row in below) / len(below) if below else 1.0
    is_named = has_text_name(header) and not _is_sentence(header)
    is_names = looks_like_names(header) and not _is_sentence(header)
    if not is_named:
        # The separators may be the commas of sentences, so a table must prove itself.
        as_written = _rows(head, Dialect(separator))[index : index + 1]
        spaced = separator != "\t" and any(c.startswith(" ") for row in as_written for c in row[1:])
        if spaced:
            is_terse = all(" " not in cell for cell in filled(header))
            is_prose = not is_terse and any(map(_is_sentence, below[:5]))
            is_table = is_names and bool(below) and regular >= 0.9 and not is_prose
        elif header is first:
            is_table = is_names or regular >= 0.5
        else:
            is_below_title = is_names or not filled(rows[index - 1])
            is_table = is_below_title and regular >= 0.8 and len(below) > 1
        if not is_table:
            return None
    return regular >= 0.5, is_named, is_names, header is first, regular, len(header)


def _is_sentence(row: list[str]) -> bool:
    """Whether the cells read as one sentence that commas divide."""
    cells = filled(row)
    words = [len(cell.split()) for cell in cells]
    if words[-1] > 2 and cells[-1].endswith((".", "!")):
        return True
    return sum(words) > 2 * len(cells) and (min(words) > 1 or len(cells) == 2)
