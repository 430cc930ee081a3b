"""What a flag tells the forum's moderators."""

from typing import NamedTuple

from fairhearing.report.wording import listing
from fairhearing.web.moderation.desk import Submission
from fairhearing.web.moderation.forums.shared import Ruling
from fairhearing.web.moderation.lineup import HEADS, Lineup
from fairhearing.web.moderation.reasons import sentence_that_fired
from fairhearing.web.moderation.refusal import Refusal

_LONGEST_QUOTE = 500
_QUOTES_ABUSE = (
    "This post quotes or recounts abuse. Its writer may be the victim, or may be objecting to it, "
    "so fairhearing does not count it as abusive. Please read it."
)


class FlagNote(NamedTuple):
    """Our own words, and apart from them the poster's, which each forum must show as text."""

    why: str
    quote: str


def plain_note(ruling: Ruling) -> FlagNote | None:
    """A note that needs no more scoring; None for a comment that is not to be flagged."""
    if ruling.flagged:
        return FlagNote(_verdict(ruling), "")
    return FlagNote(_QUOTES_ABUSE, "") if ruling.quotes_abuse else None


def full_note(lineup: Lineup, comment: Submission, ruling: Ruling) -> FlagNote:
    """Which sentence of a flagged comment fired, and why. This is a job for the queue."""
    moderator = ruling.moderator
    fired = sentence_that_fired(moderator, comment, ruling.score)
    sentence = fired.text if fired else comment.text
    scores = lineup.score(comment.batch([sentence]), HEADS, ruling.languages)
    signs = [
        f"{name.lower().replace('_', ' ')} ({score:.2f})"
        for name, (score,) in sorted(scores.items(), key=lambda each: -each[1][0])
        if (head := lineup.behind(name, ruling.languages)) and score >= head.threshold
    ]
    reading = f", with signs of {listing(signs)}" if signs else ""
    why = f"{_verdict(ruling)} This sentence scores highest{reading}:"
    quote = " ".join(sentence.split())
    return FlagNote(why, quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}…")


def unscored_note(refusal: Refusal) -> FlagNote:
    """For a post that got no score."""
    return FlagNote(f"fairhearing could not score this post, so please read it. {refusal}", "")


def _verdict(ruling: Ruling) -> str:
    return (
        f"Flagged by fairhearing, for a person to decide: {ruling.moderator.name} scores this post "
        f"{ruling.score:.2f}, and flags from {ruling.moderator.threshold:.2f}."
    )
