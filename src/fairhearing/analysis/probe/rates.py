"""Shares among cases that come from shared templates."""

import polars as pl

from fairhearing.agreement import Estimate
from fairhearing.agreement.intervals import share_estimate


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
