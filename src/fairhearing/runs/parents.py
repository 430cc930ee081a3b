"""Finding the comment that another one answers."""

import sqlite3
import weakref
from collections.abc import Iterable

import polars as pl

from fairhearing.tables import as_ids, as_text, skip_reasons

#: The column that says which of many files a row is from.
FILE = "file"


class ParentIndex:
    """Comments' texts by their ids, in a temporary file, so that memory stays flat.

    Each chat or site counts its ids from 1, while a reply may lie in the month after its parent.
    So a comment of the reply's own file comes first, and then the only one with that id.
    """

    def __init__(
        self, rows: Iterable[pl.DataFrame], ids: str, texts: str, only: pl.Series | None = None
    ) -> None:
        """`ids` and `texts` are columns of `rows`. `only` has every id to be asked for."""
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE comments (id, file, text, PRIMARY KEY (id, file))")
        for part in rows:
            found = pl.DataFrame(
                {"id": as_ids(part[ids]), "file": _files(part), "text": as_text(part[texts])}
            ).drop_nulls()
            if only is not None:
                found = found.filter(found["id"].is_in(as_ids(only).implode()))
            found = found.filter(skip_reasons(found["text"]).is_null())
            self._database.executemany(
                "INSERT OR IGNORE INTO comments VALUES (?, ?, ?)", found.rows()
            )

    def texts(self, replies: pl.DataFrame, parent_ids: str) -> list[str | None]:
        """The text that each reply answers, or None where the input does not tell."""
        return list(map(self._text, as_ids(replies[parent_ids]), _files(replies)))

    def _text(self, parent_id: str | None, file: str) -> str | None:
        query = "SELECT file, text FROM comments WHERE id = ? ORDER BY file = ? DESC LIMIT 2"
        found = self._database.execute(query, [parent_id, file]).fetchall()
        return str(found[0][1]) if len(found) == 1 or (found and found[0][0] == file) else None


def _files(rows: pl.DataFrame) -> pl.Series:
    named = as_text(rows[FILE]) if FILE in rows else pl.repeat("", rows.height, eager=True)
    return named.fill_null("")
