"""What a writer says in their own voice, apart from what they quote or report."""

import re
from collections.abc import Iterable

_QUOTATION = re.compile(r'"[^"]*"|(?<!\w)\'(?:[^\']|(?<=\w)\'(?=\w)){2,600}\'(?!\w)')
_QUOTED_LINE = re.compile(r"^\s*(?:>|&gt;).*$", re.MULTILINE)
# Released scores rest on these very cuts, which are finer than those of `text.sentences`.
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+|\s+[-–—]+\s+")
_REPORTING = re.compile(
    r"\b(?:said|says?|saying|told|tells?|telling|ask(?:s|ed|ing)|call(?:s|ed|ing)?|wrote|writes?"
    r"|(?:yell|shout|scream|mutter|whisper|claim|suggest|comment|post|text|jok|threaten|insist)"
    r"(?:s|es|ed|ing)|replied|goes|was like|referr\w+|describ\w+|wish(?:es|ed|ing))\b",
    re.IGNORECASE,
)
# "..., and you're an idiot" or "... btw fuck you" turns from the story to the reader.
_TURN = re.compile(
    r"(?:,\s*|\b)(?:anyway|btw|by the way|also|p\.?s)\b"
    r"|,\s*(?:and|but|so)\s+(?=you\b|u\b|fuck|go\b|shut\b)"
    r"|,\s*(?=you (?!are|were|know|have|can|should|don|must|need|people)\w+(?: \w+){0,3}\W*$)",
    re.IGNORECASE,
)
_PLAIN_QUOTES = str.maketrans("‘’“”«»", '\'\'""""')


def own_words(text: str) -> list[str]:
    """The clauses of `text` that are not quoted, and do not follow a verb such as "said"."""
    return _worded(parts[0] for parts in _clauses(text))


def reported_words(text: str) -> list[str]:
    """What follows a verb such as "said", outside quotation marks."""
    return _worded(reported for parts in _clauses(text) for reported in parts[1:])


def quotations(text: str) -> list[str]:
    """What stands between quotation marks, or on a line that starts with ">"."""
    text = text.translate(_PLAIN_QUOTES)
    marked = (quotation[1:-1] for quotation in _QUOTATION.findall(text))
    lines = (line.strip().removeprefix("&gt;").lstrip(">") for line in _QUOTED_LINE.findall(text))
    return _worded([*marked, *lines])


def _clauses(text: str) -> list[list[str]]:
    """Each clause outside the quotations, cut in two at its first verb of reporting."""
    unquoted = _QUOTATION.sub(" ", _QUOTED_LINE.sub("", text.translate(_PLAIN_QUOTES)))
    return [
        _REPORTING.split(clause, maxsplit=1)
        for sentence in _SENTENCE_END.split(unquoted)
        for clause in _TURN.split(sentence)
    ]


def _worded(passages: Iterable[str]) -> list[str]:
    return [passage.strip() for passage in passages if any(map(str.isalpha, passage))]
