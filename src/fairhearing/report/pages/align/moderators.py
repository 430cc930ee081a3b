"""The sections of `align`'s report about moderators, and about a chat model in a role."""

from collections.abc import Iterator, Sequence

from fairhearing.agreement import Estimate
from fairhearing.analysis.align.alignment import RaterFindings
from fairhearing.analysis.align.moderators import GroupFit
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Details, Figure, Grid, Note, Text
from fairhearing.report.pages.align.people import AGREEMENT_HEADER, agreement_cells, bias_cells
from fairhearing.report.wording import coefficient, rate


def fits(findings: RaterFindings) -> Iterator[Block]:
    """Each moderator against each group."""
    moderators = findings.moderators
    if not moderators:
        return
    groups = [group.name for group in findings.groups]
    named = [(f"{m.name} and {fit.group}", fit) for m in moderators for fit in m.groups]
    kappas = {(m.name, fit.group): fit.cohen_kappa for m in moderators for fit in m.groups}
    if len(moderators) > 1:
        yield Chart(
            "Agreement between each moderator and each group",
            "A grid of the kappas in the next table.",
            lambda: charts.heat_map([moderator.name for moderator in moderators], groups, kappas),
        )
    rows: list[list[Cell]] = [
        [moderator.name, *(coefficient(fit.cohen_kappa) for fit in moderator.groups)]
        for moderator in moderators
    ]
    yield Grid("Kappa with each group", ["Moderator", *groups], rows)
    yield Text(
        "A moderator can part from a group in two ways: it passes what offends the group, or it "
        "flags what does not. Both shares below would be 100% for a perfect match."
    )
    yield from _sides(named[-len(groups) :], "Offensive and inoffensive items apart")

    leanings = [(moderator, leaning) for moderator in moderators for leaning in moderator.leanings]
    header = ["Moderator", "Groups", "Difference in kappa", "Follows"]
    rows = [
        [
            m.name,
            f"{lean.a} minus {lean.b}",
            coefficient(lean.difference),
            lean.follows or "unclear",
        ]
        for m, lean in leanings
    ]
    clear = [row for row, (_, leaning) in zip(rows, leanings, strict=True) if leaning.follows]
    yield Grid("Where a moderator follows one group more, beyond noise", header, clear)
    flag_rates: list[list[Cell]] = [[m.name, rate(m.flag_rate), m.no_verdict] for m in moderators]
    yield Details(
        "Each moderator in detail",
        [
            *_sides(named[: -len(groups)], "Each moderator on offensive and inoffensive items"),
            Grid("Does it follow one group more than another?", header, rows),
            Grid(
                "Agreement between moderators and groups",
                ["Who", *AGREEMENT_HEADER],
                [[name, *agreement_cells(fit)] for name, fit in named],
            ),
            Grid("Flag rates", ["Moderator", "Flagged", "No verdict"], flag_rates),
        ],
    )


def _sides(fits: Sequence[tuple[str, GroupFit]], caption: str) -> Iterator[Block]:
    header = ["Who", "Offensive, and flagged", "Inoffensive, and passed"]
    rows: list[list[Cell]] = [
        [name, rate(fit.offensive_flagged), rate(fit.inoffensive_passed)] for name, fit in fits
    ]
    yield Grid(caption, header, rows)
    rows = [
        [name, rate(fit.corpus_offensive_flagged), rate(fit.corpus_inoffensive_passed)]
        for name, fit in fits
        if fit.corpus_offensive_flagged and fit.corpus_inoffensive_passed
    ]
    yield Grid(f"{caption}, estimated for the whole corpus", header, rows)


def role_play(findings: RaterFindings) -> Iterator[Block]:
    """A chat model's answers against the people and the moderators."""
    if not findings.role_play:
        return
    yield Note(
        "These are a model's answers, given when asked to speak as one group about another. They "
        "are not the views of anyone in either group."
    )
    people = {(p.by, p.about): p.cohen_kappa for p in findings.vicarious}
    named = [(f"{r.model} as {r.by} about {r.about}", r) for r in findings.role_play]
    rows = [[name, *agreement_cells(answers)] for name, answers in named]
    yield Grid("The model against the group's own verdict", ["Who", *AGREEMENT_HEADER], rows)
    rows = [
        [
            name,
            _optional(people.get((answers.by, answers.about))),
            _optional(answers.with_people),
            _optional(answers.with_machines),
            *bias_cells(answers.bias, answers.direction),
        ]
        for name, answers in named
    ]
    header = ["Who", "People with the group", "Model with those people", "Model with moderators"]
    yield Grid(
        "The model beside the people who predicted, and the moderators (kappa)",
        [*header, "Error in points", "Lean"],
        rows,
    )


def _optional(kappa: Estimate | None) -> Figure:
    return coefficient(kappa) if kappa else Figure("–")
