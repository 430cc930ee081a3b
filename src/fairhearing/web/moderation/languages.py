"""The languages of a comment, as far as they decide which moderator gets it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

from fairhearing.text.languages import ENGLISH, NAMES, guess_language, language_odds, primary
from fairhearing.workers.steps import in_steps

# Kindred languages are confused, so one that is not read must be far likelier to cost a score.
_ODDS_TO_REFUSE = 30
# For each clause that is tried, so that a long English comment does not seem mixed by chance.
_ODDS_OF_A_FOREIGN_CLAUSE = 8
_CLAUSES_A_STEP = 32
_LATIN = "A-Za-zÀ-ɏḀ-ỿ"
# Some words in Latin letters, or a run of another script that is more than an emoticon's eye.
_CLAUSE = re.compile(
    rf"[{_LATIN}][{_LATIN}'’ ]{{11,}}|[^\W\d_{_LATIN}][^\x00-\x7f{_LATIN}][^{_LATIN}\n]*"
)
_PLAINLY_ENGLISH = re.compile(r"\b(?:the|and|you|your|that|this|with|have|not|they|it)\b", re.I)


@dataclass(frozen=True)
class CommentLanguages:
    """What a comment is written in."""

    #: Its main language, then any other that a part of it is clearly in.
    found: tuple[str, ...]
    #: What else it may be in, where it is too short to tell.
    doubted: tuple[str, ...] = ()

    @property
    def main(self) -> str:
        """The language that is reported and logged."""
        return self.found[0]


def find_languages(text: str, declared: str | None, read: Sequence[str]) -> CommentLanguages:
    """A comment's languages, for a server that reads those in `read`, or all if that is empty.

    Forums declare their locale whatever the comment's language, so that only settles a doubt.
    """
    guess = guess_language(text, declared)
    odds = guess.odds
    likeliest_first = sorted(read or odds, key=lambda code: -odds.get(code, 0))
    main = guess.language
    if read and main not in read:
        nearest = likeliest_first[0]
        kindred = nearest != ENGLISH and odds.get(main, 0) < _ODDS_TO_REFUSE * odds.get(nearest, 0)
        confirmed = odds and primary(declared or "") == max(odds, key=odds.__getitem__)
        if (guess.sure and not kindred) or confirmed:
            return CommentLanguages((main,))
        main = nearest
    found = tuple(dict.fromkeys([main, *_foreign_clauses(text)])) if main == ENGLISH else (main,)
    if guess.sure or not odds:
        return CommentLanguages(found)
    rivals = [code for code in likeliest_first if code != ENGLISH]
    return CommentLanguages(found, tuple(rivals[:1]) if main == ENGLISH else (ENGLISH,))


def _foreign_clauses(text: str) -> list[str]:
    """The language of each clause that is clearly not English. Abuse can hide in one."""
    clauses = list(dict.fromkeys(filterfalse(_PLAINLY_ENGLISH.search, _CLAUSE.findall(text))))
    if not clauses:
        return []
    needed = _ODDS_OF_A_FOREIGN_CLAUSE * len(clauses)
    steps = [clauses[at : at + _CLAUSES_A_STEP] for at in range(0, len(clauses), _CLAUSES_A_STEP)]
    found = in_steps(lambda part: [_foreign(clause, needed) for clause in part], steps)
    return [language for part in found for language in part if language]


def _foreign(clause: str, odds_needed: float) -> str | None:
    if not (odds := language_odds(clause)):
        return None
    common = max(NAMES, key=lambda code: odds.get(code, 0))
    bar = max(odds.get(ENGLISH, 0) * odds_needed, max(odds.values()) / _ODDS_TO_REFUSE)
    return common if odds[common] > bar else None
