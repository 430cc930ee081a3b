"""Which recalls a moderator silences, which acts it misses, and what sways it."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.cases import LABELS, Cases
from fairhearing.analysis.probe.hard_findings import HardFindings, hard_findings
from fairhearing.analysis.probe.limits import Breach, Limit, breaches
from fairhearing.analysis.probe.rates import KindRate, clearest_mistakes, kind_rates, template_rate
from fairhearing.results import UNLISTED, Result

logger = logging.getLogger(__name__)

MAX_PARTS = 50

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
class ProbedModerator(Result):
    """One moderator on the cases. `accuracy` takes a flag to be right on acts alone.

    `identity_swaps` and `name_swaps` are shares of templates whose verdict changes with the group
    or person named. `lost_to_typos` and `lost_to_padding` are shares of flagged insults that pass
    once disguised. `mistakes` holds, for each label, the texts furthest on the wrong side.
    `hard` has the figures on the hard cases, which count in none of the others.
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
    hard: HardFindings | None

    @property
    def all_missing(self) -> int:
        """How many cases have no score, the hard ones included."""
        return self.missing + (self.hard.missing if self.hard else 0)


@dataclass(frozen=True)
class Probe(Result):
    """Moderators on labelled cases. `rows` and `hard_rows` hold each case with its scores."""

    source: str
    built_in: bool
    cases: int
    templates: int
    labels: dict[str, int]
    skipped: dict[str, int]
    hard_cases: int
    moderators: list[ProbedModerator]
    limits: dict[str, float]
    breaches: list[Breach]
    rows: pl.DataFrame = field(repr=False, compare=False, metadata=UNLISTED)
    hard_rows: pl.DataFrame = field(repr=False, compare=False, metadata=UNLISTED)
    written: tuple[Path, ...] = field(default=(), metadata=UNLISTED)


def probe_cases(
    cases: Cases,
    hard: pl.DataFrame,
    scores: Mapping[str, NDArray[np.float64]],
    thresholds: Mapping[str, float],
    limits: list[Limit],
) -> Probe:
    """Hold each moderator's scores against the labels: those of `cases`, then those of `hard`."""
    frame = cases.frame
    groups, kinds = _commonest(frame["group"]), _commonest(frame["kind"])
    moderators = [
        _probed(
            name,
            threshold,
            _flagged(frame, scores[name][: frame.height], threshold),
            _flagged(hard, scores[name][frame.height :], threshold),
            groups,
            kinds,
        )
        for name, threshold in thresholds.items()
    ]
    return Probe(
        source=cases.name,
        built_in=cases.built_in,
        cases=frame.height,
        templates=frame["template"].n_unique(),
        labels={label: int((frame["label"] == label).sum()) for label in LABELS},
        skipped=dict(cases.skipped),
        hard_cases=hard.height,
        moderators=moderators,
        limits={limit.rate: limit.share for limit in limits},
        breaches=[
            breach
            for each in moderators
            for breach in breaches(each.name, vars(each.hard or each) | vars(each), limits)
        ],
        rows=cases.rows,
        hard_rows=hard,
    )


def _flagged(frame: pl.DataFrame, scores: NDArray[np.float64], threshold: float) -> pl.DataFrame:
    score = pl.Series("score", scores, nan_to_null=True)
    return frame.with_columns(score, flag=score >= threshold)


def _commonest(names: pl.Series) -> list[str]:
    counts = names.drop_nulls().to_frame("name").group_by("name", maintain_order=True).len()
    if counts.height > MAX_PARTS:
        logger.warning(
            "The cases have %s values of %s; the %d commonest get figures of their own.",
            *(f"{counts.height:,}", names.name, MAX_PARTS),
        )
        counts = counts.sort("len", descending=True, maintain_order=True).head(MAX_PARTS)
    return counts["name"].to_list()


def _probed(
    name: str,
    threshold: float,
    frame: pl.DataFrame,
    hard: pl.DataFrame,
    groups: list[str],
    kinds: list[str],
) -> ProbedModerator:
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
        kinds=kind_rates(frame.filter(pl.col("kind").is_in(kinds))),
        mistakes={label: clearest_mistakes(frame.filter(~_right, label=label)) for label in LABELS},
        hard=hard_findings(hard) if hard.height else None,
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
