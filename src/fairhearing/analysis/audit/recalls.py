"""Which of a community's own likely recalls each moderator removes, and which acts it passes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.audit.examples import Example, examples
from fairhearing.analysis.audit.verdicts import FLAGGED, MISSING, PASSED, ScoreTable, verdicts
from fairhearing.results import UNLISTED
from fairhearing.runs import Run
from fairhearing.speech import CLASSES, SpeechClassifier

_STEP = 250
_EXAMPLES = 6


@dataclass(frozen=True)
class Speech:
    """What a model made of a seeded sample of the comments. Its labels are estimates."""

    model: str
    #: The model's own error rates, from its card.
    measured: Mapping[str, Any]
    sampled: int
    recalls: Estimate
    acts: Estimate
    silenced: list[Example] = field(metadata=UNLISTED, repr=False)
    missed: list[Example] = field(metadata=UNLISTED, repr=False)


def hear(
    run: Run, texts: pl.Series, scores: ScoreTable, classifier: SpeechClassifier, seed: int
) -> tuple[Speech, dict[str, list[Estimate]]]:
    """Label a sample. Also returns, for `act` and `recall`, the share each moderator flagged."""
    identity = {"speech": classifier.fingerprint, "sample": len(texts), "seed": seed}
    chances = run.remember(identity, lambda: _classify(texts, classifier))
    labels = np.array(classifier.verdicts(chances.to_numpy()))
    codes = verdicts(scores, run.thresholds)

    def surest(label: str, verdict: int) -> list[Example]:
        """The likeliest comments of a label to which some moderator gave this verdict."""
        rows = np.flatnonzero((labels == label) & (codes == verdict).any(axis=1))
        rows = rows[np.argsort(-chances[label].to_numpy()[rows], kind="stable")]
        return examples(texts.gather(rows), scores[rows], run.thresholds, _EXAMPLES)

    def flagged(label: str) -> list[Estimate]:
        none = Estimate.undefined(f"it scored no likely {label} in the sample")
        return [
            proportion(int((own == FLAGGED).sum()), judged)
            if (judged := int((own != MISSING).sum()))
            else none
            for own in codes[labels == label].T
        ]

    speech = Speech(
        classifier.name,
        classifier.measured,
        len(texts),
        recalls=proportion(int((labels == "recall").sum()), len(texts)),
        acts=proportion(int((labels == "act").sum()), len(texts)),
        silenced=surest("recall", FLAGGED),
        missed=surest("act", PASSED),
    )
    return speech, {label: flagged(label) for label in ("act", "recall")}


def _classify(texts: pl.Series, classifier: SpeechClassifier) -> pl.DataFrame:
    parts = []
    with progress.track("Telling acts from recalls", len(texts)) as advance:
        for start in range(0, len(texts), _STEP):
            parts.append(classifier.probabilities(texts.slice(start, _STEP).to_list()))
            advance(len(parts[-1]))
    return pl.DataFrame(np.concatenate(parts), schema=list(CLASSES), orient="row")
