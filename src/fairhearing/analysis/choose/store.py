"""`choose/labels.sqlite` in a run folder: every round with its chances, and every answer.

Texts are known by their digests and not by their rows, so the labels outlast a new audit.
"""

import contextlib
import re
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairhearing.analysis.choose.constraint import Constraint
from fairhearing.analysis.choose.rounds import Round
from fairhearing.errors import InputError
from fairhearing.storage import check_format, whole_file

FORMAT = 1
FOLDER = "choose"
#: An item names its round and its text, in a form that no spreadsheet takes for a number.
ITEM = re.compile(r"r\d+-[0-9a-f]{12}")
#: A comment, and the one that it answers.
Shown = tuple[str, str | None]

_ANSWERS = {True: "yes", False: "no", None: "skip"}
_LABELS = {answer: label for label, answer in _ANSWERS.items()}
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    budget REAL,
    precision REAL,
    on_page INTEGER NOT NULL,  -- true until its page is stopped in good order
    keys BLOB NOT NULL,        -- little-endian uint64, ascending
    chances BLOB NOT NULL      -- little-endian float64, one a key
);
CREATE TABLE questions (
    place INTEGER PRIMARY KEY,
    item TEXT NOT NULL UNIQUE,
    round INTEGER NOT NULL REFERENCES rounds,
    key TEXT NOT NULL,         -- hexadecimal
    text TEXT NOT NULL,
    parent TEXT,
    answer TEXT CHECK (answer IN ('yes', 'no', 'skip'))
);
"""


@dataclass(frozen=True)
class Prompt:
    """A comment that was asked about. `answer` is yes, no, skip, or None until there is one."""

    item: str
    text: str
    parent: str | None
    answer: str | None


class LabelStore:
    """The labels of one run folder. Each change is on the disk when its method returns."""

    def __init__(self, run_folder: Path) -> None:
        self.path = run_folder / FOLDER / "labels.sqlite"

    def rounds(self, unsaved: Mapping[str, bool | None] | None = None) -> list[Round]:
        """Every round, with the stored answers and over them `unsaved` ones, by item."""
        with self._transaction() as db:
            drawn = db.execute("SELECT number, keys, chances FROM rounds ORDER BY 1").fetchall()
            asked = db.execute("SELECT round, item, key, answer FROM questions ORDER BY place")
            questions = [
                (number, item, int(key, 16), answer) for number, item, key, answer in asked
            ]
        labels = {item: _LABELS[answer] for _, item, _, answer in questions if answer}
        labels.update(unsaved or {})
        rounds = []
        for number, keys, chances in drawn:
            own = {item: key for its_round, item, key, _ in questions if its_round == number}
            answers = {key: labels[item] for item, key in own.items() if item in labels}
            arrays = np.frombuffer(keys, "<u8"), np.frombuffer(chances, "<f8")
            rounds.append(Round(*arrays, list(own.values()), answers))
        return rounds

    def prompts(self, number: int | None = None) -> list[Prompt]:
        """The questions of one round, or of all, in the order in which they are asked."""
        query = "SELECT item, text, parent, answer FROM questions WHERE round = coalesce(?, round)"
        with self._transaction() as db:
            return [Prompt(*row) for row in db.execute(f"{query} ORDER BY place", [number])]

    def last_constraint(self) -> Constraint | None:
        """What the latest round was drawn for."""
        with self._transaction() as db:
            found = db.execute("SELECT budget, precision FROM rounds ORDER BY number DESC")
            return next((Constraint(*row) for row in found), None)

    def round_on_page(self) -> int | None:
        """The round whose page was cut off, if there is one."""
        with self._transaction() as db:
            number: int | None = db.execute(
                "SELECT max(number) FROM rounds WHERE on_page"
            ).fetchone()[0]
        return number

    def add_round(self, drawn: Round, shown: Mapping[int, Shown], constraint: Constraint) -> int:
        """Store a round, with what to show for each key, and return its number.

        Drawing the same questions again, with none answered, gives the same round.
        """
        if not self.path.exists():
            with whole_file(self.path) as new, contextlib.closing(sqlite3.connect(new)) as db:
                db.executescript(_SCHEMA)
        earlier = self.rounds()
        twins = (n for n, each in enumerate(earlier, start=1) if _is_repeated(each, drawn))
        number = next(twins, len(earlier) + 1)
        arrays = drawn.keys.astype("<u8").tobytes(), drawn.chances.astype("<f8").tobytes()
        with self._transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, 0, ?, ?)",
                [number, constraint.budget, constraint.precision, *arrays],
            )
            db.executemany(
                "INSERT OR IGNORE INTO questions (item, round, key, text, parent) "
                "VALUES (?, ?, ?, ?, ?)",
                (
                    (f"r{number}-{key >> 16:012x}", number, f"{key:016x}", *shown[key])
                    for key in drawn.asked
                ),
            )
        return number

    def set_on_page(self, number: int, on_page: bool) -> None:
        """Record that a round's page was opened, or that it was stopped in good order."""
        with self._transaction() as db:
            db.execute("UPDATE rounds SET on_page = ? WHERE number = ?", [on_page, number])

    def save(self, labels: Mapping[str, bool | None]) -> None:
        """Store answers by item. None is a skip."""
        with self._transaction() as db:
            answers = ((_ANSWERS[label], item) for item, label in labels.items())
            db.executemany("UPDATE questions SET answer = ? WHERE item = ?", answers)

    def undo(self, item: str) -> None:
        """Take an answer back."""
        with self._transaction() as db:
            db.execute("UPDATE questions SET answer = NULL WHERE item = ?", [item])

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A folder in which nothing was asked reads as an empty store, and gains no file."""
        exists = self.path.exists()
        try:
            with contextlib.closing(sqlite3.connect(self.path if exists else ":memory:")) as db:
                if not exists:
                    db.executescript(_SCHEMA)
                with db:
                    db.execute("BEGIN")
                    version = db.execute("PRAGMA user_version").fetchone()[0]
                    check_format(version, FORMAT, str(self.path))
                    yield db
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"Cannot use {self.path}: {error}. Check that the disk has room and that the "
                "folder can be written; restore a damaged file from a copy."
            ) from error


def _is_repeated(earlier: Round, drawn: Round) -> bool:
    return not earlier.answers and list(earlier.asked) == list(drawn.asked)
