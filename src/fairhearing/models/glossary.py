"""Rude words of many languages, each followed by an English word for its kind.

The multilingual encoder learned its languages from polite text, and knows few of their slurs. With
"gilipollas" read as "gilipollas idiot", what it learns of one language's insults serves for all.
Everyday words of Hindi in Latin letters, which it never learned, are glossed in the same way.
"""

import re
from collections.abc import Iterable, Mapping

#: Kana, Han and Hangul, in which a word may begin or end at any character.
UNSPACED = "\u3040-\u30ff\u3130-\u318f\u1100-\u11ff\u4e00-\u9fff\uac00-\ud7af"
# Python's \w leaves out the vowel signs of Devanagari.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963])"
_WORD = re.compile(rf"[{UNSPACED}]|{_LETTER}+")


class Glossary:
    """`entries` lists lower-case words under their gloss. A `*` ends a stem.

    The longest entry wins, so those under an empty gloss spare harmless words that begin alike.
    """

    def __init__(self, entries: Mapping[str, Iterable[str]]) -> None:
        self._glosses = {entry: gloss for gloss, listed in entries.items() for entry in listed}
        self._beginnings = {entry[:n] for entry in self._glosses for n in range(1, len(entry) + 1)}

    def glossed(self, text: str) -> str:
        """`text` with a gloss after each rude word."""
        parts, done = [], 0
        for place, gloss in self._insertions(text):
            parts += [text[done:place], gloss]
            done = place
        return "".join([*parts, text[done:]])

    def moved(self, text: str, places: Iterable[int]) -> list[int]:
        """Where each of `places` in `text` lies in `glossed(text)`."""
        insertions = self._insertions(text)
        return [place + sum(len(g) for at, g in insertions if at <= place) for place in places]

    def _insertions(self, text: str) -> list[tuple[int, str]]:
        return [
            (end, f" {gloss}" if text[end : end + 1] in ("", " ") else f" {gloss} ")
            for end, entry in self.found(text)
            if (gloss := self._glosses[entry])
        ]

    def found(self, text: str) -> list[tuple[int, str]]:
        """Where each listed word of `text` ends, and its entry."""
        if not self._glosses:
            return []
        # The one capital whose small letter is two characters long.
        lower = text.replace("İ", "i").lower()
        spans = [word.span() for word in _WORD.finditer(lower)]
        word_ends = {place: end for start, end in spans for place in range(start + 1, end + 1)}
        found: list[tuple[int, str]] = []
        for start, _ in spans:
            if not found or start >= found[-1][0]:
                found += self._entries_at(lower, start, word_ends)[-1:]
        return found

    def _entries_at(self, text: str, start: int, ends: Mapping[int, int]) -> list[tuple[int, str]]:
        entries = []
        for place in range(start + 1, len(text) + 1):
            read = text[start:place]
            if read not in self._beginnings:
                break
            if f"{read}*" in self._glosses:
                entries.append((ends.get(place, place), f"{read}*"))
            if read in self._glosses and ends.get(place, place) == place:
                entries.append((place, read))
        return entries
