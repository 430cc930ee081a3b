"""The moderator that flags acts of microaggression, and leaves recalls of them up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairhearing.errors import InputError
from fairhearing.models.adapter import read_settings
from fairhearing.models.releases import Release, release_of
from fairhearing.models.tuned import TunedModel, load_tuned
from fairhearing.moderators.protocol import Batch, Scores, Traits
from fairhearing.moderators.revisions import revision_of
from fairhearing.moderators.spec import Spec
from fairhearing.speech import CLASSES, load_classifier
from fairhearing.speech.classifier import BUILT_IN


@dataclass
class ActsModerator:
    """Scores a comment with the probability that it is an act."""

    name: str
    threshold: float
    identity: Mapping[str, Any]
    traits: Traits
    release: Release
    threads: int | None
    columns: tuple[str, ...] = ()
    label: str = "act"

    @property
    def tuned(self) -> TunedModel:
        """The transformer that it runs."""
        return load_tuned(self.release)

    def score(self, batch: Batch) -> Scores:
        """Score each comment; `attributes` has the probability that it is a recall."""
        release = self.release
        classifier = load_classifier(release.model, self.threads, revision=release.revision)
        probabilities = batch.shared(release, lambda: classifier.probabilities(batch.texts))
        by_class = dict(zip(CLASSES, probabilities.T, strict=True))
        return Scores(by_class[self.label], attributes={"recall": by_class["recall"]})


def build(spec: Spec) -> ActsModerator:
    """acts[:small]: acts of microaggression, but not recalls of them; small is far faster."""
    spec.allow("revision")
    model = f"acts:{spec.argument.lower()}" if spec.argument else "acts"
    if model not in BUILT_IN:
        raise InputError(f"There is no acts:{spec.argument}. Write acts or acts:small.")
    revision = revision_of(spec)
    release = release_of(model, revision)
    threshold = spec.threshold(read_settings(release.file).thresholds["act"])
    identity = {"kind": "acts", "model": release.fingerprint}
    traits = Traits(
        "A built-in classifier that flags microaggressions, but not accounts of them.",
        languages=release.languages,
        spec=f"{model},revision={revision}",
    )
    return ActsModerator(spec.name, threshold, identity, traits, release, spec.threads)
