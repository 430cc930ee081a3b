"""Yes-or-no verdicts of many judges, summed so that memory does not grow with the items.

Patterns would do for a few judges, but thirty give nearly every item a pattern of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.agreement.estimate import Estimate
from fairhearing.agreement.intervals import Floats
from fairhearing.agreement.pairs import (
    PairAgreement,
    ac1_of_cells,
    kappa_of_cells,
    yes_or_no_agreement,
)
from fairhearing.agreement.panel import PanelAgreement, agreement_of_votes, coefficients_without
from fairhearing.agreement.shares import GROUPS, Grouping, Share, in_use, widened

# After the groups' sums of weight come two layers over all groups: items, and squared weights.
_ITEMS, _SQUARES = GROUPS, GROUPS + 1
_SHARES = ("agreement", "prevalence")


@dataclass(frozen=True, eq=False)
class Tally:
    """What every rate and coefficient of a panel is made from."""

    #: [layers x judge x verdict x judge x verdict]: the items that got both of these verdicts.
    together: Floats
    #: [layers x noes x yeses]: the items that got so many of each.
    votes: Floats
    is_simple: bool

    @classmethod
    def empty(cls, judges: int, *, is_simple: bool = True) -> "Tally":
        """A tally of no item."""
        together = np.zeros((GROUPS + 2, judges, 2, judges, 2))
        return cls(together, np.zeros((GROUPS + 2, judges + 1, judges + 1)), is_simple)

    @classmethod
    def of(cls, codes: NDArray[np.int8], grouping: Grouping) -> "Tally":
        """A tally of these items."""
        tally = cls.empty(codes.shape[1], is_simple=grouping.is_simple)
        tally.add(codes, grouping)
        return tally

    def add(self, codes: NDArray[np.int8], grouping: Grouping) -> None:
        """Add [items x judges] verdicts: 1 is yes, 0 is no, and -1 is missing."""
        order = np.argsort(grouping.groups, kind="stable")
        groups, weights = grouping.groups[order], grouping.weights[order]
        given = np.stack([codes[order] == 0, codes[order] == 1], axis=2)
        noes, yeses = given.sum(axis=1).T
        plain = given.reshape(len(codes), 2 * self.judges).astype(np.float64)
        weighted = plain * weights[:, None]
        together = self.together.reshape(GROUPS + 2, 2 * self.judges, 2 * self.judges)
        for group, start, size in zip(*np.unique(groups, True, return_counts=True), strict=True):
            together[group] += weighted[start : start + size].T @ plain[start : start + size]
        together[_ITEMS] += plain.T @ plain
        together[_SQUARES] += weighted.T @ weighted
        for layer, amounts in ((groups, weights), (_ITEMS, 1), (_SQUARES, weights**2)):
            np.add.at(self.votes, (layer, noes, yeses), amounts)  # type: ignore[arg-type]

    def __sub__(self, part: "Tally") -> "Tally":
        return Tally(self.together - part.together, self.votes - part.votes, self.is_simple)

    @property
    def judges(self) -> int:
        """How many judges there are."""
        return int(self.together.shape[1])

    @property
    def items(self) -> int:
        """How many items were added."""
        return round(float(self.votes[_ITEMS].sum()))

    def yes_rate(self, judge: int) -> Share:
        """A judge's share of yeses, among the items that it judged."""
        noes, yeses = (self.together[:, judge, verdict, judge, verdict] for verdict in (0, 1))
        return self._share(yeses, noes + yeses)

    def vote_counts(self) -> list[int]:
        """Entry i counts the items that all judged, and to which exactly i said yes."""
        return [round(count) for count in self._complete[_ITEMS]]

    def vote_shares(self) -> list[float]:
        """The same as shares of their weight."""
        weights = self._complete[:GROUPS].sum(axis=0)
        return [float(share) for share in weights / (weights.sum() or 1)]

    def vote_share(self, yeses: Sequence[int], among: Sequence[int] | None = None) -> Share:
        """The share with so many yeses, of the items that all judged, or those with `among`."""
        counted = self._complete if among is None else self._complete[:, list(among)]
        return self._share(self._complete[:, list(yeses)].sum(axis=1), counted.sum(axis=1))

    @property
    def _complete(self) -> Floats:
        yeses = np.arange(self.judges + 1)
        return self.votes[:, self.judges - yeses, yeses]

    def _share(self, hits: Floats, totals: Floats) -> Share:
        n, squares = round(totals[_ITEMS]), float(totals[_SQUARES])
        return Share(hits[:GROUPS], totals[:GROUPS], n, squares, self.is_simple)

    def pairs(self, names: Sequence[str]) -> list[PairAgreement]:
        """Every pair of judges, in the order of `names`."""
        places = list(combinations(range(self.judges), 2))
        if self.is_simple:
            tables = self._cells(places, _ITEMS).tolist()
            figures = [yes_or_no_agreement(tuple(cells)) for cells in tables]
        else:
            figures = [self._grouped_pair(cells) for cells in self._cells(places, slice(None))]
        return [
            PairAgreement(names[first], names[second], *each)
            for (first, second), each in zip(places, figures, strict=True)
        ]

    def _cells(self, pairs: ArrayLike, layers: int | slice) -> Floats:
        """[pairs x 4], or [pairs x layers x 4]."""
        first, second = np.array(pairs, np.int64).reshape(-1, 2).T
        cells = self.together[layers][..., first, :, second, :]
        return cells.reshape(*cells.shape[:-2], 4)

    def _grouped_pair(self, cells: Floats) -> tuple[Estimate, Estimate, Estimate, Estimate]:
        agreement = self._share(cells[:, 0] + cells[:, 3], cells.sum(axis=1))
        if not (n := agreement.n):
            return yes_or_no_agreement((0, 0, 0, 0))
        # A cell that no item is in holds no weight, whatever trace a difference has left there.
        weights = cells[:GROUPS][in_use(agreement.totals)] * (cells[_ITEMS] > 0)
        scaled = weights.sum(axis=0) * agreement.worth / weights.sum()
        figures = yes_or_no_agreement(tuple(scaled.tolist()))
        kappa, _, prevalence, ac1 = (replace(each, n=n) for each in figures)
        rest = (weights.sum(axis=0) - weights).T
        with np.errstate(divide="ignore", invalid="ignore"):
            return (
                widened(kappa, kappa_of_cells(*rest)),
                agreement.estimate(),
                widened(prevalence, (rest[3] + rest[1:3].mean(axis=0)) / rest.sum(axis=0), 0),
                widened(ac1, ac1_of_cells(*rest)),
            )

    def panel(self) -> PanelAgreement:
        """The agreement of all the judges together."""
        votes = np.argwhere(self.votes[_ITEMS] > 0)
        votes = votes[votes.sum(axis=1) > 0]
        layers = self.votes[:, votes[:, 0], votes[:, 1]]
        counted = agreement_of_votes(votes, layers[_ITEMS])
        if self.is_simple or not len(votes):
            return counted
        weights = layers[:GROUPS][in_use(layers[:GROUPS].sum(axis=1))]
        scaled = weights.sum(axis=0) * weights.sum() / layers[_SQUARES].sum()
        panel = vars(agreement_of_votes(votes, scaled))
        with np.errstate(divide="ignore", invalid="ignore"):
            without = coefficients_without(votes, weights)
        return PanelAgreement(
            **{
                name: replace(
                    widened(panel[name], without[name], 0 if name in _SHARES else -1), n=plain.n
                )
                for name, plain in vars(counted).items()
            }
        )

    def mean_kappa(self, pairs: Sequence[tuple[int, int]]) -> Estimate:
        """The mean of Cohen's kappa over some pairs, for each of which it is defined."""
        weights = self._cells(pairs, slice(GROUPS)).T
        weights = weights[:, in_use(weights.sum(axis=(0, 2)))]
        whole = weights.sum(axis=1, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = float(kappa_of_cells(*whole).mean())
            without = kappa_of_cells(*(whole - weights)).mean(axis=1)
        return widened(Estimate(mean, None, None, self.items), without)
