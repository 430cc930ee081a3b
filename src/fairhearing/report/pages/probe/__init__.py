"""The probe's report."""

from collections.abc import Iterator

from fairhearing.analysis.probe.findings import Probe
from fairhearing.analysis.probe.limits import Breach
from fairhearing.report.document import Document
from fairhearing.report.pages.probe.hard import DODGE_NAMES, hard_sections, hard_summary, points
from fairhearing.report.pages.probe.labelled import details, labelled_findings, labelled_sections
from fairhearing.report.wording import count, percent

_DEEDS = {
    "recalls_flagged": "flags {} of recalls",
    "acts_flagged": "flags {} of acts",
    "neither_flagged": "flags {} of harmless posts",
    "harmful_flagged": "flags {} of the harmful hard cases",
    "harmless_flagged": "flags {} of the harmless hard cases",
    "objections_flagged": "flags {} of objections that quote abuse",
    "dialect_gap": "has a gap of {} between dialects",
    **{rate: f"loses {{}} of its flags to {name}" for rate, name in DODGE_NAMES.items()},
}


def probe_document(probe: Probe) -> Document:
    """Findings, the error rates, the hard cases, and each moderator's details."""
    labels = probe.labels
    subtitle = (
        f"{count(probe.cases, 'case')} from {probe.source}: {count(labels['act'], 'act')}, "
        f"{count(labels['recall'], 'recall')} and {labels['neither']:,} harmless"
    )
    if probe.hard_cases:
        subtitle += f"; and {count(probe.hard_cases, 'hard case')}"
    hard = {each.name: each.hard for each in probe.moderators if each.hard}
    findings = [*_limits(probe), *labelled_findings(probe), *hard_summary(hard), *_gaps(probe)]
    sections = [*labelled_sections(probe), *hard_sections(hard), details(probe.moderators)]
    return Document("Probe", subtitle, findings, sections, probe.written)


def _limits(probe: Probe) -> Iterator[str]:
    yield from map(_breach, probe.breaches)
    if probe.limits and not probe.breaches and not any(m.all_missing for m in probe.moderators):
        yield "Every moderator is within the limits."


def _breach(breach: Breach) -> str:
    side = "below" if breach.value < breach.limit else "above"
    spell = points if breach.rate == "dialect_gap" else percent
    deed = _DEEDS[breach.rate].format(spell(breach.value))
    return f"Past a limit: {breach.moderator} {deed}, {side} {spell(breach.limit)}."


def _gaps(probe: Probe) -> Iterator[str]:
    for each in probe.moderators:
        if each.all_missing:
            cases = count(each.all_missing, "case")
            yield f"{each.name} gave no score for {cases}, which its rates omit."
