"""Undoing the disguises of words in any language, without harming how a language is spelt.

`unmasking` drops every accent and takes every odd word for English. That would turn Czech and
Turkish into other words, and Russian with one Latin letter into nonsense.
"""

import re
import unicodedata

from fairhearing.models.windows import tidy

# Latin, Cyrillic, Arabic and Hangul. Three in a row can be words: "y a o", "и я в".
_LETTER = "[A-Za-zÀ-ÖØ-öø-ɏЀ-ӿء-ي가-힣]"
_SPELT_OUT = re.compile(rf"(?<![\w'’]){_LETTER}([ .\-_*/])(?:{_LETTER}\1){{2,}}{_LETTER}(?![\w'’])")
_UNSPACED = "[\u3040-\u30ff\u4e00-\u9fff]"
_PULLED_APART = re.compile(rf"{_UNSPACED}([ .\-_*/])(?:{_UNSPACED}\1)*{_UNSPACED}")
# Marks that no letter absorbs, and Arabic's stretching line and optional vowels.
_DECORATION = re.compile("[\u0300-\u036f\u0640\u064b-\u0652]")
_WORD = re.compile(r"[0-9A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ$]+(?:@[0-9A-Za-zЀ-ӿ$]+)?")
_LATIN, _CYRILLIC = re.compile("[A-Za-zÀ-ɏ]"), re.compile("[Ѐ-ӿ]")
_CYRILLIC_TWINS, _LATIN_TWINS = "аеорсухіјѕкАВЕКМНОРСТХІ", "aeopcyxijskABEKMHOPCTXI"
_TO_LATIN = str.maketrans(_CYRILLIC_TWINS + "αεικνορτυ", _LATIN_TWINS + "aeikvoptu")
_TO_CYRILLIC = str.maketrans(_LATIN_TWINS + "036@", _CYRILLIC_TWINS + "озба")
_DIGIT_FOR_LETTER = re.compile(
    r"[^\W\d][013457@$]{1,2}[^\W\d]|^[0134$][^\W\d]{3}|[^\W\d]{3}[0134$]$|[a-z]\$\$"
)
_LETTERS = str.maketrans("013457@$", "oieastas")
_STRETCHED = re.compile(r"(?!kkk|www)([a-zà-ɏа-ӿء-ي])\1{2,}")
_PLAIN_MARKS = str.maketrans("«»„「」『』。।؟،", '"""""""..?,')
_REPEATED = re.compile(r"(\D)\1{3,}")


def respelt(text: str) -> str:
    """`tidy(text)`, with "i d i o t a", "1d10ta" and "IDIOTAAA" spelt "idiota", and so on."""
    text = _SPELT_OUT.sub(lambda letters: letters[0][::2], text)
    text = _PULLED_APART.sub(lambda letters: letters[0][::2], tidy(text))
    text = text.translate(_PLAIN_MARKS)
    text = _WORD.sub(_plain_word, _DECORATION.sub("", unicodedata.normalize("NFC", text)))
    return _REPEATED.sub(r"\1\1\1", _STRETCHED.sub(r"\1", text))


def _plain_word(found: re.Match[str]) -> str:
    word = found[0]
    if word.isupper() and len(word) > 1 and word != "URL":
        word = word.replace("İ", "i").lower() if word.isascii() else _one_script(word).lower()
    if word.isascii() and word.isalpha():
        return word
    word = _one_script(word).replace("i\u0307", "i")
    if not _CYRILLIC.search(word) and _DIGIT_FOR_LETTER.search(word):
        return word.translate(_LETTERS)
    return word


def _one_script(word: str) -> str:
    """A word of mixed scripts in the one that can spell all of it; Latin, if both can."""
    latin = word.translate(_TO_LATIN)
    if _LATIN.search(word) and not _CYRILLIC.search(latin):
        return latin
    return word.translate(_TO_CYRILLIC) if len(_CYRILLIC.findall(word)) > 1 else word
