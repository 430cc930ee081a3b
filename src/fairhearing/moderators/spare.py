"""`spare=recalls`: any moderator, with its flag lifted from those who recount or call out abuse."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from fairhearing.errors import InputError
from fairhearing.models.releases import LATEST, release_of
from fairhearing.models.toxicity import toxicity_release
from fairhearing.moderators.protocol import Batch, Moderator, Scores, Traits, traits_of
from fairhearing.speech import CLASSES, load_classifier
from fairhearing.speech.quoting import abuses, quotes_abuse
from fairhearing.text.languages import is_all_english

#: A recall's score is lowered to this. It does not depend on the threshold, so a run can be given
#: another threshold without scoring again, and comments that score less need no classifying.
SPARED_SCORE = 0.05


@dataclass
class SparingModerator:
    """`inner`, but for recalls in which the writer abuses nobody."""

    name: str
    threshold: float
    identity: Mapping[str, Any]
    traits: Traits
    columns: tuple[str, ...]
    inner: Moderator
    classifier: str
    revision: int
    threads: int | None

    def score(self, batch: Batch) -> Scores:
        """Score each comment, and add two `attributes`.

        `unspared` is the inner moderator's score. `quotes_abuse` is 1 where a comment has abuse in
        quotation marks, or was spared and has it anywhere, and else 0.
        """
        scores = self.inner.score(batch)
        rows = np.flatnonzero(scores.values > SPARED_SCORE)
        known: dict[str, bool] = batch.shared(("spared", self.classifier, self.revision), dict)
        new = list({batch.texts[row] for row in rows} - known.keys())
        to_spare = self._to_spare(new)
        known.update({text: text in to_spare for text in new})
        spared = np.zeros(len(batch), dtype=bool)
        spared[rows] = [known[batch.texts[row]] for row in rows]
        toxicity = toxicity_release(revision=self.revision)
        quoting = quotes_abuse(batch.texts, spared.tolist(), self.threads, toxicity)
        added = {"unspared": scores.values, "quotes_abuse": quoting.astype(np.float64)}
        values = np.where(spared, SPARED_SCORE, scores.values)
        return replace(scores, values=values, attributes={**scores.attributes, **added})

    def _to_spare(self, texts: list[str]) -> set[str]:
        """The recalls among `texts`, less those that it cannot read or that cloak abuse."""
        classifier = load_classifier(self.classifier, self.threads, revision=self.revision)
        recall = classifier.probabilities(texts)[:, CLASSES.index("recall")]
        recalls = list(
            filter(is_all_english, compress(texts, recall >= classifier.thresholds["recall"]))
        )
        cloaks = abuses(recalls, self.threads, toxicity_release(revision=self.revision))
        return set(compress(recalls, ~cloaks))


def spare_recalls(
    moderator: Moderator,
    *,
    threads: int | None = None,
    classifier: str = "acts",
    revision: int = LATEST,
) -> SparingModerator:
    """Wrap `moderator`, keeping its name and threshold. `classifier` may be `acts:small`."""
    if moderator.threshold <= SPARED_SCORE:
        raise InputError(
            f"spare=recalls lowers a recall's score to {SPARED_SCORE}, which {moderator.name} "
            f"would still flag at its threshold of {moderator.threshold:g}. Raise the threshold."
        )
    releases = release_of(classifier, revision), toxicity_release(revision=revision)
    identity = {**moderator.identity, "spare": [each.fingerprint for each in releases]}
    inner = traits_of(moderator)
    description = f"{inner.description} It spares those who recount or call out abuse."
    return SparingModerator(
        moderator.name,
        moderator.threshold,
        identity,
        replace(inner, description=description, reads_text=True),
        moderator.columns,
        moderator,
        classifier,
        revision,
        threads,
    )
