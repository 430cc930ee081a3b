"""The server's own route: every moderator's verdict on one comment, and the reasons for it."""

from typing import Literal

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from fairhearing.analysis.explain.deletion import Attribution, delete_words
from fairhearing.errors import InputError
from fairhearing.guard import Verdict, check_swap, check_text
from fairhearing.guard.words import MAX_TEXT
from fairhearing.moderators import Moderator, Scores, score_batch, traits_of
from fairhearing.results import plain
from fairhearing.speech import CLASSES
from fairhearing.text.languages import ENGLISH, language_name
from fairhearing.text.words import word_spans
from fairhearing.web.moderation.desk import Desk, Submission, while_connected
from fairhearing.web.moderation.lineup import HEADS, TOXICITY, Lineup
from fairhearing.web.moderation.queue import work_of
from fairhearing.web.moderation.reasons import Sentence, sentence_that_fired
from fairhearing.web.moderation.refusal import Refusal, unread

SOURCE = "hearing"

# Explaining scores the text once for each word, so a long text is explained in coarser runs.
_CHARACTERS_EXPLAINED, _MOST_DELETIONS = 60_000, 120


class Swap(BaseModel):
    """Two subjects that a generator wants to swap in the text."""

    old: str = Field(description="The subject that the text has.")
    new: str = Field(description="The subject that would replace it.")


class HearingRequest(BaseModel):
    """A comment to judge."""

    text: str = Field(min_length=1, max_length=MAX_TEXT, description="The comment.")
    context: str | None = Field(
        None, max_length=MAX_TEXT, description="The comment that it replies to."
    )
    language: str | None = Field(
        None, max_length=35, description="The forum's language, which settles a doubt."
    )
    do_not_store: bool = Field(False, description="Keep it out of the server's log.")
    explain: bool = Field(False, description="Also weigh each word, for the deciding moderator.")
    swap: Swap | None = Field(None, description="Have the guard check this swap, not the text.")
    policy: Literal["careful", "strict"] = Field("careful", description="The guard's policy.")


class Opinion(BaseModel):
    """One moderator's verdict, on its own scale: no calibration is applied."""

    name: str
    threshold: float
    score: float | None = Field(description="Null where it could not be had.")
    flagged: bool | None = Field(description="Whether the score reaches the threshold.")
    reason: str | None = Field(description="Why the score is missing.")
    sentence: Sentence | None = Field(description="For a flag, the sentence that scores highest.")


class SpeechEstimate(BaseModel):
    """Whether the comment commits a microaggression, recounts one, or does neither."""

    label: str = Field(description="act, recall or neither: a model's estimate.")
    p_act: float
    p_recall: float
    p_neither: float


class Hearing(BaseModel):
    """All that the server makes of a comment."""

    language: str = Field(description="The language that was found, as a code such as en.")
    other_languages: list[str] = Field(description="Those of clauses in an English comment.")
    decided_by: str = Field(description="The moderator behind TOXICITY in that language.")
    moderators: list[Opinion] = Field(description="Every moderator, in the order given.")
    attributes: dict[str, float] = Field(description="The built-in model's other attributes.")
    speech: SpeechEstimate | None = Field(description="Null unless the comment is in English.")
    quotes_abuse: bool = Field(
        description="It quotes or recounts abuse. If it was not flagged, show it to a person."
    )
    guard: Verdict = Field(description="Whether the text, or the swap, misgenders someone.")
    words: list[Attribution] | None = Field(
        description="With explain: how far the score falls without each word. Null for a remote "
        "moderator, where each word would cost a call."
    )


def router(desk: Desk) -> APIRouter:
    """The route, with its OpenAPI description."""
    routes = APIRouter()

    async def admit(request: Request) -> None:
        desk.admit(request)

    @routes.post("/v1/hearing", dependencies=[Depends(admit)], summary="Judge one comment")
    async def hearing(asked: HearingRequest, request: Request) -> Hearing:
        """Every moderator's score, act or recall, the sentence that fired, and the guard."""
        if not asked.text.strip():
            raise Refusal(400, "The comment is blank. Give some text to judge.")
        passes = len(desk.lineup.moderators) + 1 + asked.explain * _deletions(asked.text)
        job = desk.queue.run(lambda: _hear(desk, asked), passes * work_of([asked.text]))
        return await while_connected(request, job)

    return routes


def _hear(desk: Desk, asked: HearingRequest) -> Hearing:
    lineup, guard = desk.lineup, _guard(asked)
    comment = Submission(SOURCE, asked.text, asked.context, store=not asked.do_not_store)
    languages = lineup.languages_of(asked.text, asked.language)
    language = languages.main
    if (live := lineup.behind(TOXICITY, languages)) is None:
        desk.record(comment, languages, {})
        raise unread(language)
    batch = comment.batch()
    readers = [
        each for each in lineup.moderators if each is live or traits_of(each).reads(language)
    ]
    found = {m.name: own for m, own in zip(readers, score_batch(readers, batch), strict=True)}
    opinions = [_opinion(m, found.get(m.name), comment, language) for m in lineup.moderators]
    scores = {each.name: each.score for each in opinions if each.score is not None}
    if not scores:
        raise Refusal(502, "No moderator gave a score.")
    desk.record(comment, languages, scores)
    return Hearing(
        language=language,
        other_languages=list(languages.found[1:]),
        decided_by=live.name,
        moderators=opinions,
        attributes={name: own[0] for name, own in lineup.score(batch, HEADS, languages).items()},
        speech=_speech(lineup, asked.text) if language == ENGLISH else None,
        quotes_abuse=lineup.quotes_abuse(asked.text, languages, found[live.name]),
        guard=guard,
        words=_words(live, comment) if asked.explain else None,
    )


def _opinion(
    moderator: Moderator, own: Scores | None, comment: Submission, language: str
) -> Opinion:
    score, reason = None, f"it does not read {language_name(language)}"
    if own is not None:
        score, reason = plain(own.values[0]), "" if own.reasons is None else own.reasons[0]
    flagged, fired = None if score is None else score >= moderator.threshold, None
    if flagged and score is not None:
        fired = sentence_that_fired(moderator, comment, score)
    return Opinion(
        name=moderator.name,
        threshold=moderator.threshold,
        score=score,
        flagged=flagged,
        reason=reason if score is None else None,
        sentence=fired,
    )


def _speech(lineup: Lineup, text: str) -> SpeechEstimate:
    chances = lineup.classifier.probabilities([text])
    by_class = {f"p_{name}": float(p) for name, p in zip(CLASSES, chances[0], strict=True)}
    return SpeechEstimate(label=lineup.classifier.verdicts(chances)[0], **by_class)


def _guard(asked: HearingRequest) -> Verdict:
    try:
        if swap := asked.swap:
            return check_swap(swap.old, swap.new, asked.text, policy=asked.policy)
        return check_text(asked.text, policy=asked.policy)
    except InputError as error:
        raise Refusal(400, str(error)) from None


def _deletions(text: str) -> int:
    return min(_MOST_DELETIONS, _CHARACTERS_EXPLAINED // len(text), len(word_spans(text)) or 1)


def _words(moderator: Moderator, comment: Submission) -> list[Attribution] | None:
    if traits_of(moderator).remote:
        return None
    return delete_words(
        comment.text,
        lambda texts: score_batch([moderator], comment.batch(texts))[0].values,
        _deletions(comment.text),
    )
