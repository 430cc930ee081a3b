"""95% intervals for shares, means, and any statistic of counted patterns."""

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.agreement.estimate import Estimate

Floats = NDArray[np.float64]
#: Numbers of items. Under weights they need not be whole.
Counts = NDArray[np.int64] | Floats

DRAWS = 2000
Z = NormalDist().inv_cdf(0.975)
NO_ITEMS = "there are no items to count"

_WEIGHTS_AT_ONCE = 2_000_000
_ROUNDING = 1e-12


def proportion(hits: float, n: int) -> Estimate:
    """The share `hits / n`, with Wilson's interval."""
    if n <= 0:
        return Estimate.undefined(NO_ITEMS)
    if not 0 <= hits <= n:
        raise ValueError(f"{hits} hits among {n} items is no share.")
    return share_estimate(hits / n, n, n)


def share_estimate(share: float, effective_n: float, n: int) -> Estimate:
    """A share that is as precise as one among `effective_n` independent items."""
    pull = Z**2 / effective_n
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low = 0.0 if share == 0 else max(centre - half, 0.0)
    high = 1.0 if share == 1 else min(centre + half, 1.0)
    return Estimate(float(share), float(low), float(high), int(n))


def mean_share(shares: Floats, counts: Counts) -> Estimate:
    """The mean of values between 0 and 1, such as each item's share of agreeing pairs."""
    total = float(counts.sum())
    if (n := round(total)) == 0:
        return Estimate.undefined(NO_ITEMS)
    mean = min(float(counts @ shares) / total, 1.0)
    widest = mean * (1 - mean)
    # One imagined item of the widest spread keeps a few equal values from looking exact.
    variance = (float(counts @ (shares - mean) ** 2) + widest) / (n + 1)
    return share_estimate(mean, n * widest / variance if widest else n, n)


def mean_estimate(values: ArrayLike) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval."""
    from scipy.special import stdtrit

    sample = np.asarray(values, dtype=np.float64).ravel()
    sample = sample[~np.isnan(sample)]
    n = len(sample)
    if n == 0:
        return Estimate.undefined(NO_ITEMS)
    mean = float(sample.mean())
    if n == 1:
        return Estimate(mean, None, None, n, "one value gives no interval")
    half = float(stdtrit(n - 1, 0.975) * sample.std(ddof=1) / math.sqrt(n))
    return Estimate(mean, mean - half, mean + half, n)


def resample(
    counts: ArrayLike,
    statistic: Callable[[Floats], ArrayLike],
    *,
    seed: int = 0,
    why: str = "these items do not define it",
) -> Estimate:
    """Any statistic of counted patterns, with its interval by the Bayesian bootstrap.

    `statistic` maps weights [draws x patterns], whose rows each sum to the number of items, to one
    value a draw, and gives NaN where it is undefined. For clustered data, a pattern is a cluster.
    """
    observed = np.asarray(counts, dtype=np.float64)
    n = round(observed.sum())
    if n == 0:
        return Estimate.undefined(why)
    generator = np.random.default_rng(seed)
    step = max(1, _WEIGHTS_AT_ONCE // len(observed))
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(np.asarray(statistic(observed[None, :]))[0])
        if not math.isfinite(value):
            return Estimate.undefined(why, n)
        draws = []
        for start in range(0, DRAWS, step):
            weights = generator.standard_gamma(observed, (min(step, DRAWS - start), len(observed)))
            draws.append(statistic(weights * (n / weights.sum(axis=1, keepdims=True))))
    # The draws' variance is (n - 1) / (n + 1) of the unbiased one.
    return from_draws(value, np.concatenate(draws), n, widening=math.sqrt((n + 1) / max(n - 1, 1)))


@lru_cache(maxsize=2048)
def gamma_draws(shape: float, stream: int) -> Floats:
    """The bootstrap's draws of one count. Slices repeat the same counts, so they are kept."""
    draws = np.random.default_rng(stream).standard_gamma(shape, DRAWS)
    draws.flags.writeable = False
    return draws


def from_draws(value: float, draws: Floats, n: int, *, widening: float = 1.0) -> Estimate:
    """The central range of the draws, as wide as Student's for `n` items and holding `value`."""
    draws = np.sort(draws[np.isfinite(draws)])
    if len(draws) == 0 or draws[-1] - draws[0] < _ROUNDING:
        return Estimate(value, None, None, n, "the items do not vary, so they give no interval")
    student = Z + (Z**3 + Z) / (4 * max(n - 1, 1))
    # Read off by place, since `np.quantile` would cost more than all the rest.
    tail = round(NormalDist().cdf(-student * widening) * (len(draws) - 1))
    return Estimate(value, min(float(draws[tail]), value), max(float(draws[-1 - tail]), value), n)
