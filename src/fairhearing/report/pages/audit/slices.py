"""A section for each way in which the comments were sliced."""

from collections.abc import Iterator

from fairhearing.analysis.audit.noise import Audit, Slice
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Details, Figure, Grid, Section, Text
from fairhearing.report.pages.audit.agreement import pair_table
from fairhearing.report.pages.audit.truth import quality_table
from fairhearing.report.wording import coefficient, rate


def sections(audit: Audit) -> Iterator[Section]:
    """The audit's figures again, for each slice."""
    for by in dict.fromkeys(part.by for part in audit.slices):
        parts = [part for part in audit.slices if part.by == by]
        blocks = [*_agreement(by, parts), _flag_rates(by, parts), *_details(by, parts)]
        yield Section(f"By {by}", blocks, in_terminal=False)


def _agreement(by: str, parts: list[Slice]) -> list[Block]:
    if not parts[0].pairs:
        return []
    rows: list[list[Cell]] = [
        [
            part.value,
            part.comments,
            rate(part.contested),
            coefficient(part.fleiss_kappa),
            rate(part.agreement),
            rate(part.prevalence),
            coefficient(part.gwet_ac1),
        ]
        for part in parts
    ]
    header = [by, "Comments", "Contested", "Fleiss' kappa", "Raw agreement", "Flags", "Gwet's AC1"]
    kappas = {part.value: part.fleiss_kappa for part in parts}
    chart = Chart(
        f"Fleiss' kappa by {by}, with 95% intervals",
        "A dot for each slice's kappa. The next table has the figures.",
        lambda: charts.intervals({"kappa": kappas}, "Fleiss' kappa", as_percent=False),
    )
    return [
        Text(
            "Where two intervals overlap widely, the difference may be chance. Contested is the "
            "share of flagged comments that another moderator would leave up."
        ),
        *([chart] if len(parts) > 1 else []),
        Grid(f"Agreement by {by}", header, rows),
    ]


def _flag_rates(by: str, parts: list[Slice]) -> Grid:
    rows: list[list[Cell]] = [
        [part.value, *(rate(each.flag_rate) for each in part.moderators)] for part in parts
    ]
    return Grid(f"Flag rates by {by}", [by, *(each.name for each in parts[0].moderators)], rows)


def _details(by: str, parts: list[Slice]) -> Iterator[Details]:
    if parts[0].moderators[0].truth:
        tables = [quality_table(f"{by}: {part.value}", part.moderators) for part in parts]
        yield Details(f"Against your labels, by {by}", tables)
    if not parts[0].pairs:
        return
    rows: list[list[Cell]] = [
        [
            part.value,
            *map(rate, (part.none_flagged, part.half_flagged, part.all_flagged)),
            coefficient(part.equal_rates.fleiss_kappa) if part.equal_rates else Figure("undefined"),
            part.stands_apart.name if part.stands_apart else "",
        ]
        for part in parts
    ]
    header = [by, "None flagged", "About half", "All", "Kappa at equal rates", "Agrees least"]
    pairs = [pair_table(f"{by}: {part.value}", part.pairs) for part in parts]
    yield Details(f"Votes and pairs by {by}", [Grid(f"Votes by {by}", header, rows), *pairs])
