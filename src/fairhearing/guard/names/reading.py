"""How a subject is commonly read: as a woman's name, a man's name or a thing's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairhearing.guard.names import vocabulary
from fairhearing.guard.names.evidence import feminine_chance, person_chance
from fairhearing.guard.names.lexicon import Lexicon
from fairhearing.guard.names.vocabulary import Pronoun
from fairhearing.guard.words import Word, phrase, split

#: A reading at least this likely is sure.
SURE = 0.95
# No guess is certain, so that a headline's own words can outweigh it.
_DOUBT = 0.002
_OWNER = {"she": "a woman's", "he": "a man's"}
_OFFICE = ("of", "state", "defense", "defence")
_RANKS = ("first", "grand", "crown", "prime", "vice", "chief", "attorney", "queen", "of")
_LEADERS = ("president", "chancellor", "minister")
_SELDOM_PEOPLE = ("saint", "st", "first", "grand", "crown", "prime", "premier", "supreme", "us")


@dataclass(frozen=True)
class NameReading:
    """The chances that readers take a name for "she", for "he" and for a thing."""

    she: float
    he: float
    thing: float
    #: What decided it, where the name itself did not: 'the title "Sir"'.
    cue: str = ""

    @classmethod
    def of(cls, person: float, feminine: float, cue: str = "") -> NameReading:
        """From the chance of a person, and the chance of a feminine reading if it is one."""
        person, feminine = (min(max(chance, _DOUBT), 1 - _DOUBT) for chance in (person, feminine))
        return cls(person * feminine, person * (1 - feminine), 1 - person, cue)

    def chance(self, pronoun: Pronoun) -> float:
        """The chance of being read as "she" or as "he"."""
        return self.she if pronoun == "she" else self.he

    def against(self, pronoun: Pronoun) -> float:
        """The chance of being read as a person whom this pronoun does not fit."""
        return {"she": self.he, "he": self.she, "they": 0.0}[pronoun]

    def weighed(self, cue: str, *, she: float = 1, he: float = 1, thing: float = 1) -> NameReading:
        """Update by Bayes' rule, and credit the cue if it changed what would be said."""
        chances = self.she * she, self.he * he, self.thing * thing
        total = sum(chances)
        updated = NameReading(chances[0] / total, chances[1] / total, chances[2] / total, self.cue)
        return updated if updated._summary() == self._summary() else replace(updated, cue=cue)

    def describe(self, name: str) -> str:
        """A clause on how the name is read. It says nothing of who its bearer is."""
        return f'"{name}" {self._summary()}' + (f", going by {self.cue}" if self.cue else "")

    def _summary(self) -> str:
        likelier: Pronoun = "she" if self.she > self.he else "he"
        if self.thing >= 0.85:
            return "is commonly read as the name of a thing"
        if self.chance(likelier) >= 0.85:
            return f"is commonly read as {_OWNER[likelier]} name"
        owner = _OWNER[likelier] if self.against(likelier) < 0.1 else "a woman's or a man's"
        return f"could be read as {owner} name" + (" or a thing's" if self.thing >= 0.15 else "")


def read_name(name: str, lexicon: Lexicon) -> NameReading:
    """Read a subject by itself: known names first, then titles and cues, then the models."""
    words = _in_spoken_order(split(name))
    match lexicon.known.get(phrase(name)):
        case "thing":
            return NameReading.of(0, feminine_chance([word.key for word in words], lexicon))
        case "she" | "he" as pronoun:
            return NameReading.of(1, pronoun == "she")
    if not words:
        return NameReading.of(0.5, 0.5)
    article = words[0].key == "the" and len(words) > 1
    # "Thai Queen": a title may follow a nationality.
    national = len(words) > 1 and words[0].key in vocabulary.DEMONYMS and is_title(words[1].key)
    titles, rest = split_titles(words[article or national :])
    if _names_a_thing(words, titles, rest):
        return NameReading.of(0, 0.5)
    if not article and (known := _known_person(titles, rest, lexicon)):
        return NameReading.of(1, known == "she")
    if titles:
        return _read_titled(titles, rest, lexicon)
    keys = _before_epithet([word.key for word in rest], lexicon)
    person = 0 if article else person_chance(keys, lexicon)
    if len(keys) < len(rest):
        person = max(person, 0.5)
    if len(keys) > 2 and keys[-1] in vocabulary.GENERATIONS:
        return NameReading.of(1, 0, f'the word "{rest[-1].text}"')
    return NameReading.of(person, feminine_chance(keys, lexicon))


