"""The model's glossary, from data/multilingual/glossary.toml, with each word's usual spellings."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

from fairhearing.models.respelling import respelt

FOLDER = Path(__file__).parents[1] / "data" / "multilingual"
_ARABIC_PREFIXES = ("", "ال", "و", "وال", "يا")
# A shorter word without its accents is too often another word.
_SHORTEST_UNACCENTED = 6


@cache
def listed() -> dict[str, dict[str, list[str]]]:
    """Each language's entries, by gloss."""
    languages = tomllib.loads((FOLDER / "glossary.toml").read_text(encoding="utf-8"))
    return {
        language: {gloss: words.split() for gloss, words in glosses.items()}
        for language, glosses in languages.items()
    }


def entries() -> dict[str, list[str]]:
    """What `Glossary` takes."""
    glosses = {
        spelling: "" if gloss == "none" else gloss
        for language, own in listed().items()
        for gloss, words in own.items()
        for word in words
        for spelling in sorted(_spellings(word, language))
    }
    kinds = dict.fromkeys(glosses.values())
    return {kind: [word for word, gloss in glosses.items() if gloss == kind] for kind in kinds}


def _spellings(entry: str, language: str) -> set[str]:
    stem = "*" * entry.endswith("*")
    word = entry.removesuffix("*").replace("_", " ").lower()
    word = respelt(word) + " " * word.endswith(" ")
    forms = {word, word.replace("ё", "е"), word.replace("\u093c", "")}
    if language == "ar":
        forms |= {re.sub("ة$", "ه", word), re.sub("^ا", "أ", word), re.sub("ي$", "ى", word)}
        forms = {prefix + form for form in forms for prefix in _ARABIC_PREFIXES}
    elif len(word) >= _SHORTEST_UNACCENTED and re.search("[a-z]", word):
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
        forms.add(bare.translate(str.maketrans("łı", "li")))
    return {form + stem for form in forms}
