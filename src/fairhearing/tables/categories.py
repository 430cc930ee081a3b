"""Columns of names, such as forums or groups, in which `News`, `news ` and `NEWS.` are one."""

import re
from collections import Counter, defaultdict

import polars as pl

from fairhearing.tables.values import as_text, label_of

# As a name, 1.10 is a version or a section, and not 1.1.
_LIKE_A_VERSION = re.compile(r"\d+\.\d*[1-9]0+")


class Categories:
    """Gathers a column's categories batch by batch, and names each by its commonest spelling."""

    def __init__(self) -> None:
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def __len__(self) -> int:
        return len(self._spellings)

    def add(self, cells: pl.Series) -> pl.Series:
        """Count some cells, and return each one's key. A blank is null."""
        text = as_text(cells).str.strip_chars()
        counted = text.drop_nulls().to_frame("name").group_by("name", maintain_order=True).len()
        keys = {}
        for spelling, count in counted.iter_rows():
            if key := spelling if _LIKE_A_VERSION.fullmatch(spelling) else label_of(spelling):
                keys[spelling] = key
                self._spellings[key][spelling] += count
        return text.replace_strict(keys, default=None, return_dtype=pl.String)

    def names(self) -> dict[str, str]:
        """The name of each key."""
        return {key: own.most_common(1)[0][0] for key, own in self._spellings.items()}

    def sizes(self) -> dict[str, int]:
        """How many cells each key has."""
        return {key: own.total() for key, own in self._spellings.items()}


def as_categories(cells: pl.Series) -> pl.Series:
    """A whole column, with each cell spelt as most of its category are. A blank is null."""
    categories = Categories()
    return categories.add(cells).replace(categories.names())
