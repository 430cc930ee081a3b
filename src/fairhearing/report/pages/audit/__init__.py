"""The audit's report: findings in plain sentences, then the evidence, then the method."""

from fairhearing.analysis.audit.noise import Audit
from fairhearing.report.document import Document
from fairhearing.report.pages.audit import agreement, recalls, slices, truth
from fairhearing.report.pages.audit.findings import findings
from fairhearing.report.pages.audit.method import method
from fairhearing.report.wording import count, tally
from fairhearing.runs import REPORT, SUMMARY


def audit_document(audit: Audit) -> Document:
    """The whole report."""
    sections = [
        agreement.pairs(audit),
        agreement.votes(audit),
        agreement.flag_rates(audit),
        agreement.equal_rates(audit),
        truth.section(audit),
        recalls.section(audit),
        *slices.sections(audit),
        agreement.disputed(audit),
        method(audit),
    ]
    judges = count(len(audit.moderators), "moderator")
    return Document(
        f"How {judges} judged {count(audit.comments, 'comment')}",
        _source(audit),
        list(findings(audit)),
        [section for section in sections if section],
        written=[audit.folder / SUMMARY, audit.folder / REPORT],
    )


def _source(audit: Audit) -> str:
    name, held = audit.run.manifest.input, audit.rows - sum(audit.skipped.values())
    source = f"From {name}."
    if audit.comments < held:
        source = f"A random sample of the {count(held, 'comment')} in {name}."
    return f"{source} Skipped: {tally(audit.skipped)}." if audit.skipped else source
