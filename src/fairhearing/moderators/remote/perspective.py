"""The `perspective` kind: Jigsaw's Perspective API, or a server that speaks its protocol."""

from collections.abc import Mapping
from typing import Any

from fairhearing.errors import RemoteError
from fairhearing.moderators.protocol import Batch, Traits
from fairhearing.moderators.remote.asking import Question, RemoteModerator, windows
from fairhearing.moderators.remote.ledger import Answer
from fairhearing.moderators.remote.service import OPTIONS, Endpoint
from fairhearing.moderators.spec import Spec

ENDPOINT = Endpoint(
    "https://commentanalyzer.googleapis.com",
    "v1alpha1/comments:analyze",
    "PERSPECTIVE_API_KEY",
    key_in_query=True,
    rate=1.0,
)
MAIN_ATTRIBUTES = (
    "TOXICITY",
    "SEVERE_TOXICITY",
    "IDENTITY_ATTACK",
    "INSULT",
    "PROFANITY",
    "THREAT",
)
LONGEST_BYTES = 20_480

# Older replies have the message alone, so both it and the error type are looked for.
_REASONS = {
    "unsupported language": ("LANGUAGE_NOT_SUPPORTED", "does not support request languages"),
    "language not detected": ("LANGUAGE_DETECTION_FAILED", "Unable to detect language"),
    "too long": ("COMMENT_TOO_LONG", "text too long", "too many bytes"),
    "empty": ("COMMENT_EMPTY", "must be non-empty"),
}


def build(spec: Spec) -> "PerspectiveModerator":
    """perspective[:ATTRIBUTE]: the Perspective API, or a server like it. Remote."""
    spec.allow(*OPTIONS, "attributes", "language")
    return PerspectiveModerator(spec)


class PerspectiveModerator(RemoteModerator):
    """Scores with one attribute, and stores the others, which cost no further call."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, ENDPOINT)
        self._attribute = (spec.argument or "TOXICITY").upper()
        listed = [name.upper() for name in spec.several("attributes")] or MAIN_ATTRIBUTES
        attributes = sorted({self._attribute, *listed})
        self._request: dict[str, Any] = {
            "requestedAttributes": {name: {} for name in attributes},
            "doNotStore": True,
        }
        if languages := spec.several("language"):
            self._request["languages"] = languages
        if not set(attributes) <= set(MAIN_ATTRIBUTES):
            # Else one English-only attribute would cost a Spanish comment all its scores.
            self._request["dropUnsupportedAttributes"] = True
        self.traits = Traits(
            f"The {self._attribute} score of the Perspective API at {self.service.host}.",
            remote=True,
        )
        self.identity = {
            "kind": "perspective",
            "url": str(self.service.url),
            "attribute": self._attribute,
            "attributes": attributes,
            "languages": languages,
        }

    def questions(self, batch: Batch) -> list[list[Question]]:
        """One call a comment, or one a window of a comment above the API's limit."""
        return [
            [{"comment": {"text": part}, **self._request} for part in windows(text, LONGEST_BYTES)]
            for text in batch.texts
        ]

    def read(self, status: int, reply: Any) -> Answer | None:
        """Every summary score, or the reason for a refusal."""
        if status == 200:
            if not reply.keys() & {"attributeScores", "languages", "detectedLanguages"}:
                return None
            found = reply.get("attributeScores", {}).items()
            # Google's JSON leaves out a number that is exactly 0.
            return Answer(
                {name: float(each["summaryScore"].get("value", 0)) for name, each in found}
            )
        said = str(reply["error"])
        if "Unknown requested attribute" in said:
            raise RemoteError(
                f"{self.service.host} does not know one of the attributes "
                f"{', '.join(self.identity['attributes'])}. List those that it has, as in "
                "attributes=TOXICITY+INSULT."
            )
        reasons = (reason for reason, signs in _REASONS.items() if any(s in said for s in signs))
        return next((Answer(reason=reason) for reason in reasons), None)

    def choose(self, scores: Mapping[str, float]) -> float | None:
        """The chosen attribute's score."""
        return scores.get(self._attribute)
