"""The report on agreement among columns of labels."""

from fairhearing.agreement import ColumnAgreement
from fairhearing.errors import option
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Document, Grid, Note, Section, Text
from fairhearing.report.wording import coefficient, count, decimal, percent, rate, strength

_MOST_IN_HEAT_MAP = 12
_RARE = 0.1


def agreement_document(result: ColumnAgreement, written: object = None) -> Document:
    """Findings, the figures for all columns and for each pair, and the labels that were read."""
    sections = [Section("All the columns together", _together(result))]
    if result.labels:
        sections += [Section("Pair by pair", _pairs(result)), Section("Labels", [_labels(result)])]
    return Document(
        "Agreement",
        f"{count(len(result.columns), 'column')}, {count(result.rows, 'row')}",
        _findings(result),
        [*sections, Section("Method", _METHOD, in_terminal=False)],
        written=[] if written is None else [written],
    )


def _findings(result: ColumnAgreement) -> list[str]:
    findings = []
    name, kappa = "Fleiss' kappa", result.fleiss_kappa
    if len(result.pairs) == 1:
        name, kappa = "Cohen's kappa", result.pairs[0].cohen_kappa
    if result.level != "nominal":
        name, kappa = f"{result.level} alpha", result.krippendorff_alpha
    if kappa.value is None:
        findings.append(f"Agreement beyond chance is undefined: {kappa.why}.")
    else:
        figure = coefficient(kappa)
        findings.append(
            f"Allowing for chance, agreement is {strength(kappa.value)}: {name} is {figure.value} "
            f"(95% interval {figure.detail})."
        )
    if result.agreement.value is not None:
        share = percent(result.agreement.value)
        findings.append(f"Two judges of an item give the same label {share} of the time.")
    ranked = sorted(
        (pair.cohen_kappa.value, pair.a, pair.b)
        for pair in result.pairs
        if pair.cohen_kappa.value is not None
    )
    if ranked and decimal(ranked[0][0]) != decimal(ranked[-1][0]):
        (least, a, b), (most, c, d) = ranked[0], ranked[-1]
        findings.append(
            f"{c} and {d} agree most (kappa {decimal(most)}), {a} and {b} least ({decimal(least)})."
        )
    return findings


def _prevalence_name(result: ColumnAgreement) -> str:
    return f"Share of {result.labels[1].label}" if len(result.labels) == 2 else "Commonest label"


def _together(result: ColumnAgreement) -> list[Block]:
    figures = [(f"Krippendorff's alpha, {result.level}", result.krippendorff_alpha, coefficient)]
    blocks: list[Block] = []
    if result.labels:
        figures.insert(0, ("Fleiss' kappa", result.fleiss_kappa, coefficient))
        figures.append(("Gwet's AC1", result.gwet_ac1, coefficient))
    rows = [(name, spell(estimate), estimate.n) for name, estimate, spell in figures]
    if result.labels:
        rows.append(("Raw agreement", rate(result.agreement), result.agreement.n))
        rows.append((_prevalence_name(result), rate(result.prevalence), result.prevalence.n))
    blocks.append(Grid("Each figure with its 95% interval", ["Figure", "Value", "Items"], rows))
    share = result.prevalence.value
    if share is not None and (share > 1 - _RARE or (len(result.labels) == 2 and share < _RARE)):
        blocks.append(
            Note(
                "One label is far more common than the rest. Kappa then shows agreement on the "
                "rare cases, while AC1 and raw agreement are high because of the common one."
            )
        )
    if not result.labels:
        cut = option("positive", ">=0.5")
        blocks.append(Note(f"Kappa needs labels, not scores. {cut} makes them."))
    return blocks


def _pairs(result: ColumnAgreement) -> list[Block]:
    blocks: list[Block] = []
    names = result.columns
    if 2 < len(names) <= _MOST_IN_HEAT_MAP:
        kappas = {(pair.b, pair.a): pair.cohen_kappa for pair in result.pairs}
        blocks.append(
            Chart(
                "Cohen's kappa for each pair",
                "A heat map of the kappas that the next table lists. Darker is more agreement.",
                lambda: charts.heat_map(names[1:], names[:-1], kappas),
            )
        )
    header = ["Pair", "Cohen's kappa", "Gwet's AC1", "Raw agreement", _prevalence_name(result)]
    rows = [
        (
            f"{pair.a} and {pair.b}",
            coefficient(pair.cohen_kappa),
            coefficient(pair.gwet_ac1),
            rate(pair.agreement),
            rate(pair.prevalence),
            pair.cohen_kappa.n,
        )
        for pair in result.pairs
    ]
    return [*blocks, Grid("On the items that both judged", [*header, "Items"], rows)]


def _labels(result: ColumnAgreement) -> Grid:
    """With the longer list down the side, so that the table stays narrow."""
    names = [*(each.label for each in result.labels), "(missing)"]
    counts = [each.counts for each in result.labels]
    counts.append([result.rows - sum(column) for column in zip(*counts, strict=True)])
    header = ["Label", *result.columns]
    if len(names) <= len(result.columns):
        header, names = ["Column", *names], result.columns
        counts = [list(column) for column in zip(*counts, strict=True)]
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(names, counts, strict=True)]
    return Grid("How often each column gave each label", header, rows)


_METHOD = [
    Text(
        "Kappa, alpha and AC1 are 1 for perfect agreement and 0 for what chance would give. They "
        "differ in what they take chance to be. Disagreement is not error: none of them says which "
        "judge is right."
    ),
    Text(
        "A blank is a missing label. Intervals show how the figures would vary with other items "
        "like these, for these same judges. They come from a Bayesian bootstrap for the "
        "coefficients, and from Wilson's method for the shares."
    ),
]
