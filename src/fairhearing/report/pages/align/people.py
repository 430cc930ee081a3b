"""The sections of `align`'s report about people: groups, their agreement and their predictions."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from fairhearing.agreement import Estimate, PairAgreement
from fairhearing.analysis.align.alignment import RaterFindings
from fairhearing.analysis.align.vicarious import Direction
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Details, Figure, Grid, Note, Text
from fairhearing.report.wording import coefficient, count, decimal, listing, rate

AGREEMENT_HEADER = ("Items", "Kappa", "Same verdict", "Prevalence", "AC1")

_UNEVEN = 1.5
_LEANS = {"overestimates": "too high", "underestimates": "too low", "unclear": "no clear lean"}


class Agreement(Protocol):
    """Any result that holds a kappa with its companions."""

    @property
    def cohen_kappa(self) -> Estimate: ...
    @property
    def agreement(self) -> Estimate: ...
    @property
    def prevalence(self) -> Estimate: ...
    @property
    def gwet_ac1(self) -> Estimate: ...


def agreement_cells(pair: Agreement) -> list[Cell]:
    """The cells under `AGREEMENT_HEADER`."""
    kappa, ac1 = coefficient(pair.cohen_kappa), coefficient(pair.gwet_ac1)
    return [pair.cohen_kappa.n, kappa, rate(pair.agreement), rate(pair.prevalence), ac1]


def bias_cells(bias: Estimate, direction: Direction | None) -> list[Cell]:
    """An error in percentage points, and its direction in words."""
    if bias.value is None or bias.low is None or bias.high is None:
        return [coefficient(bias), ""]
    value, low, high = (f"{100 * end:+z.1f}" for end in (bias.value, bias.low, bias.high))
    return [Figure(value, f"{low} to {high}"), _LEANS[direction or "unclear"]]


def group_pairs(findings: RaterFindings) -> Sequence[PairAgreement]:
    """The pairs in which both judges are groups."""
    groups = {group.name for group in findings.groups}
    return [pair for pair in findings.pairs if pair.a in groups]


def groups(findings: RaterFindings, binary: bool) -> Iterator[Block]:
    """Each group's size, its verdicts, and its agreement with itself."""
    first = findings.groups[0]
    titles = {"yes": "Offensive verdicts"} if binary else {label: label for label in first.rates}
    sizes = ["Raters", "Ratings", "Verdicts", "Ties"] if first.within else ["Verdicts"]
    single = ["Offensive ratings"] if binary and first.within else []
    rows: list[list[Cell]] = [
        [
            group.name,
            *([group.raters or 0, group.ratings or 0] if group.within else []),
            group.verdicts,
            *([group.ties] if group.within else []),
            *([rate(group.within.prevalence)] if binary and group.within else []),
            *(rate(group.rates[label]) for label in titles),
        ]
        for group in findings.groups
    ]
    yield Text(
        "The small figures are 95% intervals: the range that other items of the same kind could "
        "give."
    )
    yield Grid("What each group says", ["Group", *sizes, *single, *titles.values()], rows)
    if single:
        yield Note(
            "A rating is one person's answer on an item, and a verdict is the group's joint "
            "answer. The two shares differ because a verdict leaves out those who were outvoted."
        )
    depths = [g.ratings / (g.verdicts + g.ties) for g in findings.groups if g.ratings]
    if depths and max(depths) > _UNEVEN * min(depths):
        yield Note(
            f"The groups' verdicts rest on from {min(depths):.1f} to {max(depths):.1f} ratings an "
            "item. A verdict from more raters is steadier and seldom takes the rarer answer, which "
            "moves its share and its kappas. The share of single ratings is free of this."
        )
    if first.corpus_rates:
        yield Text(
            "The items were not drawn in the corpus's own proportions. Weighting each by the "
            "number of comments that it stands for gives an estimate for the whole corpus."
        )
        rows = [
            [group.name, *(rate(group.corpus_rates[label]) for label in titles)]
            for group in findings.groups
            if group.corpus_rates
        ]
        yield Grid("Estimated for the whole corpus", ["Group", *titles.values()], rows)
    rows = [
        [
            group.name,
            within.agreement.n,
            coefficient(within.krippendorff_alpha),
            rate(within.agreement),
            rate(within.prevalence),
            coefficient(within.gwet_ac1),
        ]
        for group in findings.groups
        if (within := group.within)
    ]
    if rows:
        yield Text(
            "A group is not of one mind. This is how well two of its raters agree on an item. "
            "Alpha is 0 at chance, and 1 when they always agree. "
            "AC1 is like alpha, but is not pulled down by a rare answer."
        )
        header = ["Group", "Items", "Alpha", "Same answer", *(single or ["Prevalence"]), "AC1"]
        yield Grid("Agreement within each group", header, rows)


