"""Each group on its own: how much it flags, and how well its raters agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairhearing.agreement import Estimate, PanelAgreement, proportion
from fairhearing.analysis.align.intervals import weighted_share
from fairhearing.analysis.align.verdicts import NO_VERDICT, Verdicts


@dataclass(frozen=True)
class Group:
    """A group of raters. What only ratings can tell is None for a file of one row an item."""

    name: str
    raters: int | None
    ratings: int | None
    verdicts: int
    #: Items that the group rated, and split evenly on.
    ties: int
    #: The share of its verdicts in each class.
    rates: Mapping[str, Estimate]
    #: The same for the whole corpus, where the items carry a sample's weights.
    corpus_rates: Mapping[str, Estimate] | None
    within: PanelAgreement | None


def describe_group(name: str, verdicts: Verdicts) -> Group:
    """Count a group's raters and verdicts, and measure its agreement with itself."""
    votes = verdicts.own[name]
    decided = votes.verdict != NO_VERDICT
    chosen = {label: votes.verdict == code for code, label in enumerate(verdicts.classes)}
    corpus_rates = {
        label: rate
        for label, hits in chosen.items()
        if (rate := weighted_share(hits, decided, verdicts.weights))
    }
    per_rater = verdicts.per_rater
    return Group(
        name=name,
        raters=len(np.unique(votes.answers.rater)) if per_rater else None,
        ratings=len(votes.answers) if per_rater else None,
        verdicts=int(decided.sum()),
        ties=votes.ties,
        rates={label: proportion(hits.sum(), int(decided.sum())) for label, hits in chosen.items()},
        corpus_rates=corpus_rates or None,
        within=votes.within if per_rater else None,
    )
