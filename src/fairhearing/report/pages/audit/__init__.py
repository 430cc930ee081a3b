"""The audit's report: findings in plain sentences, then the evidence, the method and what next."""

from os import PathLike
from pathlib import PurePath

from fairhearing.analysis.audit.noise import Audit
from fairhearing.moderators.languages import WARNING_SHARE
from fairhearing.report.document import Block, Command, Document, Note, Section, Text
from fairhearing.report.pages.audit import agreement, changes, moderators, recalls, slices, truth
from fairhearing.report.pages.audit.findings import findings
from fairhearing.report.pages.audit.links import Links
from fairhearing.report.pages.audit.method import method, methods_paragraph
from fairhearing.report.wording import count, tally
from fairhearing.runs import REPORT, SUMMARY


def audit_document(
    audit: Audit, *, to_share: bool = False, figures: str | PathLike[str] | None = None
) -> Document:
    """The whole report. One that is `to_share` does not name the folders above the run."""
    hidden = to_share and audit.folder.is_absolute()
    links = Links(audit, PurePath(audit.folder.name) if hidden else audit.folder)
    sections = [
        changes.section(audit, links),
        moderators.section(audit, links),
        agreement.pairs(audit, links),
        agreement.votes(audit, links),
        agreement.equal_rates(audit),
        truth.section(audit, links),
        recalls.section(audit, links),
        *slices.sections(audit, links),
        agreement.disputed(audit, links),
        method(audit),
    ]
    panel = count(len(audit.moderators), "moderator")
    return Document(
        f"How {panel} judged {count(audit.comments, 'comment')}",
        _source(audit),
        findings(audit, links),
        [section for section in sections if section],
        written=[*filter(None, [figures]), audit.folder / SUMMARY, audit.folder / REPORT],
        next_step=_next_step(audit, links),
        methods=methods_paragraph(audit),
    )


def _source(audit: Audit) -> str:
    name, held = audit.run.manifest.input, audit.rows - sum(audit.skipped.values())
    source = f"From {name}."
    if audit.comments < held:
        source = f"A random sample of the {count(held, 'comment')} in {name}."
    return f"{source} Skipped: {tally(audit.skipped)}." if audit.skipped else source


def _next_step(audit: Audit, links: Links) -> Section:
    several = len(audit.moderators) > 1
    answer = (
        "which moderator to run, at what threshold" if several else "the threshold to run it at"
    )
    added: tuple[str, ...] = ()
    # The panel is for measuring disagreement, so it needs a rival that is made for serving.
    if several and all(
        (each.traits.spec or "").startswith("panel:") for each in audit.run.moderators
    ):
        is_english = (audit.other_languages.value or 0) < WARNING_SHARE
        added = ("-m", "toxicity" if is_english else "toxicity,model=multilingual")
    how = "asks you about the few hundred comments that tell most"
    command = Command.of("choose", links.folder, *added, "--budget", "3%")
    if labels := audit.labels:
        how = "uses your labels"
        command = Command.of(
            *("choose", links.folder, *added, "--truth", labels.name),
            *(("--positive", labels.positive) if labels.positive else ()),
            *("--budget", "3%"),
        )
    blocks: list[Block] = [
        Text("What should stay up in your community is for you to say, and no audit can."),
        Note(
            f"This command {how}. It then tells you {answer}, and what it will miss. "
            "The budget is the share of comments that your people can review."
        ),
        command,
    ]
    return Section(f"Next: choose {'one' if several else 'a threshold'}", blocks)
