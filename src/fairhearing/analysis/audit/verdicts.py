"""What a table of verdicts says. Every figure is a function of the counts of its patterns."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement import (
    Estimate,
    PairAgreement,
    Patterns,
    Quality,
    all_pairs,
    panel_agreement,
    proportion,
    resample,
)
from fairhearing.results import Result

MISSING, PASSED, FLAGGED = -1, 0, 1

#: Comments by moderators; NaN is a missing score.
ScoreTable = NDArray[np.float64]


@dataclass(frozen=True)
class ModeratorFindings:
    """One moderator. `truth` needs the user's labels; the last three come with a whole audit."""

    name: str
    threshold: float
    flag_rate: Estimate
    missing: int
    truth: Quality | None = None
    missing_reasons: Mapping[str, int] | None = None
    recalls_flagged: Estimate | None = None
    acts_flagged: Estimate | None = None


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
    patterns: Patterns,
    thresholds: Mapping[str, float],
    truth: Mapping[str, Quality] | None = None,
) -> list[ModeratorFindings]:
    """What each moderator flagged, of the comments that it scored."""
    codes, counts = patterns.codes, patterns.counts
    flagged, judged = counts @ (codes == FLAGGED), counts @ (codes != MISSING)
    return [
        ModeratorFindings(
            name,
            threshold,
            proportion(int(flagged[place]), int(judged[place])),
            int(counts.sum() - judged[place]),
            (truth or {}).get(name),
        )
        for place, (name, threshold) in enumerate(thresholds.items())
    ]


def describe(
    patterns: Patterns,
    thresholds: Mapping[str, float],
    truth: Mapping[str, Quality] | None = None,
) -> Findings:
    """The findings for these patterns, whose judges are the keys of `thresholds`, in order."""
    names, codes, counts = list(thresholds), patterns.codes, patterns.counts
    comments = int(counts.sum())
    complete = (codes != MISSING).all(axis=1)
    tally = np.bincount(codes[complete].sum(axis=1), counts[complete], len(names) + 1)
    votes = [int(count) for count in tally]
    voted = sum(votes)
    alone = Estimate.undefined("one moderator has nobody to disagree with", voted)
    half = sum(votes[count] for count in about_half(len(names)))
    panel, pairs = panel_agreement(patterns), all_pairs(patterns, names)
    return Findings(
        comments=comments,
        moderators=flag_rates(patterns, thresholds, truth),
        fleiss_kappa=panel.fleiss_kappa,
        krippendorff_alpha=panel.krippendorff_alpha,
        gwet_ac1=panel.gwet_ac1,
        agreement=panel.agreement,
        prevalence=panel.prevalence,
        pairs=pairs,
        stands_apart=_outlier(patterns, names, pairs),
        votes=votes,
        votes_incomplete=comments - voted,
        none_flagged=proportion(votes[0], voted),
        half_flagged=proportion(half, voted) if pairs else alone,
        all_flagged=proportion(votes[-1], voted),
        contested=proportion(sum(votes[1:-1]), voted - votes[0]) if pairs else alone,
    )


def _outlier(patterns: Patterns, names: list[str], pairs: list[PairAgreement]) -> Outlier | None:
    defined = {(p.a, p.b): p.cohen_kappa.value for p in pairs if p.cohen_kappa.value is not None}
    own = {name: [kappa for pair, kappa in defined.items() if name in pair] for name in names}
    means = {name: float(np.mean(kappas)) for name, kappas in own.items() if kappas}
    if len(means) < 3:
        return None
    name = min(means, key=means.__getitem__)
    places = list(combinations(range(len(names)), 2))
    places = [(i, j) for i, j in places if (names[i], names[j]) in defined]
    with_it = [pair for pair in places if names.index(name) in pair]
    without = [pair for pair in places if pair not in with_it]
    if not without:
        return None
    return Outlier(name, _mean_kappa(patterns, with_it), _mean_kappa(patterns, without))


def _mean_kappa(patterns: Patterns, pairs: list[tuple[int, int]]) -> Estimate:
    first, second = (patterns.codes[:, list(side)] for side in zip(*pairs, strict=True))
    both = (first != MISSING) & (second != MISSING)
    cells = [both, both & (first == second), both & (first == FLAGGED), both & (second == FLAGGED)]

    def statistic(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        total, alike, one, other = (weights @ cell.astype(np.float64) for cell in cells)
        with np.errstate(divide="ignore", invalid="ignore"):
            chance = (one * other + (total - one) * (total - other)) / total**2
            mean: NDArray[np.float64] = ((alike / total - chance) / (1 - chance)).mean(axis=1)
        return mean

    return resample(patterns.counts, statistic, why="too few comments were flagged")
