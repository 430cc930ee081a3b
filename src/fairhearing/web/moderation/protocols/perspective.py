"""Perspective's `comments:analyze` and `comments:suggestscore`: its shapes, and its wording.

Callers match on error messages as well as types, so those that Perspective has are kept exactly.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from fairhearing.moderators.remote.perspective import LONGEST_BYTES
from fairhearing.text.sentences import sentence_spans, utf16_length
from fairhearing.web.moderation.desk import Desk, Submission
from fairhearing.web.moderation.lineup import TOXICITY
from fairhearing.web.moderation.queue import work_of
from fairhearing.web.moderation.refusal import Refusal, parse_body

Json = dict[str, Any]

_ERROR_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    504: "DEADLINE_EXCEEDED",
}


@dataclass(frozen=True)
class Caller:
    """What a call's route tells of its sender."""

    source: str = "perspective"
    #: The seconds that it is known to wait, and the work of the batch that holds the call.
    patience: float | None = None
    part_of: int = 0


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class Comment(_Message):
    """The text to score."""

    text: str | None = None
    type: str | None = None


class AttributeOptions(_Message):
    """How one attribute is to be reported."""

    score_type: str | None = None
    score_threshold: float | None = None


class Analysis(_Message):
    """A request for scores. `sessionId` and the like are accepted, and ignored."""

    comment: Comment | None = None
    requested_attributes: dict[str, AttributeOptions | None] | None = None
    languages: list[str] | str | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: str | None = None
    do_not_store: Any = None
    context: Any = None


async def analyze(desk: Desk, body: bytes, caller: Caller) -> Json:
    """Score a comment."""
    request = parse_body(body, Analysis)
    named = [request.languages] if isinstance(request.languages, str) else request.languages
    comment = Submission(
        caller.source,
        _text(request.comment),
        parent=_parent(request.context),
        declared=named[0] if named else None,
        store=not request.do_not_store,
    )
    wanted = _wanted(desk, request)
    found, scored = await desk.queue.run(
        lambda: _analysis(desk, comment, request, wanted),
        work_of([comment.text]) * (2 if request.span_annotations else 1),
        part_of=caller.part_of,
        due_in=caller.patience,
    )
    reply = {"languages": named or found[:1], "detectedLanguages": found} | _token(request)
    return ({"attributeScores": scored} if scored else {}) | reply


async def suggest_score(desk: Desk, body: bytes, _: Caller) -> Json:
    """Acknowledge feedback, which is not kept: forums that send it need only the reply."""
    request = parse_body(body, Analysis)
    languages = await asyncio.to_thread(desk.lineup.languages_of, _text(request.comment))
    return {"detectedLanguages": languages.found} | _token(request)


#: Each method by the last part of its path.
METHODS = {"comments:analyze": analyze, "comments:suggestscore": suggest_score}


def error(refusal: Refusal) -> tuple[int, Json]:
    """A refusal's status and body, as Google would send them."""
    status, message, details = refusal.status, refusal.message, []
    if status == 401:
        status = 403 if refusal.code == "NO_KEY" else 400
    elif status == 429:
        message = f"Quota exceeded for quota metric 'Analysis requests'. {message}"
        info = {"reason": "RATE_LIMIT_EXCEEDED", "domain": "fairhearing"}
        details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", **info}]
    elif refusal.code:
        details = [{"@type": _ERROR_TYPE, "errorType": refusal.code, **refusal.details}]
    body = {"code": status, "message": message, "status": _STATUSES.get(status, "UNAVAILABLE")}
    return status, {"error": body | ({"details": details} if details else {})}


def _token(request: Analysis) -> Json:
    return {"clientToken": request.client_token} if request.client_token else {}


