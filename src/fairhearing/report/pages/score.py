"""What `score` prints."""

from fairhearing.report.document import Cell, Document, Grid, Section
from fairhearing.report.wording import count, tally
from fairhearing.runs.rows import Scoring


def score_document(result: Scoring) -> Document:
    """How many comments each moderator flagged, and how many it could not score."""
    rows: list[list[Cell]] = [
        [name, f"{threshold:.3g}", result.flagged[name], tally(result.missing_reasons[name])]
        for name, threshold in result.thresholds.items()
    ]
    table = Grid("Verdicts", ["Moderator", "Threshold", "Flagged", "Missing"], rows)
    return Document(
        f"Scored {count(result.comments, 'comment')}",
        f"Not scored: {tally(result.skipped)}." if result.skipped else "",
        sections=[Section("Verdicts", [table])],
        written=[result.out] if result.out else [],
    )
