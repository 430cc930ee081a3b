"""Verdicts with their words' weights, from the classifier of acts and recalls or any moderator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairhearing import progress
from fairhearing.analysis.explain.deletion import Attribution, Floats, delete_words, weigh_words
from fairhearing.analysis.explain.gradients import Completeness, Gradients
from fairhearing.errors import InputError, has_extra, option
from fairhearing.models.tuned import TunedModel
from fairhearing.moderators import Moderator, Traits
from fairhearing.runs import score_comments
from fairhearing.speech import SpeechClassifier
from fairhearing.text.languages import ENGLISH

GRADIENTS, DELETION = METHODS = ("gradients", "deletion")

_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class ModeratorVerdict:
    """A moderator's score, and what each word adds to it or, by gradients, to its log-odds."""

    name: str
    threshold: float
    #: Both are None if the text could not be scored.
    score: float | None
    flagged: bool | None
    words: list[Attribution]
    completeness: Completeness | None = None


def choose_method(method: str | None, *, moderated: bool) -> str | None:
    """The method asked for, or deletion for moderators. None leaves the choice to a classifier."""
    if method is not None and method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose gradients or deletion.")
    return method or (DELETION if moderated else None)


class ClassExplainer:
    """Weighs words in the log-odds of a class: by gradients if it can, unless told otherwise."""

    def __init__(
        self, classifier: SpeechClassifier, method: str | None, threads: int | None
    ) -> None:
        built_in = isinstance(classifier.model, TunedModel)
        self.classifier = classifier
        self.traits = Traits(languages=(ENGLISH,) if built_in else None)
        self.method = method or (GRADIENTS if built_in and has_extra("torch") else DELETION)
        self._gradients = _gradients(classifier.name, classifier.model, self.method, threads)

    def attribute(self, text: str, towards: str) -> tuple[list[Attribution], Completeness | None]:
        """Each word's weight towards a class. Only gradients have a completeness gap."""
        if self._gradients:
            return self._gradients.attribute(text, towards)
        column = self.classifier.classes.index(towards)

        # A probability near 1 hardly moves when a word goes, and its log-odds do.
        def log_odds(texts: list[str]) -> Floats:
            own = self.classifier.probabilities(texts)[:, column]
            own = own.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
            return np.asarray(np.log(own / (1 - own)))

        return delete_words(text, log_odds), None


class ModeratorExplainer:
    """Weighs words by what they add to a moderator's score. Remote answers are kept in `ledger`."""

    def __init__(
        self,
        moderator: Moderator,
        method: str | None,
        threads: int | None,
        ledger: Path | None = None,
    ) -> None:
        self.moderator, self.method, self._ledger = moderator, method or DELETION, ledger
        transformer = getattr(moderator, "tuned", None) if method == GRADIENTS else None
        self._gradients = _gradients(moderator.name, transformer, self.method, threads)

    def score(self, texts: Sequence[str]) -> Floats:
        """Each text's score, or NaN."""
        return score_comments([self.moderator], texts, ledger=self._ledger)[0].values

    def verdicts(self, texts: Sequence[str]) -> list[ModeratorVerdict]:
        """The moderator's verdict on each text."""
        if not self._gradients:
            return [self._verdict(*weighed) for weighed in weigh_words(texts, self.score)]
        label, verdicts = getattr(self.moderator, "label", ""), []
        scores = self.score(texts).tolist()
        with progress.track("Explaining", len(texts)) as advance:
            for text, score in zip(texts, scores, strict=True):
                verdicts.append(self._verdict(score, *self._gradients.attribute(text, label)))
                advance(1)
        return verdicts

    def _verdict(
        self, score: float, words: list[Attribution], completeness: Completeness | None = None
    ) -> ModeratorVerdict:
        name, threshold = self.moderator.name, self.moderator.threshold
        if np.isnan(score):
            return ModeratorVerdict(name, threshold, None, None, words)
        return ModeratorVerdict(name, threshold, score, score >= threshold, words, completeness)


def _gradients(name: str, model: object, method: str, threads: int | None) -> Gradients | None:
    if method != GRADIENTS:
        return None
    if not isinstance(model, TunedModel):
        raise InputError(
            "Gradients can be taken only of a built-in transformer, such as acts or toxicity, and "
            f"{name} is none. Use {option('method', DELETION)}."
        )
    return Gradients(model, threads)
