"""Finding the files that a user means, in an order that every system gives alike."""

import glob
import mimetypes
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairhearing.errors import InputError
from fairhearing.storage import as_path
from fairhearing.tables.files import DAMAGE, File, Notes, damaged, members
from fairhearing.tables.formats.excel import is_workbook
from fairhearing.tables.limits import MAX_FILES, check_expansion

_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)")
_LOG_MARKER = re.compile(rb'\{"format": \d+\}\s*')
_NOT_COMMENTS = re.compile(r"(?i)(?:^|/)(?:readme|licen[cs]e)[^/]*$|\.(?:pdf|vcf|css|opus|webp)$")
_MEDIA = ("image/", "audio/", "video/", "font/")
_TYPES = mimetypes.MimeTypes()  # Python's own list, which no system's settings change


@dataclass(frozen=True, slots=True)
class Entry:
    """One of many files: a path, or a member of the archive at that path."""

    label: str
    path: str
    archive: zipfile.ZipFile | None = None
    member: str = ""
    is_named: bool = False

    @property
    def is_media(self) -> bool:
        """Whether its name alone shows that it holds no comments."""
        kind = _TYPES.guess_type(self.label)[0] or ""
        return not self.is_named and bool(
            kind.startswith(_MEDIA) or _NOT_COMMENTS.search(self.label)
        )

    @property
    def is_script(self) -> bool:
        """Whether it is JavaScript, as most of a Twitter archive is, and not the tweets."""
        is_tweets = re.search(r"tweets?(?:-part\d+)?\.js$", self.label)
        return self.label.endswith(".js") and not is_tweets and not self.is_named

    def open(self, notes: Notes) -> File:
        """The file. A member is unpacked to a temporary one."""
        if self.archive is None:
            return File(self.path, label=self.label, notes=notes)
        try:
            with self.archive.open(self.member) as stream:
                name = f"{self.path}/{self.member}"
                return File(name, stream=stream, label=self.label, notes=notes)
        except DAMAGE as error:
            raise damaged(self.path, "zip file", error) from None


def is_many(named: Sequence[str]) -> bool:
    """Whether these are several paths, a folder or a pattern."""
    return len(named) > 1 or as_path(named[0]).is_dir() or _is_pattern(named[0])


def _is_pattern(name: str) -> bool:
    return bool(re.search(r"[*?[]", name)) and not os.path.lexists(as_path(name))


def is_archive_of_many(file: File) -> bool:
    """Whether a file is a zip of several files, and no workbook."""
    if file.compression != "zip" or is_workbook(file):
        return False
    try:
        with zipfile.ZipFile(file.stored) as archive:
            return len(members(archive)) > 1
    except DAMAGE as error:
        raise damaged(file.name, "zip file", error) from None


def entries_of(source: File | Sequence[str]) -> list[Entry]:
    """The files in an archive, or at some paths. Each is labelled from the folder they share."""
    if isinstance(source, File):
        return list(_members(source, ""))
    paths: dict[str, str] = {}
    for path in (path for name in source for path in _paths(name)):
        paths.setdefault(os.path.realpath(path), path)
        if len(paths) > MAX_FILES:
            raise InputError(f"{source[0]} has more than the limit of {MAX_FILES:,} files.")
    tops = [Path(os.path.abspath(as_path(name))) for name in source]  # noqa: PTH100
    named = {str(as_path(name)) for name in source}
    entries: list[Entry] = []
    shared = os.path.commonpath(map(_folder, tops)) if len({t.anchor for t in tops}) == 1 else None
    for path in paths.values():
        label = Path(os.path.relpath(path, shared) if shared else path).as_posix()
        label = label.encode(errors="replace").decode()
        if path.lower().endswith(".zip") and is_archive_of_many(file := File(path)):
            entries += _members(file, f"{label}/")
        else:
            entries.append(Entry(label, path, is_named=path in named))
    return entries


def _folder(path: Path) -> Path:
    """The folder that a path is, or lies in, or in which a pattern starts."""
    return next(each for each in (path, *path.parents) if each.is_dir())


def _paths(name: str) -> Iterator[str]:
    path = as_path(name)
    if _is_pattern(name):
        matches = glob.glob(str(path), recursive=True)  # noqa: PTH207
        if not matches:
            raise InputError(f"{name} does not exist, and no file matches it. Check the path.")
        for match in sorted(matches, key=_naturally):
            above = Path(match).parents[: len(Path(match).parts) - len(_folder(path).parts)]
            if not any(map(_is_ours, above)):
                yield from _walk(Path(match))
    elif not path.is_dir():
        yield str(path)
    elif _is_ours(path):
        raise InputError(f"{name} is a folder that fairhearing made. Name the comments themselves.")
    else:
        yield from _walk(path)


def _walk(path: Path) -> Iterator[str]:
    """The files at or under a path, but for hidden ones, and the runs and logs kept beside them."""
    if path.is_file():
        yield str(path)
    elif path.is_dir() and not _is_ours(path):
        try:
            names = sorted((inner.name for inner in path.iterdir()), key=_naturally)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        for inner in (path / name for name in names if not _HIDDEN.search(name)):
            if not (inner.is_symlink() and inner.is_dir()):  # it may lead in a circle
                yield from _walk(inner)


def _is_ours(folder: Path) -> bool:
    """Whether a folder is a run or a server's log."""
    log = folder / "log.json"
    is_log = log.is_file() and log.stat().st_size < 100 and _LOG_MARKER.fullmatch(log.read_bytes())
    return bool(is_log) or (folder / "fairhearing-run").is_file()


def _members(file: File, prefix: str) -> Iterator[Entry]:
    archive = zipfile.ZipFile(file.stored)
    names = sorted((n for n in members(archive) if not _HIDDEN.search(n)), key=_naturally)
    unpacked = sum(member.file_size for member in archive.infolist())
    check_expansion(unpacked, file.stored.stat().st_size, file.name)
    return (Entry(prefix + name, file.name, archive, name) for name in names)


def _naturally(name: str) -> list[str]:
    """Sorts `page2` before `page10`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name]
