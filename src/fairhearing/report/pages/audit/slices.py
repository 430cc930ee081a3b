"""A section for each way in which the comments were sliced."""

from collections.abc import Iterator

from fairhearing.agreement import Estimate
from fairhearing.analysis.audit.differences import SliceDifference
from fairhearing.analysis.audit.noise import Audit, Slice
from fairhearing.report import charts
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.audit.agreement import BESIDE_KAPPA, beside_kappa, pair_table
from fairhearing.report.pages.audit.links import Links, linked, slice_name
from fairhearing.report.pages.audit.truth import quality_table
from fairhearing.report.wording import chance, coefficient, count, rate

_DIFFERENCES_LISTED = 12
_MOST_PAIRS_LISTED = 1_500


def sections(audit: Audit, links: Links) -> Iterator[Section]:
    """The audit's figures again, for each slice."""
    for by in dict.fromkeys(part.by for part in audit.slices):
        parts = [part for part in audit.slices if part.by == by]
        blocks = [
            *_overview(by, parts, links),
            *_differences(by, parts, audit, links),
            *_details(by, parts, links),
        ]
        yield Section(f"By {by}", blocks)


def _overview(by: str, parts: list[Slice], links: Links) -> Iterator[Block]:
    several = bool(parts[0].pairs)
    title = "Flagged by any" if several else "Flagged"
    shares = {part.value: _complement(part.none_flagged) for part in parts}
    rows: list[list[Cell]] = []
    for part in parts:
        everything = links.behind(f"Comments in {slice_name(by, part.value)}", part.condition)
        flagged = (
            links.any_flagged(part) if several else links.flagged(part.moderators[0].name, part)
        )
        rows.append(
            [
                part.value,
                Figure(f"{part.comments:,}", behind=everything),
                linked(rate(shares[part.value]), flagged),
                *[linked(rate(part.contested), links.contested(part))] * several,
            ]
        )
    if len(parts) > 1:
        yield Chart(
            f"Share of comments {title.lower()}, by {by}, with 95% intervals",
            "A dot for each slice. The next table has the figures.",
            lambda: charts.intervals({"flagged": shares}, title),
        )
    if several:
        yield Text(
            "A slice is a part of the comments. Contested is the share of its flagged comments "
            "that another moderator passes."
        )
    yield Grid(f"Comments by {by}", [by, "Comments", title, *["Contested"] * several], rows)


def _complement(share: Estimate) -> Estimate:
    value, high, low = (None if s is None else 1 - s for s in (share.value, share.low, share.high))
    return Estimate(value, low, high, share.n, share.why)


def _differences(by: str, parts: list[Slice], audit: Audit, links: Links) -> Iterator[Block]:
    found = [each for each in audit.differences if each.by == by]
    if not found:
        yield Note(f"By {by}, no slice differs from the rest by more than chance.")
        return
    tests = count(audit.differences_tested, "test")
    yield Text(
        "Each slice was tested against the rest of the comments. p is how often chance alone "
        f"would give such a gap, allowing for {tests}. A gap may come from the comments or from "
        "the moderator, so read them."
    )
    named = {part.value: part for part in parts}
    rows = [_difference(each, named[each.value], links) for each in found[:_DIFFERENCES_LISTED]]
    which = f"The {len(rows)} largest of {len(found):,} gaps" if len(found) > len(rows) else "Gaps"
    yield Grid(
        f"{which} that are more than chance, by {by}",
        [by, "Figure", "Here", "Elsewhere", "p"],
        rows,
    )


def _difference(found: SliceDifference, part: Slice, links: Links) -> list[Cell]:
    if found.moderator:
        title, spell = f"{found.moderator} flags", rate
        behind = links.flagged(found.moderator, part)
    else:
        title, spell, behind = "Fleiss' kappa", coefficient, links.contested(part)
    here = linked(spell(found.inside), behind)
    return [found.value, title, here, spell(found.outside), chance(found.p)]


def _details(by: str, parts: list[Slice], links: Links) -> Iterator[Details]:
    if parts[0].pairs:
        names = [each.name for each in parts[0].moderators]
        rates: list[list[Cell]] = [
            [
                part.value,
                *(linked(rate(m.flag_rate), links.flagged(m.name, part)) for m in part.moderators),
            ]
            for part in parts
        ]
        yield Details(
            f"Each moderator's flag rate by {by}",
            [Grid(f"Flag rates by {by}", [by, *names], rates)],
        )
        yield Details(f"Agreement, votes and pairs by {by}", list(_agreement(by, parts)))
    if parts[0].moderators[0].truth:
        tables = [quality_table(f"{by}: {part.value}", part.moderators) for part in parts]
        yield Details(f"Against your labels, by {by}", tables)


def _agreement(by: str, parts: list[Slice]) -> Iterator[Block]:
    if len(parts) > 1:
        kappas = {part.value: part.fleiss_kappa for part in parts}
        yield Chart(
            f"Fleiss' kappa by {by}, with 95% intervals",
            "A dot for each slice's kappa. The next table has the figures.",
            lambda: charts.intervals({"kappa": kappas}, "Fleiss' kappa", as_percent=False),
        )
    rows: list[list[Cell]] = [
        [part.value, coefficient(part.fleiss_kappa), *beside_kappa(part)] for part in parts
    ]
    yield Grid(f"Agreement by {by}", [by, "Fleiss' kappa", *BESIDE_KAPPA], rows)
    votes: list[list[Cell]] = [
        [
            part.value,
            *map(rate, (part.none_flagged, part.half_flagged, part.all_flagged)),
            coefficient(part.equal_rates.fleiss_kappa) if part.equal_rates else Figure("undefined"),
            part.stands_apart.name if part.stands_apart else "",
        ]
        for part in parts
    ]
    header = [by, "None flagged", "About half", "All", "Kappa at equal rates", "Agrees least"]
    yield Grid(f"Votes by {by}", header, votes)
    if len(parts) * len(parts[0].pairs) > _MOST_PAIRS_LISTED:
        yield Text("The slices have too many pairs for a page. summary.json holds them all.")
    else:
        yield from (pair_table(f"Pairs in {by}: {part.value}", part.pairs) for part in parts)
