"""The section that measures each moderator against the user's own labels."""

from collections.abc import Iterator, Sequence

from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.verdicts import ModeratorFindings
from fairhearing.report.document import Block, Cell, Claim, Details, Figure, Grid, Section, Text
from fairhearing.report.pages.audit.links import Links, linked
from fairhearing.report.wording import coefficient, count, listing, percent, rate


def findings(audit: Audit, links: Links) -> Iterator[Claim]:
    """Who does best against the labels, unless that could be noise."""
    best = audit.best
    leader = next((each for each in audit.moderators if best and each.name == best.leader), None)
    if not best or not leader or not leader.truth:
        return
    recall, precision = leader.truth.recall.value, leader.truth.precision.value
    if recall is None:
        yield Claim("None of your labels is a flag, so they cannot rank the moderators.")
    elif not best.decided:
        more = "They look equal on these labels."
        if best.more_labels:
            more = f"About {count(best.more_labels, 'more label')} would settle it."
        rivals = listing([leader.name, *best.too_close])
        sentence = f"Against your labels, it is too close to call between {rivals}. {more}"
        yield Claim(sentence, links.misses(leader.name))
    else:
        lead = "has clearly the highest F1 against your labels: it " if best.leads else ""
        right = (
            "" if precision is None else f", and you flagged {percent(precision)} of what it flags"
        )
        sentence = f"{leader.name} {lead}flags {percent(recall)} of what you flagged{right}."
        yield Claim(sentence, links.misses(leader.name))


def section(audit: Audit, links: Links) -> Section | None:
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
            "share of your flags that it found. Each opens the moderator's mistakes, and F1 "
            "balances the two. AUC is the chance that it scores a comment that "
            "you flagged above one that you passed, whatever its threshold. The calibration gap "
            "is how far its scores lie, on average, from the share that you flagged."
        ),
        quality_table("Each moderator against your labels", audit.moderators, links),
        *_leads(audit),
        Details("Calibration, band by band", calibration),
    ]
    return Section("Against your own labels", blocks)


def _leads(audit: Audit) -> Iterator[Details]:
    if (best := audit.best) and best.leads:
        rows: list[list[Cell]] = [
            [name, coefficient(lead), "too close" if name in best.too_close else "clear"]
            for name, lead in best.leads.items()
        ]
        blocks: list[Block] = [
            Text("A lead is clear only if its interval, on the same labels, lies above 0."),
            Grid(f"The lead of {best.leader} in F1", ["Over", "Lead", "Verdict"], rows),
        ]
        yield Details("Could the order be noise?", blocks)


def quality_table(
    caption: str, moderators: Sequence[ModeratorFindings], links: Links | None = None
) -> Grid:
    """A row of figures for each moderator."""
    rows: list[list[Cell]] = [
        [
            each.name,
            linked(rate(each.truth.precision), links.false_alarms(each.name) if links else None),
            linked(rate(each.truth.recall), links.misses(each.name) if links else None),
            *map(coefficient, (each.truth.f1, each.truth.auc, each.truth.calibration_error)),
            each.truth.accuracy.n,
        ]
        for each in moderators
        if each.truth
    ]
    header = ["Moderator", "Precision", "Recall", "F1", "AUC", "Calibration gap", "Comments"]
    return Grid(caption, header, rows)
