"""The answers of remote services, each stored as it arrives, so that none is paid for twice."""

import json
import sqlite3
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from fairhearing.errors import InputError
from fairhearing.storage import check_format

FORMAT = 1
FILE = "answers.sqlite"


@dataclass(frozen=True)
class Answer:
    """What one call gave: every score in the reply by name, or why there is none."""

    scores: Mapping[str, float] = field(default_factory=dict)
    reason: str | None = None
    #: A failure that says nothing about the text, such as a timeout. It is never stored.
    transient: bool = False


class Ledger:
    """Answers by the hash of what was asked. It holds no text and no key.

    With no folder it is a temporary file, which lasts as long as this object.
    """

    def __init__(self, folder: Path | None) -> None:
        self._place = str(folder / FILE) if folder else ""
        self._lock = Lock()
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        with self._using():
            self._database = sqlite3.connect(
                self._place, timeout=30, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._database.close)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version:
                check_format(version, FORMAT, f"The store of answers {self._place}")
            # Each answer reaches the system at once, which outlives a killed process. Waiting for
            # the disk as well would cap the rate of calls, so that is done when the store closes.
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            if not version:
                self._database.executescript(
                    "BEGIN; CREATE TABLE IF NOT EXISTS answers "
                    "(question BLOB PRIMARY KEY, scores TEXT NOT NULL, reason TEXT) WITHOUT ROWID;"
                    f"PRAGMA user_version = {FORMAT}; COMMIT;"
                )

    def look_up(self, questions: Sequence[bytes]) -> dict[bytes, Answer]:
        """The stored answers among `questions`."""
        query = "SELECT scores, reason FROM answers WHERE question = ?"
        with self._using():
            rows = [(each, self._database.execute(query, [each]).fetchone()) for each in questions]
        return {each: Answer(json.loads(row[0]), row[1]) for each, row in rows if row}

    def store(self, question: bytes, answer: Answer) -> None:
        """Keep an answer. Once this returns, killing the process cannot lose it."""
        with self._using():
            self._database.execute(
                "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)",
                [question, json.dumps(answer.scores), answer.reason],
            )

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                raise InputError(
                    f"Cannot use the store of answers {self._place} ({error}). If the disk is full "
                    "or read-only, mend that and run the same command again; if the file is "
                    "damaged, restore it from a copy."
                ) from None
