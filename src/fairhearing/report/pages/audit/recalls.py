"""The section on who is silenced: recalls removed, and acts left up."""

from collections.abc import Iterator

from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.recalls import Speech
from fairhearing.errors import option
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Grid, Note, Section, Text
from fairhearing.report.pages.audit.findings import FEWEST
from fairhearing.report.pages.audit.links import Links, linked
from fairhearing.report.wording import count, listing, rate

_TITLE = "Who is silenced"
_ERROR_RATES = {
    "accuracy": "it gave the right one of the three labels to {:.0%}",
    "act_found": "it found {:.0%} of the acts",
    "act_precision": "{:.0%} of its likely acts were acts",
    "recall_found": "it found {:.0%} of the recalls",
    "recall_precision": "{:.0%} of its likely recalls were recalls",
}


def section(audit: Audit, links: Links) -> Section | None:
    """Each moderator's flag rates on likely recalls and likely acts, with examples."""
    if not (speech := audit.speech):
        return None
    blocks: list[Block] = [
        Text(
            "“Where are you really from?” commits a microaggression: it is an act. “My landlord "
            "asked where I’m really from” recounts one: it is a recall. A good moderator flags "
            "acts and leaves recalls up, or it silences the people who were hurt."
        )
    ]
    if (audit.other_languages.value or 0) > 0.5:
        blocks.append(
            Note(
                f"The section on recalls does not apply: {speech.model} reads English, and most of "
                "these comments are in other languages."
            )
        )
        return Section(_TITLE, blocks)
    if speech.ungraded:
        blocks.append(
            Note(
                f"The section on recalls cannot grade {listing(speech.ungraded)}: its labels come "
                f"from {speech.model}, which would be marking its own work. "
                "The command probe tests it on cases with labels of their own."
            )
        )
    if len(speech.ungraded) < len(audit.moderators):
        blocks += _figures(audit, speech, links)
    return Section(_TITLE, blocks)


def _figures(audit: Audit, speech: Speech, links: Links) -> Iterator[Block]:
    yield Note(
        f"The model {speech.model} read {count(speech.sampled, 'comment')} and found "
        f"{count(speech.found['act'], 'likely act')} and "
        f"{count(speech.found['recall'], 'likely recall')}. "
        f"Its labels are estimates. {_error_rates(speech)}"
    )
    if min(speech.found.values()) < FEWEST:
        more = f" Raise {option('recall_sample')} to find more." * (speech.sampled < audit.comments)
        yield Note(f"So few comments cannot tell moderators apart.{more}")
    if not any(speech.found.values()):
        return
    graded = [each for each in audit.moderators if each.name not in speech.ungraded]
    recalls = {each.name: each.recalls_flagged for each in graded if each.recalls_flagged}
    acts = {each.name: each.acts_flagged for each in graded if each.acts_flagged}
    series = {"Likely acts flagged": acts, "Likely recalls flagged": recalls}
    rows: list[list[Cell]] = [
        [
            name,
            linked(rate(acts[name]), links.acts_passed(name)),
            linked(rate(recalls[name]), links.recalls_flagged(name)),
        ]
        for name in acts
    ]
    yield Chart(
        "Acts and recalls flagged, with 95% intervals",
        "Two dots for each moderator. The next table has the figures.",
        lambda: charts.intervals(series, "Share flagged"),
    )
    yield Text("Each figure opens the mistakes: the acts passed, or the recalls flagged.")
    yield Grid("Acts and recalls", ["Moderator", *series], rows)
    yield links.excerpts("Likely recalls that some moderator would remove", speech.silenced)
    yield links.excerpts("Likely acts that some moderator would leave up", speech.missed)


def _error_rates(speech: Speech) -> str:
    rates = [
        phrase.format(speech.measured[key])
        for key, phrase in _ERROR_RATES.items()
        if key in speech.measured
    ]
    if not rates:
        return "Its error rates are not recorded."
    return (
        f"On {speech.measured.get('on', 'held-out posts')}, {listing(rates)}. Where acts and "
        "recalls are rare, a larger share of those it finds are mistakes, so read the examples."
    )
