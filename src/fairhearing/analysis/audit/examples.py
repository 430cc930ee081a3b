"""Comments to show beside the figures."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.analysis.audit.verdicts import FLAGGED, PASSED
from fairhearing.results import plain


@dataclass(frozen=True)
class Example:
    """A comment, with each moderator's score and whether that is a flag; None is missing."""

    text: str
    scores: Mapping[str, float | None]
    flagged: Mapping[str, bool | None]
    #: Its id in the input, or else its row from 1.
    id: str


def examples(rows: pl.DataFrame, thresholds: Mapping[str, float]) -> list[Example]:
    """The comments of rows that have `text`, `scores` and `id`."""
    found = []
    for text, scores, id_ in rows.select("text", "scores", "id").iter_rows():
        own = dict(zip(thresholds, plain(scores), strict=True))
        flags = {name: None if s is None else s >= thresholds[name] for name, s in own.items()}
        found.append(Example(text, own, flags, id_))
    return found


def first_distinct(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    """The first `most` rows whose texts differ from each other."""
    return rows.filter(pl.col("text").is_first_distinct()).head(most)


def dispute_keys(
    codes: NDArray[np.int8], keys: NDArray[np.uint64]
) -> tuple[NDArray[np.bool_], NDArray[np.uint64]]:
    """Which comments are disputed, and keys that put the most evenly split first."""
    minority = np.minimum((codes == FLAGGED).sum(axis=1), (codes == PASSED).sum(axis=1))
    # The split fills a key's top byte, and the seeded key breaks ties.
    rank = (255 - np.minimum(minority, 255)).astype(np.uint64)
    return minority > 0, rank << np.uint64(56) | keys >> np.uint64(8)
