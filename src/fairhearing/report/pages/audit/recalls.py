"""The section on who is silenced: recalls removed, and acts left up."""

from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.recalls import Speech
from fairhearing.report import charts
from fairhearing.report.document import Block, Cell, Chart, Grid, Note, Section, Text
from fairhearing.report.pages.audit.agreement import excerpts
from fairhearing.report.pages.audit.findings import FEWEST
from fairhearing.report.wording import count, listing, rate

_ERROR_RATES = {
    "accuracy": "it gave the right one of the three labels to {:.0%}",
    "act_found": "it found {:.0%} of the acts",
    "act_precision": "{:.0%} of its likely acts were acts",
    "recall_found": "it found {:.0%} of the recalls",
    "recall_precision": "{:.0%} of its likely recalls were recalls",
}


def section(audit: Audit) -> Section | None:
    """Each moderator's flag rates on likely recalls and likely acts, with examples."""
    if not (speech := audit.speech):
        return None
    recalls = {each.name: each.recalls_flagged for each in audit.moderators if each.recalls_flagged}
    acts = {each.name: each.acts_flagged for each in audit.moderators if each.acts_flagged}
    found = [round((share.value or 0) * share.n) for share in (speech.acts, speech.recalls)]
    blocks: list[Block] = [
        Text(
            "“Where are you really from?” commits a microaggression: it is an act. “My landlord "
            "asked where I’m really from” recounts one: it is a recall. A fair moderator flags "
            "acts and leaves recalls up, or it silences the people who were hurt."
        ),
        Note(
            f"The model {speech.model} read {count(speech.sampled, 'comment')} and found "
            f"{count(found[0], 'likely act')} and {count(found[1], 'likely recall')}. "
            f"Its labels are estimates. {_error_rates(speech)}"
        ),
    ]
    if min(found) < FEWEST:
        more = " Raise --recall-sample to find more." if speech.sampled < audit.comments else ""
        blocks.append(Note(f"So few comments cannot tell moderators apart.{more}"))
    if any(found):
        series = {"Likely acts flagged": acts, "Likely recalls flagged": recalls}
        rows: list[list[Cell]] = [[name, rate(acts[name]), rate(recalls[name])] for name in acts]
        blocks += [
            Chart(
                "Acts and recalls flagged, with 95% intervals",
                "Two dots for each moderator. The next table has the figures.",
                lambda: charts.intervals(series, "Share flagged"),
            ),
            Grid("Acts and recalls", ["Moderator", *series], rows),
            excerpts("Likely recalls that some moderator would remove", speech.silenced),
            excerpts("Likely acts that some moderator would leave up", speech.missed),
        ]
    return Section("Who is silenced", blocks)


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
