"""OpenAI's `/v1/moderations`."""

import secrets
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fairhearing.moderators import Batch
from fairhearing.web.moderation.desk import Desk, Submission, while_connected
from fairhearing.web.moderation.languages import CommentLanguages
from fairhearing.web.moderation.lineup import TOXICITY
from fairhearing.web.moderation.queue import work_of
from fairhearing.web.moderation.refusal import Refusal, parse_body, unread
from fairhearing.web.moderation.scales import CATEGORIES
from fairhearing.workers.steps import in_steps

#: No model backs these. The protocol demands a number for each, so every reply names them.
UNSCORED = (
    *("illicit", "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent"),
    *("sexual", "sexual/minors", "violence/graphic"),
)
MOST_INPUTS, LONGEST_INPUT = 1_000, 100_000

_SOURCE = "openai"
_CHARACTERS_A_STEP = 2_000
_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


class Content(BaseModel):
    """One part of a single input."""

    type: str
    text: str = ""


class ModerationRequest(BaseModel):
    """A request. Its `model` is ignored."""

    input: str | list[str] | list[Content]


@dataclass
class _Judged:
    """One input's languages, the live moderator's own score, and each category that has one."""

    languages: CommentLanguages
    live: dict[str, float] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=dict)


def routes(desk: Desk) -> list[Route]:
    """OpenAI's route."""

    async def moderations(request: Request) -> Response:
        try:
            desk.admit(request)
            texts = _texts(parse_body(await request.body(), ModerationRequest))
            job = desk.queue.run(partial(_reply, desk, texts), work_of(texts))
            return await while_connected(request, job)
        except Refusal as refusal:
            desk.metrics.refused(_SOURCE, refusal)
            return JSONResponse(_error(refusal), refusal.status, refusal.headers)

    return [Route("/v1/moderations", moderations, methods=["POST"])]


def _texts(request: ModerationRequest) -> list[str]:
    inputs = [request.input] if isinstance(request.input, str) else request.input
    parts = [each for each in inputs if isinstance(each, Content)]
    if any(part.type != "text" for part in parts):
        raise Refusal(400, "No model here reads images. Send the text alone.")
    texts = ["\n".join(part.text for part in parts)] if parts else list(map(str, inputs))
    if not 1 <= len(texts) <= MOST_INPUTS or max(map(len, texts)) > LONGEST_INPUT:
        raise Refusal(
            400, f"Send 1 to {MOST_INPUTS:,} inputs, each of at most {LONGEST_INPUT:,} characters."
        )
    return texts


def _reply(desk: Desk, texts: list[str]) -> Response:
    size = max(1, _CHARACTERS_A_STEP // max(100, *map(len, texts)))
    pieces = [texts[start : start + size] for start in range(0, len(texts), size)]
    judged = [each for piece in in_steps(partial(_judge, desk), pieces) for each in piece]
    for text, each in zip(texts, judged, strict=True):
        desk.record(Submission(_SOURCE, text), each.languages, each.live)
    unscored = [place for place, each in enumerate(judged) if not each.live]
    if len(unscored) == len(texts):
        raise unread(judged[0].languages.main)
    # One such comment must not cost a thousand others their scores, so the reply names it.
    for place in unscored:
        desk.metrics.refused(_SOURCE, unread(judged[place].languages.main))
    return JSONResponse(
        {
            "id": f"modr-{secrets.token_hex(16)}",
            "model": f"fairhearing/{desk.lineup.moderators[0].name}",
            "results": list(map(_result, judged)),
            "unscored_categories": UNSCORED,
            "unscored_inputs": unscored,
        }
    )


def _judge(desk: Desk, texts: list[str]) -> list[_Judged]:
    judged = [_Judged(desk.lineup.languages_of(text)) for text in texts]
    for languages in {each.languages for each in judged}:
        places = [place for place, each in enumerate(judged) if each.languages == languages]
        _fill(desk, languages, Batch.of([texts[n] for n in places]), [judged[n] for n in places])
    return judged


def _fill(desk: Desk, languages: CommentLanguages, batch: Batch, judged: list[_Judged]) -> None:
    """Score comments of one language, in each category whose moderators read it."""
    attributes = {name for names in CATEGORIES.values() for name in names}
    behind = {name: m for name in attributes if (m := desk.lineup.behind(name, languages))}
    if TOXICITY not in behind:
        return
    scores = desk.lineup.score(batch, behind, languages)
    for each, score in zip(judged, scores[TOXICITY], strict=True):
        each.live[behind[TOXICITY].name] = float(score)
    for category, names in CATEGORIES.items():
        if not set(names) <= set(behind):
            continue
        own, moderator = np.min([scores[name] for name in names], axis=0), behind[names[0]]
        if (threshold := desk.scales.threshold(category, moderator)) is not None:
            flags = own >= threshold
        else:
            flags = np.all([scores[name] >= behind[name].threshold for name in names], axis=0)
        published = desk.scales.published(category, moderator, own)
        for each, score, flag in zip(judged, published, flags, strict=True):
            each.scores[category], each.flags[category] = score, bool(flag)


def _result(judged: _Judged) -> dict[str, Any]:
    every = (*CATEGORIES, *UNSCORED)
    # The chosen moderator decides, so a recall that it spares is flagged under no category.
    flagged = judged.flags.get("harassment", False)
    return {
        "flagged": flagged,
        "categories": {name: flagged and judged.flags.get(name, False) for name in every},
        "category_scores": {name: judged.scores.get(name, 0.0) for name in every},
        "category_applied_input_types": {
            name: ["text"] if name in judged.scores else [] for name in every
        },
        "language": judged.languages.main,
    }


def _error(refusal: Refusal) -> dict[str, Any]:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    code = _CODES.get(refusal.status)
    return {"error": {"message": refusal.message, "type": kind, "param": None, "code": code}}
