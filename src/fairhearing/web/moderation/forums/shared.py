"""What every forum needs: its secrets, the check of its signature, and a verdict."""

import hashlib
import hmac
import logging
import os
from dataclasses import dataclass
from functools import cache

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fairhearing.errors import InputError
from fairhearing.moderators import Moderator
from fairhearing.moderators.settings import ForumSettings
from fairhearing.web.moderation.desk import Desk, Submission
from fairhearing.web.moderation.languages import CommentLanguages
from fairhearing.web.moderation.lineup import TOXICITY, sure_scores
from fairhearing.web.moderation.refusal import Refusal, unread

logger = logging.getLogger(__name__)


def path_of(forum: str) -> str:
    """Where a forum sends its requests."""
    return f"/forums/{forum}"


def variable(forum: str, kind: str) -> str:
    """The environment variable with a forum's `SECRET`, or its API `KEY`."""
    return f"FAIRHEARING_{forum.upper()}_{kind}"


def from_environment(name: str, what: str) -> str:
    """A secret that must be set."""
    value = os.environ.get(name, "").strip()
    if not value or not value.isprintable():
        raise InputError(f"{name} is not set. Set it to {what}, on one line.")
    return value


class Signer:
    """Proves that a request comes from a forum: an HMAC of the raw body, in one header."""

    def __init__(self, forum: str, header: str) -> None:
        self.variable, self._header = variable(forum, "SECRET"), header
        secret = from_environment(self.variable, f"the secret with which {forum.title()} signs")
        self._secret = secret.encode(errors="surrogateescape")

    def headers(self, body: bytes) -> dict[str, str]:
        """What the forum would send with `body`."""
        digest = hmac.new(self._secret, body, hashlib.sha256).hexdigest()
        return {self._header: f"sha256={digest}"}

    async def signed_body(self, request: Request) -> bytes:
        """A request's body, if any of its signatures is right. Coral sends several at times."""
        body = await request.body()
        right = self.headers(body)[self._header].encode()
        given = request.headers.get(self._header, "").split(",")
        if not any(hmac.compare_digest(each.strip().encode(), right) for each in given):
            message = f"{self._header} is missing, or was not made with the server's secret."
            raise Refusal(401, message, reason="signature")
        return body


@dataclass(frozen=True)
class Ruling:
    """The live moderator's verdict on a forum's comment."""

    moderator: Moderator
    languages: CommentLanguages
    score: float
    flagged: bool
    #: Not flagged, but the forum wants to see comments that quote abuse, and this one does.
    quotes_abuse: bool


def rule_on(desk: Desk, settings: ForumSettings, comment: Submission) -> Ruling:
    """Score a comment, count it and log it. This is a job for the queue."""
    languages = desk.lineup.languages_of(comment.text, comment.declared)
    if (moderator := desk.lineup.behind(TOXICITY, languages)) is None:
        desk.record(comment, languages, {})
        raise unread(languages.main)
    scores = sure_scores(moderator, comment.batch())
    score = float(scores.values[0])
    flagged = score >= moderator.threshold
    wanted = settings.flag_quoted_abuse and not flagged
    quotes_abuse = wanted and desk.lineup.quotes_abuse(comment.text, languages, scores)
    desk.record(comment, languages, {moderator.name: score})
    return Ruling(moderator, languages, score, flagged, quotes_abuse)


def report_unscored(desk: Desk, comment: Submission, refusal: Refusal) -> None:
    """Count and warn of a comment that got no score, since its forum would never notice."""
    desk.metrics.refused(comment.source, refusal)
    which = f"The post {comment.id}" if comment.id else "A comment"
    logger.warning("%s from %s has no score. %s", which, comment.source.title(), refusal)


def refused(desk: Desk, forum: str, refusal: Refusal) -> Response:
    """The reply to a request that is not the forum's, or cannot be read."""
    desk.metrics.refused(forum, refusal)
    if refusal.status != 401:
        logger.warning("A request from %s cannot be read. %s", forum.title(), refusal)
    else:
        _warn_of_signatures(forum)
    return JSONResponse({"detail": refusal.message}, refusal.status)


@cache  # Once only, since anybody can send these.
def _warn_of_signatures(forum: str) -> None:
    logger.warning(
        "A request to %s has a wrong signature. If %s sent it, its secret is not %s.",
        path_of(forum),
        forum.title(),
        variable(forum, "SECRET"),
    )
