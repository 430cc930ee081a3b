"""Storing things: where they may go, writing them whole or not at all, and their versions."""

import errno
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fairhearing.errors import InputError

PathLike = str | os.PathLike[str]

_CURES = {
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EDQUOT: "Free some space, or write to another disk.",
    errno.EFBIG: "Write to another disk.",
    errno.EROFS: "Choose a folder that you can write to.",
    errno.EACCES: "Choose a folder that you can write to, and close the file if it is open.",
    errno.EPERM: "Choose a folder that you can write to.",
}
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}

logger = logging.getLogger(__name__)


def as_path(given: PathLike) -> Path:
    """`given`, with `~` as the home folder. Unlike in pathlib, `~$book.xlsx` is no error."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def check_format(found: object, supported: int, what: str) -> int:
    """Return a stored file's format version, or refuse one that this release cannot open."""
    if isinstance(found, bool) or not isinstance(found, int) or found < 1:
        raise InputError(
            f"{what} has no valid format version, so it is damaged or was not made by "
            "fairhearing. Restore it from a copy, or make it again."
        )
    if found > supported:
        raise InputError(
            f"{what} has format {found}, and this fairhearing reads up to format {supported}. "
            "Upgrade fairhearing to open it."
        )
    return found


def check_output(path: PathLike, *, inputs: Iterable[object] = ()) -> Path:
    """Refuse a destination that is an input or cannot be written. Call it before long work.

    `inputs` may hold paths and tables; anything else in it, such as a frame, is passed over.
    """
    target = as_path(path)
    if os.fspath(path) == "-":
        return target
    with _explained(target):
        _refuse_inputs(target, inputs)
        _require_writable(target)
    return target


def _refuse_inputs(target: Path, inputs: Iterable[object]) -> None:
    if target.exists() and any(path.exists() and target.samefile(path) for path in _paths(inputs)):
        raise InputError(f"{target} is an input, which is never overwritten. Choose a new name.")


def _paths(inputs: Iterable[object]) -> Iterator[Path]:
    for each in inputs:
        if isinstance(each, str | os.PathLike):
            yield as_path(each)
        elif isinstance(each, list):  # Strings in a list are comments.
            yield from (as_path(entry) for entry in each if isinstance(entry, os.PathLike))
        elif not hasattr(each, "shape"):  # A data frame's `path` would be a column.
            yield from filter(None, [getattr(each, "path", None), *getattr(each, "paths", ())])


def _require_writable(target: Path) -> None:
    if target.exists() and not target.is_file():
        kind = "a folder" if target.is_dir() else "not an ordinary file"
        raise InputError(f"{target} is {kind}. Name a file to write.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{target} is read-only. Choose a new name, or change its permissions.")
    folder = target.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder, suffix=".partial").close()


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"Cannot write {target}: part of its path is a file.") from None
    except OSError as error:
        if error.errno not in _CURES:
            raise
        cause = os.strerror(error.errno).lower()
        raise InputError(f"Cannot write {target}: {cause}. {_CURES[error.errno]}") from None


@contextmanager
def exclusively(lock_file: Path, doing: str) -> Iterator[None]:
    """Wait until no other command holds `lock_file`. The system frees a killed one's."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        logger.info("Waiting for another command that is %s.", doing)
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # Windows keeps an open file, and filelock removes it there.
            lock_file.unlink()
        lock.release()


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Give a temporary path to write, which replaces `path` only if the block succeeds."""
    target = as_path(path)
    real = target.resolve()
    # Named after the target, so that the next write clears away what a killed one left.
    stem = f".{hashlib.sha256(os.fsencode(real.name)).hexdigest()[:12]}"
    temporary = real.with_name(f"{stem}.partial")
    with _explained(target):
        _require_writable(target)
        with exclusively(real.with_name(f"{stem}.lock.partial"), f"writing {target}"):
            try:
                temporary.unlink(missing_ok=True)
                temporary.touch()
                yield temporary
                with temporary.open("r+b") as written:
                    os.fsync(written.fileno())
                if target.exists():
                    shutil.copymode(target, temporary)
                temporary.replace(real)
            finally:
                temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str, *, inputs: Iterable[object] = ()) -> None:
    """Write a UTF-8 file, whole or not at all."""
    _refuse_inputs(as_path(path), inputs)
    with whole_file(path) as temporary:
        temporary.write_bytes(text.encode(errors="replace"))


def claim_folder(path: PathLike, marker: str) -> Path:
    """Make a folder for results, or accept one that is empty or holds our file `marker`."""
    folder = as_path(path)
    with _explained(folder):
        if folder.is_file():
            raise InputError(f"{folder} is a file. Name a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in folder.iterdir() if entry.suffix != ".partial"}
        if names - _LEFT_BY_FILE_MANAGERS and marker not in names:
            raise InputError(
                f"{folder} holds files that this command did not make. Name a new or empty folder."
            )
        _require_writable(folder / marker)
    return folder
