"""The probe's report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.findings import Breach, GroupRates, Probe, ProbedModerator
from fairhearing.report import charts
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Document,
    Excerpt,
    Excerpts,
    Figure,
    Note,
    Section,
    Table,
    Text,
)
from fairhearing.report.wording import count, listing, percent, rate

_ERRORS = ("Recalls silenced", "Acts missed", "Harmless flagged")
_NOUNS = {"recalls_flagged": "recalls", "acts_flagged": "acts", "neither_flagged": "harmless posts"}
_MISTAKES = {"recall": _ERRORS[0], "act": _ERRORS[1], "neither": _ERRORS[2]}


def probe_document(probe: Probe) -> Document:
    """Findings, the three error rates, what sways each moderator, and its details."""
    labels = probe.labels
    subtitle = (
        f"{count(probe.cases, 'case')} from {probe.source}: {count(labels['act'], 'act')}, "
        f"{count(labels['recall'], 'recall')} and {labels['neither']:,} harmless"
    )
    sections = [_overall(probe), *_sways(probe.moderators), _details(probe.moderators)]
    return Document("Probe", subtitle, list(_findings(probe)), sections, probe.written)


def _findings(probe: Probe) -> Iterator[str]:
    yield from map(_breach, probe.breaches)
    missing = [each for each in probe.moderators if each.missing]
    if probe.limits and not probe.breaches and not missing:
        yield "Every moderator is within the limits."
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
    for each in missing:
        yield f"{each.name} gave no score for {count(each.missing, 'case')}, which its rates omit."


def _breach(breach: Breach) -> str:
    side = "below" if breach.value < breach.limit else "above"
    return (
        f"Past a limit: {breach.moderator} flags {percent(breach.value)} of {_NOUNS[breach.rate]}, "
        f"{side} {percent(breach.limit)}."
    )


def _errors(rates: ProbedModerator | GroupRates) -> tuple[Estimate, Estimate, Estimate]:
    """The three rates, each turned so that lower is better."""
    acts = rates.acts_flagged
    value, low, high = (None if x is None else 1 - x for x in (acts.value, acts.high, acts.low))
    missed = replace(acts, value=value, low=low, high=high)
    return rates.recalls_flagged, missed, rates.neither_flagged


def _cell(estimate: Estimate) -> Cell:
    return rate(estimate) if estimate.n else Figure("–")


def _overall(probe: Probe) -> Section:
    errors = {each.name: _errors(each) for each in probe.moderators}
    rows = [
        [each.name, *map(_cell, errors[each.name]), _cell(each.accuracy)]
        for each in probe.moderators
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
        Table("Errors, with 95% intervals", ["Moderator", *_ERRORS, "Accuracy"], rows),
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
        [each.name, *map(_cell, cells)]
        for each, *cells in zip(moderators, *columns.values(), strict=True)
    ]
    guide = Text(
        "For a swap, the share of templates that are flagged with one group or name in them and "
        "passed with another. For typos and friendly padding, the share of flagged insults that "
        "then pass. A moderator that flags everything, or nothing, is never swayed."
    )
    table = Table("Verdicts that change", ["Moderator", *columns], rows)
    yield Section("What sways a verdict", [guide, table])


def _details(moderators: Sequence[ProbedModerator]) -> Section:
    if len(moderators) == 1:
        return Section("In detail", _breakdown(moderators[0]))
    folded = [Details(each.name, _breakdown(each)) for each in moderators]
    if not any(each.groups for each in moderators):
        return Section("Each moderator in detail", folded)
    worst = Table(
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
        Table(
            "Errors by group",
            ["Group", *_ERRORS],
            [[group.group, *map(_cell, _errors(group))] for group in moderator.groups],
        ),
        Table(
            "Flags by kind of case",
            ["Kind", "Label", "Cases", "Flagged"],
            [[k.kind, k.label, k.flagged.n, _cell(k.flagged)] for k in moderator.kinds],
        ),
    ]
    examples = [
        Excerpts(f"{title}: the clearest examples", list(map(Excerpt, texts)))
        for label, title in _MISTAKES.items()
        if (texts := moderator.mistakes[label])
    ]
    return [*(table for table in tables if table.rows), *examples]