def split_titles(words: Sequence[Word]) -> tuple[Sequence[Word], Sequence[Word]]:
    """The titles that a name begins with, and the rest of it."""
    count = 0
    for at, word in enumerate(words):
        # "Secretary of State Rice": the office runs on past "of".
        in_office = at > 0 and words[at - 1].key in ("secretary", "of") and word.key in _OFFICE
        if not (is_title(word.key) or in_office):
            break
        count += 1
    # In "Senator King" the last title is a surname; in "First Lady" it is not.
    if count == len(words) > 1 and words[-2].key not in _RANKS:
        count -= 1
    initials = all(len(word.key) == 1 for word in words[:count])
    given_name = count == 1 and words[0].key in vocabulary.NAMELIKE_TITLES and len(words) < 3
    return ((), words) if initials or given_name else (words[:count], words[count:])


def is_title(key: str) -> bool:
    """Whether a folded word can stand before a name as its title."""
    key = key.removeprefix("ex-")
    return key in vocabulary.GENDERED_TITLES or key in vocabulary.NEUTRAL_TITLES


def _in_spoken_order(words: list[Word]) -> list[Word]:
    """Turn "Merkel, Angela" round, and drop the rest of "Ada King, Countess of Lovelace"."""
    for at, word in enumerate(words[1:], start=1):
        if word.key in vocabulary.GENDERED_TITLES and "," in word.gap:
            return [word, *words[:at]]
        if at == 1 and "," in word.gap and word.key not in vocabulary.SUFFIXES and len(words) < 4:
            return words if word.key in vocabulary.THING_WORDS else [*words[1:], words[0]]
    return words


def _names_a_thing(words: Sequence[Word], titles: Sequence[Word], rest: Sequence[Word]) -> bool:
    keys = [word.key for word in rest]
    if "of" in keys and any(word.key in vocabulary.GENDERED_TITLES for word in titles):
        keys = keys[: keys.index("of")]
    return (
        any(word.possessive for word in words)
        or any(key in vocabulary.THING_WORDS for key in keys[not titles :])
        or any(key.isdigit() for key in keys)
    )


def _known_person(titles: Sequence[Word], rest: Sequence[Word], lexicon: Lexicon) -> str | None:
    """The reading of a known name behind a neutral title, or before a regnal number."""
    keys = [word.key for word in rest]
    if len(keys) > 1 and keys[-1] in vocabulary.SUFFIXES - vocabulary.GENERATIONS:
        keys.pop()
    if any(word.key in vocabulary.GENDERED_TITLES or word.key == "mx" for word in titles):
        return None
    # "President Obama" is the famous one, but "Senator Duffy" is not the singer.
    if titles and len(keys) == 1 and titles[-1].key not in _LEADERS:
        return None
    kind = lexicon.known.get(" ".join(keys))
    return None if kind == "thing" else kind


def _before_epithet(keys: list[str], lexicon: Lexicon) -> list[str]:
    """The given name alone of "Catherine the Great" or "Eleanor of Aquitaine"."""
    entry = lexicon.entry(keys[0])
    given = entry.ordinary < 2 if entry.births > 8 else not (entry.ordinary or entry.place)
    return keys[:1] if len(keys) > 2 and keys[1] in ("of", "the") and given else keys


def _read_titled(titles: Sequence[Word], rest: Sequence[Word], lexicon: Lexicon) -> NameReading:
    keys = [word.key for word in rest]
    person = 1.0
    gendered = [word for word in titles if word.key in vocabulary.GENDERED_TITLES]
    if titles[-1].key in vocabulary.LOOSE_TITLES and len(titles) == 1:
        person = _person_behind(titles[0].key, keys, lexicon)
    elif not gendered and all(word.key in vocabulary.LOOSE_TITLES for word in titles) and keys:
        person = person_chance(keys, lexicon)
    if gendered:
        # The first decides: in "Mr. Queen Jones" the second is a name.
        feminine = vocabulary.GENDERED_TITLES[gendered[0].key] == "she"
        return NameReading.of(person, feminine, f'the title "{gendered[0].text}"')
    # One word after a neutral title is a surname, except that saints and DJs go by given names.
    if not keys or titles[0].key == "mx":
        return NameReading.of(person, 0.5)
    if len(keys) == 1 and titles[-1].key not in ("saint", "st", "lil", "dj", "mc"):
        return NameReading.of(person, feminine_chance(["x", *keys], lexicon))
    return NameReading.of(person, feminine_chance(keys, lexicon))


def _person_behind(title: str, keys: Sequence[str], lexicon: Lexicon) -> float:
    """The chance of a person after a title that things bear too."""
    gendered = title in vocabulary.GENDERED_TITLES
    if not keys or keys[0] == "of":
        return 0.8 if gendered else 0.2
    if len(keys) > 1 and not gendered:
        return person_chance(keys, lexicon)
    entry = lexicon.entry(keys[0])
    if title in _SELDOM_PEOPLE:
        return 0.1
    plainly_a_word = entry.ordinary > 0 and entry.births < 7 and entry.vector_surname < 0.3
    return 0.1 if plainly_a_word or keys[0] in vocabulary.FUNCTION_WORDS else 0.97
