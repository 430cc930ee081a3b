"""Fitting a head: both parts on the training texts, then the rest on the dev texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from fairhearing.models.heads import Head
from fairhearing.models.runner import Floats
from fairhearing.training.detectors import fit_detectors
from fairhearing.training.states import Indexes, States

Labels = NDArray[np.bool_]

_PENALTIES = (0.03, 0.1, 0.3)
_NGRAM_SHARES = (0.2, 0.35, 0.5, 0.65, 0.8)
_LEAST_SLOPE = 0.01
_THRESHOLDS = np.arange(2, 99) / 100
# How far, in logits, a dev score is blurred when a threshold is chosen.
_BLUR = 0.25


@dataclass(frozen=True)
class Fitted:
    """A calibrated head, and the threshold with the best macro F1 on the dev texts."""

    head: Head
    threshold: float


def fit_head(
    states: States,
    labels: Labels,
    train: Indexes,
    dev: Indexes,
    *,
    weights: Floats | None = None,
    start: Sequence[Head] = (),
    seed: int = 0,
) -> Fitted:
    """Fit on the texts `train`; choose the blend, calibration and threshold on the texts `dev`."""
    weights = np.ones(len(labels), np.float32) if weights is None else weights
    # Sums split over threads differ in their last digits, and training would magnify that.
    with threadpool_limits(1):
        detectors = fit_detectors(states, train, labels, weights, start, seed)
        tables = _fit_ngrams(states, train, labels[train], weights[train])
        windows, firsts = states.windows(dev)
        detected = detectors.logits(states, windows)
        present = _presence(states, [states.ngram_rows(window) for window in windows])
        blends = [(table, offset, share) for table, offset in tables for share in _NGRAM_SHARES]
        logits = [
            np.maximum.reduceat((1 - share) * detected + share * (present @ table + offset), firsts)
            for table, offset, share in blends
        ]
        calibrations = [_calibrate(each, labels[dev], weights[dev]) for each in logits]
    best = int(np.argmin([loss for _, _, loss in calibrations]))
    (table, offset, share), (slope, intercept, _) = blends[best], calibrations[best]
    head = Head(
        states.encoder,
        detectors.weights,
        detectors.bias,
        detectors.readout * (slope * (1 - share)),
        (table * (slope * share)).astype(np.float16),
        np.asarray(
            slope * ((1 - share) * detectors.offset + share * offset) + intercept, np.float32
        ),
    )
    calibrated = np.asarray(slope * logits[best] + intercept, np.float32)
    return Fitted(head, best_threshold(calibrated, labels[dev], weights[dev]))


def best_threshold(logits: Floats, labels: Labels, weights: Floats) -> float:
    """The probability from which to flag, for the best macro F1.

    Each verdict is blurred a little, so that the choice follows the trend and not a few texts.
    """
    cuts = np.log(_THRESHOLDS / (1 - _THRESHOLDS))
    flagged = expit((logits[:, None] - cuts) / _BLUR)
    hits, false_alarms = (weights * labels) @ flagged, (weights * ~labels) @ flagged
    misses, passes = weights[labels].sum() - hits, weights[~labels].sum() - false_alarms
    errors = misses + false_alarms
    macro_f1 = hits / (2 * hits + errors) + passes / (2 * passes + errors)
    return float(_THRESHOLDS[macro_f1.argmax()])


def _fit_ngrams(
    states: States, texts: Indexes, labels: Labels, weights: Floats
) -> list[tuple[Floats, float]]:
    """A table and an intercept for each penalty.

    Features are scaled by their naive Bayes log ratio (Wang and Manning 2012), so the penalty
    falls hardest on n-grams that occur in both classes alike.
    """
    present = _presence(states, [_text_ngrams(states, text) for text in texts])
    seen = np.flatnonzero(present.sum(axis=0) >= 2)
    present = present[:, seen]
    flagged, passed = ((weights * side) @ present + 1 for side in (labels, ~labels))
    ratios = np.abs(np.log(flagged / flagged.sum() / (passed / passed.sum())))
    features = sparse.csr_matrix(present * ratios)
    tables = []
    for penalty in _PENALTIES:
        model = LogisticRegression(C=penalty, max_iter=1000).fit(features, labels, weights)
        table = np.zeros(states.encoder.ngrams, np.float32)
        table[seen] = model.coef_[0] * ratios
        tables.append((table, float(model.intercept_[0])))
    return tables


def _text_ngrams(states: States, text: int) -> list[int]:
    windows = range(*states.text_starts[text : text + 2])
    return list({row for window in windows for row in states.ngram_rows(window)})


def _presence(states: States, rows: list[list[int]]) -> "sparse.csr_array[np.float32]":
    columns = np.concatenate(rows, dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(rows), states.encoder.ngrams))


def _calibrate(logits: Floats, labels: Labels, weights: Floats) -> tuple[float, float, float]:
    """Platt's slope and intercept, and the log loss that they leave."""
    model = LogisticRegression().fit(logits[:, None], labels, weights)
    # A handful of dev texts can slope the wrong way by chance, which would invert the head.
    slope, intercept = max(float(model.coef_[0, 0]), _LEAST_SLOPE), float(model.intercept_[0])
    margins = np.where(labels, 1, -1) * (slope * logits + intercept)
    return slope, intercept, float(np.average(np.logaddexp(0, -margins), weights=weights))
