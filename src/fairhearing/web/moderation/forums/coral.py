"""Coral's external moderation phase, which takes the verdict in the reply."""

import logging

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fairhearing.moderators.settings import CoralSettings
from fairhearing.text.markup import visible_text
from fairhearing.web.moderation.desk import Desk, Submission, while_connected
from fairhearing.web.moderation.forums.shared import (
    Signer,
    path_of,
    refused,
    report_unscored,
    rule_on,
)
from fairhearing.web.moderation.queue import work_of
from fairhearing.web.moderation.refusal import Refusal, parse_body

NAME = "coral"
#: On the reply for a comment that got no score: why. Coral ignores it, and `check` reads it.
UNSCORED_HEADER = "X-Fairhearing-Unscored"

_FLAG = {"actions": [{"actionType": "FLAG", "reason": "COMMENT_DETECTED_TOXIC"}]}
_WITHHOLD = {"status": "SYSTEM_WITHHELD"}
# The rest of Coral's timeout is left for the network.
_SHARE_FOR_SCORING = 0.9

logger = logging.getLogger(__name__)


class _CoralComment(BaseModel):
    body: str


class _Phase(BaseModel):
    action: str = "NEW"
    comment: _CoralComment


def phase_signature() -> Signer:
    """How Coral signs."""
    return Signer(NAME, "X-Coral-Signature")


def route(desk: Desk, settings: CoralSettings, signature: Signer) -> Route:
    """The phase's route."""

    async def phase(request: Request) -> Response:
        try:
            asked = parse_body(await signature.signed_body(request), _Phase)
        except Refusal as refusal:
            return refused(desk, NAME, refusal)
        text = visible_text(asked.comment.body)
        comment = Submission(NAME, text)
        if asked.action == "CHECK":  # Ours, and so neither logged nor counted as Coral's.
            comment = Submission("check", text, store=False)
        if not comment.text:
            return Response(status_code=204)
        job = desk.queue.run(
            lambda: rule_on(desk, settings, comment),
            work_of([comment.text]),
            timeout=settings.timeout * _SHARE_FOR_SCORING,
        )
        try:
            ruling = await while_connected(request, job)
        except Refusal as refusal:
            report_unscored(desk, comment, refusal)
            response = reply(flag=settings.flag_unscored, withhold=settings.withhold)
            response.headers[UNSCORED_HEADER] = refusal.reason
            return response
        # Whoever only quotes abuse may be its victim, and is not silenced while they wait.
        return reply(
            flag=ruling.flagged or ruling.quotes_abuse,
            withhold=ruling.flagged and settings.withhold,
        )

    def reply(*, flag: bool, withhold: bool) -> Response:
        if flag and not desk.settings.dry_run:
            return JSONResponse(_FLAG | _WITHHOLD if withhold else _FLAG)
        if flag:
            logger.info("Dry run: a comment from Coral would be flagged.")
        return Response(status_code=204)

    return Route(path_of(NAME), phase, methods=["POST"])
