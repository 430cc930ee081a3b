"""A user's own list of people, their pronouns, and things."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fairhearing.errors import InputError
from fairhearing.guard.names.reading import NameReading, split_titles
from fairhearing.guard.names.vocabulary import PRONOUNS
from fairhearing.guard.words import MAX_SUBJECT, fold, phrase, required, split

if TYPE_CHECKING:
    from fairhearing.tables import Source

# The guard does not look for these in a text, but a person who takes them takes no others.
_OTHER_PRONOUNS = re.compile(
    r"its?|[xz]i?e(?:m|r)?|[xzh]ir|xyr|ey|em|eir|fae|faer|per|ve|ver|vis|ne|nem|nir|none"
)


@dataclass(frozen=True)
class Listing:
    """One line of a roster."""

    #: The pronouns as the user wrote them.
    written: str
    #: Those of "she", "he" and "they" that fit; None for a thing.
    takes: frozenset[str] | None

    @property
    def reading(self) -> NameReading:
        """The listing in place of a guess. One who takes both or neither clashes with no name."""
        if self.takes is None:
            return NameReading(0, 0, 1)
        binary = self.takes - {"they"}
        return NameReading(binary == {"she"}, binary == {"he"}, 0)

    def refuses(self, pronoun: str) -> bool:
        """Whether this is a person whom the pronoun does not fit."""
        return self.takes is not None and pronoun not in self.takes

    def describe(self, name: str) -> str:
        """A clause for a reason."""
        what = "as a thing" if self.takes is None else f"with {self.written}"
        return f'"{name}" is on your list {what}'


class Roster:
    """Names whose pronouns you know. They override every guess, in any case or accent.

    A value is pronouns ("she/her", "they/them", "he/they", "xe/xem"), "any", or "thing".

    >>> roster = Roster({"Robin Vale": "they/them", "Betty Crocker": "thing"})
    """

    def __init__(self, entries: Mapping[str, str] | Iterable[tuple[str, str]] = ()) -> None:
        self._listings: dict[str, Listing] = {}
        for name, written in entries.items() if isinstance(entries, Mapping) else entries:
            key = phrase(required(name, "A name on the roster", MAX_SUBJECT)) or fold(name).strip()
            listing = _parse(name, written)
            earlier = self._listings.setdefault(key, listing)
            if earlier.takes != listing.takes:
                raise InputError(
                    f"The roster has {name!r} as both {earlier.written!r} and {listing.written!r}. "
                    "Keep one line for each name."
                )

    @classmethod
    def read(cls, source: Source, *, encoding: str | None = None) -> Roster:
        """Read a file or data frame with the columns `name` and `pronouns`."""
        from fairhearing.tables import as_text, open_table

        table = open_table(source, encoding=encoding)
        columns = [table.column("name"), table.column("pronouns")]
        frame = table.read(columns)
        rows = zip(*(as_text(frame[column]) for column in columns), strict=True)
        return cls(row for row in rows if any(row))

    def __len__(self) -> int:
        return len(self._listings)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and find_listing(self, name) is not None


def as_roster(roster: Roster | Mapping[str, str] | None) -> Roster:
    """Accept a plain mapping, or nothing, where a roster is wanted."""
    return roster if isinstance(roster, Roster) else Roster(roster or ())


def listed_phrases(roster: Roster) -> Mapping[str, Listing]:
    """The listings by the form in which `words.phrase` gives a name."""
    return roster._listings


def find_listing(roster: Roster, name: str) -> Listing | None:
    """The listing of a name, or of the person that it names after a title."""
    listings = listed_phrases(roster)
    if not listings:
        return None
    if listing := listings.get(phrase(name) or fold(name).strip()):
        return listing
    listing = listings.get(" ".join(word.key for word in split_titles(split(name))[1]))
    return listing if listing and listing.takes is not None else None


def _parse(name: str, written: str) -> Listing:
    written = required(written, f"The roster's entry for {name!r}", MAX_SUBJECT).strip()
    parts = re.findall(r"[^\s/,]+", fold(written))
    if parts == ["thing"]:
        return Listing(written, None)
    if parts[:1] in (["any"], ["all"]):
        return Listing(written, frozenset(PRONOUNS.values()))
    if not parts or not all(part in PRONOUNS or _OTHER_PRONOUNS.fullmatch(part) for part in parts):
        raise InputError(
            f"The roster gives {written!r} for {name!r}. Write pronouns such as she/her, he/him, "
            "they/them or she/they, or write any, none or thing."
        )
    return Listing(written, frozenset(PRONOUNS[part] for part in parts if part in PRONOUNS))
