"""One group's verdicts as gold labels, with everyone else's agreement beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.align.intervals import agreement_of
from fairhearing.analysis.align.ratings import Floats, Items
from fairhearing.analysis.align.verdicts import NO_VERDICT, Codes, Verdicts, judged_by_all, leader
from fairhearing.tables import add_columns

EVERYONE_ELSE = "everyone else"


@dataclass(frozen=True)
class GoldAgreement:
    """Another group, or all of them together, against the gold labels."""

    group: str
    cohen_kappa: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate
    #: Of the items with each gold label, the share to which this group gives it too.
    by_class: Mapping[str, Estimate]


@dataclass(frozen=True)
class Gold:
    """The group whose verdicts count as the labels."""

    group: str
    #: How many items have each label.
    labels: Mapping[str, int]
    ties: int
    others: Sequence[GoldAgreement]


def judge_gold(group: str, verdicts: Verdicts) -> Gold:
    """Set the other groups against this one."""
    gold = verdicts.own[group]
    others = {name: votes.verdict for name, votes in verdicts.own.items() if name != group}
    if len(others) > 1:
        others[EVERYONE_ELSE] = leader(_other_counts(group, verdicts))
    return Gold(
        group,
        {label: int((gold.verdict == code).sum()) for code, label in enumerate(verdicts.classes)},
        gold.ties,
        [_agreement(name, own, gold.verdict, verdicts.classes) for name, own in others.items()],
    )


def _other_counts(group: str, verdicts: Verdicts) -> Floats:
    everyone = np.sum([votes.counts for votes in verdicts.own.values()], axis=0)
    return everyone - verdicts.own[group].counts  # type: ignore[no-any-return]


def _agreement(name: str, own: Codes, gold: Codes, classes: Sequence[str]) -> GoldAgreement:
    pair = agreement_of(name, "", own, gold, len(classes))
    both = judged_by_all(own, gold)
    among = {label: both & (gold == code) for code, label in enumerate(classes)}
    by_class = {
        label: proportion((items & (own == gold)).sum(), int(items.sum()))
        for label, items in among.items()
    }
    return GoldAgreement(
        name, pair.cohen_kappa, pair.agreement, pair.prevalence, pair.gwet_ac1, by_class
    )


def gold_labels(group: str, verdicts: Verdicts, items: Items) -> pl.DataFrame:
    """A row for each item with a gold label: 1 or 0, or the name of a class."""
    gold = verdicts.own[group]
    names = pl.Series([0, 1] if verdicts.binary else verdicts.classes)

    def spelt(codes: Codes) -> pl.Series:
        return names.gather(pl.Series(codes).replace(NO_VERDICT, None))

    def support(counts: Floats) -> pl.Series:
        with np.errstate(invalid="ignore"):
            shares = counts[gold.verdict, np.arange(len(items))] / counts.sum(axis=0)
        return pl.Series(shares, nan_to_null=True)

    others = _other_counts(group, verdicts)
    columns = {
        "item": items.ids,
        "text": items.texts,
        "label": spelt(gold.verdict),
        "gold_ratings": pl.Series(gold.counts.sum(axis=0)).cast(pl.Int64),
        "gold_agreement": support(gold.counts),
        "other_ratings": pl.Series(others.sum(axis=0)).cast(pl.Int64),
        "other_agreement": support(others),
    } | {f"label_{name}": spelt(v.verdict) for name, v in verdicts.own.items() if name != group}
    if items.weights is not None:
        columns["weight"] = pl.Series(items.weights)
    rows = add_columns(items.columns, columns) if items.columns.width else pl.DataFrame(columns)
    ordered = rows[[*columns, *rows.columns[: items.columns.width]]]
    return ordered.filter(gold.verdict != NO_VERDICT)
