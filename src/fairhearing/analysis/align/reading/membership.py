"""Which group each rater belongs to, and which groups are too small to show."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from fairhearing.analysis.align.reading.scale import blank_non_answers
from fairhearing.errors import InputError, option
from fairhearing.tables.categories import as_categories
from fairhearing.tables.names import quoted

logger = logging.getLogger(__name__)

MAX_GROUPS = 50
#: The one group of a file that names none.
EVERYONE = "all raters"

_CROSSED = " + "


def category_names(values: pl.Series) -> pl.Series:
    """Each value's category; null for a blank, and for the likes of `na`."""
    return as_categories(blank_non_answers(values))


def group_names(columns: Sequence[pl.Series], rows: int) -> pl.Series:
    """Each row's group, from one column or several crossed; null where one is unanswered."""
    if not columns:
        return pl.repeat(EVERYONE, rows, eager=True)
    parts = [pl.lit(category_names(column)) for column in columns]
    return pl.select(pl.concat_str(parts, separator=_CROSSED)).to_series()


def in_order(names: Sequence[str]) -> list[str]:
    """Names as a person would sort them: numbers by value, then words whatever their case."""

    def key(name: str) -> tuple[bool, float, str]:
        number = re.match(r"-?\d+(?:\.\d+)?", name)
        return not number, float(number[0]) if number else 0, name.casefold()

    return sorted(names, key=key)


def shown_groups(
    rows: pl.DataFrame, min_raters: int, name: str, left_out: Counter[str], noun: str
) -> list[str]:
    """The groups with enough raters, given a row an answer with its `rater` and `group`."""
    left_out[f"{noun} by raters with no group"] += rows["group"].null_count()
    sizes = (
        rows.drop_nulls("group")
        .group_by("group")
        .agg(raters=pl.col("rater").n_unique(), answers=pl.len())
    )
    small = sizes.filter(pl.col("raters") < min_raters)
    groups = in_order(sizes.filter(pl.col("raters") >= min_raters)["group"].to_list())
    if sizes.is_empty():
        raise InputError(
            f"No rater in {name} has a group. Check the column that {option('group')} names."
        )
    if not groups:
        raise InputError(
            f"No group in {name} has {min_raters} raters, so all are withheld to protect them. "
            f"Use a coarser grouping, or lower {option('min_raters')}."
        )
    if len(groups) > MAX_GROUPS:
        raise InputError(
            f"{name} has {len(groups):,} groups, and the limit is {MAX_GROUPS}. "
            "Use a coarser grouping, such as bands of age."
        )
    if small.height:
        # The names go to whoever holds the file, and stay out of the results that get shared.
        logger.warning(
            "Withheld, for having fewer than %d raters (see %s): %s.",
            min_raters,
            option("min_raters"),
            quoted(in_order(small["group"].to_list())),
        )
        reason = f"{noun} from groups withheld for having fewer than {min_raters} raters"
        left_out[reason] += int(small["answers"].sum())
    memberships = rows.drop_nulls("group").select("rater", "group").unique()
    if several := memberships.filter(pl.col("rater").is_duplicated())["rater"].n_unique():
        logger.warning(
            "Raters who give more than one group in %s: %d. Each answer counts for the group on "
            "its own row.",
            name,
            several,
        )
    return groups
