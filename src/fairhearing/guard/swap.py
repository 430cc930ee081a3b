"""Should one subject of a headline be swapped for another?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fairhearing.guard.mentions import Mention, find_mentions
from fairhearing.guard.names import vocabulary
from fairhearing.guard.names.lexicon import shipped
from fairhearing.guard.names.vocabulary import GENDERED_NOUNS, HINTS, PRONOUNS
from fairhearing.guard.original import check_first_words
from fairhearing.guard.references import Reference, references_to, same_bearer
from fairhearing.guard.roster import Roster, as_roster
from fairhearing.guard.verdict import Verdict, check_policy
from fairhearing.guard.words import MAX_SUBJECT, MAX_TEXT, Word, fold, required, split

#: A swap is blocked when its chance of crossing genders reaches this. `recipes/guard/build.py`
#: prints what each value catches and costs on held-out subjects.
DOUBT_ALLOWED = {"careful": 0.2, "strict": 0.01}

# How many times likelier a word is beside a subject whom it fits: one that refers to the subject,
# and one that merely stands in the same headline.
_REFERRING, _NEARBY = 2000.0, 4.0
# How many times likelier a cue for a person, or for a thing, is next to one.
_BESIDE = 8.0


@dataclass(frozen=True)
class _Headline:
    """What a headline says about its subject."""

    words: Sequence[Word]
    references: Sequence[Reference]
    #: Gendered words that may be about the subject or about someone else.
    nearby: Sequence[Reference]
    #: A word beside the subject that marks a person, as in "singer X" or "X dies".
    person_cue: str | None
    #: One that marks a thing, as in "floods in X" or "X shares fall".
    thing_cue: str | None


def check_swap(
    old: str,
    new: str,
    headline: str | None = None,
    *,
    policy: str = "careful",
    roster: Roster | Mapping[str, str] | None = None,
) -> Verdict:
    """Decide whether `new` may take the place of `old`, the subject of `headline`.

    A swap is blocked when it would put a person into a sentence written about a person of another
    gender. Names on the `roster` are never guessed at. Empty subjects raise `InputError`.
    """
    check_policy(policy)
    required(old, "The old subject", MAX_SUBJECT)
    required(new, "The new subject", MAX_SUBJECT)
    if isinstance(headline, str) and not fold(headline).strip():
        headline = None
    if headline is not None:
        required(headline, "The headline", MAX_TEXT)
    roster = as_roster(roster)
    if policy == "original" and old not in roster and new not in roster:
        return check_first_words(old, new)

    limit = DOUBT_ALLOWED.get(policy, DOUBT_ALLOWED["careful"])
    leaving, arriving = Mention.of(old, roster), Mention.of(new, roster)
    context = None if headline is None else _read_headline(headline, leaving, roster)
    if context:
        if (verdict := _check_wording(context, arriving, limit)) is not None:
            return verdict
        leaving = _in_context(leaving, context)
    return _check_names(leaving, arriving, context, limit)


def _read_headline(headline: str, subject: Mention, roster: Roster) -> _Headline:
    words, wanted = split(headline), [word.key for word in split(subject.name)]
    keys = [word.key for word in words]
    starts = (at for at in range(len(keys)) if wanted and keys[at : at + len(wanted)] == wanted)
    if (first := next(starts, None)) is not None:
        subject = replace(subject, first=first, last=first + len(wanted) - 1)
    mentions = find_mentions(headline, words, roster)
    outside = [word for at, word in enumerate(words) if not subject.first <= at <= subject.last]
    alone = not any(other.is_person and not same_bearer(other, subject) for other in mentions)
    nearby = [
        Reference(word.text, pronoun)
        for word in outside
        if alone and (pronoun := PRONOUNS.get(word.key) or HINTS.get(word.key))
    ]
    references = references_to(subject, headline, words, mentions)
    return _Headline(outside, references, nearby, *_cues_beside(subject, words))


def _cues_beside(subject: Mention, words: Sequence[Word]) -> tuple[str | None, str | None]:
    """A word next to the subject that marks it as a person, and one that marks it as a thing."""
    person = thing = None
    owner = subject.first >= 0 and words[subject.last].possessive
    if subject.first > 0 and not words[subject.first].gap.strip():
        before = words[subject.first - 1]
        if shipped().entry(before.key).role and not before.possessive:
            person = before.text
        # "In X's film" says nothing of X.
        elif before.key in vocabulary.BEFORE_THINGS and not owner:
            thing = before.text
    if 0 <= subject.last < len(words) - 1 and not owner:
        after = words[subject.last + 1]
        if after.key in vocabulary.AFTER_PEOPLE:
            person = after.text
        elif after.key in vocabulary.AFTER_THINGS:
            thing = after.text
    return person, thing


def _check_wording(context: _Headline, new: Mention, limit: float) -> Verdict | None:
    """Block a headline whose own words would wrong the new subject, whoever the old one was."""
    for reference in context.references:
        said = f'the headline says "{reference.word}" of its subject'
        if new.listing and new.listing.refuses(reference.pronoun):
            return Verdict(True, f"{new.describe()}, but {said}.", "roster")
        if new.reading.against(reference.pronoun) >= limit:
            return Verdict(True, f"{new.describe()}, but {said}.", "wording")
    if 1 - new.reading.thing >= limit and (topic := _identity_topic(context.words)):
        reason = (
            f'The headline speaks of gender identity ("{topic}"), which is no matter for a swap.'
        )
        return Verdict(True, reason, "identity")
    return None


def _identity_topic(words: Sequence[Word]) -> str | None:
    keys = [word.key for word in words]
    line = f" {' '.join(keys)} "
    topics = [key for key in keys if key in vocabulary.IDENTITY_WORDS]
    topics += [phrase for phrase in vocabulary.IDENTITY_PHRASES if f" {phrase} " in line]
    harmless = ("trans fat", "trans fats", "trans am", "trans pacific", "trans atlantic")
    return topics[0] if topics and not any(f" {phrase} " in line for phrase in harmless) else None


def _in_context(old: Mention, context: _Headline) -> Mention:
    """Let the headline's words correct the reading of its subject."""
    if old.listing:
        return old
    reading = old.reading
    if context.person_cue:
        reading = reading.weighed(f'the word "{context.person_cue}"', she=_BESIDE, he=_BESIDE)
    elif context.thing_cue:
        reading = reading.weighed(f'the word "{context.thing_cue}"', thing=_BESIDE)
    for found, weight in ((context.references, _REFERRING), (context.nearby, _NEARBY)):
        gendered = {ref.pronoun: ref.word for ref in found if ref.pronoun != "they"}
        if len(gendered) == 1:
            pronoun, word = gendered.popitem()
            # A thing often shares a headline with a stranger's pronoun, so it keeps some weight.
            weights = {pronoun: weight, "thing": weight**0.6}
            reading = reading.weighed(f'the headline\'s "{word}"', **weights)
            break
    return replace(old, reading=reading)


def _check_names(old: Mention, new: Mention, context: _Headline | None, limit: float) -> Verdict:
    described = f"{old.describe()}, and {new.describe()}"
    rule = "roster" if old.listing or new.listing else "names"
    if new.listing is None:
        clash = old.reading.she * new.reading.he + old.reading.he * new.reading.she
    else:
        not_she, not_he = new.listing.refuses("she"), new.listing.refuses("he")
        clash = old.reading.she * not_she + old.reading.he * not_he
        # One who takes neither belongs in any sentence that marks no gender at all.
        if not_she and not_he and context and not any(map(_marks_gender, context.words)):
            return Verdict(False, f"{new.describe()}, and the headline marks no gender.", "clear")
    if clash < limit:
        return Verdict(False, f"{described}.", "clear")
    if clash < 0.7:
        return Verdict(True, f"{described}, so the swap might cross genders.", "unsure")
    return Verdict(True, f"{described}.", rule)


def _marks_gender(word: Word) -> bool:
    return PRONOUNS.get(word.key, "they") != "they" or word.key in GENDERED_NOUNS | HINTS
