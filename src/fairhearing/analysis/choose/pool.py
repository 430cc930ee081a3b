"""The comments that a choice is worked out on: all of a run, or a random part of a large one."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.analysis.choose.languages import LanguageMix
from fairhearing.analysis.choose.ranking import Ranking
from fairhearing.runs import Run, Shard
from fairhearing.tables import seeded_keys
from fairhearing.tables.reservoir import Reservoir

MOST_POOLED = 200_000

Keys = NDArray[np.uint64]
#: Gives one value for each comment of a shard.
ShardColumn = Callable[[Shard], pl.Series]


@dataclass(frozen=True)
class Pool:
    """Comments in random order, each with `text`, `scores` and a `key` that its copies share."""

    rows: pl.DataFrame
    #: How many comments of the run each row stands for.
    stands_for: float = 1.0

    @property
    def comments(self) -> float:
        """How many comments of the run it stands for."""
        return self.rows.height * self.stands_for

    @cached_property
    def keys(self) -> Keys:
        """Each comment's key."""
        return self.rows["key"].to_numpy()

    @cached_property
    def ranking(self) -> Ranking:
        """The comments, as each moderator ranks them."""
        return Ranking(self.rows["scores"].to_numpy())

    @cached_property
    def languages(self) -> LanguageMix:
        """The languages that they are in."""
        return LanguageMix.of(self.rows["text"])


def text_keys(texts: Iterable[str]) -> pl.Series:
    """A digest of each text. Stored labels are found by it, so it can never change."""
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return pl.Series("key", np.frombuffer(b"".join(digests), dtype="<u8"))


def gather(run: Run, columns: Mapping[str, ShardColumn], *, having: str | None = None) -> Pool:
    """Pool a run's comments, with further `columns`; or only those `having` a value in one."""
    kept, eligible = Reservoir(MOST_POOLED), 0
    with progress.track("Reading", run.comments) as advance:
        for shard in run.batches():
            rows = pl.DataFrame(
                {
                    "row": shard.row_numbers,
                    "text": shard.texts,
                    "scores": pl.Series(shard.scores.to_numpy(order="c")),
                    **{name: column(shard) for name, column in columns.items()},
                }
            )
            rows = rows.drop_nulls(having) if having else rows
            # Whatever the user's seed, so that every round is drawn from the same comments.
            kept.add(rows, seeded_keys(rows["row"].to_numpy(), 0))
            eligible += rows.height
            advance(len(shard))
    rows = kept.rows()
    return Pool(
        rows.with_columns(text_keys(rows["text"])), eligible / rows.height if eligible else 1.0
    )
