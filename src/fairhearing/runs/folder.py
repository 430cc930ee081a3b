"""Reading a run folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.errors import InputError
from fairhearing.moderators import Moderator
from fairhearing.moderators.pinning import pin_revision
from fairhearing.runs import shards
from fairhearing.runs.frames import score_columns
from fairhearing.runs.manifest import FILE_NAME, Manifest, StoredModerator, identity_key
from fairhearing.runs.parents import FILE, ParentIndex
from fairhearing.storage import as_path
from fairhearing.tables import Table, add_columns, as_ids, as_text
from fairhearing.tables.names import ID_NAMES, PARENT_NAMES, find_column, usual_column

MARKER = "fairhearing-run"
#: The folder in which a run is made while the one that it will replace still stands.
REPLACEMENT = ".replacement"


@dataclass(frozen=True)
class Run:
    """The comments of an audit, and each moderator's scores of them."""

    folder: Path
    manifest: Manifest
    #: The input, while an audit has it open. It has the parents that a sample left out.
    source: Table | None = field(default=None, repr=False, compare=False)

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
        return self.home / "answers"

    @property
    def home(self) -> Path:
        """The folder that the user named, inside which a replacement is made."""
        return self.folder.parent if self.folder.name == REPLACEMENT else self.folder

    @property
    def comments(self) -> int:
        """How many comments were audited."""
        return sum(self.manifest.shards)

    def column(self, name: str) -> str:
        """The input's column that `name` means, whatever its case and spacing."""
        return find_column(name, self.columns, self.manifest.input)

    def cells(self, name: str) -> Iterator[pl.Series]:
        """One column of the input, a shard at a time."""
        column = self.column(name)
        return (shard.select([column]).to_series() for shard in self.batches())

    def id_column(self) -> str | None:
        """The input's column of comments' ids, if it has one."""
        return usual_column(ID_NAMES, self.columns)

    def parent_column(self) -> str | None:
        """The input's column with the id of the comment that each one answers, if it has one."""
        return usual_column(PARENT_NAMES, self.columns) if self.id_column() else None

    def parent_texts(self, parent_ids: pl.Series) -> list[str | None]:
        """The texts of a few comments, by their ids, in one pass; None for one not in the run."""
        return self.parent_index(only=parent_ids).texts(parent_ids.to_frame("id"), "id")

    def parent_index(self, only: pl.Series | None = None) -> ParentIndex:
        """The run's comments by their ids."""
        ids = self.id_column()
        columns = [name for name in (ids, self.text_column, FILE) if name and name in self.columns]
        rows = (shard.select(columns) for shard in self.batches()) if ids else ()
        return ParentIndex(rows, ids or "", self.text_column, only)

    def pinned(self, specs: Sequence[str | Moderator]) -> list[str | Moderator]:
        """`specs`, with each built-in model held to the revision that scored this run."""
        used = [each.traits.spec for each in (*self.moderators, *self.manifest.earlier)]
        return [pin_revision(spec, filter(None, used)) for spec in specs]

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
        if not shards.is_sound(path):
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

    @property
    def numbered(self) -> pl.DataFrame:
        """`rows`, led by `row_numbers`."""
        return shards.read_shard(shards.comments_path(self.run.folder, self.index))

    @cached_property
    def ids(self) -> pl.Series:
        """Each comment's id in the input, as text, or else its row from 1."""
        rows = pl.Series("id", self.row_numbers + 1).cast(pl.String)
        if (column := self.run.id_column()) is None:
            return rows
        return as_ids(self.select([column]).to_series()).alias("id").fill_null("row " + rows)

    @cached_property
    def parent_ids(self) -> pl.Series:
        """The id of the comment that each one answers, or null."""
        if (column := self.run.parent_column()) is None:
            return pl.repeat(None, len(self), dtype=pl.String, eager=True).alias("parent_id")
        return as_ids(self.select([column]).to_series()).alias("parent_id")

    @cached_property
    def texts(self) -> pl.Series:
        """The comments."""
        return as_text(self.select([self.run.text_column]).to_series())

    @cached_property
    def stored(self) -> dict[str, pl.DataFrame]:
        """Each moderator's `score`, the `reason` for a missing one, and its attributes."""
        return {each.name: self.scores_under(each.key) for each in self.run.moderators}

    def scores_under(self, key: str) -> pl.DataFrame:
        """The stored scores of the moderator whose identity has this key."""
        place = (self.run.folder, key, self.index)
        whole, partial = shards.scores_path(*place), shards.scores_path(*place, partial=True)
        return shards.read_shard(partial if partial.exists() and not whole.exists() else whole)

    @cached_property
    def scores(self) -> pl.DataFrame:
        """A column of scores for each moderator; null is missing."""
        return pl.DataFrame({name: frame["score"] for name, frame in self.stored.items()})

    def scored_rows(self, *, attributes: bool = False) -> pl.DataFrame:
        """The input's rows, with the scores beside them."""
        return add_columns(self.rows, score_columns(self.stored, attributes=attributes))

    def _read(self, places: Sequence[int]) -> pl.DataFrame:
        return shards.read_shard(shards.comments_path(self.run.folder, self.index), places)


def is_run(path: Path) -> bool:
    """Whether a path is a folder that `audit` made, finished or not."""
    return (path / MARKER).is_file()


def open_run(folder: str | PathLike[str]) -> Run:
    """Open the folder that `audit` wrote, to read its comments and scores."""
    path = as_path(folder)
    if not (path / FILE_NAME).is_file():
        raise InputError(
            f"{path} is not a run folder: it has no {FILE_NAME}. "
            "Name the folder that `fairhearing audit` wrote."
        )
    run = Run(path, Manifest.read(path))
    if not run.moderators:
        raise InputError(
            f"The audit in {path} has not finished. Run the same audit command to finish it."
        )
    return run
