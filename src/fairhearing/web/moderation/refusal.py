"""A request that gets no score. Each protocol words it in its own shape."""

from collections.abc import Mapping
from typing import Any, TypeVar

import pyjson5
from pydantic import BaseModel, ValidationError

from fairhearing.text.languages import language_name

Model = TypeVar("Model", bound=BaseModel)

_DEEPEST = 32
_REASONS = {
    401: "key",
    429: "busy",
    499: "caller_left",
    502: "moderator_failed",
    504: "timeout",
}


class Refusal(Exception):
    """An HTTP status and a message, which never repeats a comment or a key.

    `code` and `details` are Perspective's, and `reason` is what the metrics count it under.
    """

    def __init__(
        self,
        status: int,
        message: str,
        code: str | None = None,
        details: Mapping[str, Any] | None = None,
        *,
        reason: str | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.code, self.details = status, message, code, details or {}
        self.reason = reason or _REASONS.get(status, "bad_request")

    @property
    def headers(self) -> dict[str, str]:
        """What a client should know before it tries again."""
        return {"Retry-After": "1"} if self.status == 429 else {}


def unread(language: str) -> Refusal:
    """The refusal of a comment in a language that no moderator reads."""
    message = f"It is in {language_name(language)}, which no moderator here reads."
    return Refusal(400, message, reason="language")


def parse_body(body: bytes, model: type[Model]) -> Model:
    """Read a request as JSON5, since Perspective's own examples leave their keys unquoted."""
    try:
        return model.model_validate(pyjson5.decode(body.decode("utf-8-sig"), maxdepth=_DEEPEST))
    except ValidationError as error:
        raise invalid(error.errors()[0]) from None
    except (pyjson5.Json5Exception, ValueError):
        message = "Invalid JSON payload received. Send one JSON object, in UTF-8."
        raise Refusal(400, message, "INVALID_REQUEST") from None


def invalid(fault: Mapping[str, Any]) -> Refusal:
    """The refusal for one of Pydantic's errors."""
    place = ".".join(map(str, fault["loc"]))[:100] or "the body"
    return Refusal(400, f"Invalid value at {place!r}: {fault['msg']}.", "INVALID_REQUEST")
