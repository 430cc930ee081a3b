"""Undoing the disguises that English words are given to get them past a filter."""

import re
import unicodedata
from collections.abc import Sequence
from string import ascii_lowercase

import polars as pl

from fairhearing.models.windows import tidy

_SPELT_OUT = re.compile(r"(?<![\w'’])[A-Za-z]([ .\-_*/])(?:[A-Za-z]\1)+[A-Za-z](?![\w'’])")
_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_ODD_WORD = re.compile(r"(?<![\w$])(?![A-Za-z]+(?![\w$@]))[\w$]+(?:@[\w$]+)?")
_LATIN = re.compile("[A-Za-z]")
_TWINS = str.maketrans(
    "аеорсухіјѕԁһкԛԝАВЕКМНОРСТХІЈЅαεικνορτυΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡ",
    "aeopcyxijsdhkqwABEKMHOPCTXIJSaeikvoptuABEZHIKMNOPTYXig",
)
_DIGIT_FOR_LETTER = re.compile(
    r"[A-Za-z][013457@$]{1,2}[A-Za-z]|^[0134$][a-z]{3}|[a-z]{3}[0134$]$|[a-z]\$\$"
)
_LETTERS = str.maketrans("013457@$", "oieastas")
_BANG_FOR_I = re.compile(r"\b([A-Za-z][a-z]?)!(?=[a-z]{1,4}\b)")
_STRETCHED = re.compile(r"(?!\bkkk\b)([a-z])\1{2,}")
_OFTEN_DOUBLE = "eolsg"
# A sign of anything that `unmasked` undoes, for Polars, which finds them many times faster.
_SUSPECT = "|".join(
    [
        r"[\p{L}\p{M}\p{Cf}\p{So}&&[^\x00-\x7f\ufe0f\p{Emoji}]]",
        r"&#?\w+;|https?://|@|u/|<u|\[U",
        r"[A-Za-z](?:[013457$]|![a-z])|[0134$][a-z]{3}",
        r"(?-u:\b)(?:[A-Za-z][ .\-_*/]){2}[A-Za-z](?-u:\b)",
        *(3 * letter for letter in ascii_lowercase),
    ]
)


def unmasked(text: str) -> str:
    """`tidy(text)`, with "i d i o t", "1d10t", "ídíót" and "idiiiiot" all spelt "idiot"."""
    text = tidy(_SPELT_OUT.sub(lambda letters: letters[0][::2], text))
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
    text = _ODD_WORD.sub(_respelt, _BANG_FOR_I.sub(r"\1i", text))
    return _STRETCHED.sub(_shortened, text)


def all_unmasked(texts: Sequence[str]) -> pl.Series:
    """Each text `unmasked`, but for its spacing and punctuation. Most need no work."""
    plain = pl.Series([text.encode(errors="replace") for text in texts], dtype=pl.Binary)
    plain = plain.cast(pl.String)
    suspects = plain.str.contains(_SUSPECT).arg_true()
    return plain.scatter(suspects, pl.Series(map(unmasked, plain[suspects]), dtype=pl.String))


def _respelt(found: re.Match[str]) -> str:
    word = found[0]
    if not word.isascii() and _LATIN.search(word):
        word = word.translate(_TWINS)
    if not word.isalpha() and _DIGIT_FOR_LETTER.search(word):
        word = word.translate(_LETTERS)
    return word


def _shortened(run: re.Match[str]) -> str:
    letter = run[1]
    return letter * 2 if letter in _OFTEN_DOUBLE else letter
