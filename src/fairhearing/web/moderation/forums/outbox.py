"""The outbox: posts that wait for a score, and flags that wait for their forum, kept in SQLite.

A finished item loses its content and keeps its key for a while, which is how a repeat is known.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from fairhearing.errors import InputError
from fairhearing.storage import check_format

FORMAT = 1

ItemKind = Literal["post", "flag"]

_APPLICATION = int.from_bytes(b"FHob")
# Mastodon repeats a failed webhook for about three days.
_SECONDS_REMEMBERED = 30 * 86_400
_SCHEMA = f"""
BEGIN;
CREATE TABLE items (
    key BLOB PRIMARY KEY,
    forum TEXT NOT NULL,
    kind TEXT NOT NULL,
    content TEXT,
    added REAL NOT NULL,
    due REAL NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX waiting ON items (forum, kind, due) WHERE content IS NOT NULL;
CREATE INDEX finished ON items (added) WHERE content IS NULL;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Waiting:
    """An item whose turn has come."""

    key: bytes
    content: dict[str, Any]
    added: float
    #: How often it was taken before. A flag that was may have reached its forum.
    tries: int


class Outbox:
    """One server's outbox, safe on any thread. A change is on disk when its call returns."""

    def __init__(self, path: Path) -> None:
        self._lock = Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        try:
            self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
            self._prepare(path)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"Another server is using the outbox {path}. Stop it, or give this one an "
                    "outbox of its own in the settings."
                ) from None
            raise InputError(
                f"The outbox {path} cannot be opened: {error}. Name another in the settings."
            ) from None

    def add(self, forum: str, kind: ItemKind, same: object, content: Mapping[str, Any]) -> bool:
        """Keep an item, unless one for which `same` was the same came before."""
        key = hashlib.sha256(json.dumps([forum, kind, same]).encode()).digest()[:16]
        now = time.time()
        row = (key, forum, kind, json.dumps(content), now, now)
        with self._lock, self._database as database:
            old = (now - _SECONDS_REMEMBERED,)
            database.execute("DELETE FROM items WHERE content IS NULL AND added < ?", old)
            done = database.execute("INSERT OR IGNORE INTO items VALUES (?,?,?,?,?,?,0)", row)
            return done.rowcount == 1

    def take(self, forum: str, kind: ItemKind) -> Waiting | None:
        """The item that has been due longest. It stays until it is finished."""
        with self._lock, self._database as database:
            row = database.execute(
                "SELECT key, content, added, tries FROM items WHERE content IS NOT NULL "
                "AND forum = ? AND kind = ? AND due <= ? ORDER BY due LIMIT 1",
                (forum, kind, time.time()),
            ).fetchone()
            if row is None:
                return None
            key, content, added, tries = row
            database.execute("UPDATE items SET tries = tries + 1 WHERE key = ?", (key,))
        return Waiting(key, json.loads(content), added, tries)

    def postpone(self, item: Waiting, seconds: float) -> None:
        """Let the other items go first for a while."""
        with self._lock, self._database as database:
            due = time.time() + seconds
            database.execute("UPDATE items SET due = ? WHERE key = ?", (due, item.key))

    def finish(self, item: Waiting) -> None:
        """Erase an item's content."""
        with self._lock, self._database as database:
            database.execute("UPDATE items SET content = NULL WHERE key = ?", (item.key,))

    def length(self, forum: str) -> int:
        """How many of a forum's items are unfinished."""
        query = "SELECT count(*) FROM items WHERE content IS NOT NULL AND forum = ?"
        with self._lock:
            return int(self._database.execute(query, (forum,)).fetchone()[0])

    def close(self) -> None:
        """Let another server open it."""
        with self._lock:
            self._database.close()

    def _prepare(self, path: Path) -> None:
        database = self._database
        # Two servers on one outbox would each send its flags.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            database.executescript(_SCHEMA)
        ours = database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION
        version = database.execute("PRAGMA user_version").fetchone()[0]
        check_format(version if ours else None, FORMAT, f"The outbox {path}")
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
        )
        with database:  # A restart often follows a mended key, so nothing waits any longer.
            database.execute("UPDATE items SET due = added WHERE content IS NOT NULL")
