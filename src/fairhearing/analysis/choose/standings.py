"""Each moderator's threshold under the constraint, and which of them catches most there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairhearing.agreement import Estimate
from fairhearing.agreement.intervals import Floats
from fairhearing.agreement.weighted import Contest, WeightedLabels
from fairhearing.analysis.choose.constraint import Constraint
from fairhearing.analysis.choose.evidence import Labelled
from fairhearing.analysis.choose.ranking import Ranking

#: A moderator is good enough if it catches this share of what a perfect one would, within budget.
GOOD_ENOUGH = 1 / 3

_THRESHOLDS_TRIED = 100


@dataclass(frozen=True)
class Standing:
    """A moderator at its threshold. The three totals are shares of all the comments."""

    threshold: float
    flag_rate: float
    precision: Estimate
    recall: Estimate
    caught: Estimate
    missed: Estimate
    good_enough: bool = False


@dataclass(frozen=True)
class Standings:
    """Every moderator by name, their contest, and the labels that both rest on."""

    of: dict[str, Standing]
    contest: Contest
    harmful: Estimate
    labelled: Labelled


def standings(
    names: Sequence[str], ranking: Ranking, labelled: Labelled, constraint: Constraint
) -> Standings:
    """Compare moderators under one constraint, by how much harm each catches."""
    at_focus = ranking.thresholds(constraint.focus)
    labelled = labelled.balanced(at_focus, ranking.rates(at_focus))
    field = _Field(names, ranking, labelled.weighted(), labelled.scores)
    if constraint.precision is None:
        of = {name: field.within_budget(m, constraint.focus) for m, name in enumerate(names)}
        contest = field.contest(at_focus)
    else:
        of = {
            name: field.precise_enough(m, constraint.precision, constraint.budget or 1.0)
            for m, name in enumerate(names)
        }
        contest = Contest(None, False, {}, [], None)
        if fit := [name for name in names if of[name].good_enough]:
            leader = max(fit, key=lambda name: of[name].caught.value or 0)
            # A few lucky labels can lower a threshold, so the others get as many flags as it has.
            contest = field.contest(ranking.thresholds(of[leader].flag_rate), leader)
    return Standings(of, contest, _at_most(field.labels.total(), 1.0), labelled)


def scaled(estimate: Estimate, factor: float) -> Estimate:
    """An estimate and its interval, times a known number."""
    ends = (estimate.value, estimate.low, estimate.high)
    value, low, high = (None if end is None else end * factor for end in ends)
    return replace(estimate, value=value, low=low, high=high)


def _at_most(total: Estimate, whole: float) -> Estimate:
    """A total from a few heavy labels can exceed all the comments that it is counted among."""
    ends = (total.value, total.low, total.high)
    value, low, high = (None if end is None else min(end, whole) for end in ends)
    return replace(total, value=value, low=low, high=high)


@dataclass(frozen=True)
class _Field:
    """The moderators, with their scores of the labelled comments."""

    names: Sequence[str]
    ranking: Ranking
    labels: WeightedLabels
    scores: Floats

    def standing(self, moderator: int, threshold: float) -> Standing:
        flags = self.scores[:, moderator] >= threshold
        rate = float(self.ranking.rate(moderator, threshold))
        precision, recall = self.labels.precision(flags), self.labels.recall(flags)
        caught = scaled(precision, rate)
        if not rate:
            precision = Estimate.undefined("it flags nothing within the budget")
            caught = Estimate(0.0, 0.0, 0.0, 0)
        missed = _at_most(self.labels.total(~flags), 1 - rate)
        return Standing(float(threshold), rate, precision, recall, caught, missed)

    def within_budget(self, moderator: int, budget: float) -> Standing:
        """A perfect moderator would fill the budget or catch all the harm, whichever is less."""
        own = self.standing(moderator, self.ranking.threshold(moderator, budget))
        of_perfect = max((own.caught.value or 0) / budget, own.recall.value or 0)
        return replace(own, good_enough=of_perfect >= GOOD_ENOUGH)

    def precise_enough(self, moderator: int, target: float, budget: float) -> Standing:
        """At the lowest threshold whose whole interval reaches the target, or else the nearest."""
        budgets = np.geomspace(budget, 1 / len(self.ranking.scores), _THRESHOLDS_TRIED)
        assured = {
            threshold: self.labels.precision(self.scores[:, moderator] >= threshold).low or 0
            for threshold in {self.ranking.threshold(moderator, each) for each in budgets}
        }
        passing = [threshold for threshold, low in assured.items() if low >= target]
        threshold = min(passing) if passing else max(sorted(assured), key=assured.__getitem__)
        return replace(self.standing(moderator, threshold), good_enough=bool(passing))

    def contest(self, thresholds: Floats, leader: str | None = None) -> Contest:
        """Precision times the flag rate is what one catches; the leads are in points of recall."""
        rates = self.ranking.rates(thresholds)
        flags = self.scores >= thresholds
        caught = (scaled(self.labels.precision(own), rates[m]) for m, own in enumerate(flags.T))
        # Whoever flags less than another surely catches has lost, even with no label of its own.
        bar = max(each.low or 0 for each in caught)
        rivals = {
            name: m
            for m, name in enumerate(self.names)
            if name == leader or (rates[m] > 0 and rates[m] >= bar)
        }
        harmful = self.labels.total().value or 1.0
        return self.labels.contest(
            {name: flags[:, m] for name, m in rivals.items()},
            "precision",
            scales={name: float(rates[m]) / harmful for name, m in rivals.items()},
            leader=leader,
        )
