"""Reading many files as one table, with one of them open at a time."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fairhearing.errors import InputError
from fairhearing.storage import as_path
from fairhearing.tables.exports.reading import Remarks
from fairhearing.tables.files import File, NoTableError, Notes
from fairhearing.tables.formats.detection import reader_of
from fairhearing.tables.formats.excel import ExcelReader
from fairhearing.tables.formats.lines import LineReader
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.limits import MIB
from fairhearing.tables.many.gathering import Entry
from fairhearing.tables.names import distinct, fold, quoted, text_candidates, text_rank
from fairhearing.tables.values import as_text

logger = logging.getLogger(__name__)

_FILE = "file"
_ROWS_A_FRAME, _PIECES_A_FRAME = 5000, 100
_WORTH_KEEPING = 4 * MIB  # finding the fields of a larger file again would take a while

Columns = tuple[tuple[str, pl.DataType], ...]


@dataclass(frozen=True, slots=True)
class _Member:
    """What a first look at a file found."""

    entry: Entry
    columns: Columns
    text: str | None
    rank: int
    rows: int
    kept: tuple[File, Reader] | None


# Files of the best rank are read: beside tables of comments, a list of users is no comments, and
# beside any table, a text file is a note, unless the user named it.
_COMMENTS, _OTHER_TABLE, _PROSE = range(3)


class ManyReader(Reader):
    """Gives the rows of each file in turn, under all the files' columns and a column `file`."""

    def __init__(
        self,
        entries: Sequence[Entry],
        named: Sequence[str],
        encoding: str | None,
        sheet: str | int | None,
    ) -> None:
        self._encoding, self._sheet = encoding, sheet
        self._notes = Notes()
        self._layouts: dict[Columns, Columns] = {}
        self._remarks: defaultdict[int, Remarks] = defaultdict(Remarks)
        self._refusal = ""
        self.name = named[0] if len(named) == 1 else f"{Path(named[0]).name} and the rest"
        self.path = as_path(named[0]) if len(named) == 1 and named != ["-"] else None
        self._members = self._choose(entries)
        self.paths = list(map(Path, dict.fromkeys(each.entry.path for each in self._members)))
        self.rows = sum(member.rows for member in self._members)
        self._join()

    def _choose(self, entries: Sequence[Entry]) -> list[_Member]:
        likely = (entry for entry in entries if not entry.is_media and not entry.is_script)
        found = [member for entry in likely if (member := self._look_at(entry))]
        if not found:
            raise InputError(f"{self.name} holds no file of comments.{self._refusal}")
        best = min(member.rank for member in found)
        self.remarks = self._remarks[best]
        chosen = [member for member in found if member.rank == best]
        read = {member.entry.label for member in chosen}
        if passed := [e.label for e in entries if e.label not in read and not e.is_media]:
            logger.warning(
                "%s: reading %s of %s files. No comments were found in %s.",
                *(self.name, f"{len(chosen):,}", f"{len(entries):,}", quoted(passed)),
            )
        return chosen

    def _look_at(self, entry: Entry) -> _Member | None:
        file = entry.open(self._notes)
        try:
            reader = reader_of(file, self._encoding, self._sheet)
        except NoTableError as error:
            self._refusal = self._refusal or f" {error}"
            return None
        names = distinct(reader.header)
        columns = tuple((name, reader.types.get(name, pl.String())) for name in names)
        texts = [name for name in text_candidates(names) if not _is_count(reader, name)]
        is_prose = isinstance(reader, LineReader) and reader.is_prose and not entry.is_named
        rank = _PROSE if is_prose else _COMMENTS if texts else _OTHER_TABLE
        self._remarks[rank].add(reader.remarks)
        is_pipe = file.path is None and entry.archive is None
        is_large = file.estimated_size > _WORTH_KEEPING and not isinstance(reader, ExcelReader)
        return _Member(
            entry,
            self._layouts.setdefault(columns, columns),
            texts[0] if len(texts) == 1 else None,
            rank,
            reader.rows,
            (file, reader) if is_pipe or is_large else None,
        )

    def _join(self) -> None:
        """Give each file's columns their names and types in the whole."""
        texts = {fold(member.text) for member in self._members if member.text}
        spellings: dict[str, str] = {}
        types: dict[str, pl.DataType] = {}
        self._sources: dict[Columns, dict[str, str]] = {}
        for member in self._members:
            if member.columns in self._sources:
                continue
            sources = self._sources[member.columns] = {}
            for own, kind in member.columns:
                name = "text" if own == member.text and len(texts) > 1 else own
                name = f"{own}_input" if fold(own) == _FILE else name
                name = spellings.setdefault(fold(name), name)
                name = distinct([*sources, name])[-1]
                sources[name] = own
                types[name] = kind if types.get(name, kind) == kind else pl.String()
                if own == member.text:
                    self.text_column = name
        self.types = types | {_FILE: pl.String()}
        self.header = list(self.types)

    def _open(self, member: _Member) -> Reader:
        if member.kept:
            return member.kept[1]
        return reader_of(member.entry.open(self._notes), self._encoding, self._sheet)

    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The rows of all the files. Those of small ones are joined, to be quicker to work on."""
        held: list[pl.DataFrame] = []
        for member in self._members:
            sources = self._sources[member.columns]
            own = [sources[name] for name in columns if name in sources]
            for frame in self._open(member).frames(own or [member.columns[0][0]]):
                held.append(self._fitted(frame, member, columns))
                if len(held) == _PIECES_A_FRAME or frame.height >= _ROWS_A_FRAME:
                    yield pl.concat(held, rechunk=True)
                    held = []
        yield pl.concat([pl.DataFrame(schema={c: self.types[c] for c in columns}), *held])

    def _fitted(self, frame: pl.DataFrame, member: _Member, columns: Sequence[str]) -> pl.DataFrame:
        sources = self._sources[member.columns]
        fitted = []
        for name in columns:
            if name in sources:
                series = frame[sources[name]].alias(name)
                fitted.append(series if series.dtype == self.types[name] else as_text(series))
            else:
                value = member.entry.label if name == _FILE else None
                fitted.append(
                    pl.Series(name, [value], self.types[name]).new_from_index(0, len(frame))
                )
        return pl.DataFrame(fitted)

    def fingerprint(self) -> str:
        """A hash of the labels and the bytes of the files that are read."""
        digest = hashlib.sha256()
        for member in self._members:
            file = member.kept[0] if member.kept else member.entry.open(self._notes)
            digest.update(f"{member.entry.label}\0{file.fingerprint()}".encode())
        return digest.hexdigest()


def _is_count(reader: Reader, column: str) -> bool:
    """Whether a column such as `comments` only counts them, as in a table of posts."""
    if (text_rank(column) or 0) < 2:
        return False
    cells = next((frame.to_series() for frame in reader.frames([column]) if frame.height), None)
    return cells is not None and as_text(cells).str.contains(r"^\d+$").all()
