"""What a trained model must beat: always giving the commonest label, and the built-in models.

Each is chosen on rows outside the test part. Rows have `text`, `label` and perhaps `weight`.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.special import logit

from fairhearing.agreement import ClassQuality, Estimate, class_quality
from fairhearing.agreement.weighted_quality import weighted_class_quality
from fairhearing.errors import ModelError
from fairhearing.models.runner import Floats
from fairhearing.moderators import Moderator, Traits, load_moderators
from fairhearing.moderators.languages import count_languages, unread_share
from fairhearing.results import Result
from fairhearing.runs import score_comments
from fairhearing.speech import load_classifier
from fairhearing.text.languages import ENGLISH
from fairhearing.training.head import best_threshold

#: Past this share of comments in other languages, a file is not taken for English.
MOSTLY = 0.5

# For English, the built-in models that need no large download.
_FOR_ENGLISH, _FOR_OTHERS = ("panel", "toxicity", "acts:small"), ("toxicity,model=multilingual",)
_MOST_TO_CHOOSE_ON = 1000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Baseline(Result):
    """Another way to label the test part. `name` is a label, or a built-in model's SPEC."""

    name: str
    threshold: float | None
    accuracy: Estimate
    macro_f1: Estimate


def measure(test: pl.DataFrame, predicted: ArrayLike) -> ClassQuality:
    """Predicted labels against the rows', by their weights or else with each `unit` kept whole."""
    truth = test["label"].to_list()
    classes = sorted({*truth, *np.asarray(predicted).tolist()})
    if "weight" in test:
        return weighted_class_quality(truth, predicted, classes, test["weight"])
    return class_quality(truth, predicted, classes, test.get_column("unit", default=None))


def majority(known: pl.DataFrame, test: pl.DataFrame) -> Baseline:
    """Always giving the label that is commonest among the `known` rows."""
    labels, places = np.unique(known["label"].to_list(), return_inverse=True)
    label = str(labels[np.bincount(places, weights_of(known)).argmax()])
    return _baseline(label, None, test, [label] * len(test))


def best_moderator(
    known: pl.DataFrame, test: pl.DataFrame, flag: str, other: str
) -> Baseline | None:
    """The built-in moderator, at the threshold, with the best macro F1 on the `known` rows."""
    known = known.sample(min(len(known), _MOST_TO_CHOOSE_ON), seed=0)
    truth, weights = (known["label"] == flag).to_numpy(), weights_of(known)
    candidates = []
    for spec, moderator, scores in _scored(known["text"]):
        threshold = best_threshold(logit(scores.clip(1e-6, 1 - 1e-6)), truth, weights)
        quality = measure(known, np.where(scores >= threshold, flag, other))
        candidates.append((quality.macro_f1.value or 0, spec, moderator, threshold))
    if not candidates:
        return None
    _, spec, moderator, threshold = max(candidates, key=lambda candidate: candidate[0])
    (got,) = score_comments([moderator], test["text"].to_list())
    return _baseline(spec, threshold, test, np.where(got.values >= threshold, flag, other))


def speech_classifier(test: pl.DataFrame) -> Baseline:
    """The built-in classifier of acts, recalls and neither."""
    classifier = load_classifier("acts:small")
    predicted = classifier.verdicts(classifier.probabilities(test["text"].to_list()))
    return _baseline("acts:small", None, test, predicted)


def weights_of(rows: pl.DataFrame) -> Floats:
    """The rows' weights; 1 where they have none."""
    weights = rows.get_column("weight", default=pl.ones(len(rows), eager=True))
    return weights.cast(pl.Float32).to_numpy()


def foreign_share(texts: pl.Series) -> float:
    """The share of the texts that are not in English, of those whose language can be told."""
    return unread_share(Traits(languages=(ENGLISH,)), count_languages(texts)).value or 0


def _scored(texts: pl.Series) -> Iterator[tuple[str, Moderator, Floats]]:
    for spec in _FOR_OTHERS if foreign_share(texts) > MOSTLY else _FOR_ENGLISH:
        try:
            moderators = load_moderators(spec)
            scored = score_comments(moderators, texts.to_list())
        except ModelError as error:  # A model that was never fetched must not cost the training.
            logger.warning("%s is left out of the comparison. %s", spec, error)
            continue
        for moderator, scores in zip(moderators, scored, strict=True):
            name = f"{spec}:{moderator.name}" if moderators[1:] else spec
            yield name, moderator, scores.values.astype(np.float32)


def _baseline(
    name: str, threshold: float | None, test: pl.DataFrame, predicted: ArrayLike
) -> Baseline:
    quality = measure(test, predicted)
    return Baseline(name, threshold, quality.accuracy, quality.macro_f1)
