"""What a table of verdicts says. Every figure is a function of the counts of its patterns."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement import (
    Estimate,
    PairAgreement,
    Quality,
)
from fairhearing.agreement.tally import Tally
from fairhearing.results import Result

MISSING, PASSED, FLAGGED = -1, 0, 1

#: Comments by moderators; NaN is a missing score.
ScoreTable = NDArray[np.float64]


@dataclass(frozen=True)
class ModeratorFindings:
    """One moderator. `truth` needs the user's labels; what follows it needs a whole audit."""

    name: str
    threshold: float
    flag_rate: Estimate
    missing: int
    truth: Quality | None = None
    missing_reasons: Mapping[str, int] | None = None
    recalls_flagged: Estimate | None = None
    acts_flagged: Estimate | None = None
    #: What it is, in one sentence.
    description: str | None = None
    #: The share of comments that are surely in a language that it does not read.
    unread: Estimate | None = None
    #: Whether its scores are those that a server logged.
    logged: bool = False


@dataclass(frozen=True)
class Outlier:
    """The moderator that agrees least with the others, by mean Cohen's kappa."""

    name: str
    with_others: Estimate
    among_others: Estimate


@dataclass(frozen=True)
class Findings(Result):
    """How some moderators judged some comments."""

    comments: int
    moderators: list[ModeratorFindings]
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    agreement: Estimate
    prevalence: Estimate
    pairs: list[PairAgreement]
    stands_apart: Outlier | None
    #: Entry i counts the comments that exactly i moderators flagged. A missing score is no vote
    #: either way, so a comment that lacks one is counted in `votes_incomplete` instead.
    votes: list[int]
    votes_incomplete: int
    none_flagged: Estimate
    half_flagged: Estimate
    all_flagged: Estimate
    #: Of the comments that any moderator flagged, the share that another passed.
    contested: Estimate


def verdicts(scores: ScoreTable, thresholds: Mapping[str, float]) -> NDArray[np.int8]:
    """Comments by moderators: `FLAGGED`, `PASSED` or `MISSING`."""
    codes: NDArray[np.int8] = (scores >= list(thresholds.values())).astype(np.int8)
    codes[np.isnan(scores)] = MISSING
    return codes


def about_half(moderators: int) -> list[int]:
    """The numbers of votes that split a panel as evenly as it can be split."""
    return sorted({moderators // 2, (moderators + 1) // 2}) if moderators > 1 else []


def flag_rates(
    tally: Tally, thresholds: Mapping[str, float], truth: Mapping[str, Quality] | None = None
) -> list[ModeratorFindings]:
    """What each moderator flagged, of the comments that it scored."""
    comments, rates = tally.items, map(tally.yes_rate, range(tally.judges))
    return [
        ModeratorFindings(
            name, threshold, rate.estimate(), comments - rate.n, (truth or {}).get(name)
        )
        for rate, (name, threshold) in zip(rates, thresholds.items(), strict=True)
    ]


def describe(
    tally: Tally, thresholds: Mapping[str, float], truth: Mapping[str, Quality] | None = None
) -> Findings:
    """The findings for a tally whose judges are the keys of `thresholds`, in order."""
    names, votes, everyone = list(thresholds), tally.vote_counts(), tally.judges
    alone = Estimate.undefined("one moderator has nobody to disagree with", sum(votes))
    contested = tally.vote_share(range(1, everyone), among=range(1, everyone + 1))
    pairs = tally.pairs(names)
    return Findings(
        comments=tally.items,
        moderators=flag_rates(tally, thresholds, truth),
        **vars(tally.panel()),
        pairs=pairs,
        stands_apart=_outlier(tally, names, pairs),
        votes=votes,
        votes_incomplete=tally.items - sum(votes),
        none_flagged=tally.vote_share([0]).estimate(),
        half_flagged=tally.vote_share(about_half(everyone)).estimate() if pairs else alone,
        all_flagged=tally.vote_share([everyone]).estimate(),
        contested=contested.estimate("no comment was flagged") if pairs else alone,
    )


def _outlier(tally: Tally, names: list[str], pairs: list[PairAgreement]) -> Outlier | None:
    places = zip(combinations(range(len(names)), 2), pairs, strict=True)
    kappas = {at: p.cohen_kappa.value for at, p in places if p.cohen_kappa.value is not None}
    own: defaultdict[int, list[float]] = defaultdict(list)
    for pair, kappa in kappas.items():
        for judge in pair:
            own[judge].append(kappa)
    if len(own) < 3:
        return None
    least = min(sorted(own), key=lambda judge: fmean(own[judge]))
    if not (without := [pair for pair in kappas if least not in pair]):
        return None
    with_it = [pair for pair in kappas if least in pair]
    return Outlier(names[least], tally.mean_kappa(with_it), tally.mean_kappa(without))
