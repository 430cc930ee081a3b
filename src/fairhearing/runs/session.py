"""Taking a run folder for one audit: claiming it, locking it, and going on where it stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree

from filelock import FileLock, Timeout

from fairhearing.errors import InputError
from fairhearing.runs.folder import Run
from fairhearing.runs.intake import take_in
from fairhearing.runs.manifest import FILE_NAME, Manifest, Selection
from fairhearing.storage import claim_folder
from fairhearing.tables import Table

REPORT, SUMMARY = "report.html", "summary.json"

_MARKER = "fairhearing-run"
# All that depends on the input. Paid answers are kept by text, so they outlast it.
_FOLDERS = ("comments", "candidates", "scores", "derived")
_FILES = (FILE_NAME, REPORT, SUMMARY)


@contextmanager
def hold_run(
    folder: Path, table: Table, selection: Selection, *, replace: bool = False
) -> Iterator[Run]:
    """Lock the folder, and yield its run with the selected comments stored."""
    _refuse_input_inside(folder, table)
    claim_folder(folder, _MARKER)
    (folder / _MARKER).touch()
    # The system drops the lock with its process, so a killed run leaves nothing to clean up.
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another audit is working in {folder}. Wait for it, or choose another --out."
        ) from None
    try:
        yield Run(folder, _resume(folder, selection, replace) or _start(folder, table, selection))
    finally:
        lock.release()


def _resume(folder: Path, selection: Selection, replace: bool) -> Manifest | None:
    if replace or not (folder / FILE_NAME).exists():
        return None
    manifest = Manifest.read(folder)
    if difference := manifest.selection.difference(selection):
        raise InputError(
            f"{folder} holds an audit of {difference}. Choose another --out, or add --replace "
            "to start it afresh; answers from remote moderators are kept either way."
        )
    return manifest


def _start(folder: Path, table: Table, selection: Selection) -> Manifest:
    # The manifest goes first and returns last, so no moment pairs it with other comments.
    for name in _FILES:
        (folder / name).unlink(missing_ok=True)
    for name in _FOLDERS:
        if (folder / name).exists():
            rmtree(folder / name)
    manifest = take_in(table, selection, folder)
    manifest.write(folder)
    return manifest


def _refuse_input_inside(folder: Path, table: Table) -> None:
    owned = [(folder / name).resolve() for name in (*_FOLDERS, *_FILES)]
    if table.path and any(table.path.resolve().is_relative_to(path) for path in owned):
        raise InputError(
            f"{table.path} is a file of the run in {folder}, which the audit may rewrite. "
            "Choose another --out."
        )
