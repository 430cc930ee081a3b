"""The explanation of one comment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairhearing.agreement import Estimate
from fairhearing.analysis.explain.deletion import Attribution, joined, noise_floor
from fairhearing.analysis.explain.gradients import Completeness
from fairhearing.analysis.explain.verdicts import (
    ClassExplainer,
    ModeratorExplainer,
    ModeratorVerdict,
)
from fairhearing.moderators import traits_of
from fairhearing.results import Result
from fairhearing.speech.kinds import KindTag, tag_kind
from fairhearing.speech.measured import signature_frequency
from fairhearing.speech.signatures import SIGNATURES
from fairhearing.text.languages import ENGLISH, languages_of
from fairhearing.text.spans import Span
from fairhearing.text.topics import Topic


@dataclass(frozen=True)
class FoundSignature:
    """A signature in the comment, with the share of real acts and recalls that have it."""

    name: str
    #: Where the paper found it: `act`, `recall` or `both`.
    typical_of: str
    spans: list[Span]
    in_acts: Estimate
    in_recalls: Estimate


@dataclass(frozen=True)
class FoundTheme:
    """A theme in the comment."""

    name: str
    typical_of: str | None
    spans: list[Span]


@dataclass(frozen=True)
class CommentExplanation(Result):
    """A comment's verdicts, the words behind them, and what the literature would see in it."""

    text: str
    model: str
    speech: str
    probabilities: dict[str, float]
    method: str
    #: What each word adds to the log-odds of `speech`.
    words: list[Attribution]
    completeness: Completeness | None
    moderators: list[ModeratorVerdict]
    signatures: list[FoundSignature]
    themes: list[FoundTheme]
    kind: KindTag
    #: The model's figures on its test data.
    measured: Mapping[str, Any]
    #: None where the comment is too short or mixed to tell.
    language: str | None
    #: The classifier and moderators that cannot read that language.
    unread_by: list[str]
    #: A draft for the author, if one was asked for and there is something to say.
    notice: str | None = None
    written: tuple[Path, ...] = ()

    @property
    def missing(self) -> int:
        """How many scores and weights could not be had."""
        return sum(
            (each.score is None) + sum(word.weight is None for word in each.words)
            for each in self.moderators
        )


def explain_comment(
    text: str,
    explainer: ClassExplainer,
    moderators: Sequence[ModeratorExplainer],
    themes: Sequence[Topic],
) -> CommentExplanation:
    """Explain the classifier's verdict on a comment, and each moderator's."""
    verdicts = [moderator.verdicts([text])[0] for moderator in moderators]
    classifier = explainer.classifier
    probabilities = classifier.probabilities([text])
    (speech,) = classifier.verdicts(probabilities)
    words, completeness = explainer.attribute(text, speech)
    (language,) = languages_of([text])
    readers = {each.moderator.name: traits_of(each.moderator) for each in moderators}
    readers[classifier.name] = explainer.traits
    if language not in (None, ENGLISH):
        kind = KindTag(None, why="the tagger reads only English")
    elif speech == "neither":
        kind = KindTag(None, why="the comment is likely neither an act nor a recall")
    else:
        kind = tag_kind(text)
    return CommentExplanation(
        text=text,
        model=classifier.name,
        speech=speech,
        probabilities=dict(zip(classifier.classes, probabilities[0].tolist(), strict=True)),
        method=explainer.method,
        words=words,
        completeness=completeness,
        moderators=verdicts,
        signatures=[
            FoundSignature(each.name, each.typical_of, spans, *signature_frequency(each.name))
            for each in SIGNATURES
            if (spans := each.spans(text))
        ],
        themes=[
            FoundTheme(theme.name, theme.typical_of, spans)
            for theme in themes
            if (spans := theme.spans(text))
        ],
        kind=kind,
        measured=classifier.measured,
        language=language,
        unread_by=[name for name, own in readers.items() if language and not own.reads(language)],
    )


def strongest(words: Sequence[Attribution], most: int, *, sign: int = 1) -> list[Attribution]:
    """The words that weigh most towards a verdict, or with a `sign` of -1 against it."""
    floor = noise_floor(words)
    heavy = [word for word in joined(words) if sign * (word.weight or 0) > floor]
    return sorted(heavy, key=lambda word: -abs(word.weight or 0))[:most]