def _text(comment: Comment | None) -> str:
    if not comment or not comment.text:
        raise Refusal(400, "Comment must be non-empty.", "COMMENT_EMPTY")
    if len(comment.text.encode()) > LONGEST_BYTES:
        raise Refusal(400, "Comment text too long.", "COMMENT_TOO_LONG")
    if comment.type not in (None, "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise Refusal(400, "Currently, only 'PLAIN_TEXT' comments are supported", "INVALID_REQUEST")
    return comment.text


def _parent(context: Any) -> str | None:
    """The parent comment, or else the last entry. Perspective takes a context of any shape."""
    match context:
        case (
            {"articleAndParentComment": {"parentComment": {"text": str(text)}}}
            | {"article_and_parent_comment": {"parent_comment": {"text": str(text)}}}
            | {"entries": [*_, {"text": str(text)}]}
        ):
            return text.encode(errors="replace")[:LONGEST_BYTES].decode(errors="ignore") or None
    return None


def _wanted(desk: Desk, request: Analysis) -> dict[str, float]:
    """For each name to be answered, the least score to report."""
    if not request.requested_attributes:
        raise Refusal(400, "Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    wanted, unknown = {}, []
    for name, given in request.requested_attributes.items():
        options = given or AttributeOptions()
        if options.score_type not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
            raise Refusal(400, "Only the score type PROBABILITY is supported.", "INVALID_REQUEST")
        if _attribute(name) in desk.lineup.candidates:
            wanted[name] = options.score_threshold or 0.0
        else:
            unknown.append(name)
    # A caller that did not ask for it must not get an empty reply, and take that for a clean one.
    dropped_by_operator = desk.settings.drop_unknown_attributes and wanted
    if unknown and not (request.drop_unsupported_attributes or dropped_by_operator):
        message = f"Unknown requested attribute: {unknown[0][:100]}"
        raise Refusal(400, message, "INVALID_REQUEST", reason="unknown_attribute")
    return wanted


def _attribute(name: str) -> str:
    return name.removesuffix("_EXPERIMENTAL")


def _analysis(
    desk: Desk, comment: Submission, request: Analysis, wanted: dict[str, float]
) -> tuple[Sequence[str], Json]:
    """The comment's languages, and the reply's `attributeScores`."""
    text, languages = comment.text, desk.lineup.languages_of(comment.text, comment.declared)
    behind = {name: desk.lineup.behind(_attribute(name), languages) for name in wanted}
    if unread := [name for name, moderator in behind.items() if moderator is None]:
        refusal = _unsupported_language(unread[0], languages.main, comment.declared)
        if not request.drop_unsupported_attributes:
            desk.record(comment, languages, {})
            raise refusal
        desk.metrics.refused(comment.source, refusal)

    spans = (sentence_spans(text) if request.span_annotations else None) or [(0, len(text))]
    texts = list(dict.fromkeys([text, *(text[start:end] for start, end in spans)]))
    scores = desk.lineup.score(comment.batch(texts), set(map(_attribute, wanted)), languages)
    offsets = [{"begin": utf16_length(text[:a]), "end": utf16_length(text[:b])} for a, b in spans]
    reply, live = {}, {}
    for name, moderator in behind.items():
        if moderator is None:
            continue
        attribute, least = _attribute(name), wanted[name]
        if attribute == TOXICITY:
            live[moderator.name] = float(scores[attribute][0])
        published = desk.scales.published(attribute, moderator, scores[attribute])
        of_text = dict(zip(texts, published, strict=True))
        span_scores = [
            place | {"score": _probability(score)}
            for place, (start, end) in zip(offsets, spans, strict=True)
            if (score := of_text[text[start:end]]) >= least
        ]
        entry: Json = {"spanScores": span_scores} if span_scores else {}
        if of_text[text] >= least:
            entry["summaryScore"] = _probability(of_text[text])
        if entry:
            reply[name] = entry
    desk.record(comment, languages, live)
    return languages.found, reply


def _unsupported_language(attribute: str, language: str, declared: str | None) -> Refusal:
    about = {"detectedLanguages": [language], "attribute": attribute}
    if declared:
        about["requestedLanguages"] = [declared]
    return Refusal(
        400,
        f"Attribute {attribute} does not support request languages: {language}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        {"languageNotSupportedByAttributeError": about},
        reason="language",
    )


def _probability(score: float) -> Json:
    return {"value": score, "type": "PROBABILITY"}
