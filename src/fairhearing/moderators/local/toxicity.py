"""The built-in toxicity models as moderators, one attribute at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairhearing.errors import InputError, suggestion
from fairhearing.models.releases import Release
from fairhearing.models.toxicity import ATTRIBUTES, SIZES, attribute_scores, toxicity_release
from fairhearing.moderators.protocol import Batch, Scores, Traits
from fairhearing.moderators.revisions import revision_of
from fairhearing.moderators.spec import Spec
from fairhearing.text.languages import language_name

if TYPE_CHECKING:
    from fairhearing.models.tuned import TunedModel

_FLAGS = {
    "toxicity": "rude, hateful or threatening comments",
    "severe_toxicity": "the most hateful and aggressive comments",
    "identity_attack": "attacks on people for who they are",
    "insult": "insults",
    "profanity": "swearing",
    "threat": "threats of violence",
}


@dataclass
class ToxicityModerator:
    """Scores a comment with one attribute. Several such moderators share one pass of the model."""

    name: str
    threshold: float
    identity: Mapping[str, Any]
    traits: Traits
    #: The attribute that it scores.
    label: str
    release: Release
    threads: int | None
    columns: tuple[str, ...] = ()

    @property
    def tuned(self) -> "TunedModel | None":
        """The transformer that it runs, if it runs one."""
        from fairhearing.models.tuned import load_tuned

        return load_tuned(self.release) if self.release.is_adapter else None

    def score(self, batch: Batch) -> Scores:
        """Score each comment; `attributes` has all six."""
        scores = batch.shared(
            self.release, lambda: attribute_scores(batch.texts, self.threads, self.release)
        )
        attributes = dict(zip(ATTRIBUTES, scores.T, strict=True))
        return Scores(attributes[self.label], attributes=attributes)


def build(spec: Spec) -> ToxicityModerator:
    """toxicity[:ATTRIBUTE]: abuse, or an attribute; model=large, small, fast or multilingual."""
    spec.allow("model", "revision")
    attribute = (spec.argument or "toxicity").lower()
    if attribute not in ATTRIBUTES:
        raise InputError(
            f"The toxicity model has no attribute {spec.argument!r}."
            f"{suggestion(attribute, ATTRIBUTES)} Its attributes are {', '.join(ATTRIBUTES)}."
        )
    size, revision = spec.choice("model", SIZES) or "small", revision_of(spec)
    release = toxicity_release(size, revision)
    identity = {"kind": "toxicity", "attribute": attribute, "model": release.fingerprint}
    head = "toxicity" if attribute == "toxicity" else f"toxicity:{attribute}"
    description = f"The {size} built-in toxicity model, which flags {_FLAGS[attribute]}."
    if untested := ", ".join(sorted(map(language_name, release.untested))):
        description += f" No real labelled text tested it in these languages: {untested}."
    traits = Traits(
        description,
        languages=release.languages,
        spec=f"{head},model={size},revision={revision}",
    )
    return ToxicityModerator(
        spec.name, spec.threshold(), identity, traits, attribute, release, spec.threads
    )
