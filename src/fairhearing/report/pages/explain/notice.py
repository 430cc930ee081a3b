"""A draft of the note that a moderator sends to a comment's author."""

import re
from collections.abc import Sequence

from fairhearing.analysis.explain.comment import CommentExplanation, strongest
from fairhearing.analysis.explain.deletion import Attribution
from fairhearing.report.text import shorten
from fairhearing.report.wording import listing
from fairhearing.speech.kinds_cues import kinds

_MOST_QUOTED = 3
_QUOTE_LENGTH = 80
# "The words 'is' and 'a' were flagged" would tell an author nothing.
_EMPTY_WORD = re.compile(
    r"(?i)an?|and|are|as|at|be|but|by|do|for|i|in|is|it|of|on|or|so|that|the|this|to|was|with|\W+"
)
_REPLY = "Such checks make mistakes. If this one did, please reply and tell us what you meant."


def draft_notice(result: CommentExplanation) -> str | None:
    """What was flagged and why, or that a recall was flagged by mistake.

    None if nothing was flagged. Where no moderator was named, an act or a recall is taken to have
    been flagged. The note promises no action, since only its sender knows what will be done.
    """
    flaggers = [each for each in result.moderators if each.flagged]
    # An author is told of an act or a recall only if that is more likely than not.
    speech = result.speech if result.probabilities[result.speech] > 0.5 else "neither"
    if not (flaggers if result.moderators else speech != "neither"):
        return None
    if speech == "recall":
        paragraphs = [
            "An automated check flagged your comment, and we think that was a mistake. You seem to "
            "be describing or objecting to something hurtful, and such checks can confuse that "
            "with saying it.",
            "We are sorry, and thank you for speaking up.",
        ]
    elif speech == "act":
        paragraphs = [
            "An automated check flagged your comment as one that may demean a group of people. "
            + _reason(result),
            f"You may not have meant it that way. Would you consider rewording it? {_REPLY}",
        ]
    else:
        reason = _weighed_most(flaggers[0].words)
        paragraphs = [f"An automated check flagged your comment for review. {reason}", _REPLY]
    return "\n\n".join(part.strip() for part in ["Hello,", *paragraphs, "The moderators"])


def _reason(result: CommentExplanation) -> str:
    if result.kind.name is None:
        return _weighed_most(result.words)
    quoted = _quoted([span.text for span in result.kind.spans])
    heard_as = kinds()[result.kind.name].heard_as
    return f"Wording such as {quoted} can be heard as saying that {heard_as}."


def _weighed_most(words: Sequence[Attribution]) -> str:
    full = [word for word in words if not _EMPTY_WORD.fullmatch(word.word)]
    heaviest = sorted(strongest(full, _MOST_QUOTED), key=lambda word: word.start)
    return f"It reacted most to {_quoted([word.word for word in heaviest])}." if heaviest else ""


def _quoted(phrases: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(shorten(phrase, _QUOTE_LENGTH) for phrase in phrases))
    return listing([f"“{phrase}”" for phrase in distinct[:_MOST_QUOTED]])
