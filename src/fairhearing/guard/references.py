"""Which of a sentence's pronouns and gendered nouns refer to one of its names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fairhearing.guard.mentions import Mention
from fairhearing.guard.names.lexicon import shipped
from fairhearing.guard.names.vocabulary import FUNCTION_WORDS, GENDERED_NOUNS, PRONOUNS, Pronoun
from fairhearing.guard.words import Word

_QUOTED = re.compile(r"""“[^“”]*”|"[^"]*"|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w))*['’](?!\w)""")
_LINKS = frozenset({"is", "was", "becomes", "became", "remains", "as", "named", "crowned", "voted"})
_ARTICLES = frozenset({"a", "an", "the"})
_CLAUSE_WORDS = frozenset(
    {"and", "but", "as", "after", "before", "when", "while", "that", "who", "says", "said", "to"}
)
_ANYONE = frozenset({"someone", "somebody", "anyone", "everyone", "nobody", "people", "children"})


@dataclass(frozen=True)
class Reference:
    """A word that refers to a name, and the pronoun that it goes with."""

    word: str
    pronoun: Pronoun


def references_to(
    subject: Mention, text: str, words: Sequence[Word], mentions: Sequence[Mention]
) -> list[Reference]:
    """The words that can hardly refer to anyone but `subject`. The doubtful ones are left out."""
    others = [other for other in mentions if not same_bearer(other, subject)]
    named = {at for other in (subject, *mentions) for at in range(other.first, other.last + 1)}
    nouns = {*_nouns_before(subject, words), *_nouns_after(subject, words)}
    found = [
        Reference(words[at].text, GENDERED_NOUNS[words[at].key])
        for at in sorted(nouns - named)
        if words[at].key in GENDERED_NOUNS
    ]
    quoted = [match.span() for match in _QUOTED.finditer(text)]
    origin = words[subject.first].start if subject.first >= 0 else -1
    # The pronouns that something other than the subject could stand behind.
    claimed = {pronoun for other in others for pronoun in _could_take(other)}
    for at, word in enumerate(words):
        if at in named or at in nouns:
            continue
        pronoun = PRONOUNS.get(word.key)
        if pronoun is None:
            claimed |= _claims(word, is_verb=at == subject.last + 1 and subject.first >= 0)
        elif pronoun not in claimed and _in_reach(at, subject, words):
            aside = any(a <= word.start < b and not a <= origin < b for a, b in quoted)
            found += [] if aside else [Reference(word.text, pronoun)]
    return found


def same_bearer(one: Mention, other: Mention) -> bool:
    """Whether two mentions overlap, or one is the other's surname or given name."""
    if one.first <= other.last and other.first <= one.last:
        return True
    shorter, longer = sorted((one.name.casefold().split(), other.name.casefold().split()), key=len)
    return set(shorter) <= set(longer)


def _could_take(other: Mention) -> set[Pronoun]:
    taken: set[Pronoun] = {"they"}
    for pronoun in ("she", "he"):
        listed = other.listing and other.listing.takes and not other.listing.refuses(pronoun)
        if listed or other.reading.chance(pronoun) > 0.3:
            taken.add(pronoun)
    return taken


def _claims(word: Word, *, is_verb: bool) -> set[Pronoun]:
    """The later pronouns that an ordinary word could stand behind."""
    if word.key in GENDERED_NOUNS:
        return {GENDERED_NOUNS[word.key], "they"}
    if is_verb or word.key in FUNCTION_WORDS:
        return set()
    entry = shipped().entry(word.key)
    if entry.role:
        return {"she", "he", "they"}
    plural = word.key.endswith("s") and not word.key.endswith("ss") and word.key != "says"
    return {"they"} if plural or word.key in _ANYONE else set()


def _in_reach(at: int, subject: Mention, words: Sequence[Word]) -> bool:
    """Whether grammar lets the pronoun at `at` refer to the subject."""
    if at < subject.first:
        # Only an opening clause looks ahead: "In her new film, X sings".
        return "," in words[subject.first].gap or words[at].key.endswith("self")
    key = words[at].key
    following = words[at + 1] if at + 1 < len(words) else None
    ends = following is None or following.gap.strip(" \"'“‘$#") or following.key in FUNCTION_WORDS
    if subject.first < 0 or words[subject.last].possessive:
        return True
    if key in ("him", "them") or (key == "her" and ends):
        # "X thanks her" is about someone else, unlike "X says that fame changed her".
        between = words[subject.last + 1 : at]
        return len(between) > 3 or any(w.key in _CLAUSE_WORDS or w.gap.strip() for w in between)
    return True


def _nouns_before(subject: Mention, words: Sequence[Word]) -> Iterator[int]:
    """The nouns of "actress and singer X"."""
    if subject.first < 0 or (words[subject.last].possessive and subject.first == 0):
        return
    for at in range(subject.first - 1, max(subject.first - 4, -1), -1):
        word = words[at]
        noun = word.key in GENDERED_NOUNS or shipped().entry(word.key).role
        joins = word.key == "and" and at < subject.first - 1
        if word.possessive or words[at + 1].gap.strip() or not (noun or joins):
            return
        yield at


def _nouns_after(subject: Mention, words: Sequence[Word]) -> Iterator[int]:
    """The nouns of "X is a proud mother" and "X, mother of three"."""
    if subject.first < 0 or words[subject.last].possessive:
        return
    start = subject.last + 1
    rest = words[start : start + 8]
    keys = [word.key for word in rest]
    if rest and "," in rest[0].gap and (keys[0] in _ARTICLES or "of" in keys[1:3]):
        skip = 0
    else:
        link = next((at for at, key in enumerate(keys[:4]) if key in _LINKS), None)
        if link is None or any(word.gap.strip() for word in rest[: link + 1]):
            return
        skip = link + 1
        # "X is dating a woman" and "X smiles as woman sings" say nothing of X.
        if keys[link] in ("is", "was", "as") and not _predicates(keys[skip:]):
            return
    for at, word in enumerate(rest[skip:], start=start + skip):
        if word.key in FUNCTION_WORDS - _ARTICLES - {"now", "and"}:
            return
        if not word.possessive:
            yield at


def _predicates(keys: Sequence[str]) -> bool:
    return bool(keys) and (keys[0] in {*_ARTICLES, "now", "named", "crowned", "voted", "best"})
