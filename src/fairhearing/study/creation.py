"""Making a study folder from a table of items and a template."""

import logging
from importlib import resources
from pathlib import Path

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.storage import claim_folder, whole_file, write_text
from fairhearing.study.database import Item, create_database
from fairhearing.study.store import DATABASE_FILE, DESIGN_FILE
from fairhearing.tables import Table, as_text, skip_reasons

logger = logging.getLogger(__name__)

TEMPLATES = ("vicarious", "speech")
MAX_ITEMS = 100_000
_ID_COLUMNS = ("item", "id")


def read_items(table: Table, text: str | None, item: str | None) -> list[Item]:
    """The rows that have a text, named by their id column or else by their row number."""
    text = table.text_column(text)
    rows, numbers = _rows_with_text(table, text)
    if item:
        item = table.column(item)
        if not _tells_rows_apart(rows[item]):
            raise InputError(
                f"The column {item!r} of {table.name} has blanks or repeats. "
                f"Name a column of distinct ids with {option('item')}, "
                "or leave it out to number the rows."
            )
    else:
        spelled = {column.strip().casefold(): column for column in rows.columns if column != text}
        candidates = (spelled[name] for name in _ID_COLUMNS if name in spelled)
        item = next((column for column in candidates if _tells_rows_apart(rows[column])), None)
    names = rows[item].str.strip_chars().to_list() if item else map(str, numbers)
    return [
        Item(name, row[text], {key: cell for key, cell in row.items() if key not in (text, item)})
        for name, row in zip(names, rows.iter_rows(named=True), strict=True)
    ]


def create_study(folder: Path, items: list[Item], template: str) -> None:
    """Write the design and the database. An existing study is never replaced."""
    if template not in TEMPLATES:
        raise InputError(f"There is no template {template!r}. Choose {' or '.join(TEMPLATES)}.")
    if (folder / DATABASE_FILE).exists():
        raise InputError(
            f"{folder} already holds a study. Choose another folder with {option('out')}."
        )
    claim_folder(folder, DESIGN_FILE)
    if (folder / DESIGN_FILE).exists():
        logger.info("Keeping the design that is already in %s.", folder / DESIGN_FILE)
    else:
        source = resources.files("fairhearing.study") / "templates" / f"{template}.toml"
        write_text(folder / DESIGN_FILE, source.read_text(encoding="utf-8"))
    with whole_file(folder / DATABASE_FILE) as temporary:
        create_database(temporary, items)


def _rows_with_text(table: Table, text: str) -> tuple[pl.DataFrame, list[int]]:
    kept: list[pl.DataFrame] = []
    numbers: list[int] = []
    read = 0
    for batch in table.batches():
        usable = skip_reasons(batch[text]).is_null()
        kept.append(pl.DataFrame([as_text(column) for column in batch.filter(usable)]))
        numbers += [read + index + 1 for index in usable.arg_true()]
        read += batch.height
        if len(numbers) > MAX_ITEMS:
            raise InputError(
                f"{table.name} has more than {MAX_ITEMS:,} texts, the limit for a study. "
                "Draw fewer with `fairhearing sample`."
            )
    if not numbers:
        raise InputError(f"{table.name} has no text to rate in the column {text!r}.")
    if read > len(numbers):
        logger.warning("Rows left out as empty, removed or deleted: %d.", read - len(numbers))
    return pl.concat(kept), numbers


def _tells_rows_apart(ids: pl.Series) -> bool:
    names = ids.str.strip_chars().fill_null("")
    return names.n_unique() == len(names) and "" not in names
