"""Every analysis of a table of verdicts, for all the items and for each topic."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from fairhearing import progress
from fairhearing.agreement import PairAgreement
from fairhearing.analysis.align.cohesion import (
    Cohesion,
    VicariousCohesion,
    group_cohesion,
    vicarious_cohesion,
)
from fairhearing.analysis.align.disputes import Disputes, find_disputes
from fairhearing.analysis.align.flags import Flags
from fairhearing.analysis.align.gold import Gold, gold_labels, judge_gold
from fairhearing.analysis.align.groups import Group, describe_group
from fairhearing.analysis.align.intervals import agreement_of
from fairhearing.analysis.align.moderators import ModeratorFit, fit_moderator
from fairhearing.analysis.align.ratings import Items, Mask, Ratings
from fairhearing.analysis.align.reading.layout import find_group
from fairhearing.analysis.align.reading.membership import category_names, in_order
from fairhearing.analysis.align.traps import TrapCheck, check_traps
from fairhearing.analysis.align.verdicts import METHODS, Method, Verdicts, reach_verdicts
from fairhearing.analysis.align.vicarious import (
    Prediction,
    RolePlay,
    judge_prediction,
    judge_role_play,
)
from fairhearing.errors import InputError, option
from fairhearing.results import UNLISTED, Result
from fairhearing.tables.names import find_column
from fairhearing.text.topics import Topic

logger = logging.getLogger(__name__)

FORMAT = 1
MAX_TOPICS = 50


@dataclass(frozen=True)
class RaterFindings(Result):
    """What a set of items shows."""

    items: int
    groups: Sequence[Group]
    #: Each two groups, then each moderator with each group.
    pairs: Sequence[PairAgreement]
    vicarious: Sequence[Prediction]
    #: The consistency traps found, and every two predictors that were examined.
    traps: Sequence[TrapCheck]
    trap_checks: Sequence[TrapCheck]
    moderators: Sequence[ModeratorFit]
    role_play: Sequence[RolePlay]
    cohesion: Sequence[Cohesion]
    vicarious_cohesion: Sequence[VicariousCohesion]
    gold: Gold | None
    disputes: Disputes


@dataclass(frozen=True)
class TopicFindings(RaterFindings):
    """The findings among the items whose `column` holds `value`."""

    column: str
    value: str


@dataclass(frozen=True)
class Alignment(RaterFindings):
    """Rater groups against each other, their predictions, and moderators."""

    format: int
    source: str
    #: How many people rated; None for a file of one row an item.
    raters: int | None
    method: Method
    #: `no` and `yes`, or the names of the classes.
    classes: Sequence[str]
    topics: Sequence[TopicFindings]
    left_out: Mapping[str, int]
    #: Scores that were asked for and could not be had.
    missing: int
    binary: bool = field(metadata=UNLISTED)
    #: The gold labels, as `labels_out` receives them.
    labels: pl.DataFrame | None = field(metadata=UNLISTED, repr=False)
    written: Sequence[Path] = field(default=(), metadata=UNLISTED)


@dataclass(frozen=True)
class Plan:
    """How groups reach their verdicts, and what is asked of them. See `fairhearing.align`."""

    method: Method
    gold: str | None
    shuffles: int
    seed: int
    by: Sequence[str]
    topics: Sequence[Topic]

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}. Choose {' or '.join(METHODS)}.")
        if self.shuffles < 0:
            raise InputError(f"{option('shuffles')} must be 0 or more.")

    def with_gold(self, groups: Sequence[str], *, needed: bool) -> "Plan":
        """The plan with its gold group spelt as in `groups`. If one is `needed`, the only one."""
        if self.gold:
            return replace(self, gold=find_group(self.gold, groups, "gold"))
        if needed and len(groups) > 1:
            raise InputError(
                f"Whose verdicts should {option('labels_out')} write? Name one with "
                f"{option('gold')}: {', '.join(groups)}."
            )
        return replace(self, gold=groups[0] if needed else None)


def analyse(ratings: Ratings, flags: Flags, plan: Plan) -> Alignment:
    """Run every analysis on all the items, and again on each topic's."""
    verdicts = reach_verdicts(ratings, plan.method, flags.moderators, flags.role_play)
    topics = list(_topics(ratings.items, plan))
    gold = plan.gold

    def findings(rows: Mask, parts: int = 1) -> dict[str, Any]:
        part = verdicts if rows.all() else verdicts.about(rows)
        checks = check_traps(part)
        return {
            "items": part.items,
            "groups": [describe_group(name, part) for name in part.own],
            "pairs": _pairs(part),
            "vicarious": [judge_prediction(*pair, part) for pair in part.predicted],
            "traps": [check for check in checks if check.found],
            "trap_checks": checks,
            "moderators": [fit_moderator(name, part) for name in part.moderators],
            "role_play": [judge_role_play(*key, part) for key in part.role_play],
            "cohesion": group_cohesion(part, shuffles=plan.shuffles, seed=plan.seed, parts=parts),
            "vicarious_cohesion": vicarious_cohesion(part),
            "gold": judge_gold(gold, part) if gold else None,
            "disputes": find_disputes(part, ratings.items, rows),
        }

    # The products are small, and on a busy machine BLAS's threads would wait for each other.
    with threadpool_limits(1), progress.track("Comparing", 1 + len(topics)) as advance:
        overall = findings(np.ones(verdicts.items, dtype=bool))
        by_topic = []
        advance(1)
        for column, value, rows in topics:
            by_topic.append(
                TopicFindings(**findings(rows, len(topics)), column=column, value=value)
            )
            advance(1)
    return Alignment(
        **overall,
        format=FORMAT,
        source=ratings.name,
        raters=ratings.raters,
        method=plan.method,
        classes=ratings.classes,
        topics=by_topic,
        left_out=ratings.left_out,
        missing=flags.missing,
        binary=ratings.binary,
        labels=gold_labels(gold, verdicts, ratings.items) if gold else None,
    )


def _pairs(verdicts: Verdicts) -> list[PairAgreement]:
    groups = [(name, votes.verdict) for name, votes in verdicts.own.items()]
    moderators = [
        (moderator, group) for moderator in verdicts.moderators.items() for group in groups
    ]
    return [
        agreement_of(a, b, first, second, len(verdicts.classes))
        for (a, first), (b, second) in [*combinations(groups, 2), *moderators]
    ]


def _topics(items: Items, plan: Plan) -> Iterator[tuple[str, str, Mask]]:
    """A column, a value and its items: each column's commonest values, then the worded topics."""
    for name in plan.by:
        column = find_column(name, items.columns.columns, "The ratings")
        values = category_names(items.columns[column]).alias("value")
        sizes = values.drop_nulls().value_counts().sort("count", "value", descending=[True, False])
        if sizes.height > MAX_TOPICS:
            logger.warning(
                "%s has %d values. Only the %d commonest are shown.",
                column,
                sizes.height,
                MAX_TOPICS,
            )
        for value in in_order(sizes["value"].head(MAX_TOPICS).to_list()):
            yield column, value, values.eq_missing(value).to_numpy()
    for topic in plan.topics:
        yield "topic", topic.name, topic.matches(items.texts).to_numpy()
