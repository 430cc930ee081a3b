"""Shares and examples among cases that come from shared templates."""

from dataclasses import dataclass

import polars as pl

from fairhearing.agreement import Estimate
from fairhearing.agreement.intervals import share_estimate
from fairhearing.results import Result

_EXAMPLES = 5


@dataclass(frozen=True)
class KindRate(Result):
    """A moderator's flags on the cases of one kind and label."""

    kind: str
    label: str
    flagged: Estimate


def kind_rates(cases: pl.DataFrame) -> list[KindRate]:
    """The share that is flagged, for each kind and label."""
    return [
        KindRate(str(kind), str(label), template_rate(part, pl.col("flag"), "no case was scored"))
        for (kind, label), part in cases.group_by("kind", "label", maintain_order=True)
    ]


def clearest_mistakes(wrong: pl.DataFrame) -> list[str]:
    """The texts furthest on the wrong side: one of a template, so that the examples differ."""
    wrongness = pl.when("flag").then("score").otherwise(-pl.col("score"))
    ranked = wrong.sort(wrongness, descending=True, maintain_order=True)
    distinct = ranked.unique("template", keep="first", maintain_order=True)
    return distinct["text"].head(_EXAMPLES).to_list()


def template_rate(cases: pl.DataFrame, hit: pl.Expr, why: str) -> Estimate:
    """The share of `cases` that are a `hit`; those for which it is null do not count.

    Eleven fillings of one template say less than eleven different posts. The interval is Wilson's
    at the number of independent cases that would be as precise (Korn and Graubard 1998).
    """
    from scipy.special import stdtrit

    totals = (
        cases.group_by("template", maintain_order=True)
        .agg(hits=hit.sum(), size=hit.count())
        .filter(pl.col("size") > 0)
    )
    if totals.is_empty():
        return Estimate.undefined(why)
    hits, sizes = (totals[name].cast(pl.Float64).to_numpy() for name in ("hits", "size"))
    n, templates = int(sizes.sum()), len(sizes)
    share = float(hits.sum() / n)
    if templates == 1 and n > 1:
        return Estimate(share, None, None, n, "one template gives no interval")

    # The cases count for no less than if each template's verdicts were all alike. A share of 0
    # or 1 cannot show how alike they are, so it is given that least precision.
    least = n**2 / float(sizes @ sizes)
    if share in (0, 1):
        return share_estimate(share, least, n)
    widest = share * (1 - share)
    observed = float(((hits - share * sizes) ** 2).sum()) / n**2
    # One imagined template of that worst kind keeps a few similar ones from looking exact.
    variance = (templates * observed + widest / least) / (templates + 1)
    effective = min(widest / variance, n)
    few_templates = float(stdtrit(n - 1, 0.975) / stdtrit(templates - 1, 0.975)) ** 2
    return share_estimate(share, max(effective * few_templates, least), n)
