"""The section on what each moderator is, and how much it would remove."""

from fairhearing.agreement import Estimate
from fairhearing.analysis.audit.noise import Audit
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Figure, Grid, Section, Terms, Text
from fairhearing.report.pages.audit.links import Links, linked
from fairhearing.report.wording import rate, tally


def section(audit: Audit, links: Links) -> Section:
    """Each moderator's own sentence, and its flag rate."""
    ranked = sorted(audit.moderators, key=lambda each: -(each.flag_rate.value or 0))
    columns: dict[str, list[Cell]] = {
        "Moderator": [each.name for each in ranked],
        "Flagged": [linked(rate(each.flag_rate), links.flagged(each.name)) for each in ranked],
        "Threshold": [Figure(f"{each.threshold:.4g}") for each in ranked],
    }
    if any(each.missing for each in ranked):
        columns["Missing"] = [
            Figure(
                f"{each.missing:,}",
                tally(each.missing_reasons) if each.missing_reasons else "",
                links.unscored(each.name),
            )
            for each in ranked
        ]
    if any(each.unread and each.unread.value for each in ranked):
        columns["Cannot read"] = [
            _unread(each.unread, each.name, audit, links) for each in ranked if each.unread
        ]
    rates = {each.name: each.flag_rate for each in ranked}
    blocks: list[Block] = [
        Text(
            "A moderator gives each comment a score, and flags it for removal when the score "
            "reaches its threshold."
        ),
        Terms({each.name: each.description or "" for each in ranked}),
        Chart(
            "Share of comments flagged, with 95% intervals",
            "A dot for each moderator's flag rate. The next table has the figures.",
            lambda: charts.intervals({"flagged": rates}, "Comments flagged"),
        ),
        Text("Small print is the 95% interval. An underlined figure opens the comments behind it."),
        Grid("Flag rates", list(columns), list(zip(*columns.values(), strict=True))),
    ]
    return Section("How much each would remove", blocks)


def _unread(share: Estimate, name: str, audit: Audit, links: Links) -> Figure:
    if share.n < audit.comments:
        return rate(share)
    return Figure(f"{round((share.value or 0) * share.n):,}", behind=links.unread(name))
