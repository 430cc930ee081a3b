"""The run that `choose` works on: a folder as it is, or comments that are audited first."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from fairhearing.analysis.audit.slices import LANGUAGE, by_column
from fairhearing.analysis.choose.languages import LanguageMix
from fairhearing.analysis.choose.pool import ShardColumn
from fairhearing.api.audit import audit
from fairhearing.errors import InputError, option
from fairhearing.models.toxicity import SIZES, toxicity_release
from fairhearing.moderators import Traits
from fairhearing.moderators.languages import WARNING_SHARE
from fairhearing.moderators.loading import Specs, as_specs, load_moderators, require_cells
from fairhearing.runs import SUMMARY, Run, Shard, add_moderators, is_run, open_run
from fairhearing.runs.log import is_log, open_log
from fairhearing.runs.manifest import FILE_NAME, Manifest, Selection
from fairhearing.storage import as_path
from fairhearing.tables import Source, Table, as_text, open_table
from fairhearing.tables.names import fold
from fairhearing.text.languages import ENGLISH

logger = logging.getLogger(__name__)

#: A sample of this many comments sets a threshold for 3% to within about a quarter of a point.
_AMPLE = 20_000
_LENGTHS = pl.Series(["up to 80 characters", "81 to 300 characters", "over 300 characters"])


@dataclass(frozen=True)
class Audited:
    """A run, with what its audit tells of how the user wants it looked at."""

    run: Run
    #: What to pool beside each comment; and the titles of those among them that are slices.
    columns: dict[str, ShardColumn]
    slices: dict[str, str]
    recalls: bool
    caveats: list[str]


def open_audited(
    source: Source,
    *,
    run: str | PathLike[str] | None,
    moderators: Specs | None,
    columns: Sequence[str],
    by: Sequence[str],
    reading: Mapping[str, Any],
    auditing: Mapping[str, Any],
) -> Audited:
    """Open a run and add any `moderators`, or audit anything else. It must have the `columns`."""
    if isinstance(source, str | PathLike) and is_run(as_path(source)):
        unused = {"run": run, "sample": auditing["sample"]}
        if name := next((name for name, value in unused.items() if value), None):
            raise InputError(f"{source} is audited already, so {option(name)} has no use here.")
        stored = open_run(source)
        if specs := as_specs(moderators):
            added = load_moderators(stored.pinned(specs), threads=auditing["threads"])
            require_cells(added, stored.cells)
            stored = add_moderators(stored, added)
        return _with_slices(stored, by)

    log = open_log(source) if isinstance(source, str | PathLike) and is_log(source) else None
    table = log.table if log else open_table(source, **reading)
    for name in columns:
        table.column(name)
    folder = _folder_for(table, run)
    logger.info("The audit and your labels are kept in %s.", folder)
    if not (log or auditing["sample"]) and (table.estimated_rows or 0) > 2 * _AMPLE:
        logger.info("Scoring it all takes long, and %s is enough.", option("sample", _AMPLE))
    candidates = log.moderators if log else fit_to_serve(_languages(table, auditing["text"]))
    done = audit(
        table,
        out=folder,
        moderators=[*candidates, *as_specs(moderators)],
        by=by,
        replace=_is_outdated(folder, table, auditing["text"], auditing["sample"]),
        **auditing,
    )
    return _with_slices(done.run, by)


def fit_to_serve(languages: LanguageMix) -> list[str]:
    """Every toxicity model that ships, and `acts:small`, as far as the languages call for them."""
    english: list[str] = []
    wider: list[str] = []
    for size in SIZES:
        kind = english if toxicity_release(size).languages == (ENGLISH,) else wider
        kind.append(f"toxicity,model={size},name=toxicity-{size}")
    english.append("acts:small,name=acts-small")
    if not languages.is_mostly_english:
        return wider or english
    foreign = languages.unread(Traits(languages=(ENGLISH,))).value or 0
    return english + wider if foreign >= WARNING_SHARE else english


def _languages(table: Table, text: str | None) -> LanguageMix:
    """Judging by the first batch, since the candidates must be known before the file is read."""
    column = table.text_column(text)
    first = next(iter(table.batches([column])), pl.DataFrame({column: []}))
    return LanguageMix.of(as_text(first[column]).drop_nulls().shuffle(seed=0))


def _folder_for(table: Table, given: str | PathLike[str] | None) -> Path:
    if given is not None:
        return as_path(given)
    if table.path is None:
        raise InputError(f"Name a folder for the audit and the labels, with {option('run')}.")
    return Path(f"{table.path.resolve().name.partition('.')[0]}-run")


def _is_outdated(folder: Path, table: Table, text: str | None, sample: int | None) -> bool:
    """Whether the folder holds an audit of this input as it was earlier, as of a growing log."""
    if not (folder / FILE_NAME).is_file():
        return False
    manifest = Manifest.read(folder)
    wanted = Selection(table.fingerprint(), table.text_column(text), sample, 0 if sample else None)
    if not (difference := manifest.selection.difference(wanted)):
        return False
    if table.path is None or manifest.input != table.path.name:
        raise InputError(
            f"{folder} holds an audit of {difference}. Name another folder with {option('run')}."
        )
    return True


def _with_slices(run: Run, by: Sequence[str]) -> Audited:
    """Slices and recalls are as in the audit, unless the user names other columns."""
    path = run.folder / SUMMARY
    summary = json.loads(path.read_bytes()) if path.is_file() else {}
    audited_by = dict.fromkeys(each["by"] for each in summary.get("slices", []))
    names = by or [name for name in audited_by if name in run.columns or fold(name) == LANGUAGE]
    slicers = {each.by: each.names for each in (by_column(run, name) for name in names)}
    slicers.setdefault("length", _by_length)
    places = {f"slice {place}": title for place, title in enumerate(slicers)}
    columns: dict[str, ShardColumn] = {
        "id": lambda shard: shard.ids,
        "parent_id": lambda shard: shard.parent_ids,
        "parent_text": _parent_texts,
        **{place: slicers[title] for place, title in places.items()},
    }
    caveats = []
    if weight := summary.get("weight"):
        caveats.append(
            f"The rows are a sample with weights in the column {weight!r}, which are not used "
            "here, so budgets and figures are about these rows alone. For all the comments, choose "
            f"on the run that they came from, and give their labels with {option('labels')}."
        )
    return Audited(run, columns, places, summary.get("speech") is not None, caveats)


def _by_length(shard: Shard) -> pl.Series:
    lengths = shard.texts.str.len_chars()
    return _LENGTHS.gather((lengths > 80).cast(pl.UInt32) + (lengths > 300))


def _parent_texts(shard: Shard) -> pl.Series:
    """A server's log holds each parent's text, where an export holds its id."""
    if "parent_text" in shard.run.columns:
        return as_text(shard.select(["parent_text"]).to_series())
    return pl.repeat(None, len(shard), dtype=pl.String, eager=True)
