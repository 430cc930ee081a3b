"""Agreement once every moderator flags the same share: a different opinion, or only a threshold?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairhearing.agreement import Estimate, PairAgreement
from fairhearing.agreement.intervals import Floats
from fairhearing.agreement.shares import Grouping
from fairhearing.agreement.tally import Tally
from fairhearing.analysis.audit.verdicts import (
    FLAGGED,
    MISSING,
    ModeratorFindings,
    ScoreTable,
    flag_rates,
    verdicts,
)
from fairhearing.results import Result


@dataclass(frozen=True)
class EqualRates(Result):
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


def at_equal_rates(
    scores: ScoreTable, thresholds: Mapping[str, float], grouping: Grouping
) -> EqualRates | None:
    """Move the thresholds and measure again; None where there is nothing to compare."""
    codes = verdicts(scores, thresholds)
    before = (grouping.share(own == FLAGGED, own != MISSING) for own in codes.T)
    # A moderator that flags none or all offers no share at which the others could be compared.
    rates = [rate for rate in before if rate.n and 0 < rate.value < 1]
    if len(thresholds) < 2 or not rates:
        return None
    target = sorted(rates, key=lambda rate: rate.value)[len(rates) // 2]
    moved = {
        name: _threshold_for(column, grouping.weights, target.value, own)
        for column, (name, own) in zip(scores.T, thresholds.items(), strict=True)
    }
    tally = Tally.of(verdicts(scores, moved), grouping)
    panel = tally.panel()
    return EqualRates(
        target.estimate(),
        flag_rates(tally, moved),
        panel.fleiss_kappa,
        panel.gwet_ac1,
        panel.agreement,
        panel.prevalence,
        tally.pairs(list(moved)),
    )


def _threshold_for(scores: Floats, weights: Floats, share: float, own: float) -> float:
    """The threshold that comes nearest to flagging `share`, short of flagging everything."""
    scored = ~np.isnan(scores)
    values, places = np.unique(scores[scored], return_inverse=True)
    if len(values) < 2:
        return own
    counts = np.bincount(places, weights[scored])
    flagged = 1 - np.cumsum(counts)[:-1] / counts.sum()
    return float(values[1 + np.argmin(np.abs(flagged - share))])
