"""The moderator that flags acts of microaggression, and leaves recalls of them up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairhearing.errors import InputError
from fairhearing.models.adapter import read_settings
from fairhearing.models.tuned import ADAPTERS, fingerprint
from fairhearing.moderators.protocol import Batch, Scores
from fairhearing.moderators.spec import Spec
from fairhearing.speech import CLASSES, load_classifier


@dataclass
class ActsModerator:
    """Scores a comment with the probability that it is an act."""

    name: str
    threshold: float
    identity: Mapping[str, Any]
    classifier: str
    threads: int | None
    columns: tuple[str, ...] = ()

    def score(self, batch: Batch) -> Scores:
        """Score each comment; `attributes` has the probability that it is a recall."""
        classifier = load_classifier(self.classifier, self.threads)
        probabilities = batch.shared(self.classifier, lambda: classifier.probabilities(batch.texts))
        by_class = dict(zip(CLASSES, probabilities.T, strict=True))
        return Scores(by_class["act"], attributes={"recall": by_class["recall"]})


def build(spec: Spec) -> ActsModerator:
    """acts[:small]: acts of microaggression, but not recalls of them; small is far faster."""
    spec.allow()
    classifier = f"acts:{spec.argument.lower()}" if spec.argument else "acts"
    if classifier not in ADAPTERS:
        raise InputError(f"There is no acts:{spec.argument}. Write acts or acts:small.")
    threshold = spec.threshold(read_settings(ADAPTERS[classifier]).thresholds["act"])
    identity = {"kind": "acts", "model": fingerprint(ADAPTERS[classifier])}
    return ActsModerator(spec.name, threshold, identity, classifier, spec.threads)
