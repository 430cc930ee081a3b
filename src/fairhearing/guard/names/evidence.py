"""A bare name as numbers, and the two small models that weigh them."""

import re
from collections.abc import Sequence

import numpy as np

from fairhearing.guard.names import vocabulary
from fairhearing.guard.names.lexicon import REGIONS, Floats, Lexicon, NameEntry, logistic

_SYLLABLE = (
    r"(?:[bcdfghjklmnpqrstwxyz]|[zcs]h|t[hsr]|hs|[kpn]h|ng|[bghkmp][yw])?[aeiouy]{1,3}"
    r"(?:ng|nh|[nmklhcpt])?"
)
_EASTERN_GIVEN_NAME = re.compile(f"(?:{_SYLLABLE}){{1,2}}")
_ENGLISH, _EAST_ASIAN = REGIONS.index("english"), REGIONS.index("eastasian")
_SIGNS = {"she": 1, "he": -1}
_SUREST = 6.0
# The log count of births, about 1,000, from which the records say more than a name's ending.
_COMMON = 7
_WESTERN_SIGNS = 54
# Both were chosen by cross-validation. The models are fitted to more than their share of hard
# names, which leaves them timid about full names and too ready to take a single name for a brand.
_FULL_NAME_BOLDNESS, _SINGLE_NAME_ODDS = 1.3, 0.3


def person_chance(keys: Sequence[str], lexicon: Lexicon) -> float:
    """How likely these words are to name a person, by a network of one hidden layer."""
    weights = lexicon.arrays
    hidden = person_evidence(keys, lexicon) @ weights["hidden"] + weights["hidden_bias"]
    odds = np.maximum(hidden, 0) @ weights["output"] + weights["output_bias"]
    return float(logistic(odds + _SINGLE_NAME_ODDS * (len(keys) == 1)))


def feminine_chance(keys: Sequence[str], lexicon: Lexicon) -> float:
    """How likely a person's name is to be read as feminine, by logistic regression."""
    odds = lean_evidence(keys, lexicon) @ lexicon.arrays["lean"]
    return float(logistic(odds * (_FULL_NAME_BOLDNESS if len(keys) > 1 else 1)))


def person_evidence(keys: Sequence[str], lexicon: Lexicon) -> Floats:
    """What tells a person from a thing: the first, middle and last words, and the name's shape."""
    named = _given_first(_without_fillers(keys), lexicon)
    words = np.array([_word_evidence(key, lexicon) for key in named])
    absent = np.zeros(words.shape[1])
    single = len(named) == 1
    shape = [
        *(len(named) == count for count in (1, 2, 3)),
        len(named) > 3,
        any(len(key) == 1 for key in keys),
        any(key in vocabulary.PARTICLES for key in keys[1:-1]),
        any(key in vocabulary.SUFFIXES for key in keys[1:]),
        any(key in vocabulary.FUNCTION_WORDS for key in named),
        keys[0] in vocabulary.THING_PREFIXES,
        _is_family_first(named, lexicon),
    ]
    return np.concatenate(
        [
            words[0] if single else absent,
            absent if single else words[0],
            words[1:-1].mean(axis=0) if len(named) > 2 else absent,
            absent if single else words[-1],
            shape,
        ]
    )


def lean_evidence(keys: Sequence[str], lexicon: Lexicon) -> Floats:
    """Signs of how a name is read, alone and times each fact that bears on their worth.

    A sign is positive for feminine and zero where it is silent, and no fact favours a reading.
    So the model treats both readings alike, although most names that it was fitted to are men's.
    """
    named = _without_fillers(keys)
    markers = [vocabulary.NAME_MARKERS.get(key) for key in keys[keys[0] != "abu" :]]
    marked = markers.count("she") - markers.count("he")
    marked -= any(key in vocabulary.GENERATIONS for key in keys[1:]) + named[0].startswith("jean-")
    if _is_family_first(named, lexicon):
        return np.pad([marked, *_eastern_signs(named[1:], lexicon)], (0, _WESTERN_SIGNS))

    given, *others = _given_first(named, lexicon)
    if len(given) == 1:
        # Initials hide the given name.
        given = ""
    first, *compound = [given] if lexicon.entry(given).is_given_name else given.split("-")
    entry = lexicon.entry(first)
    second_key = [*compound, *others[:-1], ""][0]
    second = lexicon.entry(second_key)
    last = lexicon.entry(others[-1] if others else "")
    origin = lexicon.spelling(others[-1]).regions if others else np.full(len(REGIONS), 0.08)
    feminine, masculine = lexicon.regions(first) @ origin
    marked += any(_ends(key, vocabulary.FEMININE_ENDINGS, lexicon) for key in others)
    marked -= any(_ends(key, vocabulary.MASCULINE_ENDINGS, lexicon) for key in others)
    usual = _SIGNS.get(lexicon.given_names.get(first, ""), 0)
    one_sided = (entry.feminine_births > 0) - (entry.masculine_births > 0)
    ending = _ending_lean(first) if entry.births < _COMMON and not entry.ordinary else 0
    signs = [
        _birth_lean(entry) / 3,
        np.tanh(2 * (entry.feminine_lists - entry.masculine_lists)),
        (feminine - masculine) / (feminine + masculine + 0.05),
        np.clip(lexicon.spelling(first).lean, -_SUREST, _SUREST) / 3 * bool(first),
        entry.vector_lean / 3,
    ]
    later = [
        _birth_lean(second) / 3 * (second.births > 6),
        last.vector_lean / 3 * (1 - last.vector_given),
        usual,
        _SIGNS.get(lexicon.given_names.get(second_key, ""), 0),
        one_sided,
        one_sided * min(entry.births, 6) / 6,
        ending,
        ending * (not others),
        ending * (not entry.is_given_name),
    ]
    facts = [
        1,
        not others,
        entry.births / 6,
        entry.births > 0,
        (entry.feminine_lists + entry.masculine_lists) / 2,
        entry.has_vector,
        entry.vector_given,
        origin[_ENGLISH],
        feminine + masculine,
    ]
    return np.concatenate([[marked, 0, 0], later, np.outer(signs, facts).ravel()])


