"""Perspective's `comments:analyze` and `comments:suggestscore`: its shapes, and its wording.

Callers match on error messages as well as types, so those that Perspective has are kept exactly.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from fairhearing.moderators.remote.perspective import LONGEST_BYTES
from fairhearing.text.sentences import sentence_spans, utf16_length
from fairhearing.web.moderation.backend import Backend
from fairhearing.web.moderation.languages import detect_language, is_english
from fairhearing.web.moderation.refusal import Refusal, parse_body
from fairhearing.web.moderation.service import Service

Json = dict[str, Any]

_ERROR_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    504: "DEADLINE_EXCEEDED",
}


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
    """A request for scores. `doNotStore` and the like are accepted, and nothing is ever stored."""

    comment: Comment | None = None
    requested_attributes: dict[str, AttributeOptions | None] | None = None
    languages: list[str] | str | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: str | None = None


async def analyze(service: Service, body: bytes) -> Json:
    """Score a comment."""
    request = parse_body(body, Analysis)
    text = _text(request.comment)
    detected = detect_language(text)
    named = [request.languages] if isinstance(request.languages, str) else request.languages
    languages = named or [detected]
    wanted = _wanted(service.backend, request, languages)
    spans = [(0, len(text))]
    if request.span_annotations:
        spans = sentence_spans(text) or spans

    reply: Json = {}
    if scored := await service.queue.run(lambda: _scores(service.backend, text, spans, wanted)):
        reply["attributeScores"] = scored
    return reply | {"languages": languages, "detectedLanguages": [detected]} | _token(request)


async def suggest_score(service: Service, body: bytes) -> Json:
    """Acknowledge feedback, which is not kept: forums that send it need only the reply."""
    request = parse_body(body, Analysis)
    return {"detectedLanguages": [detect_language(_text(request.comment))]} | _token(request)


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


def _wanted(
    backend: Backend, request: Analysis, languages: list[str]
) -> dict[str, tuple[str, float]]:
    """For each name to be answered: the attribute behind it, and the least score to report."""
    if not request.requested_attributes:
        raise Refusal(400, "Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    wanted = {}
    for name, given in request.requested_attributes.items():
        options, attribute = given or AttributeOptions(), name.removesuffix("_EXPERIMENTAL")
        if options.score_type not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
            raise Refusal(400, "Only the score type PROBABILITY is supported.", "INVALID_REQUEST")
        if attribute not in backend.attributes:
            refusal = Refusal(400, f"Unknown requested attribute: {name[:100]}", "INVALID_REQUEST")
        elif backend.reads_english_only(attribute) and not any(map(is_english, languages)):
            refusal = _unsupported_language(name, languages, named=bool(request.languages))
        else:
            wanted[name] = (attribute, options.score_threshold or 0.0)
            continue
        if not request.drop_unsupported_attributes:
            raise refusal
    return wanted


def _unsupported_language(attribute: str, languages: list[str], *, named: bool) -> Refusal:
    source = "requestedLanguages" if named else "detectedLanguages"
    return Refusal(
        400,
        f"Attribute {attribute} does not support request languages: {','.join(languages)}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        {"languageNotSupportedByAttributeError": {source: languages, "attribute": attribute}},
    )


def _scores(
    backend: Backend, text: str, spans: list[tuple[int, int]], wanted: dict[str, tuple[str, float]]
) -> Json:
    texts = list(dict.fromkeys([text, *(text[start:end] for start, end in spans)]))
    scores = backend.score(texts, {attribute for attribute, _ in wanted.values()})
    offsets = [{"begin": utf16_length(text[:a]), "end": utf16_length(text[:b])} for a, b in spans]
    reply = {}
    for name, (attribute, least) in wanted.items():
        of_text = dict(zip(texts, backend.published(attribute, scores[attribute]), strict=True))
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
    return reply


def _probability(score: float) -> Json:
    return {"value": score, "type": "PROBABILITY"}
