"""Dawid and Skene's (1979) model: each rater has a table of the mistakes that they tend to make."""

import numpy as np
from numpy.typing import NDArray

from fairhearing.analysis.align.ratings import Answers, Floats

_MAX_ROUNDS = 200
_TOLERANCE = 1e-5
# Imagined answers for each true class, so that a rater seen twice is taken as fair, not flawless.
_PRIOR_RIGHT, _PRIOR_WRONG = 1.5, 0.5


def class_probabilities(answers: Answers, counts: Floats) -> Floats:
    """Each item's probability of each class [classes x items], by EM from the shares of votes.

    An item with one rating says nothing of its rater's skill. It keeps that rating.
    """
    from scipy.sparse import csr_array

    classes, totals = len(counts), counts.sum(axis=0)
    probabilities: NDArray[np.float64] = counts / np.maximum(totals, 1).astype(np.float64)
    shared = totals > 1
    if classes < 2 or not shared.any():
        return probabilities
    answers = answers.about(shared)
    raters, rater = np.unique(answers.rater, return_inverse=True)
    places = (answers.item.astype(np.int64), (rater * classes + answers.value).astype(np.int64))
    said = csr_array(
        (np.ones(len(answers)), places),
        shape=(int(shared.sum()), len(raters) * classes),
    )
    prior = np.where(np.eye(classes), _PRIOR_RIGHT, _PRIOR_WRONG / (classes - 1))

    belief = probabilities[:, shared]
    for _ in range(_MAX_ROUNDS):
        confusion = np.asarray(said.T @ belief.T).reshape(len(raters), classes, classes) + prior
        confusion /= confusion.sum(axis=1, keepdims=True)
        evidence = np.ascontiguousarray((said @ np.log(confusion).reshape(-1, classes)).T)
        evidence += np.log(belief.sum(axis=1, keepdims=True) + 1)
        previous, belief = belief, np.exp(evidence - evidence.max(axis=0))
        belief /= belief.sum(axis=0)
        if np.abs(belief - previous).max() < _TOLERANCE:
            break
    probabilities[:, shared] = belief
    return probabilities
