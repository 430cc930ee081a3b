"""The section of `align`'s report about cohesion."""

from collections.abc import Iterator, Mapping, Sequence

from fairhearing.analysis.align.alignment import RaterFindings
from fairhearing.analysis.align.cohesion import Cohesion, VicariousCohesion
from fairhearing.report.document import Block, Cell, Details, Figure, Grid, Note, Text
from fairhearing.report.wording import coefficient, count

_MAIN = {"irr": "Within (IRR)", "xrr": "With others (XRR)", "gai": "Ratio (GAI)"}
_FURTHER = {
    "normalized_xrr": "Normalized XRR",
    "plurality_size": "Plurality size",
    "negentropy": "Negentropy",
    "cross_negentropy": "Cross-negentropy",
    "voting_agreement": "Voting agreement",
}
_QUESTIONS = {
    "accuracy": "Are they right?",
    "consensus": "Do they picture {about} as {other} does?",
    "distinction": "Do they expect the same of {other}?",
    "projection": "Is it just their own view?",
}


def cohesion(findings: RaterFindings) -> Iterator[Block]:
    """Agreement within each group beside its agreement with everyone else."""
    found = findings.cohesion
    if not found:
        return
    yield Text(
        "A group holds together if its raters agree more with each other than with other raters: "
        "a ratio above 1. To see whether chance could do that, the raters are dealt into groups at "
        "random many times. A p below 0.05 means that a random group seldom has a ratio so far out."
    )
    rows = [[*row, _p(group, "gai")] for row, group in zip(_rows(found, _MAIN), found, strict=True)]
    yield Grid("Cohesion", ["Group", *_MAIN.values(), "p of the ratio"], rows)
    tested = max(group.items_tested for group in found)
    if 0 < tested < findings.items:
        yield Note(f"The test used {count(tested, 'item')}, drawn at random.")
    every = _MAIN | _FURTHER
    p_rows: list[list[Cell]] = [[g.group, *(_p(g, measure) for measure in every)] for g in found]
    yield Details(
        "More measures of cohesion",
        [
            Text(
                "Cross-negentropy adds half a rating to each of the others' counts. Voting "
                "agreement drops tied items. Few ratings an item raise plurality size and "
                "negentropy, so judge those two by their p alone."
            ),
            Grid("Further measures", ["Group", *_FURTHER.values()], _rows(found, _FURTHER)),
            Grid(
                "The p of each measure, adjusted for the groups", ["Group", *every.values()], p_rows
            ),
            Grid(
                "Cohesion of the predictions",
                ["Who", "Question", "Among themselves (IRR)", "Answer (XRR)"],
                list(map(_vicarious_row, findings.vicarious_cohesion)),
            ),
        ],
    )


def _rows(found: Sequence[Cohesion], measures: Mapping[str, str]) -> list[list[Cell]]:
    return [[g.group, *(coefficient(getattr(g, measure)) for measure in measures)] for g in found]


def _p(group: Cohesion, measure: str) -> Figure:
    test = group.tests.get(measure)
    return Figure(f"{test.p_adjusted:.3f}", f"unadjusted {test.p:.3f}") if test else Figure("–")


def _vicarious_row(found: VicariousCohesion) -> list[Cell]:
    question = _QUESTIONS[found.question].format(about=found.about, other=found.other)
    who = f"{found.by} about {found.about}"
    return [who, question, coefficient(found.irr), coefficient(found.xrr)]
