"""Finding the comment that another one answers."""

import sqlite3
import weakref
from collections.abc import Iterable

import polars as pl

from fairhearing.tables import as_ids, as_text, skip_reasons


class ParentIndex:
    """Comments' texts by their ids, in a temporary file, so that memory stays flat."""

    def __init__(
        self, comments: Iterable[tuple[pl.Series, pl.Series]], only: pl.Series | None = None
    ) -> None:
        """`comments` yields ids and texts. `only`, if given, has all the ids to be asked for."""
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE comments (id TEXT PRIMARY KEY, text TEXT)")
        for ids, texts in comments:
            rows = pl.DataFrame({"id": as_ids(ids), "text": as_text(texts)}).drop_nulls()
            if only is not None:
                rows = rows.filter(rows["id"].is_in(as_ids(only).implode()))
            rows = rows.filter(skip_reasons(rows["text"]).is_null())
            self._database.executemany("INSERT OR IGNORE INTO comments VALUES (?, ?)", rows.rows())

    def texts(self, ids: pl.Series) -> list[str | None]:
        """The text of each of these comments, or None where the input does not hold it."""
        query = "SELECT text FROM comments WHERE id = ?"
        found = (self._database.execute(query, [each]).fetchone() for each in as_ids(ids))
        return [row and row[0] for row in found]
