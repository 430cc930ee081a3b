"""A draft of the note that a moderator sends to a comment's author."""

from dataclasses import dataclass

from fairhearing.analysis.explain.grounds import Grounds
from fairhearing.errors import InputError, option
from fairhearing.report.text import shorten
from fairhearing.report.wording import listing

_QUOTE_LENGTH = 200
_MISTAKES = "Such checks make mistakes. If this one did, please reply and tell us what you meant."


@dataclass(frozen=True)
class Restriction:
    """What was done to a comment, as only the sender of a notice can know it."""

    action: str
    rule: str
    appeal: str
    reported: bool
    automatic: bool

    def __post_init__(self) -> None:
        parts = {"action": self.action, "rule": self.rule, "appeal": self.appeal}
        if absent := [option(name) for name, words in parts.items() if not words.strip()]:
            raise InputError(
                "A statement of reasons must say what was done, under which rule, and how to "
                f"appeal. Add {listing(absent)}."
            )


def draft_notice(text: str, grounds: Grounds | None, restriction: Restriction | None) -> str | None:
    """A statement of reasons for a restriction, flagged or not; else a note on a flag, if any."""
    if restriction:
        paragraphs = _statement(text, grounds, restriction)
    elif grounds:
        paragraphs = _note(grounds)
    else:
        return None
    return "\n\n".join(part.strip() for part in ["Hello,", *paragraphs, "The moderators"])


def _note(grounds: Grounds) -> list[str]:
    if grounds.speech == "recall":
        return [
            "An automated check flagged your comment, and we think that was a mistake. You seem to "
            "be describing or objecting to something hurtful, and such checks can confuse that "
            "with saying it.",
            "We are sorry, and thank you for speaking up.",
        ]
    rewording = "You may not have meant it that way. Would you consider rewording it? "
    return [
        f"An automated check flagged your comment for review. {reasons(grounds)}",
        rewording + _MISTAKES if grounds.speech == "act" else _MISTAKES,
    ]


def _statement(text: str, grounds: Grounds | None, restriction: Restriction) -> list[str]:
    """The five things that Article 17 of the EU's Digital Services Act asks for, in its order."""
    began = "Somebody reported it" if restriction.reported else "We looked at it of our own accord"
    if grounds or restriction.automatic:
        began += ", and an automated check flagged it"
    decided = (
        "No person took part in the decision"
        if restriction.automatic
        else "A person made the decision"
    )
    return [
        f"This is about your comment: {_quoted(text)}",
        f"What we did: {_sentence(restriction.action)}",
        f"How it came about: {began}. {decided}.",
        f"Why: {_sentence(restriction.rule)} {reasons(grounds) if grounds else ''}",
        f"If you disagree: {_sentence(restriction.appeal)} You may also turn to a certified "
        "out-of-court dispute settlement body, where one is open to you, or to a court.",
    ]


def reasons(grounds: Grounds) -> str:
    """The grounds in sentences; empty where the evidence supports none."""
    said = ["The comment may demean a group of people."] if grounds.speech == "act" else []
    if grounds.heard_as:
        sentence, meaning = grounds.heard_as
        said.append(f"{_quoted(sentence)} can be heard as saying that {meaning}.")
    elif grounds.quotes:
        said.append(_sentence(f"The check reacted to {listing([*map(_quoted, grounds.quotes)])}"))
    return " ".join(said)


def _quoted(words: str) -> str:
    return f"“{shorten(words, _QUOTE_LENGTH)}”"


def _sentence(words: str) -> str:
    words = words.strip()
    return (
        words
        if words.rstrip("”").endswith((".", "!", "?", "…", "。", "！", "？", "؟", "।"))
        else f"{words}."
    )
