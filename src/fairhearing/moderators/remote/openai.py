"""The `openai` kind: OpenAI's moderation endpoint, or a server that speaks its protocol."""

from collections.abc import Mapping
from typing import Any

from fairhearing.errors import InputError, suggestion
from fairhearing.moderators.protocol import Batch, Traits
from fairhearing.moderators.remote.asking import Question, RemoteModerator, windows
from fairhearing.moderators.remote.ledger import Answer
from fairhearing.moderators.remote.service import OPTIONS, Endpoint
from fairhearing.moderators.spec import Spec

ENDPOINT = Endpoint("https://api.openai.com/v1", "v1/moderations", "OPENAI_API_KEY", rate=8.0)
CATEGORIES = (
    *("harassment", "harassment/threatening", "hate", "hate/threatening"),
    *("illicit", "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent"),
    *("sexual", "sexual/minors", "violence", "violence/graphic"),
)
FLAGGED = "flagged"
#: Far longer input has drawn 429s that never clear.
WINDOW_BYTES = 16_000


def build(spec: Spec) -> "OpenAIModerator":
    """openai[:CATEGORY]: OpenAI's moderation endpoint, or a server like it. Remote."""
    spec.allow(*OPTIONS, "model")
    return OpenAIModerator(spec)


class OpenAIModerator(RemoteModerator):
    """Scores with one category, with the service's own verdict, or with the highest category."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, ENDPOINT)
        self._category = spec.argument and spec.argument.lower()
        known = (*CATEGORIES, FLAGGED)
        if self._category and self._category not in known:
            raise InputError(
                f"OpenAI has no category {spec.argument!r}.{suggestion(self._category, known)} "
                f"Choose from {', '.join(known)}; a model is chosen with model=."
            )
        self._model = spec.options.get("model", "omni-moderation-latest")
        score = {None: "highest score for any category", FLAGGED: "own verdict"}.get(
            self._category, f"score for {self._category}"
        )
        self.traits = Traits(
            f"The {score} of {self._model}, from OpenAI's moderation API at {self.service.host}.",
            remote=True,
        )
        self.identity = {
            "kind": "openai",
            "url": str(self.service.url),
            "model": self._model,
            "category": self._category,
        }

    def questions(self, batch: Batch) -> list[list[Question]]:
        """One call a comment, or one a window of a long one."""
        return [
            [{"model": self._model, "input": part} for part in windows(text, WINDOW_BYTES)]
            for text in batch.texts
        ]

    def read(self, status: int, reply: Any) -> Answer | None:
        """The score of every category that was applied to the text, and the verdict."""
        if status != 200:
            return None
        (result,) = reply["results"]
        applied = result.get("category_applied_input_types") or {}
        # A category that was applied to no input holds a filler, which would pass for a clean 0.
        scores = {
            name: float(score)
            for name, score in result["category_scores"].items()
            if score is not None and applied.get(name) != []
        }
        return Answer(scores | {FLAGGED: float(result[FLAGGED])})

    def choose(self, scores: Mapping[str, float]) -> float | None:
        """The chosen category's score, or the highest."""
        if self._category:
            return scores.get(self._category)
        return max((score for name, score in scores.items() if name != FLAGGED), default=None)
