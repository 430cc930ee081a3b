"""Whether a group is more or less cohesive than as many raters drawn by lot."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from fairhearing.analysis.align.cohesion_measures import MEASURES, item_terms, measures
from fairhearing.analysis.align.ratings import Answers, Floats, Mask

_CELLS_A_STEP = 20_000  # Items times shuffles: few enough that the arrays stay in the cache.
_CELLS_A_BLOCK = 500_000  # Raters times shuffles.
_TIE = 1e-9


def permutation_test(
    group: Answers, others: Sequence[Answers], classes: int, *, shuffles: int, seed: int
) -> dict[str, float | None]:
    """The two-sided p of each measure, when group membership is shuffled among whole raters.

    Where there are no more splits of the raters than `shuffles`, every one is tried.
    """
    from scipy.sparse import csr_array

    item, rater, value = (
        np.concatenate([getattr(answers, name) for answers in (group, *others)])
        for name in ("item", "rater", "value")
    )
    raters, rater = np.unique(rater, return_inverse=True)
    items, item = np.unique(item, return_inverse=True)
    members = np.isin(raters, group.rater)
    if members.all() or not members.any():
        return dict.fromkeys(MEASURES)
    said = csr_array(
        (np.ones(len(item)), (value * len(items) + item, rater)),
        shape=(classes * len(items), len(raters)),
    )
    everyone: NDArray[np.float64] = said.sum(axis=1).reshape(classes, 1, -1)

    def measure(splits: Mask) -> dict[str, Floats]:
        counts = (said @ splits.T.astype(float)).reshape(classes, len(items), -1)
        x = np.ascontiguousarray(counts.swapaxes(1, 2))
        return measures({n: term.sum(axis=-1) for n, term in item_terms(x, everyone - x).items()})

    exact = comb(len(members), int(members.sum())) <= shuffles
    splits = _every_split(members) if exact else _random_splits(members, shuffles, seed)
    step = max(1, _CELLS_A_STEP // len(items))
    found = [
        measure(block[at : at + step]) for block in splits for at in range(0, len(block), step)
    ]
    return {
        name: _p_value(observed[0], np.concatenate([part[name] for part in found]), exact)
        for name, observed in measure(members[None]).items()
    }


def _every_split(members: Mask) -> Iterator[Mask]:
    places = np.arange(len(members))
    yield np.array([np.isin(places, some) for some in combinations(places, int(members.sum()))])


def _random_splits(members: Mask, shuffles: int, seed: int) -> Iterator[Mask]:
    step = max(1, _CELLS_A_BLOCK // len(members))
    for done in range(0, shuffles, step):
        yield _lots(len(members), min(step, shuffles - done), (seed, done)) < members.sum()


@lru_cache(maxsize=8)  # Every group is tested on the same lots.
def _lots(raters: int, shuffles: int, seed: tuple[int, int]) -> NDArray[np.int32]:
    places = np.tile(np.arange(raters, dtype=np.int32), (shuffles, 1))
    return np.random.default_rng(seed).permuted(places, axis=1)


def _p_value(observed: float, shuffled: Floats, exact: bool) -> float | None:
    """Twice the smaller tail, ties included. The real split counts as one of the shuffles."""
    shuffled = shuffled[np.isfinite(shuffled)]
    if not np.isfinite(observed) or not len(shuffled):
        return None
    real = 0 if exact else 1
    tail = min((shuffled <= observed + _TIE).sum(), (shuffled >= observed - _TIE).sum())
    return min(1.0, float(2 * (real + tail) / (real + len(shuffled))))


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """The p-values, adjusted so that a cut at 5% lets through 5% of false findings at most."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.minimum.accumulate(scaled[::-1])[::-1]
    return [float(p) for p in adjusted[np.argsort(order)]]
