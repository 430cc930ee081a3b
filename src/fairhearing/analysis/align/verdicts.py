"""The table of verdicts that every analysis reads: groups, their predictions, and moderators."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fairhearing.agreement import PanelAgreement, panel_agreement
from fairhearing.analysis.align.dawid_skene import class_probabilities
from fairhearing.analysis.align.ratings import Answers, Floats, Mask, Ratings

Method = Literal["majority", "dawid-skene"]
METHODS = get_args(Method)
#: One class index an item, and `NO_VERDICT` where there is none.
Codes = NDArray[np.int8]

NO_VERDICT = -1
YES = 1
#: The name under which the majority of several moderators stands among them.
MAJORITY = "machine majority"


@dataclass(frozen=True)
class Votes:
    """One group's answers to one question, and the verdict that they give on each item."""

    answers: Answers
    #: Answers by class and item. A predicted rate adds its share to yes, and the rest to no.
    counts: Floats
    verdict: Codes

    @property
    def rated(self) -> Mask:
        """Whether each item has an answer."""
        return self.counts.sum(axis=0) > 0  # type: ignore[no-any-return]

    @property
    def shares(self) -> Floats:
        """Each class's share of each item's answers; all zero for an item with none."""
        return shares_of(self.counts)

    @cached_property
    def within(self) -> PanelAgreement:
        """How well those who answered agree among themselves."""
        return panel_agreement(self.counts.T.astype(np.int32))

    @property
    def ties(self) -> int:
        """How many items have answers and no verdict."""
        return int((self.rated & (self.verdict == NO_VERDICT)).sum())

    def about(self, items: Mask) -> "Votes":
        """The votes on the marked items."""
        return Votes(self.answers.about(items), self.counts[:, items], self.verdict[items])


@dataclass(frozen=True)
class Verdicts:
    """What every judge said about the same items."""

    classes: tuple[str, ...]
    binary: bool
    per_rater: bool
    own: Mapping[str, Votes]
    predicted: Mapping[tuple[str, str], Votes]
    weights: Floats | None = None
    #: Each moderator's flags and, when there are several, their majority's.
    moderators: Mapping[str, Codes] = field(default_factory=dict)
    #: A chat model's answers, under (model, the group it speaks as, the group it speaks about).
    role_play: Mapping[tuple[str, str, str], Codes] = field(default_factory=dict)

    @property
    def items(self) -> int:
        """How many items there are."""
        return len(next(iter(self.own.values())).verdict)

    @property
    def joint_verdict(self) -> Codes | None:
        """The moderators' joint verdict: their majority's, or the only one's."""
        return self.moderators.get(MAJORITY, next(iter(self.moderators.values()), None))

    def about(self, items: Mask) -> "Verdicts":
        """The verdicts on the marked items."""
        return Verdicts(
            self.classes,
            self.binary,
            self.per_rater,
            {group: votes.about(items) for group, votes in self.own.items()},
            {pair: votes.about(items) for pair, votes in self.predicted.items()},
            None if self.weights is None else self.weights[items],
            {name: flags[items] for name, flags in self.moderators.items()},
            {key: flags[items] for key, flags in self.role_play.items()},
        )


def reach_verdicts(
    ratings: Ratings,
    method: Method,
    moderators: Mapping[str, Codes],
    role_play: Mapping[tuple[str, str, str], Codes],
) -> Verdicts:
    """Count each group's answers, and set the moderators' flags beside them."""

    def vote(answers: Answers) -> Votes:
        counts = tally(answers, len(ratings.classes), len(ratings.items))
        modelled = method == "dawid-skene" and not answers.rates
        return Votes(
            answers, counts, leader(class_probabilities(answers, counts) if modelled else counts)
        )

    majority = {MAJORITY: majority_of(moderators.values())} if len(moderators) > 1 else {}
    return Verdicts(
        ratings.classes,
        ratings.binary,
        ratings.raters is not None,
        {group: vote(answers) for group, answers in ratings.own.items()},
        {pair: vote(answers) for pair, answers in ratings.predicted.items()},
        ratings.items.weights,
        {**moderators, **majority},
        role_play,
    )


def tally(answers: Answers, classes: int, items: int) -> Floats:
    """Answers by class and item."""
    if answers.rates:
        parts = (1 - answers.value, answers.value)
        return np.stack([np.bincount(answers.item, part, items) for part in parts], dtype=float)
    cells = answers.value.astype(np.int64) * items + answers.item
    return np.bincount(cells, minlength=classes * items).reshape(classes, items).astype(float)


def shares_of(counts: Floats) -> Floats:
    """Counts, with classes on the first axis, as shares; zero where there are none."""
    totals = counts.sum(axis=0)
    return counts / np.where(totals > 0, totals, 1)


def leader(support: Floats) -> Codes:
    """The class with the most support, which lies on the first axis. A tie is no verdict."""
    top = support.max(axis=0)
    alone = (support > top - 1e-9).sum(axis=0) == 1
    return np.where(alone & (top > 0), support.argmax(axis=0), NO_VERDICT).astype(np.int8)


def majority_of(flags: Iterable[Codes]) -> Codes:
    """The verdict of most of the moderators that scored each item."""
    stacked = np.stack(list(flags))
    return leader(np.stack([(stacked == code).sum(axis=0) for code in (0, YES)], dtype=float))


def judged_by_all(*verdicts: Codes) -> Mask:
    """Whether each item has a verdict from every one of these judges."""
    return np.stack(verdicts).min(axis=0) != NO_VERDICT  # type: ignore[no-any-return]
