"""Fitting chat requests to a model that refuses some of their fields, or that reasons first."""

import json
import logging
import re
from collections.abc import Mapping
from threading import Lock
from typing import Any

from fairhearing.errors import InputError
from fairhearing.moderators.remote.asking import Question
from fairhearing.moderators.spec import Spec

#: The tokens allowed to a model whose reasoning cannot be turned off.
ROOM_TO_REASON = 2048

#: Fields of a request to set. None removes one.
Fields = Mapping[str, Any]

_OUT_OF_TOKENS = "output limit was reached"

logger = logging.getLogger(__name__)


class Requests:
    """Turns questions into requests, and learns from the model's replies how to word them.

    Answers are stored under the question, so what is learnt here never hides a stored one.
    """

    def __init__(self, spec: Spec, model: str) -> None:
        self.extra_body = _extra_body(spec)
        self._model = model
        self._limit_given = "max_tokens" in spec.options
        self._changes: Fields = {"logprobs": True, "top_logprobs": 10}
        self._lock = Lock()

    def body(self, question: Question) -> Fields:
        """What to send for a question. The user's own fields have the last word."""
        return self._changed(question, self._changes)

    def mend_refusal(self, question: Question, sent: Fields, complaint: str) -> bool:
        """Do without the field that the server complains of. True if it is worth asking again."""
        if _OUT_OF_TOKENS in complaint:
            return self.mend_reasoning(question, sent)
        if "logprobs" in complaint.lower():
            changes: Fields = {"logprobs": None, "top_logprobs": None}
            news = "gives no logprobs, so each of its scores is 0 or 1"
        elif "max_completion_tokens" in complaint and "max_tokens" in sent:
            changes = {"max_tokens": None, "max_completion_tokens": sent["max_tokens"]}
            news = "refuses max_tokens, so it is sent max_completion_tokens"
        elif "temperature" in complaint.lower():
            changes = {"temperature": None}
            news = "refuses a temperature of 0, so its verdicts may vary from call to call"
        elif re.search("(?i)reasoning|think", complaint) and self._silenced(sent):
            changes, news = _room(sent)
            changes = {**changes, "reasoning_effort": None}
        else:
            return False
        return self._adopt(question, sent, changes, news)

    def mend_reasoning(self, question: Question, sent: Fields) -> bool:
        """Turn reasoning off, or else make room for it. True if it is worth asking again."""
        if self._limit_given or ROOM_TO_REASON in sent.values():
            return False
        if "reasoning_effort" in sent.keys() | self.extra_body.keys():
            return self._adopt(question, sent, *_room(sent))
        news = "reasons before it answers, so it is asked not to (reasoning_effort: none)"
        return self._adopt(question, sent, {"reasoning_effort": "none"}, news)

    def _silenced(self, sent: Fields) -> bool:
        return "reasoning_effort" in sent.keys() - self.extra_body.keys()

    def _adopt(self, question: Question, sent: Fields, changes: Fields, news: str) -> bool:
        with self._lock:
            if self.body(question) != sent:
                return True  # Another thread has mended the request meanwhile.
            changes = {**self._changes, **changes}
            if self._changed(question, changes) == sent:
                return False
            self._changes = changes
        logger.warning("%s %s.", self._model, news)
        return True

    def _changed(self, question: Question, changes: Fields) -> Fields:
        fields = {**question, **changes, **self.extra_body}
        if not fields.get("logprobs"):
            fields["top_logprobs"] = None  # Servers refuse it by itself.
        return {name: value for name, value in fields.items() if value is not None}


def _room(sent: Fields) -> tuple[Fields, str]:
    limit = "max_completion_tokens" if "max_completion_tokens" in sent else "max_tokens"
    news = (
        f"reasons all the same, so it may use {ROOM_TO_REASON:,} tokens a comment "
        "(max_tokens= sets that limit)"
    )
    return {limit: ROOM_TO_REASON}, news


def _extra_body(spec: Spec) -> Fields:
    try:
        fields = json.loads(spec.options.get("extra_body", "{}"))
        json.dumps(fields, allow_nan=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError(
            'extra_body takes a JSON object, as in extra_body={"reasoning_effort":"low"}. '
            "In a shell, put the whole SPEC in single quotes."
        )
    if fixed := sorted(fields.keys() & {"model", "messages", "stream"}):
        raise InputError(f"extra_body cannot set {fixed[0]}, which chat relies on. Leave it out.")
    return fields
