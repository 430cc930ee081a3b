"""What `transfer` prints."""

from fairhearing.analysis.transfer.threshold import FOLDS, Transfer
from fairhearing.errors import option
from fairhearing.report.document import Block, Cell, Document, Figure, Grid, Note, Section
from fairhearing.report.text import shorten
from fairhearing.report.wording import coefficient, count, listing, rate

_LISTED = 10


def transfer_document(result: Transfer) -> Document:
    """The new threshold, what it changes, and the comments that change most."""
    changed, lost, gained = map(rate, (result.changed, result.flags_lost, result.flags_gained))
    findings = [
        f"Use {result.new} at {result.threshold} in place of {result.old} at "
        f"{result.old_threshold:g}.",
        f"Expect {changed.value} of verdicts to change ({changed.detail}): {lost.value} of the old "
        f"flags would be passed, and {gained.value} of the old passes flagged.",
        f"Keeping the old threshold would change {rate(result.changed_at_old_threshold).value}.",
    ]
    if result.calibrated:
        findings.append(
            f"Calibrated {listing(result.calibrated)}, for serving with {option('calibration')}."
        )
    if result.weighted:
        findings.append(
            "Each comment counts by its weight, so the figures are for all that was sampled from."
        )
    if missing := sum(result.missing.values()):
        findings.append(f"{count(missing, 'score')} could not be had; those comments are left out.")
    rows: list[list[Cell]] = [
        [
            title,
            coefficient(each.cohen_kappa),
            rate(each.agreement),
            rate(each.prevalence),
            coefficient(each.gwet_ac1),
        ]
        for title, each in (
            ("these comments", result),
            (f"held out, {FOLDS} folds", result.held_out),
        )
    ]
    blocks: list[Block] = [
        Grid(
            "Old against new", ["On", "Cohen's kappa", "Raw agreement", "Flags", "Gwet's AC1"], rows
        ),
        _changes(result),
        Note("A change is not an error: read them to see which moderator you side with."),
    ]
    return Document(
        "A threshold for the new moderator",
        f"From {count(result.changed.n, 'comment')}, {result.old_flags:,} of them flagged before.",
        findings,
        [Section("Changes", blocks)],
        result.written,
    )


def _changes(result: Transfer) -> Grid:
    gap = (result.changes["old_score"] - result.changes["new_score"]).abs()
    widest = result.changes[gap.arg_sort(descending=True)].head(_LISTED)
    rows: list[list[Cell]] = [
        [str(row), change, Figure(f"{old:.2f}"), Figure(f"{new:.2f}"), shorten(text, 70)]
        for row, text, old, new, change in widest.drop("weight", strict=False).iter_rows()
    ]
    caption = count(result.changes.height, "change")
    if result.changes.height > _LISTED:
        caption = f"The widest of {caption}; {option('changes')} lists them all"
    return Grid(caption, ["Row", "Change", "Old", "New", "Comment"], rows)
