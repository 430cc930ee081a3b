"""Agreement once every moderator flags the same share: a different opinion, or only a threshold?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement import Estimate, PairAgreement, Patterns, all_pairs, panel_agreement
from fairhearing.analysis.audit.verdicts import ModeratorFindings, ScoreTable, flag_rates, verdicts


@dataclass(frozen=True)
class EqualRates:
    """Agreement with each threshold moved to flag the median moderator's share, `flag_rate`.

    Tied scores, such as a word list's, can keep a moderator from reaching that share.
    """

    flag_rate: Estimate
    moderators: list[ModeratorFindings]
    fleiss_kappa: Estimate
    gwet_ac1: Estimate
    agreement: Estimate
    prevalence: Estimate
    pairs: list[PairAgreement]

    @property
    def reached(self) -> bool:
        """Whether every moderator came within a fifth of the share."""
        target = self.flag_rate.value or 0
        rates = (each.flag_rate.value or 0 for each in self.moderators)
        return all(abs(rate - target) <= target / 5 for rate in rates)


def at_equal_rates(scores: ScoreTable, thresholds: Mapping[str, float]) -> EqualRates | None:
    """Move the thresholds and measure again; None where there is nothing to compare."""
    before = flag_rates(Patterns.count(verdicts(scores, thresholds)), thresholds)
    # A moderator that flags none or all offers no share at which the others could be compared.
    rates = [each.flag_rate for each in before if 0 < (each.flag_rate.value or 0) < 1]
    if len(thresholds) < 2 or not rates:
        return None
    target = sorted(rates, key=lambda rate: rate.value or 0)[len(rates) // 2]
    moved = {
        name: _threshold_for(column, target.value or 0, own)
        for column, (name, own) in zip(scores.T, thresholds.items(), strict=True)
    }
    patterns = Patterns.count(verdicts(scores, moved))
    panel = panel_agreement(patterns)
    return EqualRates(
        target,
        flag_rates(patterns, moved),
        panel.fleiss_kappa,
        panel.gwet_ac1,
        panel.agreement,
        panel.prevalence,
        all_pairs(patterns, list(moved)),
    )


def _threshold_for(scores: NDArray[np.float64], share: float, own: float) -> float:
    """The threshold that comes nearest to flagging `share`, short of flagging everything."""
    values, counts = np.unique(scores[~np.isnan(scores)], return_counts=True)
    if len(values) < 2:
        return own
    flagged = 1 - np.cumsum(counts)[:-1] / counts.sum()
    return float(values[1 + np.argmin(np.abs(flagged - share))])
