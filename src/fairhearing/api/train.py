"""`train`: a moderator made from a user's own decisions."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.models.head_encoders import ENCODERS
from fairhearing.models.head_folder import read_head
from fairhearing.models.manifest import MANIFEST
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
    check_labels,
    open_table,
    seeded_keys,
    skip_reasons,
)
from fairhearing.tables.reservoir import Reservoir
from fairhearing.tables.values import NOT_AVAILABLE
from fairhearing.tables.weights import as_weights, weight_column
from fairhearing.training import finetune as finetuning
from fairhearing.training.baselines import MOSTLY, foreign_share
from fairhearing.training.finetune import Finetuned
from fairhearing.training.splits import as_parts, divide
from fairhearing.training.trained import Trained, beside_built_in, train_head
from fairhearing.training.tuning import Tuning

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
    weight: str | None = None,
    encoder: str | None = None,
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
    train, dev and test; rows that share a value of `group` stay in one part. `weight` names a
    column of how many comments each row stands for; one called `weight` is used unasked.

    `encoder` is `english` or `multilingual`; by default, the one that most comments need. An
    English model starts from what the panel has learnt, unless `from_scratch`. `finetune` names an
    encoder to fine-tune instead, on any number of classes, with `epochs`, `batch_size`,
    `learning_rate` and `folds`.
    """
    schedule = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    given: dict[str, Any] = {name: value for name, value in schedule.items() if value is not None}
    if finetune is None and (given or folds is not None):
        stray = option(next(iter(given), "folds"))
        raise InputError(f"{stray} belongs to {option('finetune')}. Add that, or leave it out.")
    for name, value in {"split": split, "encoder": encoder, "from_scratch": from_scratch}.items():
        if finetune is not None and value:
            raise InputError(f"{option('finetune')} takes no {option(name)}. Leave it out.")
    if encoder is not None and encoder not in ENCODERS:
        raise InputError(
            f"There is no encoder {encoder!r}. Choose {' or '.join(ENCODERS)}, or name a model of "
            f"the hub with {option('finetune')}."
        )
    tuning = Tuning(**given)

    table = open_table(source, encoding=encoding, sheet=sheet)
    named = {
        "label": label,
        "part": split,
        "group": group,
        "weight": weight or weight_column(table.columns),
    }
    columns = {"text": table.text_column(text)}
    columns |= {role: table.column(name) for role, name in named.items() if name}
    if columns["text"] == columns["label"]:
        raise InputError(
            f"The text and the label are the same column. Check {option('text')} and "
            f"{option('label')}."
        )
    rows, weight = _labelled_rows(table, columns, seed), columns.get("weight")
    if weight:
        weights = as_weights(rows["weight"].alias(weight))
        rows = rows.with_columns(weight=weights / weights.mean())
    if finetune is None or positive is not None:
        rows = rows.with_columns(label=_flags(rows["label"].alias(columns["label"]), positive))

    if finetune is not None:
        if positive is not None:
            rows = rows.with_columns(pl.col("label").cast(pl.Int8).cast(pl.String))
        folds = finetuning.FOLDS if folds is None else folds
        tuned = finetuning.finetune(rows, Path(out), finetune, tuning, folds=folds, seed=seed)
        return replace(tuned, weight=weight)
    if split:
        rows = rows.with_columns(part=as_parts(rows["part"].alias(columns["part"])))
    rows = divide(rows, seed)
    encoder = encoder or _encoder_for(rows["text"])
    borrows = encoder == "english" and not from_scratch
    start = [read_head(panel.FOLDER / name)[0] for name in panel.MEMBERS] if borrows else []
    folder = claim_folder(out, MANIFEST)
    trained = train_head(
        rows, folder, encoder=encoder, start=start, weight=weight, seed=seed, threads=threads
    )
    return beside_built_in(trained, rows)


def _encoder_for(texts: pl.Series) -> str:
    share = foreign_share(texts)
    encoder, other = ("multilingual", "english") if share > MOSTLY else ("english", "multilingual")
    if share >= WARNING_SHARE:
        logger.log(
            logging.INFO if share > MOSTLY else logging.WARNING,
            "About %.0f%% of the comments are not in English, and the model will rest on the %s "
            "encoder. For the other, add %s.",
            100 * share,
            encoder.replace("english", "English"),
            option("encoder", other),
        )
    return encoder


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
    check_labels([labels], positive=positive)
    return as_binary(labels, positive=positive)
