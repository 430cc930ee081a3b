"""Columns about raters and items, from the ratings' own file or from one joined to it by id."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

from fairhearing.analysis.align.ratings import Floats, Items
from fairhearing.analysis.align.reading.layout import Files, Layout, first_column
from fairhearing.errors import InputError, option
from fairhearing.tables import as_numbers, as_text
from fairhearing.tables.names import fold, quoted, text_candidates
from fairhearing.tables.ratings import RatingsFile

logger = logging.getLogger(__name__)


def as_ids(values: pl.Series) -> pl.Series:
    """Ids as trimmed text, so that 007 is not 7. But 7.0 is, as pandas saves it beside a blank."""
    text = as_text(values).str.normalize("NFKC").str.strip_chars()
    return text.str.replace(r"^(\d+)\.0$", "$1").replace("", None)


def read_ids(file: RatingsFile, columns: Sequence[str]) -> pl.Series:
    """The id of each row. Several columns identify it together."""
    rows = file.read(columns)
    parts = [pl.lit(as_ids(column)) for column in rows]
    escaped = [part.str.replace_all("/", "//", literal=True) for part in parts]
    return pl.select(pl.concat_str(escaped if parts[1:] else parts, separator=" / ")).to_series()


def id_column(file: RatingsFile, named: str | None, usual: Sequence[str], argument: str) -> str:
    """The column by which a file is joined."""
    if column := file.table.column(named) if named else first_column(file, *usual):
        return column
    raise InputError(
        f"Which column of {file.name} holds the ids to join on? Name it with {option(argument)}. "
        f"Its columns are {quoted(file.table.columns)}."
    )


def look_up(
    ids: pl.Series, file: RatingsFile, keys: Sequence[str], columns: Sequence[str], argument: str
) -> pl.DataFrame:
    """The file's `columns` for each of `ids`, null where it lacks the id."""
    known = read_ids(file, keys)
    distinct = ids.drop_nulls().unique(maintain_order=True)
    unknown = distinct.filter(~distinct.is_in(known.implode()))
    if len(unknown) == len(distinct):
        raise InputError(
            f"No id of the ratings, such as {unknown.first()!r}, is in the column {keys[0]!r} of "
            f"{file.name}. Name the column that holds them with {option(argument)}."
        )
    if len(unknown):
        logger.warning("Ids with no usable row in %s: %d.", file.name, len(unknown))
    rows = file.read(columns)
    first = known.is_first_distinct() & known.is_not_null()
    positions = ids.replace_strict(known.filter(first), first.arg_true(), default=None)
    if (repeats := known.count() - first.sum()) and (
        rows.with_columns(known.alias("\0")).drop_nulls("\0").n_unique() > first.sum()
    ):
        logger.warning("%s repeats an id %d times; the first row counts.", file.name, repeats)
    return rows.select(pl.all().gather(positions))


def read_items(
    files: Files, layout: Layout, ids: pl.Series, rows: pl.Series, keys: Sequence[str]
) -> Items:
    """Gather what is known about each item. `rows` gives each rating's item, as a number."""
    sources = [file for file in (files.items, files.ratings) if file]
    home = {}
    for name in [*layout.item_columns, *filter(None, [layout.text, layout.weight])]:
        file = next((file for file in sources if first_column(file, name)), sources[0])
        home[name] = file, file.table.column(name)
    text = home[layout.text] if layout.text else _text_column(sources, keys)
    weight = home[layout.weight] if layout.weight else _weight_column(sources)
    wanted = [*home.values(), *filter(None, [text, weight])]

    found: dict[tuple[str, str], pl.Series] = {}
    for file in sources:
        columns = list(dict.fromkeys(column for source, column in wanted if source is file))
        if not columns:
            continue
        if file is files.ratings:
            frame = _first_of_each(file.read(columns), rows, len(ids))
        else:
            frame = look_up(ids, file, _item_keys(file, layout, keys), columns, "items_id")
        found |= {(file.name, column.name): column for column in frame}

    def column_of(place: tuple[RatingsFile, str]) -> pl.Series:
        return found[place[0].name, place[1]]

    asked = {home[name][1]: column_of(home[name]) for name in layout.item_columns}
    return Items(
        ids,
        ",".join(keys),
        as_text(column_of(text))
        if text
        else pl.repeat(None, len(ids), dtype=pl.String, eager=True),
        pl.DataFrame(asked),
        _weights(column_of(weight)) if weight else None,
    )


def _item_keys(file: RatingsFile, layout: Layout, keys: Sequence[str]) -> list[str]:
    if len(keys) > 1:
        return [file.table.column(key) for key in (layout.items_id or ",".join(keys)).split(",")]
    if not keys:
        raise InputError(
            f"To join {file.name}, name the ratings' column of ids with {option('item')}."
        )
    usual = [keys[0], keys[0].removeprefix("Input."), "item", "id"]
    return [id_column(file, layout.items_id, usual, "items_id")]


def _first_of_each(frame: pl.DataFrame, rows: pl.Series, items: int) -> pl.DataFrame:
    """Each item's first value that is not blank, in each column."""
    columns = []
    for column in frame:
        places = pl.DataFrame({"item": rows}).with_row_index("row").filter(column.is_not_null())
        first = places.drop_nulls("item").unique("item", keep="first")
        positions = pl.repeat(None, items, dtype=pl.UInt32, eager=True)
        values = column.gather(positions.scatter(first["item"], first["row"]))
        if varied := rows.filter(column != values.gather(rows)).n_unique():
            logger.warning(
                "Items whose rows differ in the column %r: %d. The first value counts. Check that "
                "%s identifies an item, and that this column describes items, not raters.",
                column.name,
                varied,
                option("item"),
            )
        columns.append(values)
    return pl.DataFrame(columns)


def _text_column(
    sources: Sequence[RatingsFile], keys: Sequence[str]
) -> tuple[RatingsFile, str] | None:
    for file in sources:
        # A column named `comment` that identifies the items holds their ids, not their words.
        names = [name for name in file.table.columns if name not in keys or fold(name) != "comment"]
        if column := file.roles.get("text") or next(iter(text_candidates(names)), None):
            return file, column
    return None


def _weight_column(sources: Sequence[RatingsFile]) -> tuple[RatingsFile, str] | None:
    """A column named `weight` counts only beside `stratum` or `keywords`, as in a sample."""
    for file in sources:
        for prefix in ("", "Input."):
            column = first_column(file, f"{prefix}weight")
            if column and first_column(file, f"{prefix}stratum", f"{prefix}keywords"):
                return file, column
    return None


def _weights(column: pl.Series) -> Floats:
    weights = as_numbers(column).cast(pl.Float64).fill_null(0).to_numpy()
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise InputError(
            f"The column {column.name!r} holds a weight below zero or without end. A weight is "
            "the number of comments that an item stands for."
        )
    return weights
