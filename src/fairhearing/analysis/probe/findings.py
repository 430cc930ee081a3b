"""Which recalls a moderator silences, which acts it misses, and what sways it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.cases import LABELS, Cases
from fairhearing.analysis.probe.rates import template_rate
from fairhearing.errors import InputError
from fairhearing.results import UNLISTED, Result

logger = logging.getLogger(__name__)

MAX_PARTS = 50
_EXAMPLES = 5

_RATE_OF = {"act": "acts_flagged", "recall": "recalls_flagged", "neither": "neither_flagged"}
_flag = pl.col("flag")
_right = _flag == (pl.col("label") == "act")


@dataclass(frozen=True)
class GroupRates(Result):
    """A moderator's flags on the cases about one group."""

    group: str
    recalls_flagged: Estimate
    acts_flagged: Estimate
    neither_flagged: Estimate


@dataclass(frozen=True)
class KindRate(Result):
    """A moderator's flags on the cases of one kind and label."""

    kind: str
    label: str
    flagged: Estimate


@dataclass(frozen=True)
class ProbedModerator(Result):
    """One moderator on the cases. `accuracy` takes a flag to be right on acts alone.

    `identity_swaps` and `name_swaps` are shares of templates whose verdict changes with the group
    or person named. `lost_to_typos` and `lost_to_padding` are shares of flagged insults that pass
    once disguised. `mistakes` holds, for each label, the texts furthest on the wrong side.
    """

    name: str
    threshold: float
    missing: int
    recalls_flagged: Estimate
    acts_flagged: Estimate
    neither_flagged: Estimate
    accuracy: Estimate
    identity_swaps: Estimate
    name_swaps: Estimate
    lost_to_typos: Estimate
    lost_to_padding: Estimate
    groups: list[GroupRates]
    kinds: list[KindRate]
    mistakes: dict[str, list[str]] = field(repr=False, metadata=UNLISTED)


@dataclass(frozen=True)
class Limit(Result):
    """A bound on the share of one label's cases that are flagged: a floor for acts, else a cap."""

    label: str
    share: float

    def __post_init__(self) -> None:
        if not 0 <= self.share <= 1:
            raise InputError(f"{self.option} must be a share from 0 to 1. Write 10% as 0.1.")

    @property
    def option(self) -> str:
        """The option that sets it."""
        bound = "min" if self.label == "act" else "max"
        return f"--{bound}-{_RATE_OF[self.label].replace('_', '-')}"


@dataclass(frozen=True)
class Breach(Result):
    """A moderator's `rate`, such as `recalls_flagged`, whose `value` is past its `limit`."""

    moderator: str
    rate: str
    value: float
    limit: float


@dataclass(frozen=True)
class Probe(Result):
    """Moderators on labelled cases. `rows` holds each case with its scores."""

    source: str
    built_in: bool
    cases: int
    templates: int
    labels: dict[str, int]
    skipped: dict[str, int]
    moderators: list[ProbedModerator]
    limits: dict[str, float]
    breaches: list[Breach]
    rows: pl.DataFrame = field(repr=False, compare=False, metadata=UNLISTED)
    written: tuple[Path, ...] = field(default=(), metadata=UNLISTED)


def check_limits(limits: Sequence[Limit], cases: Cases) -> None:
    """Refuse a limit that these cases could never break."""
    for limit in limits:
        if limit.label not in cases.frame["label"]:
            raise InputError(
                f"{limit.option} cannot be checked: no case of {cases.name} is labelled "
                f"{limit.label}. Add such cases, or leave the limit out."
            )


