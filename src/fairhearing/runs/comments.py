"""The comments that a command was given: a table, or a run folder with its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.moderators import Batch, Moderator, load_moderators, traits_of
from fairhearing.moderators.loading import Specs, as_specs, require_cells, require_columns
from fairhearing.runs.folder import Run, is_run, open_run
from fairhearing.runs.parents import FILE, ParentIndex
from fairhearing.runs.replay import Replay, replaying
from fairhearing.runs.shards import ROW
from fairhearing.storage import as_path
from fairhearing.tables import Source, Table, as_text, open_table


@dataclass(frozen=True)
class Comments:
    """Rows, of which `text_column` holds the comments."""

    source: Table | Run
    text_column: str

    @property
    def run(self) -> Run | None:
        """The run that holds the comments, if one does."""
        return self.source if isinstance(self.source, Run) else None

    @property
    def ledger(self) -> Path | None:
        """Where a run keeps its remote answers."""
        return self.run.ledger if self.run else None

    @property
    def estimated_rows(self) -> int | None:
        """About how many rows there are."""
        return self.source.comments if isinstance(self.source, Run) else self.source.estimated_rows

    @property
    def stored(self) -> list[Moderator]:
        """The moderators of the run, if there is one."""
        return [Replay(self.run, each) for each in self.run.moderators] if self.run else []

    def load(self, specs: Specs, threads: int | None = None) -> list[Moderator]:
        """The moderators that `specs` name. Those that the run has scores of are only read."""
        if isinstance(self.source, Run):
            moderators = replaying(self.source, as_specs(specs), threads)
            require_cells(moderators, self.source.cells)
        else:
            moderators = load_moderators(specs, threads=threads)
            require_columns(moderators, self.source)
        return moderators

    def numbered(self, size: int) -> Iterator[pl.DataFrame]:
        """The rows in order, a shard or `size` at a time, led by their places in the input."""
        if isinstance(self.source, Run):
            yield from (shard.numbered for shard in self.source.batches())
            return
        first = 0
        for rows in self.source.batches(rows=size):
            yield pl.DataFrame({ROW: np.arange(first, first + rows.height)}).hstack(rows)
            first += rows.height
        if not first:  # A header alone still has its columns.
            yield pl.DataFrame(schema={ROW: pl.Int64}).hstack(self.source.read())

    def batch(self, rows: pl.DataFrame, moderators: Sequence[Moderator]) -> Batch:
        """Some of the rows, each of which holds a comment, as these moderators need them."""
        texts, parent = as_text(rows[self.text_column]), self.source.parent_column()
        if parent and any(traits_of(each).reads_parent for each in moderators):
            return Batch(texts, rows, parents=self._parents.texts(rows, parent))
        return Batch(texts, rows)

    @cached_property
    def _parents(self) -> ParentIndex:
        if isinstance(self.source, Run):
            return self.source.parent_index()
        ids = self.source.id_column()
        assert ids, "a table has parents only where it has ids"
        columns = [name for name in (ids, self.text_column, FILE) if name in self.source.columns]
        return ParentIndex(self.source.batches(columns), ids, self.text_column)


def open_comments(
    source: Source,
    *,
    text: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    clean_text: bool = False,
) -> Comments:
    """Open a run folder, or anything that `open_table` takes."""
    if not (isinstance(source, str | PathLike) and is_run(as_path(source))):
        table = open_table(source, encoding=encoding, sheet=sheet, clean_text=clean_text)
        return Comments(table, table.text_column(text))
    run = open_run(source)
    if text and run.column(text) != run.text_column:
        raise InputError(
            f"The run in {run.folder} scored the column {run.text_column!r}. "
            f"Leave out {option('text')}, or name the file itself."
        )
    return Comments(run, run.text_column)