def _without_fillers(keys: Sequence[str]) -> list[str]:
    """Drop initials, inner particles and suffixes, unless nothing else is there."""
    named = [
        key
        for at, key in enumerate(keys)
        if len(key) > 1
        and not (0 < at < len(keys) - 1 and key in vocabulary.PARTICLES)
        and not (at and key in vocabulary.SUFFIXES)
    ]
    if len(named) == 1 and len(keys[0]) == 1:
        return [keys[0], *named]
    return named or list(keys)


def _word_evidence(key: str, lexicon: Lexicon) -> list[float]:
    entry = lexicon.entry(key if key in lexicon.rows else key.split("-")[0])
    return [
        entry.births / 6,
        max(entry.feminine_lists, entry.masculine_lists, 0.75 * (key in lexicon.given_names)),
        entry.surname_lists,
        entry.ordinary / 2,
        entry.ordinary > 0,
        entry.ordinary > 0 and key.endswith("s"),
        entry.place,
        entry.has_vector,
        entry.vector_given,
        entry.vector_surname,
        entry.vector_place,
        entry.vector_brand,
        entry.vector_ordinary,
        abs(entry.vector_lean) / 3,
        *lexicon.spelling(key).kinds,
        min(len(key), 14) / 7,
        "-" in key,
    ]


def _birth_lean(entry: NameEntry) -> float:
    # The records leave out counts under five, so a name never seen for one sex is not unheard of.
    lean = np.logaddexp(entry.feminine_births, 2) - np.logaddexp(entry.masculine_births, 2)
    return float(np.clip(lean, -_SUREST, _SUREST))


def _ending_lean(key: str) -> int:
    """The sign of the longest telling ending: "-gupta" overrules "-a"."""
    endings = (vocabulary.GIVEN_ENDINGS.get(key[start:]) for start in range(2, len(key)))
    return next((_SIGNS[pronoun] for pronoun in endings if pronoun), 0)


def _ends(key: str, endings: tuple[str, ...], lexicon: Lexicon) -> bool:
    return len(key) > 5 and key.endswith(endings) and not lexicon.entry(key).ordinary


def _is_family_first(named: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether this is a name like "Park Geun-hye", and not one like "Kim Hunter"."""
    if len(named) < 2 or named[0] not in vocabulary.FAMILY_FIRST:
        return False
    syllables = [part for key in named[1:] for part in key.split("-")]
    if not all(_EASTERN_GIVEN_NAME.fullmatch(part) for part in syllables):
        return False
    western = lexicon.entry(named[0]).births > 10 and lexicon.entry(named[-1]).surname_lists > 0
    return len(syllables) > 1 or not western


def _eastern_signs(given: Sequence[str], lexicon: Lexicon) -> tuple[float, float]:
    syllables = [part for key in given for part in key.split("-")]
    whole, *parts = (
        lexicon.regions(key)[:, _EAST_ASIAN] @ (1, -1) for key in ("-".join(syllables), *syllables)
    )
    listed = float(2 * whole or parts[-1] + sum(parts[:-1]) / 2)
    return listed, lexicon.spelling("".join(syllables)).eastern_lean


def _given_first(named: Sequence[str], lexicon: Lexicon) -> Sequence[str]:
    """Turn round a name like "Orbán Viktor" or "Miyazaki Hayao"."""
    if len(named) == 2 and named[0] not in vocabulary.FAMILY_FIRST:
        first, last = map(lexicon.entry, named)
        given = [entry.feminine_lists + entry.masculine_lists for entry in (first, last)]
        rare = first.births < 6 and not given[0] and not first.ordinary
        if first.surname_lists and rare and given[1] > last.surname_lists:
            return named[::-1]
    return named
