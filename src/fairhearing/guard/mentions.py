"""Finding the names in a sentence, whether or not its capitals help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairhearing.guard.names import vocabulary
from fairhearing.guard.names.lexicon import shipped
from fairhearing.guard.names.reading import NameReading, is_title, read_name, split_titles
from fairhearing.guard.roster import Listing, Roster, as_roster, find_listing, listed_phrases
from fairhearing.guard.words import MAX_TEXT, Word, required, split

_LONGEST_NAME = 8
# The log count of births, about 3,000, above which a given name is familiar.
_FAMILIAR = 8


@dataclass(frozen=True)
class Mention:
    """A name, how it is read, and the words `first` to `last` that it takes up in a sentence."""

    name: str
    reading: NameReading
    listing: Listing | None
    first: int = -1
    last: int = -1

    @classmethod
    def of(cls, name: str, roster: Roster, first: int = -1, last: int = -1) -> "Mention":
        """Look a name up on the roster, and guess only if it is not there."""
        name = " ".join(name.split())
        listing = find_listing(roster, name)
        reading = listing.reading if listing else read_name(name, shipped())
        return cls(name, reading, listing, first, last)

    @property
    def is_person(self) -> bool:
        """Whether it is likelier a person than a thing."""
        return self.reading.thing < 0.5

    def describe(self) -> str:
        """A clause on how the name is read or listed."""
        return (self.listing or self.reading).describe(self.name)


def find_subjects(text: str, *, roster: Roster | Mapping[str, str] | None = None) -> list[str]:
    """The names of people and things in a headline, in order and as they are written there."""
    words = split(required(text, "The text", MAX_TEXT))
    spans = _Finder(words, as_roster(roster)).spans()
    names = [text[words[first].start : words[last].end] for first, last in spans]
    # The last full stop of "U.S." belongs to the name.
    return [name + "." if name[-2:-1] == "." and f"{name}." in text else name for name in names]


def find_mentions(text: str, words: Sequence[Word], roster: Roster) -> list[Mention]:
    """Each name among the words of a text, with its reading."""
    return [
        Mention.of(text[words[first].start : words[last].end], roster, first, last)
        for first, last in _Finder(words, roster).spans()
    ]


class _Finder:
    def __init__(self, words: Sequence[Word], roster: Roster) -> None:
        self.words = words
        self.lexicon = shipped()
        self.listed = listed_phrases(roster)
        self.entries = [self.lexicon.entry(word.key) for word in words]
        # Title Case, capitals throughout and no capitals at all say nothing of what is a name.
        plain = [
            word.text.islower()
            for word, entry in zip(words, self.entries, strict=True)
            if entry.ordinary and word.key not in vocabulary.FUNCTION_WORDS
        ]
        self.lower = all(word.text == word.text.lower() for word in words[1:]) and not (
            words and words[0].text[0].isupper()
        )
        self.capitals_help = not self.lower and 3 * sum(plain) >= max(len(plain), 1)

    def spans(self) -> list[tuple[int, int]]:
        spans, at = [], 0
        while at < len(self.words):
            last = self._listed_end(at)
            if last is None:
                last = max(self._known_end(at), self._guessed_end(at))
            if last >= at:
                spans.append((at, last))
            at = max(at, last) + 1
        return spans

    def _phrases(self, first: int) -> list[tuple[str, int]]:
        """Each run of words from `first`, with and without a last possessive; longest first."""
        phrases, done = [], ""
        for last, word in enumerate(self.words[first : first + _LONGEST_NAME], start=first):
            phrases.append((done + word.key, last))
            done += word.key + "'s" * word.possessive + " "
            if word.possessive:
                phrases.append((done.rstrip(), last))
        return phrases[::-1]

    def _listed_end(self, first: int) -> int | None:
        if not self.listed:
            return None
        for phrase, last in self._phrases(first):
            # A listed "Sam" is not the "Sam" of "Sam Okafor".
            if phrase in self.listed and (last > first or self._guessed_end(first) <= first):
                return last if self._may_be_name(first) or last > first else None
        return None

    def _known_end(self, first: int) -> int:
        for phrase, last in self._phrases(first):
            if (
                phrase in self.lexicon.known
                and self._may_be_name(first)
                and self._may_be_name(last)
            ):
                if phrase in vocabulary.NOT_NAMES:
                    continue
                plain = all(entry.ordinary for entry in self.entries[first : last + 1])
                if last > first or not plain or self._marked(first):
                    return last
        return -1

    def _guessed_end(self, first: int) -> int:
        if not self._may_be_name(first) or not self._begins(first):
            return -1
        last = first
        while last - first + 1 < _LONGEST_NAME:
            particle = self._joined(last + 1) and self.words[last + 1].key in vocabulary.PARTICLES
            if particle and self._continues(last + 2):
                last += 2
            elif self._joined(last + 1) and (end := self._listed_whole(last + 1)):
                return end if is_title(self.words[last].key) else last
            elif self._continues(last + 1) and not self._another_begins(last + 1):
                last += 1
            else:
                break
        return last if split_titles(self.words[first : last + 1])[1] else -1

    def _another_begins(self, at: int) -> bool:
        """Whether a known full name begins here, after a word that is no part of it."""
        before = self.entries[at - 1]
        stray = before.births < _FAMILIAR and not is_title(self.words[at - 1].key)
        return stray and len(self.words[at - 1].key) > 1 and self._known_end(at) > at

    def _listed_whole(self, first: int) -> int | None:
        """Where a listed name of several words ends, if one begins here."""
        phrases = self._phrases(first) if self.listed else ()
        return next((last for name, last in phrases if last > first and name in self.listed), None)

    def _may_be_name(self, at: int) -> bool:
        text = self.words[at].text
        shouted = (
            self.capitals_help and len(text) > 3 and text.isupper() and self.entries[at].ordinary
        )
        return self.lower or not (text.islower() or shouted)

    def _marked(self, at: int) -> bool:
        """Capitalised where only a name would be."""
        opens = at == 0 or any(mark in self.words[at].gap for mark in ".:!?\"“'‘")
        return self.capitals_help and not opens and self._may_be_name(at)

    def _joined(self, at: int) -> bool:
        """Whether only a space, or an abbreviation's full stop, parts a word from the last."""
        if at >= len(self.words) or self.words[at - 1].possessive:
            return False
        before, gap = self.words[at - 1].key, self.words[at].gap.strip()
        return not gap or (
            gap == "." and (len(before) == 1 or (len(before) < 5 and is_title(before)))
        )

    def _is_initial(self, at: int) -> bool:
        after = self.words[at + 1].gap if at + 1 < len(self.words) else ""
        return len(self.words[at].key) == 1 and after.startswith(". ")

    def _name_like(self, at: int) -> bool:
        """Whether the word is a name more often than it is anything else."""
        key, entry = self.words[at].key, self.entries[at]
        if key in vocabulary.FUNCTION_WORDS or key in vocabulary.GENDERED_NOUNS or len(key) < 2:
            return False
        if not key[0].isalpha() or key.endswith(("n't", "'re", "'ll", "'ve")):
            return False
        if key not in self.lexicon.rows and "-" in key:
            parts = [self.lexicon.entry(part) for part in key.split("-")]
            return all(part.ordinary < 2 or part.births > _FAMILIAR for part in parts[:1]) and any(
                not part.ordinary or part.births > _FAMILIAR for part in parts
            )
        if key.removesuffix("s") in vocabulary.NOT_NAMES:
            return False
        if entry.has_vector:
            named = entry.vector_given + entry.vector_surname + entry.vector_place
            return entry.vector_ordinary < 0.5 if not entry.ordinary else named > 0.6
        if entry.ordinary:
            return entry.births > _FAMILIAR
        return key in self.lexicon.rows or self.lexicon.spelling(key).kinds[-1] < 0.7

    def _begins(self, at: int) -> bool:
        word, entry = self.words[at], self.entries[at]
        follows = self._joined(at + 1) and self._may_be_name(at + 1)
        # Neither "Inc" nor the sum "AU$60" names anything.
        if word.key in vocabulary.LEGAL_FORMS or ("$" in word.key and word.key[-1].isdigit()):
            return False
        if is_title(word.key) and len(word.key) > 1:
            return follows and self._continues(at + 1)
        if self._name_like(at):
            return True
        if word.key.removesuffix("s") in vocabulary.NOT_NAMES:
            return False
        if word.key in vocabulary.THING_PREFIXES and follows and self._name_like(at + 1):
            return True
        if word.key in vocabulary.FUNCTION_WORDS or entry.role or not word.key[0].isalpha():
            named = follows and (self._name_like(at + 1) or self._is_initial(at + 1))
            return entry.births > _FAMILIAR and named
        if follows and self.words[at + 1].key in vocabulary.LEGAL_FORMS:
            return True
        if not follows:
            return self._marked(at) and len(word.key) > 1
        # "Will Smith" is a name, and "Will Kate Bush return?" holds one.
        precedes_name = self.entries[at + 1].births > _FAMILIAR and self._continues(at + 2)
        if precedes_name:
            return False
        if self.capitals_help and self._continues(at + 1):
            return self._marked(at) or entry.births > 6 or not self._name_like(at + 1)
        after = self.entries[at + 1]
        surname = after.surname_lists > 0 or (self._name_like(at + 1) and after.vector_place < 0.5)
        return entry.births > _FAMILIAR - 1 and surname and self._continues(at + 1)

    def _continues(self, at: int) -> bool:
        if not self._joined(at) or not self._may_be_name(at):
            return False
        word, entry, before = self.words[at], self.entries[at], self.entries[at - 1]
        if word.key in vocabulary.FUNCTION_WORDS or not word.key[0].isalpha():
            return word.key == "a" and at + 1 < len(self.words) and "." in self.words[at + 1].gap
        if entry.role and word.key in vocabulary.GENDERED_NOUNS and not is_title(word.key):
            return False
        if word.key in vocabulary.LEGAL_FORMS:
            return True
        if self.capitals_help or self._name_like(at) or len(word.key) == 1:
            return True
        # Half a name would be misread, so a word that no dictionary has is kept as its surname.
        if before.births > _FAMILIAR and not entry.ordinary and "-" not in word.key:
            return True
        if is_title(self.words[at - 1].key):
            return is_title(word.key) or entry.births > _FAMILIAR or entry.surname_lists > 1
        # An ordinary word is a surname only straight after a lone given name: "Mary Swift".
        opening = at < 2 or not self._joined(at - 1) or not self._name_like(at - 2)
        # Dictionaries have "lohan" and "gosling", but a headline would hardly use them as words.
        obscure = entry.ordinary <= 1 and not word.key.endswith(("s", "ed")) and "-" not in word.key
        familiar = before.births > _FAMILIAR and (obscure or word.possessive)
        surname = entry.surname_lists > 0 or entry.vector_surname >= 0.25 or familiar
        return word.key in vocabulary.SUFFIXES or (opening and surname and before.births > 6)
