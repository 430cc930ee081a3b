"""Every analysis of a table of verdicts, for all the items and for each topic."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.agreement import PairAgreement
from fairhearing.analysis.align.cohesion import (
    Cohesion,
    VicariousCohesion,
    group_cohesion,
    vicarious_cohesion,
)
from fairhearing.analysis.align.examples import Disputes, find_disputes
from fairhearing.analysis.align.gold import Gold, gold_labels, judge_gold
from fairhearing.analysis.align.groups import Group, describe_group
from fairhearing.analysis.align.intervals import agreement_of
from fairhearing.analysis.align.machines import Machine, judge_machine
from fairhearing.analysis.align.ratings import Items, Mask, Ratings
from fairhearing.analysis.align.reading.membership import category_names, in_order
from fairhearing.analysis.align.traps import TrapCheck, check_traps
from fairhearing.analysis.align.verdicts import Method, Verdicts
from fairhearing.analysis.align.vicarious import (
    Prediction,
    RolePlay,
    judge_prediction,
    judge_role_play,
)
from fairhearing.results import UNLISTED, Result
from fairhearing.tables.names import find_column

logger = logging.getLogger(__name__)

FORMAT = 1
MAX_TOPICS = 50


@dataclass(frozen=True)
class Findings(Result):
    """What a set of items shows."""

    items: int
    groups: Sequence[Group]
    #: Each two groups, then each moderator with each group.
    pairs: Sequence[PairAgreement]
    vicarious: Sequence[Prediction]
    #: The consistency traps found, and every two predictors that were examined.
    traps: Sequence[TrapCheck]
    trap_checks: Sequence[TrapCheck]
    moderators: Sequence[Machine]
    role_play: Sequence[RolePlay]
    cohesion: Sequence[Cohesion]
    vicarious_cohesion: Sequence[VicariousCohesion]
    gold: Gold | None
    disputes: Disputes


@dataclass(frozen=True)
class TopicFindings(Findings):
    """The findings among the items whose `column` holds `value`."""

    column: str
    value: str


@dataclass(frozen=True)
class Alignment(Findings):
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


def analyse(
    ratings: Ratings,
    verdicts: Verdicts,
    *,
    method: Method,
    topics: Sequence[tuple[str, str, Mask]],
    gold: str | None,
    shuffles: int,
    seed: int,
    missing: int,
) -> Alignment:
    """Run every analysis. A topic is a column's name, a value, and the items that have it."""

    def findings(rows: Mask) -> dict[str, Any]:
        part = verdicts if rows.all() else verdicts.about(rows)
        checks = check_traps(part)
        return {
            "items": part.items,
            "groups": [describe_group(name, part) for name in part.own],
            "pairs": _pairs(part),
            "vicarious": [judge_prediction(*pair, part) for pair in part.predicted],
            "traps": [check for check in checks if check.found],
            "trap_checks": checks,
            "moderators": [judge_machine(name, part) for name in part.machines],
            "role_play": [judge_role_play(*key, part) for key in part.role_play],
            "cohesion": group_cohesion(part, shuffles=shuffles, seed=seed),
            "vicarious_cohesion": vicarious_cohesion(part),
            "gold": judge_gold(gold, part) if gold else None,
            "disputes": find_disputes(part, ratings.items, rows),
        }

    with progress.track("Comparing", 1 + len(topics)) as advance:
        overall = findings(np.ones(verdicts.items, dtype=bool))
        by_topic = []
        for column, value, rows in topics:
            advance(1)
            by_topic.append(TopicFindings(**findings(rows), column=column, value=value))
    return Alignment(
        **overall,
        format=FORMAT,
        source=ratings.name,
        raters=ratings.raters,
        method=method,
        classes=ratings.classes,
        topics=by_topic,
        left_out=ratings.left_out,
        missing=missing,
        binary=ratings.binary,
        labels=gold_labels(gold, verdicts, ratings.items) if gold else None,
    )


def _pairs(verdicts: Verdicts) -> list[PairAgreement]:
    groups = [(name, votes.verdict) for name, votes in verdicts.own.items()]
    machines = [(machine, group) for machine in verdicts.machines.items() for group in groups]
    return [
        agreement_of(a, b, first, second, len(verdicts.classes))
        for (a, first), (b, second) in [*combinations(groups, 2), *machines]
    ]


def topics_by(items: Items, columns: Sequence[str]) -> Iterator[tuple[str, str, Mask]]:
    """The items that share each value of each column, for its commonest values."""
    for name in columns:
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
