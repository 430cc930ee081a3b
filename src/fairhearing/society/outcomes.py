"""What many seeds have in common, and how two variants differ on the same seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairhearing.agreement import Estimate, mean_estimate, proportion
from fairhearing.results import Result
from fairhearing.society.batch import SeedRun
from fairhearing.society.model import Ending


@dataclass(frozen=True)
class Outcomes(Result):
    """The chance of each ending, and means over the seeds."""

    endings: Mapping[str, Estimate]
    ticks_to_no_perpetrators: Estimate
    mean_c1: Estimate
    mean_c2: Estimate


@dataclass(frozen=True)
class Difference(Result):
    """One variant's outcomes less another's. The ticks are over seeds where both got there."""

    no_perpetrators: Estimate
    ticks_to_no_perpetrators: Estimate
    mean_c1: Estimate
    mean_c2: Estimate


def summarize(runs: Sequence[SeedRun]) -> Outcomes:
    """The outcomes of one variant."""
    return Outcomes(
        endings={
            ending.value: proportion(sum(run.ending is ending for run in runs), len(runs))
            for ending in Ending
        },
        ticks_to_no_perpetrators=_mean_ticks([run.ticks for run in runs if _cleared(run)]),
        mean_c1=mean_estimate(np.array([run.mean_c1 for run in runs])),
        mean_c2=mean_estimate(np.array([run.mean_c2 for run in runs])),
    )


def difference(runs: Sequence[SeedRun], others: Sequence[SeedRun]) -> Difference:
    """`runs` less `others`, seed by seed, which takes out the luck that they share."""
    pairs = list(zip(runs, others, strict=True))
    changes = [_cleared(a) - _cleared(b) for a, b in pairs]
    return Difference(
        no_perpetrators=_paired_shares(changes.count(1), changes.count(-1), len(pairs)),
        ticks_to_no_perpetrators=_mean_ticks(
            [a.ticks - b.ticks for a, b in pairs if _cleared(a) and _cleared(b)]
        ),
        mean_c1=mean_estimate(np.array([a.mean_c1 - b.mean_c1 for a, b in pairs])),
        mean_c2=mean_estimate(np.array([a.mean_c2 - b.mean_c2 for a, b in pairs])),
    )


def _cleared(run: SeedRun) -> bool:
    return run.ending is Ending.NO_PERPETRATORS


def _mean_ticks(ticks: Sequence[int]) -> Estimate:
    if not ticks:
        return Estimate.undefined("no seed lost its perpetrators")
    return mean_estimate(np.array(ticks, float))


def _paired_shares(gained: int, lost: int, n: int) -> Estimate:
    # Adjusted Wald: one more seed each way, so that seeds which all agree do not claim certainty.
    up, down = (gained + 1) / (n + 2), (lost + 1) / (n + 2)
    margin = NormalDist().inv_cdf(0.975) * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    return Estimate((gained - lost) / n, max(up - down - margin, -1), min(up - down + margin, 1), n)
