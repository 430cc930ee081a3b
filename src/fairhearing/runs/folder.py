"""Reading a run folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.errors import InputError
from fairhearing.runs import shards
from fairhearing.runs.manifest import FILE_NAME, Manifest, StoredModerator, identity_key
from fairhearing.runs.scored import score_columns
from fairhearing.storage import as_path
from fairhearing.tables import add_columns, as_text


@dataclass(frozen=True)
class Run:
    """The comments of an audit, and each moderator's scores of them."""

    folder: Path
    manifest: Manifest

    @property
    def moderators(self) -> list[StoredModerator]:
        """The moderators of the last audit, each with its `name` and `threshold`."""
        return self.manifest.moderators

    @property
    def thresholds(self) -> dict[str, float]:
        """Each moderator's threshold, by name."""
        return {each.name: each.threshold for each in self.moderators}

    @property
    def columns(self) -> list[str]:
        """The input's columns."""
        return self.manifest.columns

    @property
    def text_column(self) -> str:
        """The column that holds the comments."""
        return self.manifest.selection.text_column

    @property
    def ledger(self) -> Path:
        """Where the answers of remote moderators are kept."""
        return self.folder / "answers"

    @property
    def comments(self) -> int:
        """How many comments were audited."""
        return sum(self.manifest.shards)

    def batches(self) -> Iterator["Shard"]:
        """The shards, in the input's order. Each reads only what is asked of it."""
        return (Shard(self, index) for index in range(len(self.manifest.shards)))

    def read(self, *, attributes: bool = False) -> pl.DataFrame:
        """The audited rows, with a column of scores named after each moderator.

        With `attributes`, whatever else a moderator measured follows as `NAME.ATTRIBUTE`.
        """
        parts = (shard.scored_rows(attributes=attributes) for shard in self.batches())
        return pl.concat(parts, how="diagonal")

    def remember(
        self, identity: Mapping[str, Any], compute: Callable[[], pl.DataFrame]
    ) -> pl.DataFrame:
        """A table derived from the comments by a model, computed once for each identity."""
        path = self.folder / "derived" / f"{identity_key(identity)}.parquet"
        if not path.exists():
            shards.write_shard(compute(), path)
        return shards.read_shard(path)


@dataclass(frozen=True)
class Shard:
    """Consecutive comments of a run."""

    run: Run
    index: int

    def __len__(self) -> int:
        return self.run.manifest.shards[self.index]

    def select(self, columns: Sequence[str]) -> pl.DataFrame:
        """These columns of the input."""
        # By place, since Polars reads a name such as `*` as a pattern.
        places = sorted({1 + self.run.columns.index(name) for name in columns})
        return self._read(places)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Every column of the input."""
        return self.select(self.run.columns)

    @cached_property
    def row_numbers(self) -> NDArray[np.int64]:
        """Each comment's place in the input, from 0."""
        return self._read([0]).to_series().to_numpy()

    @cached_property
    def texts(self) -> pl.Series:
        """The comments."""
        return as_text(self.select([self.run.text_column]).to_series())

    @cached_property
    def stored(self) -> dict[str, pl.DataFrame]:
        """Each moderator's `score`, the `reason` for a missing one, and its attributes."""
        frames = {}
        for moderator in self.run.moderators:
            place = (self.run.folder, moderator.key, self.index)
            whole, partial = shards.scores_path(*place), shards.scores_path(*place, partial=True)
            path = partial if partial.exists() and not whole.exists() else whole
            frames[moderator.name] = shards.read_shard(path)
        return frames

    @cached_property
    def scores(self) -> pl.DataFrame:
        """A column of scores for each moderator; null is missing."""
        return pl.DataFrame({name: frame["score"] for name, frame in self.stored.items()})

    def scored_rows(self, *, attributes: bool = False) -> pl.DataFrame:
        """The input's rows, with the scores beside them."""
        return add_columns(self.rows, score_columns(self.stored, attributes=attributes))

    def _read(self, places: Sequence[int]) -> pl.DataFrame:
        return shards.read_shard(shards.comments_path(self.run.folder, self.index), places)


def open_run(folder: str | PathLike[str]) -> Run:
    """Open the folder that `audit` wrote, to read its comments and scores."""
    path = as_path(folder)
    if not (path / FILE_NAME).is_file():
        raise InputError(
            f"{path} is not a run folder: it has no {FILE_NAME}. "
            "Name the folder that `fairhearing audit` wrote with --out."
        )
    run = Run(path, Manifest.read(path))
    if not run.moderators:
        raise InputError(
            f"The audit in {path} has not finished. Run the same audit command to finish it."
        )
    return run