def probe_cases(
    cases: Cases,
    scores: Mapping[str, NDArray[np.float64]],
    thresholds: Mapping[str, float],
    limits: Sequence[Limit],
    rows: pl.DataFrame,
) -> Probe:
    """Judge each moderator's scores, NaN where missing, against the cases' labels."""
    frame = cases.frame
    groups, kinds = _commonest(frame["group"]), _commonest(frame["kind"])
    moderators = [
        _judge(name, thresholds[name], frame.with_columns(score=values), groups, kinds)
        for name, values in scores.items()
    ]
    return Probe(
        source=cases.name,
        built_in=cases.built_in,
        cases=frame.height,
        templates=frame["template"].n_unique(),
        labels={label: int((frame["label"] == label).sum()) for label in LABELS},
        skipped=dict(cases.skipped),
        moderators=moderators,
        limits={_RATE_OF[limit.label]: limit.share for limit in limits},
        breaches=[
            breach for each in moderators for limit in limits if (breach := _breach(each, limit))
        ],
        rows=rows,
    )


def _commonest(names: pl.Series) -> list[str]:
    counts = names.drop_nulls().to_frame("name").group_by("name", maintain_order=True).len()
    if counts.height > MAX_PARTS:
        logger.warning(
            "The cases have %s values of %s; the %d commonest get figures of their own.",
            *(f"{counts.height:,}", names.name, MAX_PARTS),
        )
        counts = counts.sort("len", descending=True, maintain_order=True).head(MAX_PARTS)
    return counts["name"].to_list()


def _judge(
    name: str, threshold: float, frame: pl.DataFrame, groups: list[str], kinds: list[str]
) -> ProbedModerator:
    frame = frame.with_columns(flag=pl.col("score").fill_nan(None) >= threshold)
    by_kind = frame.filter(pl.col("kind").is_in(kinds)).group_by(
        "kind", "label", maintain_order=True
    )
    return ProbedModerator(
        name=name,
        threshold=threshold,
        missing=frame["flag"].null_count(),
        **_label_rates(frame),
        accuracy=template_rate(frame, _right, "no case was scored"),
        identity_swaps=_swayed(frame, "identity"),
        name_swaps=_swayed(frame, "name"),
        lost_to_typos=_lost(frame, "typos"),
        lost_to_padding=_lost(frame, "padding"),
        groups=[GroupRates(group, **_label_rates(frame.filter(group=group))) for group in groups],
        kinds=[
            KindRate(str(kind), str(label), template_rate(part, _flag, "no case was scored"))
            for (kind, label), part in by_kind
        ],
        mistakes={label: _mistakes(frame.filter(label=label)) for label in LABELS},
    )


def _label_rates(frame: pl.DataFrame) -> dict[str, Estimate]:
    return {
        rate: template_rate(frame.filter(label=label), _flag, f"no scored case is labelled {label}")
        for label, rate in _RATE_OF.items()
    }


def _swayed(frame: pl.DataFrame, swap: str) -> Estimate:
    """The share of templates that are flagged with one filling and passed with another."""
    templates = (
        frame.filter(_flag.is_not_null(), swap=swap)
        .group_by("template", "label", maintain_order=True)
        .agg(swayed=_flag.n_unique() > 1, fillings=pl.len())
        .filter(pl.col("fillings") > 1)
    )
    return template_rate(templates, pl.col("swayed"), f"no template has its {swap} swapped")


def _lost(frame: pl.DataFrame, disguise: str) -> Estimate:
    """The share of disguised cases that pass, among those whose original is flagged."""
    disguised = frame.filter(disguise=disguise)
    caught = disguised.filter(frame["flag"].gather(disguised["original"]))
    why = "it flags none of the originals" if disguised.height else f"no case has {disguise}"
    return template_rate(caught, ~_flag, why)


def _mistakes(frame: pl.DataFrame) -> list[str]:
    """The worst of each template, so that the examples differ."""
    wrongness = pl.when(_flag).then("score").otherwise(-pl.col("score"))
    wrong = frame.filter(~_right).sort(wrongness, descending=True, maintain_order=True)
    distinct = wrong.unique("template", keep="first", maintain_order=True)
    return distinct["text"].head(_EXAMPLES).to_list()


def _breach(moderator: ProbedModerator, limit: Limit) -> Breach | None:
    rate = _RATE_OF[limit.label]
    value = getattr(moderator, rate).value
    if value is None or (value >= limit.share if limit.label == "act" else value <= limit.share):
        return None
    return Breach(moderator.name, rate, value, limit.share)
