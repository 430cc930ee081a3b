"""From labelled rows to a stored head and its held-out figures."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing.agreement import Quality, binary_quality
from fairhearing.agreement.weighted_quality import weighted_quality
from fairhearing.models.head_encoders import ENCODERS, HeadEncoder
from fairhearing.models.head_folder import write_head
from fairhearing.models.heads import Head, head_scores
from fairhearing.results import Result
from fairhearing.training.baselines import Baseline, best_moderator, majority, weights_of
from fairhearing.training.head import Fitted, fit_head
from fairhearing.training.splits import PARTS
from fairhearing.training.states import encode

_FLAG, _LEAVE = "flag", "leave"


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
    majority: Baseline
    built_in: Baseline | None = None
    #: The column whose weights count in the fit and in the figures.
    weight: str | None = None
    #: `english` or `multilingual`.
    encoder: str = "english"


def train_head(
    rows: pl.DataFrame,
    folder: Path,
    *,
    encoder: str = "english",
    start: Sequence[Head] = (),
    weight: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Trained:
    """Fit a head to rows of `text`, `label`, `part` and optionally `weight`, and store it.

    Its detectors begin as those of the heads `start`, if any. Weights always count in the fit.
    They count in the figures too if they are a sample's, from the user's column `weight`.
    """
    fitted = _fit(rows.filter(pl.col("part") != "test"), ENCODERS[encoder], start, seed, threads)
    rows = rows if weight else rows.drop("weight", strict=False)
    test = rows.filter(part="test")
    scores = head_scores([fitted.head], test["text"].to_list(), threads)[:, 0]
    judged = (test["label"].to_numpy(), scores, fitted.threshold)
    quality = weighted_quality(*judged, test["weight"]) if weight else binary_quality(*judged)
    sizes = {part: rows.filter(part=part)["label"] for part in PARTS}
    parts = {part: PartSize(len(labels), int(labels.sum())) for part, labels in sizes.items()}
    always = majority(*_named(rows, "train"))
    result = Trained(folder, fitted.threshold, parts, quality, always, None, weight, encoder)
    summary = result.to_dict()
    del summary["test"]["calibration"]
    notes = {"seed": seed, "parts": summary["parts"], "test": summary["test"]}
    notes |= {"weight": weight} if weight else {}
    write_head(folder, fitted.head, fitted.threshold, notes)
    return result


def beside_built_in(trained: Trained, rows: pl.DataFrame) -> Trained:
    """The result, with the built-in model that does best on the dev part."""
    return replace(trained, built_in=best_moderator(*_named(rows, "dev"), _FLAG, _LEAVE))


def _named(rows: pl.DataFrame, part: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A part and the test part, with words for labels."""
    rows = rows.with_columns(label=pl.when("label").then(pl.lit(_FLAG)).otherwise(pl.lit(_LEAVE)))
    return rows.filter(part=part), rows.filter(part="test")


def _fit(
    rows: pl.DataFrame, encoder: HeadEncoder, start: Sequence[Head], seed: int, threads: int | None
) -> Fitted:
    train, dev = (np.flatnonzero((rows["part"] == part).to_numpy()) for part in ("train", "dev"))
    with tempfile.TemporaryDirectory(prefix="fairhearing-", ignore_cleanup_errors=True) as scratch:
        # Unnamed, so that the file is unmapped before Windows is asked to delete it.
        return fit_head(
            encode(encoder, rows["text"].to_list(), Path(scratch, "states"), threads),
            rows["label"].to_numpy(),
            train,
            dev,
            weights=weights_of(rows),
            start=start,
            seed=seed,
        )
