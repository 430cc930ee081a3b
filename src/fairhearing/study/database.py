"""The study's SQLite file: durable transactions, and erasure that leaves no bytes behind."""

import contextlib
import json
import logging
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from fairhearing.errors import FairhearingError, InputError
from fairhearing.storage import check_format

logger = logging.getLogger(__name__)

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"fhst")
_WAIT_SECONDS = 30


class StorageError(FairhearingError):
    """The database could not be read or written. The transaction in hand was undone."""


@dataclass(frozen=True)
class Item:
    """A text to rate, with the rest of its row in the input."""

    name: str
    text: str
    columns: dict[str, str | None]


def create_database(path: Path, items: Iterable[Item]) -> None:
    """Write a new database that holds the items and that only its owner can read."""
    path.touch()
    path.chmod(0o600)
    schema = (resources.files("fairhearing.study") / "schema.sql").read_text(encoding="utf-8")
    with _explained(path), contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};{schema}"
        )
        db.execute("INSERT INTO study (name) VALUES (?)", (secrets.token_hex(4),))
        db.executemany(
            "INSERT INTO items (name, text, columns) VALUES (?, ?, ?)",
            ((item.name, item.text, json.dumps(item.columns)) for item in items),
        )
        db.commit()


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.Lock()
        self._log_holds_erased = False
        with _explained(path), contextlib.ExitStack() as on_failure:
            self._db = sqlite3.connect(
                path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            on_failure.callback(self._db.close)
            self._db.row_factory = sqlite3.Row
            if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{path} is not a study's database. Restore it from a copy.")
            check_format(_format(self._db), FORMAT, str(path))
            self._db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
            )
            on_failure.pop_all()

    def upgrade(self, completion_code: str | None, *, in_memory: bool) -> None:
        """Bring an older file to today's format, or a copy of it if it must stay as it is.

        Format 1 did not record which code a rater saw, so it is taken to be the one now in force.
        """
        with self.reading() as db:
            if _format(db) == FORMAT:
                return
            if in_memory:
                copy = sqlite3.connect(":memory:", isolation_level=None)
                copy.row_factory = sqlite3.Row
                db.backup(copy)
        if in_memory:
            self.close()
            self._db = copy
        with self.writing() as db:
            db.execute("CREATE TABLE barred (digest BLOB PRIMARY KEY) WITHOUT ROWID")
            db.execute("ALTER TABLE raters ADD COLUMN shown_code TEXT")
            db.execute(
                "UPDATE raters SET shown_code = coalesce(?, code) "
                "WHERE state IN ('finished', 'excluded')",
                (completion_code,),
            )
            db.execute("PRAGMA user_version = 2")

    def reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """See the database as it stands at one moment."""
        return self._transaction("BEGIN")

    def writing(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """Make changes that are all on the disk when the block ends, or not made at all."""
        return self._transaction("BEGIN IMMEDIATE")

    def start_log(self) -> None:
        """Keep a write-ahead log, so that an export does not hold raters up."""
        with self._turn, _explained(self.path):
            self._db.execute("PRAGMA journal_mode = WAL")

    def stop_log(self) -> None:
        """Drop the log, so that the file opens from a read-only archive. A reader prevents it."""
        with self._turn, contextlib.suppress(sqlite3.OperationalError), self._not_waiting():
            self._db.execute("PRAGMA journal_mode = DELETE")

    def scrub(self) -> None:
        """Rewrite the file from its live rows and empty the log.

        ``secure_delete`` zeroes a deleted row, but not the copies that earlier page splits and
        the write-ahead log hold. While another program reads, each transaction tries the log again.
        """
        with self._turn, _explained(self.path):
            self._db.execute("VACUUM")
            self._empty_log()
            if self._log_holds_erased:
                logger.warning(
                    "Another program is reading %s. The bytes of erased answers stay in the "
                    "study's files until it has finished.",
                    self.path,
                )

    def close(self) -> None:
        """Close the connection."""
        with self._turn:
            self._db.close()

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._turn, _explained(self.path):
            if self._log_holds_erased:
                self._empty_log()
            with self._db:
                self._db.execute(begin)
                yield self._db

    def _empty_log(self) -> None:
        with self._not_waiting():
            busy, *_ = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        self._log_holds_erased = bool(busy)

    @contextlib.contextmanager
    def _not_waiting(self) -> Iterator[None]:
        """Every rater waits while this connection does, and another program may read for hours."""
        self._db.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS}")


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"Cannot use {path}: {error}. Check that the disk has room and that the folder can "
            "be written; restore a damaged file from a copy."
        ) from error
