"""Fine-tuning any encoder on any labels, and exporting it to run without PyTorch."""

import json
import logging
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.agreement import ClassQuality
from fairhearing.errors import InputError, require_extra
from fairhearing.models import exported
from fairhearing.models.hub import file_hash
from fairhearing.models.manifest import MANIFEST
from fairhearing.moderators.labels import harmful_labels
from fairhearing.moderators.spec import Spec
from fairhearing.results import Result
from fairhearing.speech import CLASSES
from fairhearing.storage import claim_folder, write_text
from fairhearing.training import baselines
from fairhearing.training.baselines import Baseline
from fairhearing.training.folds import grouped_folds, related
from fairhearing.training.tuning import Tuning

if TYPE_CHECKING:
    from fairhearing.training.encoder_tuning import Tuner

FOLDS = 5
MOST_CLASSES = 100

_ONE_TESTED_IN = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finetuned(Result):
    """A fine-tuned model, with its figures on each fold of its training part and on the rest."""

    model: str
    folder: Path
    classes: list[str]
    device: str
    train_size: int
    test_size: int
    folds: list[ClassQuality]
    test: ClassQuality
    #: The use that the figures describe, since the two read a long text differently.
    measured_as: Literal["moderator", "classifier"]
    majority: Baseline
    #: None where no built-in model gives such labels.
    built_in: Baseline | None
    #: The column whose weights count in the fit and in the figures.
    weight: str | None = None


def finetune(
    rows: pl.DataFrame,
    folder: Path,
    model: str,
    tuning: Tuning,
    *,
    folds: int = FOLDS,
    seed: int = 0,
) -> Finetuned:
    """Train on four fifths of the rows, test once on the rest, and export to `folder`.

    Rows have `text`, `label`, and perhaps `weight` and `group`. One group, and copies of one text,
    stay on one side of every split. Each of two or more `folds` of the training part trains again.
    """
    classes = _classes(rows["label"])
    groups = rows["group"].to_list() if "group" in rows else None
    rows = rows.with_columns(unit=related(rows["text"].to_list(), groups))
    train, test = _split(rows, _ONE_TESTED_IN, seed)[0]
    inner = _split(train, folds, seed) if folds > 1 else []
    require_extra("torch", "Fine-tuning")
    from fairhearing.training.encoder_tuning import device

    folder = claim_folder(folder, MANIFEST)
    logger.info("Fine-tuning %s on the %s, %d times in all.", model, device(), len(inner) + 1)

    # The model comes first, so that it is kept if the folds are interrupted.
    tuner = fit(train, model, tuning, seed, "Fine-tuning")
    quality = baselines.measure(test, predict(tuner, test["text"]))
    _export(tuner, folder, {"base": model, "schedule": asdict(tuning) | {"seed": seed}}, quality)
    by_fold = []
    for number, (seen, unseen) in enumerate(inner, start=1):
        del tuner  # Two encoders need not fit in memory together.
        tuner = fit(seen, model, tuning, seed, f"Fold {number} of {len(inner)}")
        by_fold.append(baselines.measure(unseen, predict(tuner, unseen["text"])))
    return Finetuned(
        model=model,
        folder=folder,
        classes=classes,
        device=device(),
        train_size=len(train),
        test_size=len(test),
        folds=by_fold,
        test=quality,
        measured_as="moderator" if _harmful(classes) else "classifier",
        majority=baselines.majority(train, test),
        built_in=_built_in(train, test, classes),
    )


def fit(rows: pl.DataFrame, model: str, tuning: Tuning, seed: int, description: str) -> "Tuner":
    """`model`, fine-tuned on rows of `text`, `label` and perhaps `weight`."""
    require_extra("torch", "Fine-tuning")
    from fairhearing.training.encoder_tuning import Tuner

    tuner = Tuner(model, _classes(rows["label"]), tuning, seed)
    tuner.fit(
        rows["text"].to_list(), rows["label"].to_list(), baselines.weights_of(rows), description
    )
    return tuner


def predict(tuner: "Tuner", texts: Iterable[str]) -> list[str]:
    """The label that each text would get from the exported model."""
    return [label_of_windows(tuner.probabilities(text), tuner.classes) for text in texts]


def label_of_windows(windows: NDArray[np.floating[Any]], classes: Sequence[str]) -> str:
    """A text's label from its [windows x classes] probabilities, by the rule that will run.

    A moderator goes by the most harmful window. A classifier of acts and recalls goes by the one
    that is least harmless, and any other by their mean.
    """
    if harmful := _harmful(classes):
        shares = windows[windows[:, harmful].sum(axis=1).argmax()]
    elif _is_speech(classes):
        shares = windows[windows[:, classes.index("neither")].argmin()]
    else:
        shares = windows.mean(axis=0)
    return classes[int(shares.argmax())]


def _is_speech(classes: Sequence[str]) -> bool:
    return set(classes) == set(CLASSES) or set(classes) == {"recall", "neither"}


def _harmful(classes: Sequence[str]) -> list[int]:
    """The classes that a moderator would flag; none for a model that is made to classify."""
    try:
        return [] if _is_speech(classes) else harmful_labels(Spec("model"), classes, exclusive=True)
    except InputError:
        return []


def _built_in(train: pl.DataFrame, test: pl.DataFrame, classes: list[str]) -> Baseline | None:
    if set(classes) == set(CLASSES):
        return baselines.speech_classifier(test)
    if len(classes) == 2 and len(harmful := _harmful(classes)) == 1:
        return baselines.best_moderator(train, test, classes[harmful[0]], classes[1 - harmful[0]])
    return None


def _split(rows: pl.DataFrame, folds: int, seed: int) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    cut = grouped_folds(rows["label"].to_list(), rows["unit"].to_numpy(), folds, seed)
    return [(rows[seen], rows[unseen]) for seen, unseen in cut]


def _classes(labels: pl.Series) -> list[str]:
    classes = sorted(labels.unique())
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"Fine-tuning needs 2 to {MOST_CLASSES} different labels, and these rows have "
            f"{len(classes):,}. Check that the right column holds the labels."
        )
    return classes


def _export(tuner: "Tuner", folder: Path, notes: dict[str, Any], quality: ClassQuality) -> None:
    from fairhearing.models.export import export_onnx

    with tempfile.TemporaryDirectory(dir=folder, suffix=".partial") as staging:
        export_onnx(tuner.model, tuner.tokenizer, Path(staging))
        files = sorted(Path(staging).iterdir())
        manifest = {
            "format": exported.FORMAT,
            "kind": exported.KIND,
            "labels": tuner.classes,
            "window": tuner.window,
            **notes,
            "measured": {
                "on": "held-out rows of its own corpus",
                "n": quality.accuracy.n,
                "accuracy": quality.accuracy.value,
                "macro_f1": quality.macro_f1.value,
            },
            "hashes": {path.name: file_hash(path) for path in files},
        }
        # The manifest marks the folder as ours, so it goes first; its hashes expose a torn write.
        write_text(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
        for path in files:
            path.replace(folder / path.name)
