"""Labels from elsewhere, such as a study's export: one label a text, by its raters' majority."""

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.tables import Table, as_binary, as_text, check_labels
from fairhearing.tables.names import fold, quoted, shown, usual_column
from fairhearing.tables.weights import as_weights, weight_column

_MOST_GROUPS = 30


def read_ratings(
    table: Table, *, label: str | None, positive: str | None, group: str | None
) -> pl.DataFrame:
    """Each `text` with its `label`, which is null on a tie, and its `weight`, if there are any."""
    rows = table.read()
    label = _label_column(table, label)
    check_labels([rows[label]], positive=positive)
    if group is not None:
        rows = rows.filter(_members(table, rows, group))
    weight = weight_column(table.columns)
    ratings = pl.DataFrame(
        {
            "text": as_text(rows[table.text_column()]),
            "label": as_binary(rows[label], positive=positive),
            "weight": as_weights(rows[weight]) if weight else None,
        },
        schema_overrides={"weight": pl.Float64},
    ).drop_nulls(["text", "label"])
    yes = pl.col("label").mean()
    return ratings.group_by("text", maintain_order=True).agg(
        label=pl.when(yes != 0.5).then(yes > 0.5), weight=pl.col("weight").first()
    )


def _label_column(table: Table, name: str | None) -> str:
    if name is not None:
        return table.column(name)
    # A study's export has the answer's words beside each label, and its first question comes first.
    asked = (column for column in table.columns if f"{column}_answer" in table.columns)
    if column := next(asked, None) or usual_column(["label"], table.columns):
        return column
    raise InputError(
        f"{table.name} has no column called label. Name the one that holds the labels with "
        f"{option('label')}. Its columns are {quoted(table.columns)}."
    )


def _members(table: Table, rows: pl.DataFrame, group: str) -> pl.Series:
    """The ratings by a group, which is named as `Democrat` or as `party=Democrat`."""
    name, _, value = group.rpartition("=")
    columns = [table.column(name)] if name else _about_raters(table, rows)
    values = {column: sorted(as_text(rows[column]).drop_nulls().unique()) for column in columns}
    found = {
        column: spellings
        for column, own in values.items()
        if (spellings := [each for each in own if fold(each) == fold(value)])
    }
    if len(found) > 1:
        raise InputError(
            f"{shown(value)} is a value of {quoted(list(found))}. Name the column too, as in "
            f"{option('group', f'{next(iter(found))}={value}')}."
        )
    if not found:
        known = "; ".join(f"{column} has {quoted(own)}" for column, own in values.items())
        raise InputError(
            f"No rater in {table.name} is in the group {shown(value)}. "
            f"Give one of these values: {known or 'there is none'}."
        )
    [(column, spellings)] = found.items()
    return as_text(rows[column]).is_in(spellings)


def _about_raters(table: Table, rows: pl.DataFrame) -> list[str]:
    """The columns with a few values, and only one for each rater."""
    few = [column for column in table.columns if rows[column].n_unique() <= _MOST_GROUPS]
    rater = usual_column(["rater"], table.columns)
    if rater is None:
        return few
    raters = rows[rater].n_unique()
    others = (column for column in few if column != rater)
    return [column for column in others if rows[[rater, column]].n_unique() == raters]
