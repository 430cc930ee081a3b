"""Figures from a sample that holds too many high scores, against those of its whole corpus."""

import numpy as np
import pytest
from sklearn import metrics

from fairhearing.agreement import binary_quality
from fairhearing.agreement.weighted_quality import weighted_quality

FIGURES = ("precision", "recall", "macro_f1", "accuracy", "auc")


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)
    harm = random.normal(size=20_000)
    return harm > 1.2, 1 / (1 + np.exp(1.5 - harm - random.normal(0, 0.7, len(harm))))


def drawn(truth, scores, seed):
    chance = np.where(scores > 0.4, 0.08, 0.008)
    kept = np.random.default_rng(seed).random(len(scores)) < chance
    return truth[kept], scores[kept], 1 / chance[kept]


def test_values_match_scikit_learn(corpus):
    truth, scores, weights = drawn(*corpus, seed=0)
    found, flags = weighted_quality(truth, scores, 0.5, weights), scores >= 0.5
    assert [getattr(found, name).value for name in FIGURES] == pytest.approx(
        [
            metrics.precision_score(truth, flags, sample_weight=weights),
            metrics.recall_score(truth, flags, sample_weight=weights),
            metrics.f1_score(truth, flags, average="macro", sample_weight=weights),
            metrics.accuracy_score(truth, flags, sample_weight=weights),
            metrics.roc_auc_score(truth, scores, sample_weight=weights),
        ]
    )


def test_intervals_hold_the_corpus_figures(corpus):
    whole = binary_quality(*corpus, 0.5)
    samples = [drawn(*corpus, seed) for seed in range(100)]
    found = [weighted_quality(truth, scores, 0.5, weights) for truth, scores, weights in samples]
    for name in FIGURES:
        true = getattr(whole, name).value
        held = [getattr(each, name).low <= true <= getattr(each, name).high for each in found]
        assert sum(held) >= 90, name
