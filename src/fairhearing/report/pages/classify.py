"""What `classify` found, in short."""

from fairhearing.report.document import Block, Cell, Document, Grid, Note, Section
from fairhearing.report.wording import count, percent, tally
from fairhearing.speech.results import Classified


def classification_document(result: Classified) -> Document:
    """The count of each class, with how often the model is wrong."""
    rows: list[list[Cell]] = [
        [name, number, percent(number / result.comments) if result.comments else ""]
        for name, number in result.counts.items()
    ]
    measured = result.measured
    blocks: list[Block] = [
        Grid("Likeliest class", ["Class", "Comments", "Share"], rows),
        Note(
            f"These labels are a model's estimates. It gave {percent(measured['accuracy'])} of "
            f"{measured['n']:,} {measured['on']} their label; on your comments it may do worse."
        ),
    ]
    findings = [f"{result.model} classified {count(result.comments, 'comment')}."]
    if result.skipped:
        findings.append(f"Left blank: {tally(result.skipped)}.")
    return Document(
        "Acts and recalls",
        findings=findings,
        sections=[Section("Classes", blocks)],
        written=[result.out] if result.out else [],
    )