def pairs(findings: RaterFindings, binary: bool) -> Iterator[Block]:
    """Agreement between each two groups' verdicts."""
    between = group_pairs(findings)
    if not between:
        return
    yield Text(
        "Kappa measures how often two groups give the same verdict, beyond what chance would give: "
        "0 is chance, and 1 is perfect. Prevalence is the share of their verdicts that are "
        + ("“offensive”." if binary else "the second label or, of three or more, the commonest.")
    )
    names = [group.name for group in findings.groups]
    kappas = {(pair.b, pair.a): pair.cohen_kappa for pair in between}
    if len(names) > 3:
        yield Chart(
            "Kappa between groups",
            "A grid of the kappas in the next table.",
            lambda: charts.heat_map(names[1:], names[:-1], kappas),
        )
    rows = [[f"{pair.a} and {pair.b}", *agreement_cells(pair)] for pair in between]
    yield Grid("Agreement between groups", ["Groups", *AGREEMENT_HEADER], rows)


def predictions(findings: RaterFindings) -> Iterator[Block]:
    """Each group's predictions against the verdicts that they predict."""
    found = findings.vicarious
    if not found:
        return
    yield Text(
        "Raters were also asked what another group would say. Each such prediction is set against "
        "what that group did say."
    )
    names = [f"{prediction.by} about {prediction.about}" for prediction in found]
    named = list(zip(names, found, strict=True))
    if any(prediction.cohen_kappa.value is not None for prediction in found):
        yield Chart(
            "How well each group predicts another",
            "The kappas of the next table, each with its interval.",
            lambda: charts.intervals(
                {"": {name: prediction.cohen_kappa for name, prediction in named}},
                "Kappa with the group's own verdict",
                as_percent=False,
            ),
        )
    rows = [[name, *agreement_cells(prediction)] for name, prediction in named]
    yield Grid("Predictions against the group's own verdict", ["Who", *AGREEMENT_HEADER], rows)
    if any(prediction.bias for prediction in found):
        yield Text("An error of +5 points is expecting offense 5 more times in 100 than it occurs.")
    rows = [[name, *bias_cells(p.bias, p.direction)] for name, p in named if p.bias]
    yield Grid("Too much offense expected, or too little", ["Who", "Error in points", "Lean"], rows)
    rows = [
        [
            name,
            rate(fit.predicted),
            rate(fit.observed),
            rate(fit.mean_absolute_error),
            coefficient(fit.correlation),
        ]
        for name, prediction in named
        if (fit := prediction.rates)
    ]
    header = ["Who", "Predicted", "Observed", "Miss on an item", "Correlation"]
    yield Grid("Predicted rates against the share who were offended", header, rows)


def traps(findings: RaterFindings) -> Iterator[Block]:
    """Every two predictors of a third group, and whether they are in a trap."""
    checks = findings.trap_checks
    if not checks:
        return
    yield Text(
        "Two groups can agree with each other about a third, and both be wrong. A team drawn from "
        "those two would take its own agreement for being right. The gap is how much better they "
        "agree with each other than the better of them agrees with the third."
    )
    rows: list[list[Cell]] = [
        [
            f"{listing(check.by)} about {check.about}",
            check.gap.n,
            coefficient(check.consensus),
            Figure(
                " and ".join("–" if a.value is None else decimal(a.value) for a in check.accuracy)
            ),
            coefficient(check.gap),
            "trap" if check.found else "none",
        ]
        for check in checks
    ]
    header = ["Who", "Items", "With each other", "With the third", "Gap", "Finding"]
    yield Grid("Two groups' predictions about a third (kappa)", header, rows)
    if any(check.found and check.shared_error is None for check in checks):
        yield Note(
            "The file does not show how well the third group's raters agree among themselves. If "
            "its verdicts rest on fewer or less careful raters, that alone could open such a gap."
        )
    if any(check.shared_error for check in checks):
        yield Details(
            "Could the third group's own noise explain a gap?",
            [
                Text("A trap is reported only if the predictors' shared error is above zero."),
                Grid(
                    "Shared error",
                    ["Who", "Shared error"],
                    [
                        [row[0], coefficient(check.shared_error, 3)]
                        for row, check in zip(rows, checks, strict=True)
                        if check.shared_error
                    ],
                ),
            ],
        )


def gold(findings: RaterFindings) -> Iterator[Block]:
    """Everyone else against the group whose verdicts are the labels."""
    if not (found := findings.gold):
        return
    labels = listing([f"{number:,} {label}" for label, number in found.labels.items()])
    yield Note(
        f"The verdicts of {found.group} are the gold labels: {labels}. "
        f"Left without a label by a tie: {count(found.ties, 'item')}."
    )
    rows = [[other.group, *agreement_cells(other)] for other in found.others]
    yield Grid("Agreement with the gold labels", ["Group", *AGREEMENT_HEADER], rows)
    rows = [[other.group, *map(rate, other.by_class.values())] for other in found.others]
    yield Grid("How often each gold label is shared", ["Group", *found.labels], rows)
