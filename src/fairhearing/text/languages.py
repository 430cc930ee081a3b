"""Which language a text is in."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from fairhearing.text.sentences import sentence_spans

ENGLISH = "en"

#: The languages that forums most often moderate in. Any other goes by its code.
NAMES = {
    "ar": "Arabic",
    "cs": "Czech",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "zh": "Chinese",
}

# What the identifier calls the informal writing of a language, as often as not.
_VARIETIES = {"pcm": "en", "arz": "ar", "ary": "ar", "wuu": "zh", "yue": "zh", "ms": "id"}
_NO_LANGUAGE = "zxx"
# The identifier takes its 140 languages to be equally likely, and short slang fits a rare one best.
_ODDS_OF_ENGLISH, _ODDS_OF_RARE, _ODDS_OF_HINT = 2.0, 0.2, 3.0
_PRIORS = dict.fromkeys(NAMES, 1.0) | {ENGLISH: _ODDS_OF_ENGLISH}
# At these odds against English, about 1 in 300 English comments is taken for something else.
_SURE_ODDS, _FEWEST_LETTERS = 8.0, 12
# The identifier does not know Hindi in Latin letters. Few other languages have two of these.
_HINGLISH = frozenset(
    re.findall(
        r"\w+",
        "aaj aap abhi accha acha apna apne apni aur bahut bhai bhi chahiye gaya gaye hai hain hoga "
        "hota hoon kaise kar karna karo karte koi kuch kya kyu kyun liye mein mujhe nahi nahin nhi "
        "raha rahe rahi saale sirf tera tere teri tha toh tujhe tumhe wala wale woh yaar yeh",
    )
)
_ODDS_OF_HINGLISH_WORD = 2.0
_CHARACTERS_READ = 600
_NOT_WORDS = re.compile(r"https?://\S+|@\w+|</?\w+>|&#?\w+;|\bURL\b")
_STRETCHED = re.compile(r"(..?)\1{2,}")


@dataclass(frozen=True)
class Guess:
    """A text's likeliest language. `sure` is whether it is clearly English, or clearly not."""

    language: str
    sure: bool
    #: Those of `language_odds`.
    odds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)


def guess_language(text: str, hint: str | None = None) -> Guess:
    """The likeliest language. A `hint`, such as a forum's locale, only settles a close call."""
    hinted = primary(hint) if hint else None
    words = _words(text)
    if not (odds := _odds(words)):
        return Guess(hinted or ENGLISH, sure=False)
    english = odds.get(ENGLISH, 0)
    rival = max(chance for code, chance in odds.items() if code != ENGLISH)
    best = max(odds, key=odds.__getitem__)
    if hinted in odds and odds[hinted] * _ODDS_OF_HINT > odds[best]:
        best = hinted
    if best == ENGLISH:
        return Guess(best, english > _ODDS_OF_ENGLISH * rival, odds)
    telling = sum(map(str.isalpha, words)) >= _FEWEST_LETTERS and rival > _SURE_ODDS * english
    return Guess(best, telling or ENGLISH not in odds, odds)


def language_odds(text: str) -> dict[str, float]:
    """How likely each language is beside the others. It is empty for a text without words."""
    return _odds(_words(text))


def languages_of(texts: Iterable[str | None]) -> list[str | None]:
    """Each text's language, or None where it is too short or mixed to tell."""
    guesses = (guess_language(text or "") for text in texts)
    return [guess.language if guess.sure else None for guess in guesses]


def is_all_english(text: str) -> bool:
    """Whether a text seems English, and none of its sentences is clearly something else."""
    sentences = languages_of(text[start:end] for start, end in sentence_spans(text))
    return guess_language(text).language == ENGLISH and set(sentences) <= {ENGLISH, None}


def primary(code: str) -> str:
    """The language of a locale: `pt` for `pt-BR` and `pt_BR`."""
    return re.split(r"[-_]", code.strip().lower())[0]


def language_name(code: str) -> str:
    """A language's name in a sentence. A bare code, such as `he` or `no`, would read as a word."""
    return NAMES.get(code, f"the language “{code}”")


def _words(text: str) -> str:
    """A text's words, each once: "jajaja lol lol lol" holds no more evidence than "jajaja lol"."""
    plain = unicodedata.normalize("NFKC", _NOT_WORDS.sub(" ", text[:_CHARACTERS_READ])).lower()
    plain = _STRETCHED.sub(r"\1", plain)
    gaps = {ord(c): " " for c in set(plain) if c != "'" and unicodedata.category(c)[0] not in "LM"}
    return " ".join(dict.fromkeys(plain.translate(gaps).split()))


def _odds(words: str) -> dict[str, float]:
    letters = sum(map(str.isalpha, words))
    if letters < 2:
        return {}
    ranked = _identifier().rank(words)
    odds = {code: chance * _PRIORS.get(code, _ODDS_OF_RARE) for code, chance in ranked}
    for variety, language in _VARIETIES.items():
        odds[language] += odds.pop(variety)
    del odds[_NO_LANGUAGE]
    if not words.isascii() and _mostly_another_script(words, letters):
        del odds[ENGLISH]
    if (hinglish := len(_HINGLISH.intersection(words.split()))) > 1:
        odds["hi"] += _ODDS_OF_HINGLISH_WORD**hinglish
    return odds


def _mostly_another_script(words: str, letters: int) -> bool:
    latin = sum(unicodedata.name(c, "").startswith("LATIN") for c in words)
    return latin < letters / 4


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
