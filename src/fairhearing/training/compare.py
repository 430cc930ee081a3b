"""The table of models: each one's quality on texts from folds that it was not trained on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.agreement import ClassFigures, Estimate, class_quality, resample
from fairhearing.errors import InputError, ModelError, option, require_extra
from fairhearing.results import UNLISTED, Result
from fairhearing.tables.names import fold, shown
from fairhearing.training.compare_corpus import Corpus
from fairhearing.training.compare_models import (
    CLASSIFIERS,
    ENCODERS,
    FEATURES,
    Labels,
    encoder_predictions,
    simple_predictions,
)
from fairhearing.training.compare_vectors import hub_glove, mean_vectors
from fairhearing.training.folds import Rows
from fairhearing.training.tuning import Tuning

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ComparedModel(Result):
    """One row. Precision, recall and F1 are means over the classes, each counting equally.

    `behind_best` is the best row's accuracy less this one's, on the same texts. Where the model's
    weights could not be had, `unavailable` says why, and every figure is undefined.
    """

    name: str
    precision: Estimate
    recall: Estimate
    f1: Estimate
    accuracy: Estimate
    behind_best: Estimate
    classes: dict[str, ClassFigures]
    unavailable: str | None = None


@dataclass(frozen=True)
class Comparison(Result):
    """Models on the same folds. `baseline` is the accuracy of always giving the commonest label."""

    source: str
    texts: int
    groups: int
    skipped: int
    labels: dict[str, int]
    folds: int
    seed: int
    tuning: Tuning
    baseline: float
    models: list[ComparedModel]
    #: The column of a sample's weights, which the comparison does not use.
    unused_weight: str | None = None
    written: tuple[Path, ...] = field(default=(), metadata=UNLISTED)


def chosen_models(names: Sequence[str] | None) -> list[str]:
    """The models asked for, or else all the paper's. Any hub name or folder is an encoder."""
    known = [*FEATURES, *ENCODERS]
    chosen = []
    for name in names or known:
        short = fold(name).replace("-", "")
        if short not in known and "/" not in name and not Path(name).is_dir():
            raise InputError(
                f"{shown(name)} is no model to compare. Name one of {', '.join(known)}, a hub "
                "encoder such as distilbert/distilbert-base-uncased, or a folder that holds one."
            )
        chosen.append(short if short in known else name)
    return list(dict.fromkeys(chosen))


def compare_models(
    source: str,
    corpus: Corpus,
    models: Sequence[str],
    *,
    vectors: Path | None,
    tuning: Tuning,
    seed: int,
) -> Comparison:
    """Cross-validate each of the `chosen_models`."""
    outcomes: dict[str, Labels | str] = {}
    for model in models:
        if model in FEATURES:
            outcomes.update(_simple_rows(corpus, model, vectors))
        else:
            name, weights = ENCODERS.get(model, (model, model))
            outcomes[name] = _encoder_row(corpus, weights, tuning, seed)
    hits = [each == corpus.labels for each in outcomes.values() if not isinstance(each, str)]
    if not hits:
        raise ModelError(" ".join(dict.fromkeys(map(str, outcomes.values()))))
    best = max(hits, key=np.count_nonzero)
    classes, sizes = np.unique(corpus.labels, return_counts=True)
    return Comparison(
        source=source,
        texts=len(corpus.texts),
        groups=len(np.unique(corpus.groups)),
        skipped=corpus.skipped,
        labels=dict(zip(classes.tolist(), sizes.tolist(), strict=True)),
        folds=len(corpus.folds),
        seed=seed,
        tuning=tuning,
        baseline=float(sizes.max() / sizes.sum()),
        models=[_row(name, outcome, corpus, best) for name, outcome in outcomes.items()],
    )


def _simple_rows(corpus: Corpus, features: str, vectors: Path | None) -> dict[str, Labels | str]:
    names = {each: f"{each} on {FEATURES[features]}" for each in CLASSIFIERS}
    try:
        means = mean_vectors(corpus.texts, vectors or hub_glove()) if features == "glove" else None
    except ModelError as error:
        return dict.fromkeys(names.values(), str(error))
    return {names[each]: got for each, got in simple_predictions(corpus, features, means).items()}


def _encoder_row(corpus: Corpus, weights: str, tuning: Tuning, seed: int) -> Labels | str:
    try:
        require_extra("torch", "Fine-tuning")
    except InputError as error:
        return str(error)
    logger.info(
        "Fine-tuning %s once for each of %d folds, which can take hours without a GPU. "
        "%s, %s and %s shorten it.",
        *(weights, len(corpus.folds), *map(option, ("models", "sample", "epochs"))),
    )
    try:
        predicted = encoder_predictions(corpus, weights, tuning, seed)
    except ModelError as error:
        return str(error)
    # Said at once, so that stopping a later model does not lose hours of work.
    logger.info("%s has accuracy %.3f.", weights, np.mean(predicted == corpus.labels))
    return predicted


def _row(
    name: str, outcome: Labels | str, corpus: Corpus, best: NDArray[np.bool_]
) -> ComparedModel:
    if isinstance(outcome, str):
        absent = Estimate.undefined(outcome)
        return ComparedModel(name, absent, absent, absent, absent, absent, {}, outcome)
    classes = np.unique(corpus.labels).tolist()
    quality = class_quality(corpus.labels, outcome, classes, corpus.groups)
    true = corpus.labels[:, None] == classes
    predicted = outcome[:, None] == classes
    lead = (best.astype(int) - (outcome == corpus.labels))[:, None]
    return ComparedModel(
        name,
        precision=_mean_ratio(true & predicted, predicted, corpus.groups),
        recall=_mean_ratio(true & predicted, true, corpus.groups),
        f1=quality.macro_f1,
        accuracy=quality.accuracy,
        behind_best=_mean_ratio(lead, np.ones_like(lead), corpus.groups, worst=-1),
        classes=quality.classes,
    )


def _mean_ratio(above: ArrayLike, below: ArrayLike, groups: Rows, worst: int = 0) -> Estimate:
    """The mean, over columns, of one total over another, with whole groups resampled.

    A ratio of nothing counts as 0, as scikit-learn has it for a class that is never predicted. The
    interval adds to each column an imagined text that scores 1 and one that scores `worst`, since
    a bootstrap of two hits and no miss could never draw a miss.
    """
    cells = np.hstack([above, below])
    names, members = np.unique(groups, return_inverse=True)
    totals = np.zeros((len(names), cells.shape[1]))
    np.add.at(totals, members, cells)
    one = np.eye(cells.shape[1] // 2)
    imagined = np.block([[one, one], [worst * one, one]])
    patterns, counts = np.unique(np.vstack([totals, imagined]), axis=0, return_counts=True)

    def mean(sums: NDArray[np.float64]) -> NDArray[np.float64]:
        tops, bottoms = np.hsplit(sums, 2)
        return np.asarray((tops / np.where(bottoms > 0, bottoms, 1)).mean(axis=1))

    value = float(mean(totals.sum(axis=0, keepdims=True))[0])
    spread = resample(counts, lambda weights: mean(weights @ patterns))
    return Estimate(value, min(value, spread.low or 0), max(value, spread.high or 0), len(groups))
