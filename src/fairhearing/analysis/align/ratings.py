"""Ratings in the one shape that every layout of file is read into."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

Indexes = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Answers:
    """Answers to one question, as parallel arrays. A rater answers once about an item."""

    item: Indexes
    rater: Indexes
    #: The index of a class or, where `rates` is set, a predicted share of yes.
    value: NDArray[np.int64 | np.float64]
    rates: bool = False

    def where(self, keep: Mask) -> "Answers":
        """The answers that `keep` marks."""
        return Answers(self.item[keep], self.rater[keep], self.value[keep], self.rates)

    def about(self, items: Mask) -> "Answers":
        """The answers about the marked items, which are numbered afresh."""
        kept = self.where(items[self.item])
        return Answers((np.cumsum(items) - 1)[kept.item], kept.rater, kept.value, self.rates)

    def __len__(self) -> int:
        return len(self.item)


@dataclass(frozen=True)
class Items:
    """What was rated. Every series has one entry an item."""

    ids: pl.Series
    #: The column that the ids came from, if it was one.
    id_column: str
    texts: pl.Series
    #: The columns that topics and moderators asked for, named as their file names them.
    columns: pl.DataFrame
    #: How many comments of the corpus each item stands for, where the sample says.
    weights: Floats | None

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Ratings:
    """Who said what about each item, for themselves and for others."""

    name: str
    items: Items
    classes: tuple[str, ...]
    #: True when the classes are no and yes, in that order.
    binary: bool
    #: Each group's answers for itself. No two groups share a rater's number.
    own: Mapping[str, Answers]
    #: What one group expects another to say, under (by, about).
    predicted: Mapping[tuple[str, str], Answers]
    #: How many people gave those answers. None when the file holds only each group's verdict.
    raters: int | None
    #: What was not used, by reason.
    left_out: Mapping[str, int]
