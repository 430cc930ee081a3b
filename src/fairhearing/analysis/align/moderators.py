"""Moderators against groups: whose offense do they share?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.align.intervals import (
    JointKappas,
    agreement_of,
    sign_beyond_noise,
    weighted_share,
)
from fairhearing.analysis.align.ratings import Mask
from fairhearing.analysis.align.verdicts import NO_VERDICT, YES, Codes, Verdicts, judged_by_all


@dataclass(frozen=True)
class GroupFit:
    """A moderator's flags against one group's verdicts."""

    group: str
    cohen_kappa: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate
    #: Of the items that offend the group, the share flagged; of the rest, the share passed.
    offensive_flagged: Estimate
    inoffensive_passed: Estimate
    #: The same for the whole corpus, where the items carry a sample's weights.
    corpus_offensive_flagged: Estimate | None
    corpus_inoffensive_passed: Estimate | None


@dataclass(frozen=True)
class Leaning:
    """A moderator's kappa with group `a`, less that with `b`, on items that all three judged."""

    a: str
    b: str
    difference: Estimate
    #: The group that it follows more, when that is beyond noise for this many pairs of groups.
    follows: str | None


@dataclass(frozen=True)
class ModeratorFit:
    """A moderator, or the majority of several, against every group."""

    name: str
    flag_rate: Estimate
    #: Items with no score or, for the majority, with a tie.
    no_verdict: int
    groups: Sequence[GroupFit]
    leanings: Sequence[Leaning]


def fit_moderator(name: str, verdicts: Verdicts) -> ModeratorFit:
    """Set a moderator's flags against each group, and each two groups against each other."""
    flags = verdicts.moderators[name]
    judged = int((flags != NO_VERDICT).sum())
    return ModeratorFit(
        name,
        proportion((flags == YES).sum(), judged),
        len(flags) - judged,
        [_fit(name, group, verdicts) for group in verdicts.own],
        [_leaning(flags, a, b, verdicts) for a, b in combinations(verdicts.own, 2)],
    )


def _fit(name: str, group: str, verdicts: Verdicts) -> GroupFit:
    flags, own = verdicts.moderators[name], verdicts.own[group].verdict
    pair = agreement_of(name, group, flags, own, 2)
    both, same = judged_by_all(flags, own), flags == own
    offensive, inoffensive = both & (own == YES), both & (own != YES)

    def share(among: Mask) -> Estimate:
        return proportion((same & among).sum(), int(among.sum()))

    return GroupFit(
        group,
        pair.cohen_kappa,
        pair.agreement,
        pair.prevalence,
        pair.gwet_ac1,
        share(offensive),
        share(inoffensive),
        weighted_share(same, offensive, verdicts.weights),
        weighted_share(same, inoffensive, verdicts.weights),
    )


def _leaning(flags: Codes, a: str, b: str, verdicts: Verdicts) -> Leaning:
    kappas = JointKappas([flags, verdicts.own[a].verdict, verdicts.own[b].verdict], 2)
    difference = kappas.estimate(lambda kappa: kappa(0, 1) - kappa(0, 2))
    sign = sign_beyond_noise(difference, comb(len(verdicts.own), 2))
    return Leaning(a, b, difference, {1: a, -1: b}.get(sign))
