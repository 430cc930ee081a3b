"""Exports of rating platforms, each turned into an ordinary table with one row a rating."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from fairhearing.tables import Source, Table, open_table
from fairhearing.tables.ratings.label_studio import read_label_studio
from fairhearing.tables.ratings.mturk import read_mturk
from fairhearing.tables.ratings.prolific import read_prolific
from fairhearing.tables.ratings.qualtrics import read_qualtrics

_READERS = (read_mturk, read_label_studio, read_qualtrics, read_prolific)


@dataclass(frozen=True)
class RatingsFile:
    """A table of ratings or raters, and what its platform's layout says about it."""

    name: str
    table: Table
    #: The column that plays each role (`item`, `rater`, `label`, `text`), where the layout tells.
    roles: Mapping[str, str] = field(default_factory=dict)
    #: Records that the platform marks as not to be used, by reason.
    left_out: Mapping[str, int] = field(default_factory=dict)
    #: The items that each question asks about, in a survey whose questions have their own.
    items: Mapping[str, Collection[str]] = field(default_factory=dict)
    _held: dict[str, pl.Series] = field(default_factory=dict, init=False, repr=False)

    def asking(self, question: str) -> "RatingsFile":
        """The file without the items that only a survey's other questions ask about."""
        if question not in self.items:
            return self
        rows = self.table.read().filter(pl.col("item").is_in(self.items[question]))
        return replace(self, table=open_table(rows))

    def read(self, columns: Sequence[str]) -> pl.DataFrame:
        """These columns, as the table spells them. Each is read from the file once."""
        if unread := [name for name in columns if name not in self._held]:
            self._held.update(self.table.read(unread).to_dict())
        return pl.DataFrame({name: self._held[name] for name in columns})


def open_ratings(
    source: Source, *, encoding: str | None = None, sheet: str | None = None
) -> RatingsFile:
    """Open any table. An MTurk, Label Studio, Qualtrics or Prolific export is known by content."""
    table = open_table(source, encoding=encoding, sheet=sheet)
    for read in _READERS:
        if export := read(table):
            left_out = {reason: number for reason, number in export.left_out.items() if number}
            rows = open_table(export.rows)
            return RatingsFile(table.name, rows, export.roles, left_out, export.items)
    return RatingsFile(table.name, table)
