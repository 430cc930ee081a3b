"""Which of a community's own likely recalls each moderator removes, and which acts it passes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.agreement import Estimate
from fairhearing.agreement.shares import Grouping
from fairhearing.analysis.audit.examples import Example, examples, first_distinct
from fairhearing.analysis.audit.verdicts import FLAGGED, MISSING, PASSED, verdicts
from fairhearing.errors import InputError, option
from fairhearing.moderators.identities import rests_on
from fairhearing.results import UNLISTED
from fairhearing.runs import Run
from fairhearing.speech import CLASSES, SpeechClassifier
from fairhearing.tables import write_table
from fairhearing.text.languages import ENGLISH, languages_of

_STEP = 250
_EXAMPLES = 6
_READING = "derived/speech.parquet"


@dataclass(frozen=True)
class Speech:
    """What a model made of a seeded sample of the comments. Its labels are estimates."""

    model: str
    revision: str
    #: The model's own error rates, from its card.
    measured: Mapping[str, Any]
    sampled: int
    recalls: Estimate
    acts: Estimate
    #: How many likely acts and recalls the sample holds.
    found: Mapping[str, int]
    #: The moderators that rest on this very model, and so get no figure from it.
    ungraded: list[str]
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
    run: Run, sample: pl.DataFrame, grouping: Grouping, classifier: SpeechClassifier, seed: int
) -> tuple[Speech, dict[str, list[Estimate]]]:
    """Label a sample. Also returns, for `act` and `recall`, the share each moderator flagged."""
    texts = sample["text"]
    identity = {"speech": classifier.fingerprint, "sample": len(texts), "seed": seed}
    chances = run.remember(identity, lambda: _classify(texts, classifier))
    labels = np.array(classifier.verdicts(chances.to_numpy()), dtype=object)
    # The model reads English, and what it finds in another language is noise.
    found = np.flatnonzero(labels != "neither")
    foreign = [each not in (ENGLISH, None) for each in languages_of(texts.gather(found))]
    labels[found[foreign]] = "neither"
    write_table(sample.select("row", speech=pl.Series(labels.tolist())), run.folder / _READING)

    codes = verdicts(sample["scores"].to_numpy(), run.thresholds)
    graded = [not rests_on(each.identity, classifier.fingerprint) for each in run.moderators]

    def surest(label: str, verdict: int) -> list[Example]:
        """The likeliest comments of a label to which some moderator gave this verdict."""
        rows = np.flatnonzero((labels == label) & (codes[:, graded] == verdict).any(axis=1))
        rows = rows[np.argsort(-chances[label].to_numpy()[rows], kind="stable")]
        return examples(first_distinct(sample[rows], _EXAMPLES), run.thresholds)

    def flagged(label: str) -> list[Estimate]:
        shares = (
            grouping.share(own == FLAGGED, (own != MISSING) & (labels == label)) for own in codes.T
        )
        return [
            share.estimate(f"it scored no likely {label} in the sample")
            if is_graded
            else Estimate.undefined(f"it rests on {classifier.name}, which cannot grade itself")
            for share, is_graded in zip(shares, graded, strict=True)
        ]

    everyone = np.ones(len(texts), np.bool_)
    speech = Speech(
        classifier.name,
        classifier.fingerprint,
        classifier.measured,
        len(texts),
        recalls=grouping.share(labels == "recall", everyone).estimate(),
        acts=grouping.share(labels == "act", everyone).estimate(),
        found={label: int((labels == label).sum()) for label in ("act", "recall")},
        ungraded=[
            name for name, is_graded in zip(run.thresholds, graded, strict=True) if not is_graded
        ],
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
