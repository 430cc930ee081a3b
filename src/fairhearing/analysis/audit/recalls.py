"""Which of a community's own likely recalls each moderator removes, and which acts it passes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.audit.examples import Example, examples
from fairhearing.analysis.audit.verdicts import FLAGGED, MISSING, PASSED, verdicts
from fairhearing.errors import InputError, option
from fairhearing.results import UNLISTED
from fairhearing.runs import Run
from fairhearing.speech import CLASSES, SpeechClassifier
from fairhearing.tables import write_table

_STEP = 250
_EXAMPLES = 6
_READING = "derived/speech.parquet"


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


def rows_read_as(run: Run, label: str) -> NDArray[np.int64]:
    """The rows of the last audit's sample to which its model gave this label."""
    if not (run.folder / _READING).exists():
        raise InputError(
            f"No model has read the comments of {run.folder} for acts and recalls. "
            f"Audit them again, without {option('recalls', False)}."
        )
    return (
        pl.read_parquet((run.folder / _READING).read_bytes()).filter(speech=label)["row"].to_numpy()
    )


def hear(
    run: Run, sample: pl.DataFrame, classifier: SpeechClassifier, seed: int
) -> tuple[Speech, dict[str, list[Estimate]]]:
    """Label a sample. Also returns, for `act` and `recall`, the share each moderator flagged."""
    texts, scores = sample["text"], sample["scores"].to_numpy()
    identity = {"speech": classifier.fingerprint, "sample": len(texts), "seed": seed}
    chances = run.remember(identity, lambda: _classify(texts, classifier))
    labels = np.array(classifier.verdicts(chances.to_numpy()))
    write_table(sample.select("row", speech=labels), run.folder / _READING)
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
