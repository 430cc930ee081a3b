"""A file's bytes, decompressed, as often as they are asked for."""

import bz2
import gzip
import hashlib
import logging
import lzma
import os
import shutil
import sqlite3
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO

import zstandard

from fairhearing.errors import InputError
from fairhearing.storage import as_path
from fairhearing.tables.limits import MAX_EXPANSION, MIB, check_expansion
from fairhearing.tables.names import shown
from fairhearing.tables.values import cell_text

logger = logging.getLogger(__name__)

CHUNK_BYTES = 4 * MIB

# zstd cannot cap what one call gives out, and expands up to 32,768 times; so it is fed in sips.
_ZSTD_SIP = 4096
_SAMPLE_BYTES = 16 * MIB
_REDDIT_WINDOW = 2**31
_SIGNATURES = {
    "gzip": (b"\x1f\x8b",),
    "zstd": (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"),
    "bzip2": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "xz": (b"\xfd7zXZ\x00",),
    "zip": (b"PK\x03\x04",),
}
DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zstandard.ZstdError,
    OSError,
    UnicodeDecodeError,  # a zip member's name
    RuntimeError,  # an encrypted or unsupported zip member
)


class NoTableError(InputError):
    """A file is empty or of another kind, so that among many files it can be passed over."""


class Notes:
    """What the files of one table share: the notices given, and values to look up by key."""

    def __init__(self) -> None:
        self.told: set[str] = set()

    @cached_property
    def _store(self) -> sqlite3.Connection:
        store = sqlite3.connect("", check_same_thread=False)  # on disk, since keys may be millions
        weakref.finalize(self, store.close)
        store.execute("CREATE TABLE notes (key PRIMARY KEY, value) WITHOUT ROWID")
        return store

    def remember(self, key: object, value: object) -> None:
        """Keep a JSON value, as text."""
        self._store.execute(
            "REPLACE INTO notes VALUES (?, ?)", (cell_text(key) or "", cell_text(value))
        )

    def recall(self, key: object) -> str | None:
        """The value last kept under `key`."""
        found = self._store.execute("SELECT value FROM notes WHERE key = ?", (cell_text(key),))
        return next((value for (value,) in found), None)


class File:
    """An input file. Standard input, pipes and streams are first copied, to be read twice.

    Among many files, `label` is its name in the column `file`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        stream: IO[bytes] | None = None,
        label: str = "",
        notes: Notes | None = None,
    ) -> None:
        self.name = os.fspath(source)
        self.path: Path | None = None
        self.label, self.notes = label, notes or Notes()
        if self.name == "-":
            self.name, stream = "standard input", sys.stdin.buffer
            if sys.stdin.isatty():
                raise InputError("Nothing is piped to standard input. Pipe a file in, or name it.")
        if stream is not None:
            self.stored = self._copy(stream)
            return
        path = as_path(source)
        try:
            if path.is_dir():
                raise InputError(f"{self.name} is a folder. Name a file inside it.")
            with path.open("rb") as stream:
                if path.is_file():
                    self.path = self.stored = path
                else:
                    self.stored = self._copy(stream)
        except FileNotFoundError:
            raise InputError(f"{self.name} does not exist. Check the file's path.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}.") from None

    def _copy(self, stream: IO[bytes]) -> Path:
        descriptor, name = tempfile.mkstemp(prefix="fairhearing-")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as copy:
            shutil.copyfileobj(stream, copy)
        return Path(name)

    def tell(self, notice: str, level: int = logging.INFO) -> None:
        """Say how the file is read: once, however often it or others like it are."""
        if notice not in self.notes.told:
            self.notes.told.add(notice)
            logger.log(level, "%s: %s", self.name, notice)

    @cached_property
    def signature(self) -> bytes:
        """The first bytes as they are stored."""
        with self.stored.open("rb") as stream:
            return stream.read(16)

    @cached_property
    def compression(self) -> str | None:
        """The name of the compression, told by the content."""
        return next((k for k, v in _SIGNATURES.items() if self.signature.startswith(v)), None)

    @cached_property
    def estimated_size(self) -> int:
        """The size once decompressed, judged by the start. Early damage is refused here."""
        size = self.stored.stat().st_size
        if self.compression is None:
            return size
        expanded = 0
        with self.stored.open("rb") as stream:
            for chunk in self._checked(stream):
                expanded += len(chunk)
                # Data that expands suspiciously is read on, until it ends or is refused.
                if _SAMPLE_BYTES < expanded < MAX_EXPANSION * stream.tell() // 10:
                    return expanded * size // stream.tell()
        return expanded

    def fingerprint(self) -> str:
        """A hash of the stored bytes."""
        with self.stored.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def chunks(self) -> Iterator[bytes]:
        """The decompressed content, a few megabytes at a time."""
        with self.stored.open("rb") as stream:
            yield from self._checked(stream) if self.compression else _read(stream)

    def _checked(self, stream: IO[bytes]) -> Iterator[bytes]:
        expanded = 0
        try:
            for chunk in self._decompressed(stream):
                expanded += len(chunk)
                check_expansion(expanded, stream.tell(), self.name)
                yield chunk
        except DAMAGE as error:
            raise damaged(self.name, f"{self.compression} file", error) from None

    def _decompressed(self, stream: IO[bytes]) -> Iterator[bytes]:
        match self.compression:
            case "zstd":
                return _read_zstd(stream)
            case "gzip":
                return _read(gzip.GzipFile(fileobj=stream))
            case "bzip2":
                return _read(bz2.BZ2File(stream))
            case "xz":
                return _read(lzma.LZMAFile(stream))
            case _:
                return _read(self._only_member(zipfile.ZipFile(stream)))

    def _only_member(self, archive: zipfile.ZipFile) -> IO[bytes]:
        names = members(archive)
        if len(names) != 1:
            raise NoTableError(f"{self.name} is an archive of {len(names)} files. Unpack it.")
        return archive.open(names[0])


def members(archive: zipfile.ZipFile) -> list[str]:
    """The files in an archive."""
    return [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]


def damaged(name: str, kind: str, error: BaseException) -> InputError:
    """The refusal of a file that its library cannot unpack."""
    return InputError(
        f"{name} is a damaged or truncated {kind} ({shown(error)}). Download or export it again."
    )


def _read(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def _read_zstd(stream: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, since the library's stream reader takes a truncated frame for the end."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=_REDDIT_WINDOW)
    frame = decompressor.decompressobj()
    pieces: list[bytes] = []
    size = 0
    while sip := stream.read(_ZSTD_SIP):
        while sip:
            if frame.eof:
                frame = decompressor.decompressobj()
            pieces.append(frame.decompress(sip))
            size += len(pieces[-1])
            sip = frame.unused_data
        if size >= CHUNK_BYTES:
            joined, pieces, size = b"".join(pieces), [], 0
            step = len(joined) // (len(joined) // CHUNK_BYTES) + 1
            yield from (joined[start : start + step] for start in range(0, len(joined), step))
    if not frame.eof:
        raise EOFError("it ends in the middle of a frame")
    if size:
        yield b"".join(pieces)
