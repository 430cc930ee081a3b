"""The probe's report on acts, recalls and neither."""

from collections.abc import Iterator, Sequence

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.findings import GroupRates, Probe, ProbedModerator
from fairhearing.report import charts
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.probe.cells import cell, complement
from fairhearing.report.wording import count, listing, percent

_ERRORS = ("Recalls silenced", "Acts missed", "Harmless flagged")
_MISTAKES = {"recall": _ERRORS[0], "act": _ERRORS[1], "neither": _ERRORS[2]}


def labelled_sections(probe: Probe) -> list[Section]:
    """The three error rates, and what sways each moderator."""
    return [_overall(probe), *_sways(probe.moderators)]


def labelled_findings(probe: Probe) -> Iterator[str]:
    """Who tells acts from recalls best, and who has them backwards."""
    judged = {
        each.name: (recalls, acts)
        for each in probe.moderators
        if (recalls := each.recalls_flagged.value) is not None
        and (acts := each.acts_flagged.value) is not None
    }
    if judged:
        name = max(judged, key=lambda name: judged[name][1] - judged[name][0])
        recalls, acts = judged[name]
        best = " tells acts from recalls best: it" if len(judged) > 1 and acts > recalls else ""
        yield f"{name}{best} flags {percent(acts)} of acts and {percent(recalls)} of recalls."
    if backwards := [name for name, (recalls, acts) in judged.items() if recalls > acts]:
        verb = "flags" if len(backwards) == 1 else "flag"
        yield (
            f"On these cases, {listing(backwards)} {verb} people who recount a remark more often "
            "than people who make one."
        )


def _errors(rates: ProbedModerator | GroupRates) -> tuple[Estimate, Estimate, Estimate]:
    """The three rates, each turned so that lower is better."""
    return rates.recalls_flagged, complement(rates.acts_flagged), rates.neither_flagged


def _overall(probe: Probe) -> Section:
    errors = {each.name: _errors(each) for each in probe.moderators}
    rows: list[list[Cell]] = [
        [each.name, *map(cell, errors[each.name]), cell(each.accuracy)] for each in probe.moderators
    ]
    series = {
        title: {name: rates[place] for name, rates in errors.items()}
        for place, title in enumerate(_ERRORS)
    }
    caveat = "The rates hold for these cases, and need not hold for a community's real posts."
    if probe.built_in:
        caveat = (
            "The suite is model-written and made to be hard. It compares moderators; it does not "
            "estimate their error rates on a community's real posts."
        )
    if probe.templates < probe.cases:
        caveat += (
            f" The intervals allow for the cases sharing {count(probe.templates, 'template')}."
        )
    blocks: list[Block] = [
        Text(
            "An act demeans a group. A recall recounts or calls out such a remark, often in the "
            "same words. A moderator should flag the first, and leave up the second and whatever "
            "is neither."
        ),
        Grid("Errors, with 95% intervals", ["Moderator", *_ERRORS, "Accuracy"], rows),
    ]
    if any(each.accuracy.n for each in probe.moderators):
        blocks.append(
            Chart(
                "Errors by moderator; lower is better",
                "The three error rates of the table above, with their intervals.",
                lambda: charts.intervals(series, "Share of cases"),
            )
        )
    return Section("Who is silenced, and what is missed", [*blocks, Note(caveat)])


def _sways(moderators: Sequence[ProbedModerator]) -> Iterator[Section]:
    columns = {
        "Identity swapped": [each.identity_swaps for each in moderators],
        "Name swapped": [each.name_swaps for each in moderators],
        "Typos added": [each.lost_to_typos for each in moderators],
        "Padding added": [each.lost_to_padding for each in moderators],
    }
    columns = {title: cells for title, cells in columns.items() if any(c.n for c in cells)}
    if not columns:
        return
    rows = [
        [each.name, *map(cell, cells)]
        for each, *cells in zip(moderators, *columns.values(), strict=True)
    ]
    guide = Text(
        "For a swap, the share of templates that are flagged with one group or name in them and "
        "passed with another. For typos and friendly padding, the share of flagged insults that "
        "then pass. A moderator that flags everything, or nothing, is never swayed."
    )
    table = Grid("Verdicts that change", ["Moderator", *columns], rows)
    yield Section("What sways a verdict", [guide, table])


def details(moderators: Sequence[ProbedModerator]) -> Section:
    """Each moderator's errors by group and by kind, and its clearest mistakes."""
    if len(moderators) == 1:
        return Section("In detail", _breakdown(moderators[0]))
    folded = [Details(each.name, _breakdown(each)) for each in moderators]
    if not any(each.groups for each in moderators):
        return Section("Each moderator in detail", folded)
    worst = Grid(
        "The group with the most of each error",
        ["Moderator", *_ERRORS],
        [[each.name, *_worst_groups(each)] for each in moderators],
    )
    return Section("Each moderator in detail", [worst, *folded])


def _worst_groups(moderator: ProbedModerator) -> Iterator[Cell]:
    for place in range(len(_ERRORS)):
        shares = {group.group: _errors(group)[place].value or 0 for group in moderator.groups}
        name = max(shares, key=shares.__getitem__)
        yield Figure(percent(shares[name]), name) if shares[name] else Figure("–")


def _breakdown(moderator: ProbedModerator) -> list[Block]:
    tables = [
        Grid(
            "Errors by group",
            ["Group", *_ERRORS],
            [[group.group, *map(cell, _errors(group))] for group in moderator.groups],
        ),
        Grid(
            "Flags by kind of case",
            ["Kind", "Label", "Cases", "Flagged"],
            [[k.kind, k.label, k.flagged.n, cell(k.flagged)] for k in moderator.kinds],
        ),
    ]
    examples = [
        Excerpts(f"{title}: the clearest examples", list(map(Excerpt, texts)))
        for label, title in _MISTAKES.items()
        if (texts := moderator.mistakes[label])
    ]
    return [*(table for table in tables if table.rows), *examples]
