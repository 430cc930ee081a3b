"""Taking a run folder for one audit: claiming it, locking it, and going on where it stopped."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree

from filelock import FileLock, Timeout

from fairhearing.errors import InputError, option
from fairhearing.moderators import Moderator
from fairhearing.runs.folder import MARKER, REPLACEMENT, Run, is_run
from fairhearing.runs.intake import take_in
from fairhearing.runs.manifest import FILE_NAME, Manifest, Selection
from fairhearing.runs.shards import comments_path, is_sound
from fairhearing.storage import claim_folder
from fairhearing.tables import Table

REPORT, SUMMARY = "report.html", "summary.json"

# All that depends on the input. Paid answers are kept by text, so they outlast it.
_FOLDERS = ("comments", "scores", "candidates", "derived")
_FILES = (FILE_NAME, REPORT, SUMMARY)


@contextmanager
def hold_run(
    folder: Path, table: Table, selection: Selection, *, replace: bool = False
) -> Iterator[Run]:
    """Lock the folder, and yield its run with the selected comments stored.

    A run that is to replace another is made beside it, until `put_in_place`.
    """
    _refuse_input_inside(folder, table)
    claim_folder(folder, MARKER)
    (folder / MARKER).touch()
    with locked(folder):
        place, manifest = _resume(folder, selection, replace)
        yield Run(place, manifest or _start(place, table, selection), table)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands from scoring into a run. The system frees a killed one's lock."""
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another audit is working in {folder}. Wait for it, or choose another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def pinned_to_run(folder: Path, specs: Sequence[str | Moderator]) -> list[str | Moderator]:
    """`specs`, with built-in models at the revisions that the run in `folder`, if any, used."""
    if not (folder / FILE_NAME).is_file() or not is_run(folder):
        return list(specs)
    return Run(folder, Manifest.read(folder)).pinned(specs)


def put_in_place(run: Run) -> Run:
    """Let a scored replacement take the old run's place. If cut off, it can be done again."""
    if run.folder != run.home:
        # The manifest goes first and returns last, so no moment pairs it with other comments.
        _remove(run.home, (*_FILES, "candidates", "derived"))
        for name in (*_FOLDERS, FILE_NAME):
            if (run.folder / name).exists():
                _remove(run.home, [name])
                (run.folder / name).replace(run.home / name)
        rmtree(run.folder)
    return Run(run.home, run.manifest)


def _resume(folder: Path, selection: Selection, replace: bool) -> tuple[Path, Manifest | None]:
    """Where the run is made, and its manifest if an earlier audit began it."""
    beside = folder / REPLACEMENT
    if (beside / FILE_NAME).exists():
        begun = Run(beside, Manifest.read(beside))
        stored = (comments_path(beside, shard.index) for shard in begun.batches())
        if begun.moderators:
            put_in_place(begun)
        elif begun.manifest.selection == selection and all(map(is_sound, stored)):
            return beside, begun.manifest
    if not (folder / FILE_NAME).exists():
        return folder, None
    if replace:
        return beside, None
    manifest = Manifest.read(folder)
    if difference := manifest.selection.difference(selection):
        raise InputError(
            f"{folder} holds an audit of {difference}. Choose another {option('out')}, or add "
            f"{option('replace', True)} to start it afresh; answers from remote moderators are "
            "kept either way."
        )
    return folder, manifest


def _start(folder: Path, table: Table, selection: Selection) -> Manifest:
    _remove(folder, (*_FILES, *_FOLDERS))
    manifest = take_in(table, selection, folder)
    manifest.write(folder)
    return manifest


def _remove(folder: Path, names: Iterable[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _refuse_input_inside(folder: Path, table: Table) -> None:
    owned = [(folder / name).resolve() for name in (*_FOLDERS, *_FILES)]
    if table.path and any(table.path.resolve().is_relative_to(path) for path in owned):
        raise InputError(
            f"{table.path} is a file of the run in {folder}, which the audit may rewrite. "
            f"Choose another {option('out')}."
        )
