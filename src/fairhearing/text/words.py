"""Where a comment's words are, in any script."""

import re
import unicodedata
from functools import cache

_HIRAGANA, _KATAKANA = "\u3041-\u309f", "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_THAI_LAO_BURMESE_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"

#: The scripts that put no space between words, as the inside of a pattern's `[...]`.
UNSPACED = _HAN + _HIRAGANA + _KATAKANA + _THAI_LAO_BURMESE_KHMER
#: Korean has spaces, but writes a word's particles as part of it.
HANGUL = "\uac00-\ud7a3"

_UNSPACED = re.compile(f"[{UNSPACED}]")
_JOINERS = "\u200c\u200d"
_PAST_THE_ALPHABETS = 0x1F000


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word or emoji starts and ends. See `letters_pattern` for text without spaces."""
    return [match.span() for match in _word().finditer(text)]


def is_unspaced(word: str) -> bool:
    """Whether a word starts in a script that puts no space between words."""
    return bool(_UNSPACED.match(word))


def letters_pattern() -> str:
    """The pattern of a run of letters.

    Only a dictionary could find the words of a script without spaces. There it is one character,
    or a run of one Japanese syllabary.
    """
    return f"[{_HIRAGANA}]+|[{_KATAKANA}]+|(?=\\w)[{UNSPACED}][{_of_kind('M')}]*|{_spaced()}"


def _spaced() -> str:
    # `\w` leaves out marks, such as Hindi's vowels and the accents that macOS stores apart.
    return f"(?:[^\\W{UNSPACED}][{_of_kind('M')}{_JOINERS}]*)+"


@cache
def _word() -> re.Pattern[str]:
    symbol = f"[^\\w\\s\\x00-\\x7f{_of_kind('P')}{_of_kind('Cf')}][{_of_kind('M')}]*"
    return re.compile(f"{_spaced()}(?:['’*-]+{_spaced()})*|{letters_pattern()}|{symbol}")


@cache
def _of_kind(category: str) -> str:
    """The characters past ASCII whose Unicode category starts so."""
    characters = map(chr, range(0x80, _PAST_THE_ALPHABETS))
    return "".join(c for c in characters if unicodedata.category(c).startswith(category))
