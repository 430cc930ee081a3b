"""A study's progress, and what to do next."""

import shlex

from fairhearing.errors import option
from fairhearing.report.document import Document, Grid, Section
from fairhearing.report.wording import count, listing, percent
from fairhearing.study.export import StudyExport
from fairhearing.study.status import StudyStatus
from fairhearing.study.store import DATABASE_FILE, DESIGN_FILE


def created_document(status: StudyStatus) -> Document:
    """What a new study will take."""
    design = status.folder / DESIGN_FILE
    needs = [f"{group.raters_needed:,} ({group.name})" for group in status.groups]
    return Document(
        title=status.title,
        subtitle=_size(status),
        findings=[
            f"Raters needed, at the least: {listing(needs)}.",
            f"Put your consent text and your contact details in {design}.",
            f"Then run: fairhearing study serve {shlex.quote(str(status.folder))}",
        ],
        written=[design, status.folder / DATABASE_FILE],
    )


def status_document(status: StudyStatus) -> Document:
    """Progress by group, and the state of the raters."""
    groups = Grid(
        "Progress by group",
        ["Group", "Raters", "Ratings", "Ratings to go", "Items complete", "Raters to go"],
        [
            [g.name, g.raters, g.ratings, g.ratings_needed, g.items_complete, g.raters_needed]
            for g in status.groups
        ],
    )
    raters = Grid(
        "Everyone who consented",
        ["State", "Raters"],
        [[state.replace("_", " ").capitalize(), number] for state, number in status.raters.items()],
    )
    return Document(
        title=status.title,
        subtitle=_size(status),
        findings=_findings(status),
        sections=[Section("Progress", [groups, raters])],
    )


def export_document(export: StudyExport) -> Document:
    """What was exported, and the command that analyses it."""
    findings = [
        f"{count(export.rows, 'rating')} of {count(export.ratings['item'].n_unique(), 'item')}, "
        f"by {count(export.ratings['rater'].n_unique(), 'rater')}."
    ]
    if export.excluded:
        findings.append(
            f"Left out: {count(export.excluded, 'rating')} by raters who failed attention checks. "
            f"{option('keep_excluded', True)} keeps them."
        )
    if export.rows and export.group:
        file, group, label = shlex.quote(str(export.out)), export.group, export.label
        findings.append(f"Next: fairhearing align {file} --group {group} --label {label}")
    written = [path for path in (export.out, export.raters_out) if path]
    return Document(title="Study export", findings=findings, written=written)


def _size(status: StudyStatus) -> str:
    each = " from each group" if len(status.groups) > 1 else ""
    return f"{count(status.items, 'item')}, each to get {count(status.quota, 'rating')}{each}"


def _findings(status: StudyStatus) -> list[str]:
    wanted = status.items * status.quota * len(status.groups)
    done = wanted - sum(group.ratings_needed for group in status.groups)
    findings = [
        "Every item has its quota."
        if status.complete
        else f"{done:,} of {count(wanted, 'rating')} are in ({percent(done / wanted)})."
    ]
    if status.median_seconds is not None:
        findings.append(f"The median rating took {status.median_seconds:.1f} seconds.")
    if checks := status.checks_passed + status.checks_failed:
        findings.append(
            f"Raters passed {status.checks_passed:,} of {count(checks, 'attention check')}."
        )
    if status.skipped:
        findings.append(f"Raters skipped an item {count(status.skipped, 'time')}.")
    return findings
