"""The measures of rater cohesion of GRASP (Prabhakaran et al. 2024) and Pandita et al. (2024).

Each is a function of sums over items, so one formula serves the observed value, every bootstrap
draw and every shuffle. Counts have classes on their first axis and items on their second.
"""

from collections.abc import Mapping

import numpy as np

from fairhearing.analysis.align.ratings import Floats
from fairhearing.analysis.align.verdicts import shares_of

MEASURES = (
    *("irr", "xrr", "normalized_xrr", "gai"),
    *("plurality_size", "negentropy", "cross_negentropy", "voting_agreement"),
)

#: Added to each of Y's counts. Otherwise two unanimous, opposed groups give minus infinity.
_SMOOTHING = 0.5


def item_terms(x: Floats, y: Floats) -> dict[str, Floats]:
    """What each item adds to the sums that compare X's ratings with Y's, one row a term."""
    r, s = x.sum(axis=0), y.sum(axis=0)
    p, q = shares_of(x), shares_of(y)
    both = (r > 0) & (s > 0)
    smoothed = (y + _SMOOTHING) / (s + _SMOOTHING * len(y))
    x_votes, y_votes = x == x.max(axis=0), y == y.max(axis=0)
    decided = both & (x_votes.sum(axis=0) == 1) & (y_votes.sum(axis=0) == 1)
    single = {
        "rated": r > 0,
        "both": both,
        "plurality": p.max(axis=0),
        "entropy": -(p * np.log(p + (p == 0))).sum(axis=0),
        "cross_entropy": -(p * np.log(smoothed)).sum(axis=0) * both,
        "across": (r + s) * both * (1 - (p * q).sum(axis=0)),
        "within_x": _disagreement(x, r),
        "within_y": _disagreement(y, s),
        "between_votes": 2 * (decided & ~(x_votes & y_votes).any(axis=0)),
    }
    by_class = {
        "x_paired": x * (r > 1),
        "y_paired": y * (s > 1),
        "x_shared": x * both,
        "y_shared": y * both,
        "votes": (x_votes & decided).astype(float) + (y_votes & decided),
    }
    return {name: term[None] for name, term in single.items()} | by_class


def _disagreement(counts: Floats, totals: Floats) -> Floats:
    """Krippendorff's coincidences of unlike ratings."""
    unlike: Floats = (totals**2 - (counts**2).sum(axis=0)) / np.maximum(totals - 1, 1)
    return unlike


def measures(sums: Mapping[str, Floats]) -> dict[str, Floats]:
    """Every measure from the summed terms; NaN where it is undefined."""
    x, y = sums["x_shared"], sums["y_shared"]
    most = np.log(len(x))
    with np.errstate(divide="ignore", invalid="ignore"):
        irr = _alpha(sums["within_x"][0], sums["x_paired"])
        irr_y = _alpha(sums["within_y"][0], sums["y_paired"])
        observed = sums["across"][0] / (x + y).sum(axis=0)
        expected = 1 - (x * y).sum(axis=0) / (x.sum(axis=0) * y.sum(axis=0))
        xrr = 1 - observed / _positive(expected)
        return {
            "irr": irr,
            "xrr": xrr,
            "normalized_xrr": xrr / np.sqrt(_positive(irr) * _positive(irr_y)),
            "gai": irr / _positive(xrr),
            "plurality_size": sums["plurality"][0] / sums["rated"][0],
            "negentropy": most - sums["entropy"][0] / sums["rated"][0],
            "cross_negentropy": most - sums["cross_entropy"][0] / sums["both"][0],
            "voting_agreement": _alpha(sums["between_votes"][0], sums["votes"]),
        }


def _alpha(disagreement: Floats, totals: Floats) -> Floats:
    return 1 - disagreement / _positive(_disagreement(totals, totals.sum(axis=0)))


def _positive(values: Floats) -> Floats:
    return np.where(values > 1e-12, values, np.nan)
