"""Does a sentence refer to its one person at odds with their name or their listed pronouns?"""

from collections.abc import Callable, Mapping

from fairhearing.errors import InputError
from fairhearing.guard.mentions import Mention, find_mentions
from fairhearing.guard.names.reading import SURE, split_titles
from fairhearing.guard.names.vocabulary import GENDERED_TITLES
from fairhearing.guard.references import Reference, references_to, same_bearer
from fairhearing.guard.roster import Roster, as_roster
from fairhearing.guard.swap import DOUBT_ALLOWED
from fairhearing.guard.verdict import Verdict, check_policy
from fairhearing.guard.words import MAX_TEXT, required, split

#: Says whether a text is flagged; None means that no answer could be had.
Flags = Callable[[str], bool | None]


def check_text(
    text: str,
    *,
    policy: str = "careful",
    roster: Roster | Mapping[str, str] | None = None,
    moderators: Mapping[str, Flags] | None = None,
) -> Verdict:
    """Decide whether a generated sentence may be posted.

    It is blocked when its only person is referred to at odds with the `roster` or with a sure
    reading of the name; under `strict`, with any likely reading. "They" and "them" never block on
    a reading. Then each of `moderators`, a function by name, is asked whether to flag the text;
    one that answers None blocks it too. An empty text raises `InputError`.
    """
    check_text_policy(policy)
    words = split(required(text, "The text", MAX_TEXT))
    mentions = find_mentions(text, words, as_roster(roster))
    people = [mention for mention in mentions if mention.is_person]
    verdict = Verdict(False, "The text names nobody.", "clear")
    if people:
        person = max(people, key=lambda one: (one.listing is not None, one.last - one.first))
        if all(same_bearer(person, other) for other in people):
            references = references_to(person, text, words, mentions)
            verdict = _check_references(person, references, policy)
        else:
            verdict = Verdict(False, "The text names several people.", "clear")
    return verdict if verdict.block else ask_moderators(text, moderators or {}, otherwise=verdict)


def ask_moderators(text: str, moderators: Mapping[str, Flags], *, otherwise: Verdict) -> Verdict:
    """Block at the first moderator that flags a text or fails to answer."""
    for name, flags in moderators.items():
        flagged = flags(text)
        if flagged is None or flagged:
            did = "gave no answer on" if flagged is None else "flagged"
            return Verdict(True, f'The moderator "{name}" {did} the text.', "moderator")
    return otherwise


def check_text_policy(policy: str) -> None:
    """Refuse a policy that cannot check a sentence by itself."""
    check_policy(policy)
    if policy == "original":
        raise InputError(
            "The original rule compares two subjects, and cannot check a text. "
            "Choose the policy careful or strict."
        )


def _check_references(person: Mention, references: list[Reference], policy: str) -> Verdict:
    if person.listing:
        titles = split_titles(split(person.name))[0]
        gendered = [title for title in titles if title.key in GENDERED_TITLES]
        references = [*(Reference(w.text, GENDERED_TITLES[w.key]) for w in gendered), *references]
    for reference in references:
        reason = f'{person.describe()}, but the text says "{reference.word}".'
        against = person.reading.against(reference.pronoun)
        if person.listing:
            if person.listing.refuses(reference.pronoun):
                return Verdict(True, reason, "roster")
        # The pronoun shows that a person is meant, so only the choice between two is in doubt.
        elif against / (1 - person.reading.thing) >= SURE:
            return Verdict(True, reason, "wording")
        elif policy == "strict" and against >= DOUBT_ALLOWED[policy]:
            return Verdict(True, reason, "unsure")
    return Verdict(False, f'Nothing in the text is clearly at odds with "{person.name}".', "clear")
