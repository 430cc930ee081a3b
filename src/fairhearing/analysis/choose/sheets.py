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

_TICKS = ("✓", "✔", "✔️", "✅", "☑", "☑️")
_CROSSES = ("x", "×", "✗", "✘", "❌")
_SKIPS = ("skip", "skipped", "?", "??", "-", "unsure", "not sure", "maybe")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|Err:\d+")
_LONGEST_CELL = 32_000
#: Blanks after the last mark were not reached, if so many in a row would be rarer than this.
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
    marks = as_labels(rows[table.column(label or "label")])
    reached, labels = marks.is_not_null(), _labels(marks, positive)
    if labels.any() and labels.all():
        passed = _passed_over(marks, items.replace_strict(list(asked), range(len(asked))))
        if passed.any():
            logger.warning(
                "%s marks only harmful comments, so the %d blanks among them count as no.",
                table.name,
                passed.sum(),
            )
        reached, labels = reached | passed, labels.set(passed, False)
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


def _labels(marks: pl.Series, positive: str | None) -> pl.Series:
    """Each mark's label. A cross means yes, unless ticks do."""
    ticked, crossed, skipped = (
        marks.is_in(each).fill_null(False) for each in (_TICKS, _CROSSES, _SKIPS)
    )
    words = marks.set(ticked | crossed | skipped, None)
    if words.count():
        check_labels([words], positive=positive)
    return as_binary(words, positive=positive).set(ticked, True).set(crossed, not ticked.any())


def _passed_over(marks: pl.Series, asked_at: pl.Series) -> pl.Series:
    """The blanks that someone read: those before the last mark, and perhaps those after it."""
    marked = marks.is_not_null()
    # Ticks that all stand together were sorted afterwards, and made in the order of asking.
    was_sorted = marked.rle_id().n_unique() <= 2 and marks.is_in([*_TICKS, *_CROSSES]).any()
    turns = asked_at.rank("ordinal") if was_sorted else pl.int_range(1, len(marks) + 1, eager=True)
    read: int = max(turns.filter(marked))
    if (1 - marks.count() / read) ** (len(marks) - read) > _RARE:
        read = len(marks)
    return ~marked & (turns <= read)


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
