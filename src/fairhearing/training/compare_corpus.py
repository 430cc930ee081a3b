"""A labelled corpus, cut into folds that keep related texts together."""

import logging
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.errors import InputError, option
from fairhearing.tables import Table, as_labels, as_text, seeded_keys, skip_reasons
from fairhearing.tables.names import shown
from fairhearing.training.folds import Rows, grouped_folds, related

logger = logging.getLogger(__name__)

MAX_ROWS = 200_000
MAX_CLASSES = 20


@dataclass(frozen=True)
class Corpus:
    """Texts with their labels. Those with one number in `groups` are in one of the `folds`."""

    texts: list[str]
    labels: NDArray[np.str_]
    groups: Rows
    #: For each fold, the rows to train on and the rows to test on.
    folds: list[tuple[Rows, Rows]]
    skipped: int


def read_corpus(
    table: Table,
    *,
    text: str | None,
    label: str,
    group: str | None,
    folds: int,
    sample: int | None,
    seed: int,
) -> Corpus:
    """Read the labelled rows, or about `sample` of them in whole groups, and cut the folds."""
    if folds < 2 or seed < 0 or (sample is not None and sample < 1):
        raise InputError("Give at least 2 folds, a sample of at least 1, and a seed of 0 or more.")
    columns = {"text": table.text_column(text), "label": table.column(label)}
    if group is not None:
        columns["group"] = table.column(group)
    if len(set(columns.values())) < len(columns):
        raise InputError("The texts, the labels and the groups must each have their own column.")
    frame = _read(table, columns)
    usable = frame.filter(skip_reasons(frame["text"]).is_null(), pl.col("label").is_not_null())
    if skipped := frame.height - usable.height:
        logger.warning("Left out %s of the rows, for want of a text or a label.", f"{skipped:,}")
    given = None if group is None else usable["group"].to_list()
    usable = usable.with_columns(group=related(usable["text"].to_list(), given))
    if sample is not None and sample < usable.height:
        keys = seeded_keys(usable["group"].to_numpy(), seed)
        usable = usable.filter(keys <= np.sort(keys)[sample - 1])
    labels, groups = usable["label"].to_list(), usable["group"].to_numpy()
    if not 2 <= len(set(labels)) <= MAX_CLASSES:
        raise InputError(
            f"A comparison needs from 2 to {MAX_CLASSES} different labels, and the column "
            f"{shown(columns['label'])} holds {len(set(labels)):,}. Name another with "
            f"{option('label')}."
        )
    cut = grouped_folds(labels, groups, folds, seed)
    return Corpus(usable["text"].to_list(), np.array(labels), groups, cut, skipped)


def _read(table: Table, columns: dict[str, str]) -> pl.DataFrame:
    frames = [pl.DataFrame(schema=dict.fromkeys(columns, pl.String))]
    for batch in table.batches(columns.values()):
        frames.append(pl.DataFrame({role: as_text(batch[name]) for role, name in columns.items()}))
        if sum(map(len, frames)) > MAX_ROWS:
            raise InputError(
                f"{table.name} has more than the limit of {MAX_ROWS:,} rows for a comparison. "
                "Save a sample of it, and compare on that."
            )
    frame = pl.concat(frames)
    return frame.with_columns(as_labels(frame[role]) for role in columns if role != "text")
