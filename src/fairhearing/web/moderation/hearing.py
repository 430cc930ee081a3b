"""The server's own route: every moderator's verdict on one comment, and the reasons for it."""

from typing import Literal

import numpy as np
from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from fairhearing.analysis.explain.deletion import Attribution, delete_words
from fairhearing.analysis.transfer.calibration import Floats
from fairhearing.errors import InputError
from fairhearing.guard import Verdict, check_swap, check_text
from fairhearing.guard.words import MAX_TEXT
from fairhearing.moderators import Batch, Scores, is_remote, score_batch
from fairhearing.results import plain
from fairhearing.speech import CLASSES
from fairhearing.text.sentences import sentence_spans
from fairhearing.web.moderation.backend import TOXICITY, Backend
from fairhearing.web.moderation.refusal import Refusal
from fairhearing.web.moderation.service import Service

# Explaining scores the text once for each word, so a long text is explained in coarser runs.
_CHARACTERS_EXPLAINED, _MOST_DELETIONS = 60_000, 120


class Swap(BaseModel):
    """Two subjects that a generator wants to swap in the text."""

    old: str = Field(description="The subject that the text has.")
    new: str = Field(description="The subject that would replace it.")


class Question(BaseModel):
    """A comment to judge."""

    text: str = Field(min_length=1, max_length=MAX_TEXT, description="The comment.")
    explain: bool = Field(False, description="Also weigh each word, for the first moderator.")
    swap: Swap | None = Field(None, description="Have the guard check this swap, not the text.")
    policy: Literal["careful", "strict"] = Field("careful", description="The guard's policy.")


class Sentence(BaseModel):
    """A sentence of the comment. Offsets count Unicode code points."""

    text: str
    start: int
    end: int
    score: float


class Opinion(BaseModel):
    """One moderator's verdict, on its own scale: no calibration is applied."""

    name: str
    threshold: float
    score: float | None = Field(description="Null where it could not be had.")
    flagged: bool | None = Field(description="Whether the score reaches the threshold.")
    reason: str | None = Field(description="Why the score is missing.")
    sentence: Sentence | None = Field(description="For a flag, the sentence that scores highest.")


class Speech(BaseModel):
    """Whether the comment commits a microaggression, recounts one, or does neither."""

    label: str = Field(description="act, recall or neither: a model's estimate.")
    p_act: float
    p_recall: float
    p_neither: float


class Hearing(BaseModel):
    """All that the server makes of a comment."""

    moderators: list[Opinion] = Field(description="The first is the one behind TOXICITY.")
    attributes: dict[str, float] = Field(description="The built-in model's other attributes.")
    speech: Speech
    guard: Verdict = Field(description="Whether the text, or the swap, misgenders someone.")
    words: list[Attribution] | None = Field(
        description="With explain: how far the score falls without each word. Null for a remote "
        "moderator, where each word would cost a call."
    )


def router(service: Service) -> APIRouter:
    """The route, with its OpenAPI description."""
    routes = APIRouter()

    async def admit(request: Request) -> None:
        service.admit(request)

    @routes.post("/v1/hearing", dependencies=[Depends(admit)], summary="Judge one comment")
    async def hearing(question: Question) -> Hearing:
        """Every moderator's score, act or recall, the sentence that fired, and the guard."""
        return await service.queue.run(lambda: _hear(service.backend, question))

    return routes


def _hear(backend: Backend, question: Question) -> Hearing:
    text = question.text
    guard = _guard(question)
    scores = score_batch(backend.moderators, Batch.of([text]))
    if all(np.isnan(each.values[0]) for each in scores):
        raise Refusal(502, "No moderator gave a score.")
    spans = sentence_spans(text)
    sentences = Batch.of([text[start:end] for start, end in spans])

    def opinion(place: int, own: Scores) -> Opinion:
        moderator, score = backend.moderators[place], plain(own.values[0])
        flagged, fired = None if score is None else score >= moderator.threshold, None
        if flagged:
            each = own if len(spans) == 1 else score_batch([moderator], sentences)[0]
            fired = _highest(sentences.texts, spans, each.values)
        return Opinion(
            name=moderator.name,
            threshold=moderator.threshold,
            score=score,
            flagged=flagged,
            reason=own.reasons[0] if score is None and own.reasons is not None else None,
            sentence=fired,
        )

    others = backend.score([text], [name for name in backend.behind if name != TOXICITY])
    chances = backend.classifier.probabilities([text])
    by_class = {f"p_{name}": float(p) for name, p in zip(CLASSES, chances[0], strict=True)}
    return Hearing(
        moderators=[opinion(place, own) for place, own in enumerate(scores)],
        attributes={name: float(values[0]) for name, values in others.items()},
        speech=Speech(label=backend.classifier.verdicts(chances)[0], **by_class),
        guard=guard,
        words=_words(backend, text) if question.explain else None,
    )


def _highest(texts: list[str], spans: list[tuple[int, int]], scores: Floats) -> Sentence | None:
    if np.isnan(scores).all():
        return None
    place = int(np.nanargmax(scores))
    start, end = spans[place]
    return Sentence(text=texts[place], start=start, end=end, score=float(scores[place]))


def _guard(question: Question) -> Verdict:
    try:
        if swap := question.swap:
            return check_swap(swap.old, swap.new, question.text, policy=question.policy)
        return check_text(question.text, policy=question.policy)
    except InputError as error:
        raise Refusal(400, str(error)) from None


def _words(backend: Backend, text: str) -> list[Attribution] | None:
    moderator = backend.moderators[0]
    if is_remote(moderator):
        return None
    most = min(_MOST_DELETIONS, _CHARACTERS_EXPLAINED // len(text))
    return delete_words(
        text, lambda texts: score_batch([moderator], Batch.of(texts))[0].values, most
    )
