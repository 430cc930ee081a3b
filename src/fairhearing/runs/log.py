"""The server's log: each comment with its scores, in one JSON Lines file a day.

A file describes itself. Whenever a server opens it, it first writes a line that lists its
moderators, so deleting an old day leaves nothing of that day behind.
"""

import hashlib
import json
import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, cast

import polars as pl

from fairhearing.errors import InputError
from fairhearing.moderators import Moderator, Spec, Traits
from fairhearing.moderators.local.column import ColumnModerator
from fairhearing.runs.manifest import StoredModerator
from fairhearing.storage import PathLike, as_path, check_format, claim_folder, write_text
from fairhearing.tables import Reader, Table

FORMAT = 1
MARKER = "log.json"

_DAYS = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].jsonl"
_HEADING = b'{"moderators":'
_ROWS_A_FRAME = 10_000
_TEXT_COLUMNS = ("time", "source", "id", "text", "parent_text", "language", "moderator")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LogEntry:
    """One comment, and what the server made of it."""

    #: The protocol or forum that sent it, and its id there, if it has one.
    source: str
    id: str | None
    text: str
    parent_text: str | None
    language: str
    #: The moderator that decided, and its verdict; None where there was none.
    moderator: str | None
    flagged: bool | None
    #: Each moderator's own score, before any calibration.
    scores: dict[str, float]
    time: datetime = field(default_factory=lambda: datetime.now(UTC))


class LogWriter:
    """Appends to a log, from one thread. Several servers may share the folder."""

    def __init__(self, folder: PathLike, days: int, moderators: Sequence[StoredModerator]) -> None:
        self.folder, self._days = claim_folder(folder, MARKER), days
        if (self.folder / MARKER).exists():
            _check_marker(self.folder)
        else:
            write_text(self.folder / MARKER, json.dumps({"format": FORMAT}) + "\n")
        self._revisions = {each.name: each.key for each in moderators}
        self._heading = [asdict(each) | {"revision": each.key} for each in moderators]
        self._headed: Path | None = None

    def write(self, entry: LogEntry) -> None:
        """Add a comment to the file of its day."""
        path = self.folder / f"{entry.time.date()}.jsonl"
        lines = _line(
            asdict(entry)
            | {"time": entry.time.isoformat(timespec="milliseconds")}
            | {"revisions": {name: self._revisions[name] for name in entry.scores}}
        )
        if path != self._headed or not path.exists():
            # The line break ends a line that a crash or a full disk left unfinished.
            lines = b"\n" * path.exists() + _line({"moderators": self._heading}) + lines
        self._headed = None
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(lines)
        self._headed = path

    def forget_old_days(self, today: date | None = None) -> None:
        """Keep the last `days` days, today among them."""
        first_kept = (today or datetime.now(UTC).date()) - timedelta(self._days - 1)
        for path in self.folder.glob(_DAYS):
            if path.stem < first_kept.isoformat():
                path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Log:
    """A log as it stood when it was opened."""

    #: `time`, `source`, `id`, `text`, `parent_text`, `language`, `moderator` and `flagged`, then
    #: `score.NAME` and `revision.NAME` for each moderator.
    table: Table
    #: Each moderator as it was last served, the live one first.
    served: list[StoredModerator]
    #: For each of `served`, a moderator of its name and threshold that reads its recorded scores.
    moderators: list[Moderator]


def is_log(source: object) -> bool:
    """Whether an input is a folder that a server logged to."""
    return isinstance(source, str | os.PathLike) and _marker(as_path(source)).keys() == {"format"}


def open_log(source: PathLike) -> Log:
    """Open a log, which a server may still be writing."""
    folder = as_path(source)
    _check_marker(folder)
    reader = _LogReader(folder)
    if not reader.rows:
        raise InputError(
            f"The log {folder} holds no comment yet. Those sent with doNotStore are never logged."
        )
    table = Table(
        reader,
        name=os.fspath(source),
        path=folder,
        fingerprint=reader.fingerprint,
    )
    recorded = [_recorded(each, sorted(reader.revisions[each.name])) for each in reader.served]
    return Log(table, reader.served, recorded)


def _recorded(served: StoredModerator, revisions: list[str]) -> Moderator:
    if len(revisions) > 1:
        logger.warning(
            "The moderator %s changed while this log was kept, so its scores are of %d revisions. "
            "The column revision.%s tells them apart.",
            served.name,
            len(revisions),
            served.name,
        )
    options = {"name": served.name, "threshold": repr(float(served.threshold))}
    moderator: Any = ColumnModerator(Spec("column", f"score.{served.name}", options))
    moderator.identity = {**moderator.identity, "revisions": revisions}
    moderator.traits = replace(
        served.traits,
        description=f"{served.traits.description} Its scores are those that the server logged.",
        remote=False,
        reads_text=False,
        reads_parent=False,
    )
    return cast(Moderator, moderator)


def _served(record: Mapping[str, Any]) -> StoredModerator:
    languages = record["traits"]["languages"]
    traits = Traits(**record["traits"] | {"languages": languages and tuple(languages)})
    return StoredModerator(record["name"], record["threshold"], record["identity"], traits)


class _LogReader(Reader):
    """Reads each file only as far as it went at first, so every pass gives the same rows."""

    def __init__(self, folder: Path) -> None:
        self._sizes = {path: path.stat().st_size for path in sorted(folder.glob(_DAYS))}
        self.rows = 0
        self.revisions: dict[str, set[str]] = defaultdict(set)
        served: dict[str, StoredModerator] = {}
        for line in self._lines():
            if not line.startswith(_HEADING):
                self.rows += 1
            elif heading := _parsed(line):
                latest = {}
                for each in heading["moderators"]:
                    self.revisions[each["name"]].add(each["revision"])
                    latest[each["name"]] = _served(each)
                served = latest | {name: served[name] for name in served if name not in latest}
        self.served = list(served.values())
        self._schema = {
            **dict.fromkeys(_TEXT_COLUMNS, pl.String),
            "flagged": pl.Boolean,
            **{f"score.{name}": pl.Float64 for name in served},
            **{f"revision.{name}": pl.String for name in served},
        }
        self.header = list(self._schema)

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows, oldest first."""
        rows = self._rows()
        while some := list(islice(rows, _ROWS_A_FRAME)):
            yield pl.from_dicts(some, {name: self._schema[name] for name in columns})

    def fingerprint(self) -> str:
        """A hash of the lines."""
        digest = hashlib.sha256()
        for line in self._lines():
            digest.update(line)
        return digest.hexdigest()

    def _rows(self) -> Iterator[dict[str, Any]]:
        damaged = 0
        for line in self._lines():
            if (row := _parsed(line)) is None:
                damaged += 1
            elif "text" in row:
                row |= {f"score.{name}": score for name, score in row.pop("scores").items()}
                row |= {f"revision.{name}": key for name, key in row.pop("revisions").items()}
                yield row
        if damaged:
            logger.warning("Lines of the log that were cut short, and are left out: %d.", damaged)

    def _lines(self) -> Iterator[bytes]:
        for path, left in self._sizes.items():
            with path.open("rb") as file:
                while line := file.readline(left):
                    left -= len(line)
                    if line.strip():
                        yield line


def _line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def _marker(folder: Path) -> dict[str, Any]:
    """Somebody's own `log.json` may be huge, so only its start is read."""
    if not (folder / MARKER).is_file():
        return {}
    with (folder / MARKER).open("rb") as file:
        return _parsed(file.read(100)) or {}


def _check_marker(folder: Path) -> None:
    check_format(_marker(folder).get("format"), FORMAT, f"The log {folder}")
