"""What a flag tells the forum's moderators."""

from typing import NamedTuple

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


def note_on(lineup: Lineup, comment: Submission, ruling: Ruling) -> FlagNote | None:
    """Which sentence fired and why; None for a comment that is not flagged."""
    if ruling.quotes_abuse:
        return FlagNote(_QUOTES_ABUSE, "")
    if not ruling.flagged:
        return None
    moderator = ruling.moderator
    fired = sentence_that_fired(moderator, comment, ruling.score)
    sentence = fired.text if fired else comment.text
    scores = lineup.score(comment.batch([sentence]), HEADS, ruling.language)
    signs = [
        f"{name.lower().replace('_', ' ')} ({score:.2f})"
        for name, (score,) in sorted(scores.items(), key=lambda each: -each[1][0])
        if (head := lineup.behind(name, ruling.language)) and score >= head.threshold
    ]
    why = (
        f"Flagged automatically by fairhearing, for a person to decide. {moderator.name} scores "
        f"this post {ruling.score:.2f}, and flags from {moderator.threshold:.2f}. "
        f"This sentence scores highest{', with signs of ' + ', '.join(signs) if signs else ''}:"
    )
    quote = " ".join(sentence.split())
    return FlagNote(why, quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}…")


def unscored_note(refusal: Refusal) -> FlagNote:
    """For a post that got no score."""
    return FlagNote(f"fairhearing could not score this post, so please read it. {refusal}", "")
