"""Whether a comment carries abuse in its writer's own voice, or in somebody else's."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from fairhearing.models.releases import Release
from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores
from fairhearing.speech.own_words import own_words, quotations, reported_words

# The scores from which a writer's own words are abuse, whatever story surrounds them.
_OWN_ABUSE = {"insult": 0.7, "threat": 0.7, "identity_attack": 0.95}
_QUOTED_ABUSE = {"toxicity": 0.5}


def abuses(
    texts: Sequence[str], threads: int | None = None, release: Release | None = None
) -> NDArray[np.bool_]:
    """Whether each writer insults, threatens or attacks a group in their own voice."""
    return _any_reaches([own_words(text) for text in texts], _OWN_ABUSE, threads, release)


def quotes_abuse(
    texts: Sequence[str],
    recalls: Sequence[bool],
    threads: int | None = None,
    release: Release | None = None,
) -> NDArray[np.bool_]:
    """Whether each text quotes abuse. One that is among `recalls` may also just report it."""
    passages = [
        quotations(text) + ([*reported_words(text), text] if is_recall else [])
        for text, is_recall in zip(texts, recalls, strict=True)
    ]
    return _any_reaches(passages, _QUOTED_ABUSE, threads, release)


def _any_reaches(
    passages: list[list[str]],
    limits: dict[str, float],
    threads: int | None,
    release: Release | None,
) -> NDArray[np.bool_]:
    """Whether any of each text's passages scores at or above the limit of some attribute."""
    distinct = list(dict.fromkeys(passage for own in passages for passage in own))
    scores = attribute_scores(distinct, threads, release)[:, list(map(ATTRIBUTES.index, limits))]
    reaching = set(compress(distinct, (scores >= list(limits.values())).sum(axis=1)))
    return np.array([not reaching.isdisjoint(own) for own in passages], dtype=bool)
