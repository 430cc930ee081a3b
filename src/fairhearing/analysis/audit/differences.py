"""Which slices differ from the rest of the comments by more than chance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairhearing.agreement import Estimate
from fairhearing.agreement.shares import chance_of_gap, difference, holm, student
from fairhearing.agreement.tally import Tally
from fairhearing.analysis.audit.gathering import Gathering
from fairhearing.results import Result

#: The chance, in one audit, that any difference which is only noise is reported.
FALSE_ALARM = 0.05

# With fewer flagged comments, a kappa's error is too skewed to test by.
_FEWEST_FLAGGED = 30


@dataclass(frozen=True)
class SliceDifference(Result):
    """A `moderator`'s flag rate inside a slice and outside it; with none, the panel's kappa.

    `size` is Cohen's h for rates, and the gap for kappas. `p` allows for the number of tests.
    """

    by: str
    value: str
    moderator: str | None
    inside: Estimate
    outside: Estimate
    size: float
    p: float


def slice_differences(found: Gathering) -> tuple[list[SliceDifference], int]:
    """The differences that are more than chance, the largest first, and how many were tested."""
    tested: list[SliceDifference] = []
    for slicer, tallies in zip(found.slicers, found.sliced, strict=True):
        own = [
            each
            for value in slicer.order
            if value in tallies
            for each in _tests(slicer.by, value, tallies[value], found)
        ]
        # Each of two slices is the other's rest, so one side of each test says it all.
        tested += filter(_is_notable_side, own) if len(tallies) == 2 else own
    chances = holm([each.p for each in tested])
    real = [replace(each, p=p) for each, p in zip(tested, chances, strict=True) if p < FALSE_ALARM]
    return sorted(real, key=lambda each: -each.size), len(tested)


def cohens_h(one: float, other: float) -> float:
    """The size of a gap between shares, on a scale where 1% to 3% counts more than 51% to 53%."""
    return 2 * abs(math.asin(math.sqrt(one)) - math.asin(math.sqrt(other)))


def _is_notable_side(each: SliceDifference) -> bool:
    higher = (each.inside.value or 0) > (each.outside.value or 0)
    return higher if each.moderator else not higher


def _tests(by: str, value: str, part: Tally, found: Gathering) -> Iterator[SliceDifference]:
    from scipy.special import stdtr

    rest = found.whole - part
    for place, name in enumerate(found.run.thresholds):
        inside, outside = part.yes_rate(place), rest.yes_rate(place)
        if inside.n and outside.n:
            size, p = cohens_h(inside.value, outside.value), chance_of_gap(inside, outside)
            yield SliceDifference(by, value, name, inside.estimate(), outside.estimate(), size, p)

    flagged = [side.vote_share([], among=range(1, side.judges + 1)) for side in (part, rest)]
    if min(each.n for each in flagged) < _FEWEST_FLAGGED:
        return
    kappas = part.panel().fleiss_kappa, rest.panel().fleiss_kappa
    gap = difference(*kappas)
    if gap.value and gap.low is not None and gap.high is not None:
        freedom = min(each.freedom for each in flagged)
        reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
        distance = student(freedom) * abs(gap.value) / reach if reach else 0
        p = float(2 * stdtr(freedom, -distance))
        yield SliceDifference(by, value, None, *kappas, abs(gap.value), p)
