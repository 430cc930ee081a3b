"""`train`: a moderator made from a user's own decisions."""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.models.head_folder import read_head
from fairhearing.models.manifest import MANIFEST
from fairhearing.moderators import other_language_share
from fairhearing.moderators.labels import is_harmful, is_harmless
from fairhearing.moderators.languages import WARNING_SHARE
from fairhearing.moderators.local import panel
from fairhearing.storage import claim_folder
from fairhearing.tables import (
    Source,
    Table,
    as_binary,
    as_labels,
    as_text,
    open_table,
    seeded_keys,
    skip_reasons,
)
from fairhearing.tables.reservoir import Reservoir
from fairhearing.tables.values import NOT_AVAILABLE
from fairhearing.training import finetune as finetuning
from fairhearing.training.finetune import Finetuned
from fairhearing.training.splits import as_parts, divide
from fairhearing.training.trained import Trained, train_head

MOST_ROWS = 100_000

logger = logging.getLogger(__name__)


def train(
    source: Source,
    *,
    label: str,
    out: str | os.PathLike[str],
    text: str | None = None,
    positive: str | None = None,
    split: str | None = None,
    group: str | None = None,
    from_scratch: bool = False,
    finetune: str | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Trained | Finetuned:
    """Train a moderator on the column `label`, store it in `out`, and measure it on held-out rows.

    `positive` names the labels to flag where they are not yes and no. `split` is a column of
    train, dev and test; rows that share a value of `group` stay in one part. The model starts from
    what the panel has learnt, unless `from_scratch`. `finetune` names an encoder to fine-tune
    instead, on any number of classes, with `epochs`, `batch_size`, `learning_rate` and `folds`.
    """
    given = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    schedule: dict[str, Any] = {
        k: v for k, v in (given | {"folds": folds}).items() if v is not None
    }
    if schedule and finetune is None:
        raise InputError(
            f"{option(next(iter(schedule)))} belongs to {option('finetune')}. Add that, or leave "
            "it out."
        )
    if finetune is not None and (split or from_scratch):
        raise InputError(
            f"{option('finetune')} takes neither {option('split')} nor {option('from_scratch')}. "
            "Leave it out."
        )

    table = open_table(source, encoding=encoding, sheet=sheet)
    named = {"label": label, "part": split, "group": group}
    columns = {"text": table.text_column(text)}
    columns |= {role: table.column(name) for role, name in named.items() if name}
    if columns["text"] == columns["label"]:
        raise InputError(
            f"The text and the label are the same column. Check {option('text')} and "
            f"{option('label')}."
        )
    rows = _labelled_rows(table, columns, seed)
    if finetune is None or positive is not None:
        rows = rows.with_columns(label=_flags(rows["label"].alias(columns["label"]), positive))

    if finetune is not None:
        labels = rows["label"].cast(pl.Int8) if positive is not None else rows["label"]
        return finetuning.finetune(
            rows["text"].to_list(),
            labels.cast(pl.String).to_list(),
            claim_folder(out, MANIFEST),
            model=finetune,
            groups=rows["group"].to_list() if group else None,
            seed=seed,
            **schedule,
        )
    if split:
        rows = rows.with_columns(part=as_parts(rows["part"].alias(columns["part"])))
    return _train_head(divide(rows, seed), Path(out), from_scratch, seed, threads)


def _train_head(
    rows: pl.DataFrame, out: Path, from_scratch: bool, seed: int, threads: int | None
) -> Trained:
    if (share := other_language_share(rows["text"]).value) and share >= WARNING_SHARE:
        logger.warning(
            "About %.0f%% of the comments are not in English, which is all that the encoder reads. "
            "%s with a multilingual model may do better.",
            100 * share,
            option("finetune"),
        )
    start = [] if from_scratch else [read_head(panel.FOLDER / name)[0] for name in panel.MEMBERS]
    return train_head(rows, claim_folder(out, MANIFEST), start=start, seed=seed, threads=threads)


def _labelled_rows(table: Table, columns: dict[str, str], seed: int) -> pl.DataFrame:
    """The rows with a comment and a label, or a seeded sample of `MOST_ROWS` of them."""
    kept, read, usable = Reservoir(MOST_ROWS), 0, 0
    for batch in table.batches(list(dict.fromkeys(columns.values()))):
        rows = pl.DataFrame({role: as_text(batch[name]) for role, name in columns.items()})
        rows = rows.with_columns(
            label=as_labels(rows["label"], missing=NOT_AVAILABLE),
            row=np.arange(read, read + len(batch), dtype=np.int64),
        ).filter(skip_reasons(rows["text"]).is_null(), pl.col("label").is_not_null())
        read, usable = read + len(batch), usable + len(rows)
        kept.add(rows, seeded_keys(rows["row"].to_numpy(), seed))
    if not usable:
        raise InputError(
            f"No row of {table.name} has both a comment and a label. Check {option('text')} and "
            f"{option('label')}."
        )
    if usable < read:
        logger.info(
            "Left out %s of %s rows, for want of a comment or a label.",
            f"{read - usable:,}",
            f"{read:,}",
        )
    if usable > MOST_ROWS:
        logger.info("Using a random %s of the %s labelled rows.", f"{MOST_ROWS:,}", f"{usable:,}")
    return kept.rows().sort("row").drop("row")


def _flags(labels: pl.Series, positive: str | None) -> pl.Series:
    """Whether each label is one to flag. Names such as toxic and ok tell by themselves."""
    names = labels.unique().sort().to_list()
    if positive is None and all(is_harmful(name) or is_harmless(name) for name in names):
        harmful = [name for name in names if is_harmful(name)]
        logger.info(
            "Learning to flag: %s. %s chooses other labels.", ", ".join(harmful), option("positive")
        )
        return labels.is_in(harmful)
    return as_binary(labels, positive=positive)
