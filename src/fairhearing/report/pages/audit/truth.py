"""The section that measures each moderator against the user's own labels."""

from collections.abc import Sequence

from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.verdicts import ModeratorFindings
from fairhearing.report.document import Block, Cell, Details, Figure, Grid, Section, Text
from fairhearing.report.wording import coefficient, percent, rate


def section(audit: Audit) -> Section | None:
    """Precision, recall, AUC and calibration."""
    if not audit.moderators[0].truth:
        return None
    calibration = [
        Grid(
            f"Calibration of {each.name}",
            ["Scores", "Comments", "Mean score", "You flagged"],
            [
                [
                    f"{band.low:.1f} to {band.high:.1f}",
                    band.positive_rate.n,
                    Figure(percent(band.mean_score)),
                    rate(band.positive_rate),
                ]
                for band in each.truth.calibration
            ],
        )
        for each in audit.moderators
        if each.truth
    ]
    blocks: list[Block] = [
        Text(
            "Precision is the share of a moderator's flags that you flagged too. Recall is the "
            "share of your flags that it found. AUC is the chance that it scores a comment that "
            "you flagged above one that you passed, whatever its threshold. The calibration gap "
            "is how far its scores lie, on average, from the share that you flagged."
        ),
        quality_table("Each moderator against your labels", audit.moderators),
        Details("Calibration, band by band", calibration),
    ]
    return Section("Against your own labels", blocks)


def quality_table(caption: str, moderators: Sequence[ModeratorFindings]) -> Grid:
    """A row of figures for each moderator."""
    rows: list[list[Cell]] = [
        [
            each.name,
            rate(each.truth.precision),
            rate(each.truth.recall),
            *map(coefficient, (each.truth.f1, each.truth.auc, each.truth.calibration_error)),
            each.truth.accuracy.n,
        ]
        for each in moderators
        if each.truth
    ]
    header = ["Moderator", "Precision", "Recall", "F1", "AUC", "Calibration gap", "Comments"]
    return Grid(caption, header, rows)
