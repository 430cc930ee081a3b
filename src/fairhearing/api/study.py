"""A rating study: make it, watch it, and export its answers."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from fairhearing.errors import InputError, option
from fairhearing.storage import as_path
from fairhearing.study.creation import create_study, read_items
from fairhearing.study.export import StudyExport, collect
from fairhearing.study.status import StudyStatus, measure
from fairhearing.study.store import DATABASE_FILE, DESIGN_FILE, open_study
from fairhearing.tables import Source, check_outputs, open_table, write_table


def init_study(
    source: Source,
    *,
    out: str | PathLike[str],
    template: str = "vicarious",
    text: str | None = None,
    item: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> StudyStatus:
    """Make the folder `out`, with a `study.toml` to edit and a database of the texts to rate.

    `template` is `vicarious` or `speech`. Items are named by the column `item`, by default one
    called item or id, or else by their row number. The other columns return in the export.
    """
    items = read_items(open_table(source, encoding=encoding, sheet=sheet), text, item)
    create_study(as_path(out), items, template)
    return study_status(out)


def study_status(folder: str | PathLike[str]) -> StudyStatus:
    """Say how far each group is from its quota. The study may be running."""
    with open_study(folder, read_only=True) as study:
        return measure(study)


def export_study(
    folder: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    raters_out: str | PathLike[str] | None = None,
    participant_ids: bool = False,
    keep_excluded: bool = False,
) -> StudyExport:
    """Collect the ratings, one row each, in the shape that `align` reads. The study may be running.

    `out` takes the ratings, and `raters_out` one row a rater. Both carry pseudonyms;
    `participant_ids` adds the recruiting service's ids to the raters alone. `keep_excluded` keeps
    the ratings of those who failed too many attention checks.
    """
    ratings_path, raters_path = (Path(path) if path else None for path in (out, raters_out))
    if participant_ids and ratings_path and not raters_path:
        raise InputError(
            f"Participant ids go in the raters' file. Name one with {option('raters_out')}."
        )
    with open_study(folder, read_only=True) as study:
        inputs = (study.folder / DESIGN_FILE, study.folder / DATABASE_FILE)
        check_outputs(tables={option("out"): out, option("raters_out"): raters_out}, inputs=inputs)
        export = collect(study, keep_excluded=keep_excluded, participant_ids=participant_ids)
    if ratings_path:
        write_table(export.ratings, ratings_path, inputs=inputs)
    if raters_path:
        write_table(export.raters, raters_path, inputs=inputs)
    return replace(export, out=ratings_path, raters_out=raters_path)
