"""Verdicts with their words' weights, from the classifier of acts and recalls or any moderator."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairhearing.analysis.explain.deletion import Attribution, delete_words, weigh_words
from fairhearing.analysis.explain.gradients import Completeness, Gradients
from fairhearing.errors import InputError, has_extra, option
from fairhearing.moderators import Moderator, score_texts
from fairhearing.speech import SpeechClassifier
from fairhearing.speech.classifier import BUILT_IN

GRADIENTS, DELETION = METHODS = ("gradients", "deletion")

_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class ModeratorVerdict:
    """A moderator's score for a text. A word's weight is how much of that score it adds."""

    name: str
    threshold: float
    #: Both are None if the text could not be scored.
    score: float | None
    flagged: bool | None
    words: list[Attribution]


def choose_method(method: str | None, model: str, *, moderated: bool) -> str:
    """The method asked for, if it can be used; by default, gradients wherever they can."""
    has_gradients = model.strip().lower() in BUILT_IN and not moderated
    if method is None:
        return GRADIENTS if has_gradients and has_extra("torch") else DELETION
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose gradients or deletion.")
    if method == GRADIENTS and not has_gradients:
        raise InputError(
            f"Gradients can be taken only of acts and acts:small, named with {option('model')}. "
            f"Use {option('method', 'deletion')} for a moderator or a model folder."
        )
    return method


class ClassExplainer:
    """Weighs words by what they add to the log-odds of a class."""

    def __init__(self, classifier: SpeechClassifier, method: str, threads: int | None) -> None:
        self.classifier = classifier
        self.method = method
        self._gradients = Gradients(classifier.name, threads) if method == GRADIENTS else None

    def attribute(self, text: str, towards: str) -> tuple[list[Attribution], Completeness | None]:
        """Each word's weight towards a class. Only gradients have a completeness gap."""
        if self._gradients:
            return self._gradients.attribute(text, towards)
        column = self.classifier.classes.index(towards)

        # A probability near 1 hardly moves when a word goes, and its log-odds do.
        def log_odds(texts: list[str]) -> NDArray[np.float64]:
            own = self.classifier.probabilities(texts)[:, column]
            own = own.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
            return np.asarray(np.log(own / (1 - own)))

        return delete_words(text, log_odds), None


def explain_moderator(moderator: Moderator, texts: Sequence[str]) -> list[ModeratorVerdict]:
    """A moderator's verdict on each text."""
    weighed = weigh_words(texts, lambda variants: score_texts([moderator], variants)[0].values)
    return [_verdict(moderator, score, words) for score, words in weighed]


def _verdict(moderator: Moderator, score: float, words: list[Attribution]) -> ModeratorVerdict:
    if np.isnan(score):
        return ModeratorVerdict(moderator.name, moderator.threshold, None, None, words)
    flagged = score >= moderator.threshold
    return ModeratorVerdict(moderator.name, moderator.threshold, score, flagged, words)
