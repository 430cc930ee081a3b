"""The built-in toxicity model as a moderator, one attribute at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairhearing.errors import InputError, suggestion
from fairhearing.models.adapter import read_settings
from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores
from fairhearing.models.tuned import ADAPTERS, fingerprint
from fairhearing.moderators.protocol import Batch, Scores
from fairhearing.moderators.spec import DEFAULT_THRESHOLD, Spec


@dataclass
class ToxicityModerator:
    """Scores a comment with one attribute. Several such moderators share one pass of the model."""

    name: str
    threshold: float
    identity: Mapping[str, Any]
    attribute: str
    threads: int | None
    columns: tuple[str, ...] = ()

    def score(self, batch: Batch) -> Scores:
        """Score each comment; `attributes` has all six."""
        scores = batch.shared("toxicity", lambda: attribute_scores(batch.texts, self.threads))
        attributes = dict(zip(ATTRIBUTES, scores.T, strict=True))
        return Scores(attributes[self.attribute], attributes=attributes)


def build(spec: Spec) -> ToxicityModerator:
    """toxicity[:ATTRIBUTE]: the model that `serve` runs, or an attribute such as insult."""
    spec.allow()
    attribute = (spec.argument or "toxicity").lower()
    if attribute not in ATTRIBUTES:
        raise InputError(
            f"The toxicity model has no attribute {spec.argument!r}."
            f"{suggestion(attribute, ATTRIBUTES)} Its attributes are {', '.join(ATTRIBUTES)}."
        )
    adapter = ADAPTERS["toxicity"]
    threshold = spec.threshold(read_settings(adapter).thresholds.get(attribute, DEFAULT_THRESHOLD))
    identity = {"kind": "toxicity", "attribute": attribute, "model": fingerprint(adapter)}
    return ToxicityModerator(spec.name, threshold, identity, attribute, spec.threads)
