"""An open study: its design and its database, and the raters who come and go."""

import contextlib
import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from fairhearing.errors import InputError
from fairhearing.storage import as_path
from fairhearing.study import dealing
from fairhearing.study.database import Database
from fairhearing.study.design import Design, parse_design
from fairhearing.study.visit import Visit
from fairhearing.tables import read_text

DESIGN_FILE = "study.toml"
DATABASE_FILE = "study.db"
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # No digits: a spreadsheet reads 12E34567 as a number.


class UnknownRaterError(Exception):
    """The key opens nobody's batch."""


class BarredError(Exception):
    """This person got no place and withdrew, and may not try another group."""


@dataclass(frozen=True)
class Arrival:
    """The ids in a recruiting service's link."""

    participant: str | None = None
    session: str | None = None

    @property
    def key(self) -> str | None:
        """A secret made of both ids. The participant's id alone is none: many people know it."""
        if self.participant and self.session:
            return json.dumps([self.participant, self.session])
        return None


@dataclass(frozen=True)
class Study:
    """A study folder, open. A rater is known by a secret *key*, of which only a hash is kept."""

    folder: Path
    design: Design
    database: Database
    clock: Callable[[], float] = time.time

    @property
    def name(self) -> str:
        """A random name that no other study has."""
        with self.database.reading() as db:
            return str(db.execute("SELECT name FROM study").fetchone()[0])

    def prepare(self) -> None:
        """Get ready for raters, and complete any erasure that a crash cut short."""
        self.database.start_log()
        with self.database.writing() as db:
            dealing.stock_pool(db, self.design)
        self.database.scrub()

    def rest(self) -> None:
        """Leave the whole study in its one database file."""
        self.database.scrub()
        self.database.stop_log()

    def join(self, key: str, arrival: Arrival) -> bool:
        """Record a consent, once. False if the participant has begun in another browser."""
        with self.database.writing() as db:
            if _rater(db, key) is not None:
                return True
            _refuse_barred(db, key, arrival)
            if _has_begun(db, arrival):
                return _admit(db, key, arrival)
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
            db.execute(
                "INSERT INTO raters (pseudonym, participant, code, joined_at, seen_at) "
                "VALUES (?, ?, ?, ?, ?)",
                (f"r{secrets.token_hex(6)}", arrival.participant, code, self.clock(), self.clock()),
            )
            (rater,) = db.execute("SELECT last_insert_rowid()").fetchone()
            db.executemany(
                "INSERT INTO keys VALUES (?, ?)",
                ((_digest(each), rater) for each in (key, arrival.key) if each),
            )
            if not self.design.rater_questions:
                Visit(db, self.design, rater, self.clock()).describe({})
            return True

    def has_begun(self, key: str, arrival: Arrival) -> bool:
        """Whether this participant has consented before. Someone who is barred is refused."""
        with self.database.reading() as db:
            _refuse_barred(db, key, arrival)
            return _has_begun(db, arrival)

    def admit(self, key: str, arrival: Arrival) -> bool:
        """Let a new key open the batch that was begun with this very link, if one was."""
        with self.database.writing() as db:
            return _admit(db, key, arrival)

    @contextlib.contextmanager
    def visit(self, key: str) -> Iterator[Visit]:
        """Act as the key's rater. What they did is on the disk when the block ends."""
        with self.database.writing() as db:
            rater = _rater(db, key)
            if rater is None:
                raise UnknownRaterError
            yield Visit(db, self.design, rater, self.clock())

    def withdraw(self, key: str) -> bool:
        """Erase the key's rater and all that they said, or return False if there is none.

        Their items are dealt again. Of someone who got no place, hashes remain that bar a return.
        """
        with self.database.writing() as db:
            rater = _rater(db, key)
            if rater is None:
                return False
            visit = Visit(db, self.design, rater, self.clock())
            if visit.has_no_place:
                _bar(db, visit)
            db.execute("DELETE FROM raters WHERE id = ?", (rater,))
            db.execute("UPDATE study SET withdrawals = withdrawals + 1")
        self.database.scrub()
        return True


@contextlib.contextmanager
def open_study(path: str | PathLike[str], *, read_only: bool = False) -> Iterator[Study]:
    """Open a study by its folder, or by either file in it.

    A database of an older format is upgraded; with `read_only`, only a copy of it in memory is.
    """
    folder = as_path(path)
    if folder.name in (DESIGN_FILE, DATABASE_FILE):
        folder = folder.parent
    for name in (DESIGN_FILE, DATABASE_FILE):
        if not (folder / name).is_file():
            raise InputError(
                f"{folder} is not a study: it has no {name}. "
                "Make one with `fairhearing study init`."
            )
    source = folder / DESIGN_FILE
    design = parse_design(read_text(source), str(source))
    with contextlib.closing(Database(folder / DATABASE_FILE)) as database:
        with database.reading() as db:
            change = next(_changes_that_lose_answers(db, design), None)
        if change:
            raise InputError(
                f"{source} no longer fits the answers collected: {change}. "
                "Put it back, or start a new study."
            )
        database.upgrade(design.recruiting.completion_code, in_memory=read_only)
        yield Study(folder, design, database)


def _changes_that_lose_answers(db: sqlite3.Connection, design: Design) -> Iterator[str]:
    choices = {(ask.question.name, ask.about): ask.question.choices for ask in design.asks()}
    for question, about, answer in db.execute(
        "SELECT DISTINCT question, about, answer FROM answers"
    ):
        if (question, about) not in choices:
            yield f"the question {question!r}{f' about {about!r}' if about else ''} is gone"
        elif choices[question, about] and answer not in choices[question, about]:
            yield f"the option {answer!r} of {question!r} is gone"
    asked = {question.name for question in design.rater_questions}
    for profile_json, group in db.execute(
        "SELECT DISTINCT profile, group_name FROM raters WHERE profile IS NOT NULL"
    ):
        profile = json.loads(profile_json)
        yield from (f"the rater question {name!r} is gone" for name in profile.keys() - asked)
        if group is not None and design.group_of(profile) != group:
            yield f"the group {group!r} is gone"


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def _rater(db: sqlite3.Connection, key: str) -> int | None:
    row = db.execute("SELECT rater FROM keys WHERE digest = ?", (_digest(key),)).fetchone()
    return row[0] if row else None


def _participant_digest(db: sqlite3.Connection, participant: str) -> bytes:
    (study,) = db.execute("SELECT name FROM study").fetchone()
    return _digest(f"{study}/{participant}")


def _bar(db: sqlite3.Connection, visit: Visit) -> None:
    db.execute(
        "INSERT OR IGNORE INTO barred SELECT digest FROM keys WHERE rater = ?", (visit.rater,)
    )
    if visit.participant:
        db.execute("INSERT INTO barred VALUES (?)", (_participant_digest(db, visit.participant),))


def _refuse_barred(db: sqlite3.Connection, key: str, arrival: Arrival) -> None:
    digest = _participant_digest(db, arrival.participant) if arrival.participant else _digest(key)
    if db.execute("SELECT 1 FROM barred WHERE digest = ?", (digest,)).fetchone():
        raise BarredError


def _has_begun(db: sqlite3.Connection, arrival: Arrival) -> bool:
    found = db.execute("SELECT 1 FROM raters WHERE participant = ?", (arrival.participant,))
    return found.fetchone() is not None


def _admit(db: sqlite3.Connection, key: str, arrival: Arrival) -> bool:
    rater = _rater(db, arrival.key) if arrival.key else None
    if rater is not None:
        db.execute("INSERT INTO keys VALUES (?, ?)", (_digest(key), rater))
    return rater is not None
