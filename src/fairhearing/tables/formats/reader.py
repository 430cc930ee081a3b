"""What a table asks of its source."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import polars as pl

from fairhearing.tables.exports.reading import Remarks


class Reader(ABC):
    """One format's way to give rows."""

    #: The columns' names as they are written.
    header: list[str]
    #: How many rows there are, or an estimate.
    rows: int
    #: Further header rows, such as Qualtrics' question wording, by column.
    extra_headers: Sequence[dict[str, str]] = ()
    #: The columns' types, where they are not all text.
    types: Mapping[str, pl.DataType] = {}
    #: The column of comments, where the reader knows better than the names.
    text_column: str | None = None

    @cached_property
    def remarks(self) -> Remarks:
        """What a first pass found besides the rows; nothing, where the format needs none."""
        return Remarks()

    @abstractmethod
    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The named columns of every row, in order, in pieces of any size."""

    def records(self) -> Iterator[dict[str, Any]] | None:
        """The rows with their types and nesting, where the format has those."""
        return None
