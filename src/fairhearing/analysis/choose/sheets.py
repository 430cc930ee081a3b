"""Reading back a sheet of questions, as people fill one in: sorted, half done, yes, x or 1."""

import logging
import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from fairhearing.analysis.choose.store import ITEM, Prompt
from fairhearing.errors import InputError, option
from fairhearing.tables import Table, as_binary, as_labels, as_text, check_labels
from fairhearing.tables.names import shown, usual_column
from fairhearing.tables.weights import weight_column

logger = logging.getLogger(__name__)

_TICKS = ("x", "✓", "✔", "✔️", "✅")
_SKIPS = ("skip", "skipped", "?", "??", "-", "unsure", "not sure", "maybe")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|Err:\d+")
_LONGEST_CELL = 32_000
#: Blanks after the last tick were not reached, if so many in a row would be rarer than this.
_RARE = 0.001


def is_sheet(table: Table, prompts: Sequence[Prompt]) -> bool:
    """Whether a table is one person's answers to a round, and not labels from elsewhere."""
    column = usual_column(["item"], table.columns)
    if column is None or usual_column(["rater"], table.columns):
        return False
    items = set(_items(table.read([column]).to_series()).drop_nulls())
    if weight_column(table.columns):
        return items <= {prompt.item for prompt in prompts}
    return any(map(ITEM.fullmatch, items))


def read_sheet(
    table: Table, prompts: Sequence[Prompt], *, label: str | None, positive: str | None
) -> dict[str, bool | None]:
    """The answers by item, where None is a skip. A row that was not reached is left out."""
    rows = table.read()
    items = _items(rows[table.column("item")])
    rows, items = rows.filter(items.is_not_null()), items.drop_nulls()
    asked = {prompt.item: prompt.text for prompt in prompts}
    if foreign := [item for item in items if item not in asked]:
        raise InputError(
            f"{table.name} comes from another run, or its items were changed: this run never asked "
            f"about {len(foreign):,} of its {len(items):,} items, such as {shown(foreign[0])}. "
            "Give it to the run that wrote it, with the item column as it was."
        )
    reached, labels = _marks(rows[table.column(label or "label")], positive, table.name)
    if text := usual_column(["text"], table.columns):
        texts = zip(items.filter(reached), as_text(rows[text]).filter(reached), strict=True)
        _refuse_edits(table.name, dict(texts), asked)
    answers: dict[str, bool | None] = {}
    for item, answer in zip(items.filter(reached), labels.filter(reached), strict=True):
        if answers.setdefault(item, answer) != answer:
            raise InputError(f"{table.name} gives the item {item} two labels. Keep one of them.")
    return answers


def _items(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.strip_chars().str.to_lowercase().replace("", None)


def _marks(cells: pl.Series, positive: str | None, name: str) -> tuple[pl.Series, pl.Series]:
    """Which rows were reached, and each one's label."""
    marks = as_labels(cells)
    reached, ticked = marks.is_not_null(), marks.is_in(_TICKS).fill_null(False)
    words = marks.set(marks.is_in([*_TICKS, *_SKIPS]).fill_null(False), None)
    if words.count():
        check_labels([words], positive=positive)
    labels = as_binary(words, positive=positive).set(ticked, True)
    if ticked.any() and not words.count():
        reached = _reached_by_ticks(reached)
        logger.warning(
            "%s has ticks and no other label, so blanks in its first %d comments count as no.",
            name,
            reached.sum(),
        )
        labels = labels.set(marks.is_null(), False)
    return reached, labels


def _reached_by_ticks(marked: pl.Series) -> pl.Series:
    """Someone who only ticks has read down to the last tick, and perhaps to the end."""
    places = marked.arg_true().to_list()
    read = places[-1] + 1
    if (1 - len(places) / read) ** (len(marked) - read) > _RARE:
        read = len(marked)
    return pl.Series([place < read for place in range(len(marked))])


def _refuse_edits(name: str, texts: dict[str, str | None], asked: dict[str, str]) -> None:
    edited = [item for item, text in texts.items() if text and not _is_same(text, asked[item])]
    if edited:
        more = f", as were those of {len(edited) - 1:,} more" if len(edited) > 1 else ""
        raise InputError(
            f"The text of the item {edited[0]} in {name} was edited{more}, so its label may be "
            f"about another comment. It was {shown(asked[edited[0]])}. If the columns were sorted "
            "apart, undo that. Otherwise restore or empty the text, and give "
            f"{option('labels')} again."
        )


def _is_same(cell: str, asked: str) -> bool:
    """Whether a cell is the text that was asked, but for what spreadsheets do to text."""
    if cell == asked or _SPREADSHEET_ERROR.fullmatch(cell) or not re.search(r"[^\W\d_]", asked):
        return True
    if len(asked) > _LONGEST_CELL:
        cell, asked = cell[: _LONGEST_CELL // 2], asked[: _LONGEST_CELL // 2]
    # The wrong encoding garbles what lies beyond ASCII, or leaves question marks in its place.
    garbled = cell.count("?") > asked.count("?") or re.search("[\ufffd\u00c2-\u00f0]", cell)
    kept = "[a-z0-9]" if garbled else r"\w"
    return _letters(cell, kept) == _letters(asked, kept)


def _letters(text: str, kept: str) -> list[str]:
    return re.findall(kept, unicodedata.normalize("NFC", text).lower())
