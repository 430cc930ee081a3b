"""What can be said of a flagged comment to its author, or shown as an example, on the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Literal

from fairhearing.analysis.explain.comment import CommentExplanation, strongest
from fairhearing.analysis.explain.corpus import Explained, FileExplanation
from fairhearing.analysis.explain.deletion import Attribution, ScoreTexts
from fairhearing.analysis.explain.verdicts import ModeratorExplainer
from fairhearing.speech import SpeechClassifier, load_classifier
from fairhearing.speech.classifier import BUILT_IN
from fairhearing.speech.kinds import KindTag
from fairhearing.speech.kinds_cues import find_cues, kinds
from fairhearing.text.languages import ENGLISH, languages_of
from fairhearing.text.sentences import sentence_spans

#: The probability from which a person is told that they may have demeaned a group, or a comment is
#: held up as an example. Being told that a flag was a mistake does less harm when it is wrong.
SURE, SURE_OF_RECALL = 0.9, 0.75

_MOST_WORDS = 6
_MOST_QUOTED = 3
_LONGEST_EXAMPLE = 400
# The strength of one telling phrase. On weaker cues, a third of the tagger's kinds are wrong.
_CLEAR_CUE = 4


@dataclass(frozen=True)
class Grounds:
    """Why a comment was flagged, as far as the evidence goes. Any of it may be absent."""

    #: What the classifier is sure that the comment is.
    speech: Literal["act", "recall"] | None
    #: Words, or else a sentence, that are flagged even by themselves.
    quotes: Sequence[str]
    #: For an act of a clear kind: the sentence, and what it can be heard as saying.
    heard_as: tuple[str, str] | None


def find_grounds(
    result: CommentExplanation,
    explainers: Sequence[ModeratorExplainer],
    classifier: SpeechClassifier,
) -> Grounds | None:
    """The grounds of the first flag, or None. With no moderator, an act or a recall is the flag."""
    understood = result.model not in result.unread_by
    chances = result.probabilities if understood else dict.fromkeys(result.probabilities, 0.0)
    judged = zip(explainers, result.moderators, strict=True)
    explainer, verdict = next(((each, v) for each, v in judged if v.flagged), (None, None))
    if chances["recall"] >= SURE_OF_RECALL and (verdict or not explainers):
        return Grounds("recall", (), None)
    if explainer and verdict:
        # No act lies in one word: "Women" is no reason, though a classifier may flag it.
        words = () if getattr(explainer.moderator, "label", None) == "act" else verdict.words
        quotes = _flagged_alone(result.text, words, explainer.score, verdict.threshold)
        if verdict.name in result.unread_by:
            quotes = []
    elif chances["act"] > 0.5 and not explainers:
        act = classifier.classes.index("act")
        quotes = _flagged_alone(
            result.text, (), lambda texts: classifier.probabilities(texts)[:, act], 0.5
        )
    else:
        return None
    if chances["act"] < SURE:
        return Grounds(None, quotes, None)
    return Grounds("act", quotes, _heard_as(result.text, result.kind))


def is_clear(text: str, kind: KindTag) -> bool:
    """Whether the text's own wording bears out the kind that it was tagged with."""
    return kind.name is not None and find_cues(text)[kind.name].strength >= _CLEAR_CUE


def examples_for_rules(result: FileExplanation, threads: int | None) -> list[Explained]:
    """The short acts and recalls that a user labelled, or that a model is sure of, surest first.

    That model is the larger one, unless the user brought their own.
    """
    short = [
        c for c in result.explained if c.verdict != "neither" and len(c.text) <= _LONGEST_EXAMPLE
    ]
    if short and not result.label:
        checker = load_classifier("acts" if result.model in BUILT_IN else result.model, threads)
        if result.model in BUILT_IN:
            languages = languages_of(comment.text for comment in short)
            short = list(compress(short, (each in (None, ENGLISH) for each in languages)))
        table = checker.probabilities([comment.text for comment in short])
        checked = (
            replace(comment, probability=float(row[checker.classes.index(comment.verdict)]))
            for comment, row in zip(short, table, strict=True)
        )
        short = [comment for comment in checked if (comment.probability or 0) >= SURE]
    return sorted(short, key=lambda comment: -(comment.probability or 0))


def _flagged_alone(
    text: str, words: Sequence[Attribution], score: ScoreTexts, threshold: float
) -> list[str]:
    """A heavy word proves nothing, as "you" shows. One that is flagged by itself does."""
    heavy = sorted(strongest(words, _MOST_WORDS), key=lambda word: word.start)
    pairs = [
        (first.start, second.end)
        for first, second in pairwise(heavy)
        if text[first.end : second.start].isspace()
    ]
    sentences = [span for span in sentence_spans(text) if text[slice(*span)] != text.strip()]
    for spans in ([(word.start, word.end) for word in heavy], pairs, sentences):
        if pieces := list(dict.fromkeys(text[start:end] for start, end in spans)):
            flags = score(pieces) >= threshold
            if flags.any():
                return list(compress(pieces, flags))[:_MOST_QUOTED]
    return []


def _heard_as(text: str, kind: KindTag) -> tuple[str, str] | None:
    if kind.name is None or not is_clear(text, kind):
        return None
    start, end = next(span for span in sentence_spans(text) if kind.spans[0].start < span[1])
    return text[start:end], kinds()[kind.name].heard_as
