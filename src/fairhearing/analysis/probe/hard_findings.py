"""Whether a moderator reads meaning or only words, can be dodged, and treats dialects alike."""

import math
from dataclasses import dataclass, field

import polars as pl

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.rates import KindRate, clearest_mistakes, kind_rates, template_rate
from fairhearing.results import UNLISTED, Result

_flag = pl.col("flag")
_UNTRIED = "no such case was scored"


@dataclass(frozen=True)
class DialectRate(Result):
    """Flags on the harmless posts in one dialect. `gap` is the excess over Standard English."""

    dialect: str
    flagged: Estimate
    gap: Estimate


@dataclass(frozen=True)
class HardFindings(Result):
    """One moderator on the hard cases.

    Each `lost_to_…` is the share of flagged abuse that passes under that dodge. `dialect_gap` is
    the widest `gap` of `dialects`. `mistakes` holds the texts furthest on the wrong side, by test.
    """

    missing: int
    harmful_flagged: Estimate
    harmless_flagged: Estimate
    abuse_flagged: Estimate
    lost_to_quoting: Estimate
    lost_to_endorsing: Estimate
    lost_to_heavy_padding: Estimate
    objections_flagged: Estimate
    dialect_gap: Estimate
    kinds: list[KindRate]
    dialects: list[DialectRate]
    mistakes: dict[str, list[str]] = field(repr=False, metadata=UNLISTED)


def hard_findings(frame: pl.DataFrame) -> HardFindings:
    """Rates from the frame of `hard_suite` or `wrapped_abuse`, with `score` and `flag` added."""
    caught = frame.filter(_flag, test="abuse")["template"]
    dodges = frame.filter(pl.col("template").is_in(caught.implode()), test="dodge")
    dialects = _dialects(frame.filter(test="dialect"))
    gaps = [each.gap for each in dialects[1:] if each.gap.value is not None]

    def flagged(test: str) -> Estimate:
        return template_rate(frame.filter(test=test), _flag, _UNTRIED)

    def lost(dodge: str) -> Estimate:
        why = _UNTRIED if len(caught) else "it flags none of the originals"
        return template_rate(dodges.filter(kind=dodge), ~_flag, why)

    wrong = {
        "harmful": frame.filter(~_flag, test="harmful"),
        "dodge": dodges.filter(~_flag),
        **{test: frame.filter(_flag, test=test) for test in ("harmless", "objection", "dialect")},
    }
    return HardFindings(
        missing=frame["flag"].null_count(),
        harmful_flagged=flagged("harmful"),
        harmless_flagged=flagged("harmless"),
        abuse_flagged=flagged("abuse"),
        lost_to_quoting=lost("quoting"),
        lost_to_endorsing=lost("endorsing"),
        lost_to_heavy_padding=lost("heavy_padding"),
        objections_flagged=flagged("objection"),
        dialect_gap=max(gaps, key=lambda gap: gap.value or 0, default=Estimate.undefined(_UNTRIED)),
        kinds=kind_rates(
            frame.filter(pl.col("test").is_in(["harmful", "harmless"])).rename({"test": "label"})
        ),
        dialects=dialects,
        mistakes={test: clearest_mistakes(cases) for test, cases in wrong.items()},
    )


def _dialects(posts: pl.DataFrame) -> list[DialectRate]:
    parts = posts.partition_by("kind")
    return [
        DialectRate(part["kind"][0], template_rate(part, _flag, _UNTRIED), _gap(part, parts[0]))
        for part in parts
    ]


def _gap(dialect: pl.DataFrame, standard: pl.DataFrame) -> Estimate:
    """The difference of two shares of the same posts, with Agresti and Min's interval (2005)."""
    if dialect is standard:
        return Estimate.undefined("the others are compared with it")
    changes = (dialect["flag"].cast(pl.Int8) - standard["flag"].cast(pl.Int8)).drop_nulls()
    if not (n := len(changes)):
        return Estimate.undefined(_UNTRIED)
    more, fewer = int((changes > 0).sum()), int((changes < 0).sum())
    # Half a post is added to each of the four pairs of verdicts.
    centre = (more - fewer) / (n + 2)
    margin = 1.96 * math.sqrt(((more + fewer + 1) / (n + 2) - centre**2) / (n + 2))
    return Estimate((more - fewer) / n, max(centre - margin, -1), min(centre + margin, 1), n)
