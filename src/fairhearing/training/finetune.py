"""Fine-tuning: any encoder, any labels, exported to run without PyTorch.

The defaults are those of Gunturi et al.: an 80/20 split, 5 folds, batches of 16, and 8 epochs of
AdamW at 2e-5.
"""

import json
import logging
import tempfile
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fairhearing.agreement import ClassQuality, class_quality
from fairhearing.errors import InputError, require_extra
from fairhearing.models import exported
from fairhearing.models.hub import file_hash
from fairhearing.models.manifest import MANIFEST
from fairhearing.results import Result
from fairhearing.storage import write_text
from fairhearing.training.folds import Rows, grouped_folds, related

if TYPE_CHECKING:
    from fairhearing.training.encoder_tuning import Schedule, Tuner

MOST_CLASSES = 100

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


def finetune(
    texts: Sequence[str],
    labels: Sequence[str],
    folder: Path,
    *,
    model: str,
    groups: Sequence[Hashable] | None = None,
    epochs: int = 8,
    batch_size: int = 16,
    learning_rate: float = 2e-5,
    folds: int = 5,
    test_share: float = 0.2,
    window: int = 256,
    seed: int = 0,
) -> Finetuned:
    """Cross-validate on the training part, train on all of it, test once, and export to `folder`.

    Texts of one group, and copies of one text, stay on one side of every split. Fewer than two
    `folds` skips cross-validation, which trains once a fold.
    """
    if not 0 < test_share <= 0.5:
        raise InputError("The share of rows kept for testing must be above 0 and at most 0.5.")
    classes = _classes(labels)
    all_texts, all_labels = np.array(texts, dtype=object), np.array(labels, dtype=object)
    units = related(texts, groups)
    train, test = grouped_folds(labels, units, round(1 / test_share), seed)[0]
    inner = grouped_folds(list(all_labels[train]), units[train], folds, seed) if folds > 1 else []

    require_extra("torch", "Fine-tuning")
    from fairhearing.training.encoder_tuning import Schedule, Tuner, device

    schedule = Schedule(epochs, batch_size, learning_rate, window, seed)
    logger.info("Fine-tuning %s on the %s, %d times in all.", model, device(), len(inner) + 1)

    def trial(fit: Rows, judge: Rows, description: str) -> tuple[Tuner, ClassQuality]:
        tuner = Tuner(model, classes, schedule)
        tuner.fit(list(all_texts[fit]), list(all_labels[fit]), description)
        predicted = tuner.predict(list(all_texts[judge]))
        return tuner, class_quality(list(all_labels[judge]), predicted, classes, units[judge])

    # The model comes first, so that it is kept if the folds are interrupted.
    tuner, quality = trial(train, test, "Fine-tuning")
    _export(tuner, folder, model, schedule, quality)
    del tuner
    by_fold = [
        trial(train[fit], train[judge], f"Fold {number} of {len(inner)}")[1]
        for number, (fit, judge) in enumerate(inner, start=1)
    ]
    return Finetuned(model, folder, classes, device(), len(train), len(test), by_fold, quality)


def fit_predict(
    train_texts: Sequence[str],
    train_labels: Sequence[str],
    test_texts: Sequence[str],
    *,
    model: str,
    epochs: int = 8,
    batch_size: int = 16,
    learning_rate: float = 2e-5,
    window: int = 256,
    seed: int = 0,
) -> list[str]:
    """Fine-tune `model` and label `test_texts` with it, keeping nothing."""
    require_extra("torch", "Fine-tuning")
    from fairhearing.training.encoder_tuning import Schedule, Tuner

    schedule = Schedule(epochs, batch_size, learning_rate, window, seed)
    tuner = Tuner(model, _classes(train_labels), schedule)
    tuner.fit(train_texts, train_labels, f"Fine-tuning {model}")
    return tuner.predict(test_texts)


def _classes(labels: Sequence[str]) -> list[str]:
    classes = sorted(set(labels))
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"Fine-tuning needs 2 to {MOST_CLASSES} different labels, and these rows have "
            f"{len(classes):,}. Check that the right column holds the labels."
        )
    return classes


def _export(
    tuner: "Tuner", folder: Path, model: str, schedule: "Schedule", quality: ClassQuality
) -> None:
    from fairhearing.models.export import export_onnx

    with tempfile.TemporaryDirectory(dir=folder, suffix=".partial") as staging:
        export_onnx(tuner.model, tuner.tokenizer, Path(staging))
        files = sorted(Path(staging).iterdir())
        manifest = {
            "format": exported.FORMAT,
            "kind": exported.KIND,
            "labels": tuner.classes,
            "window": tuner.window,
            "base": model,
            "schedule": asdict(schedule),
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
