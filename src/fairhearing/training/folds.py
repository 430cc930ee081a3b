"""Folds of cross-validation that keep related texts on one side."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import InputError, option
from fairhearing.tables.names import shown

Rows = NDArray[np.int64]


def related(texts: Sequence[str], groups: Sequence[Hashable] | None = None) -> Rows:
    """One number for the rows that a group or the same words join, at any remove."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(range(len(texts)))
    words = [re.sub(r"\W+", "", text.casefold()) or text for text in texts]
    for keys in (words, () if groups is None else groups):
        first: dict[Hashable, int] = {}
        for row, key in enumerate(keys):
            if key is not None:
                joined.merge(row, first.setdefault(key, row))
    return np.array([joined[row] for row in range(len(texts))], np.int64)


def grouped_folds(
    labels: Sequence[str], groups: Rows, folds: int, seed: int
) -> list[tuple[Rows, Rows]]:
    """For each fold, the rows to train on and to test on, with about the same mix of labels."""
    from sklearn.model_selection import StratifiedGroupKFold

    spread = Counter(label for label, _ in set(zip(labels, groups.tolist(), strict=True)))
    rarest = min(sorted(spread), key=spread.__getitem__)
    if spread[rarest] < folds:
        raise InputError(
            f"The label {shown(rarest)} has too few unrelated texts to split {folds} ways: "
            f"{spread[rarest]}. Add more of it, merge it with another, or ask for fewer folds."
        )
    classes = np.array(labels)
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed % 2**32)
    cut = list(splitter.split(classes, classes, groups))
    if any(len(test) == 0 or len(set(classes[train])) < len(spread) for train, test in cut):
        raise InputError(
            "The groups are too uneven for every fold to train on every label. "
            f"Ask for fewer folds, or choose a finer {option('group')}."
        )
    return cut
