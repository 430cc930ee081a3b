"""Dividing labelled texts into a part to learn from, a part to tune on, and a part to test on."""

import numpy as np
import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.tables import as_labels, seeded_keys
from fairhearing.tables.values import refuse

PARTS = ("train", "dev", "test")
HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 3000
FEWEST_OF_A_CLASS = 10

_PART_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def as_parts(series: pl.Series) -> pl.Series:
    """A column that names each row's part, in its usual spellings."""
    parts = as_labels(series).replace_strict(_PART_NAMES, default=None, return_dtype=pl.String)
    refuse(
        series,
        parts.is_null(),
        "which is not train, dev or test",
        f"Mend it, or drop {option('split')}.",
    )
    return parts


def divide(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Give each row of `text` and `label` a `part`, keeping any parts that the rows already name.

    A dev or test part that is missing is drawn from the training rows, class by class. Rows that
    share a `group` stay together, and no text is both learnt from and held out.
    """
    letters = pl.col("text").str.to_lowercase().str.replace_all(r"[\W_]", "")
    rows = rows.with_columns(copy=pl.when(letters != "").then(letters).otherwise("text"))
    if "part" not in rows.columns:
        rows = rows.with_columns(part=pl.lit("train"))
    unit = pl.coalesce("group", "copy") if "group" in rows.columns else pl.col("copy")
    rows = rows.with_columns(unit=unit)
    _require_both_classes(rows.unique(["copy", "label"]), FEWEST_OF_A_CLASS, "The file")
    missing = [part for part in PARTS[1:] if part not in rows["part"]]
    rows = _drawn(rows, missing, seed)
    rank = pl.col("part").replace_strict(PARTS, range(len(PARTS)))
    rows = rows.filter(rank == rank.max().over("copy"))
    for part in PARTS:
        _require_both_classes(rows.filter(part=part), 1, f"The {part} part")
    return rows.drop("copy", "unit")


def _drawn(rows: pl.DataFrame, parts: list[str], seed: int) -> pl.DataFrame:
    units = rows.filter(part="train").group_by("unit", maintain_order=True).agg(pl.max("label"))
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / max(len(units), 1))
    units = units.with_columns(key=seeded_keys(np.arange(len(units)), seed))
    place = (pl.col("key").rank("ordinal").over("label") - 0.5) / pl.len().over("label")
    drawn = (place // share).cast(pl.Int64).replace_strict(dict(enumerate(parts)), default="train")
    moves = dict(units.select("unit", drawn).iter_rows()) if parts else {}
    moved = pl.col("unit").replace_strict(moves, default="train", return_dtype=pl.String)
    return rows.with_columns(part=pl.when(part="train").then(moved).otherwise("part"))


def _require_both_classes(rows: pl.DataFrame, least: int, where: str) -> None:
    flagged = int(rows["label"].sum())
    if min(flagged, len(rows) - flagged) < least:
        raise InputError(
            f"{where} has {flagged:,} different comments to flag and {len(rows) - flagged:,} to "
            f"leave, and training needs at least {least} of each. Add examples, and check "
            f"{option('label')} and {option('positive')}."
        )
