"""From labelled rows to a stored head and its held-out figures."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing.agreement import Quality, binary_quality
from fairhearing.models.head_folder import write_head
from fairhearing.models.heads import Head, head_scores
from fairhearing.results import Result
from fairhearing.training.head import Fitted, fit_head
from fairhearing.training.splits import PARTS
from fairhearing.training.states import encode


@dataclass(frozen=True)
class PartSize(Result):
    """How many comments a part holds, and how many of them are to be flagged."""

    comments: int
    flagged: int


@dataclass(frozen=True)
class Trained(Result):
    """A trained moderator. `test` is measured on comments that played no part in making it."""

    folder: Path
    threshold: float
    parts: dict[str, PartSize]
    test: Quality


def train_head(
    rows: pl.DataFrame,
    folder: Path,
    *,
    start: Sequence[Head] = (),
    seed: int = 0,
    threads: int | None = None,
) -> Trained:
    """Fit a head to rows of `text`, `label`, `part` and optionally `weight`, and store it.

    Its detectors begin as those of the heads `start`, if any.
    """
    fitted = _fit(rows.filter(pl.col("part") != "test"), start, seed, threads)
    test = rows.filter(part="test")
    scores = head_scores([fitted.head], test["text"].to_list(), threads)[:, 0]
    quality = binary_quality(test["label"].to_numpy(), scores, fitted.threshold)
    sizes = {part: rows.filter(part=part)["label"] for part in PARTS}
    parts = {part: PartSize(len(labels), int(labels.sum())) for part, labels in sizes.items()}
    result = Trained(folder, fitted.threshold, parts, quality)
    summary = result.to_dict()
    del summary["test"]["calibration"]
    notes = {"seed": seed, "parts": summary["parts"], "test": summary["test"]}
    write_head(folder, fitted.head, fitted.threshold, notes)
    return result


def _fit(rows: pl.DataFrame, start: Sequence[Head], seed: int, threads: int | None) -> Fitted:
    train, dev = (np.flatnonzero((rows["part"] == part).to_numpy()) for part in ("train", "dev"))
    weights = rows.get_column("weight", default=pl.ones(len(rows), eager=True))
    with tempfile.TemporaryDirectory(prefix="fairhearing-", ignore_cleanup_errors=True) as scratch:
        # Unnamed, so that the file is unmapped before Windows is asked to delete it.
        return fit_head(
            encode(rows["text"].to_list(), Path(scratch, "states"), threads=threads),
            rows["label"].to_numpy(),
            train,
            dev,
            weights=weights.cast(pl.Float32).to_numpy(),
            start=start,
            seed=seed,
        )
