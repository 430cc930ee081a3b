"""How many of each moderator's flags fall on recalls: people telling of what was done to them."""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.choose.pool import Pool
from fairhearing.analysis.choose.standings import scaled
from fairhearing.runs import Run
from fairhearing.speech import load_classifier

_FLAGS_READ = 300


def recalls_flagged(
    run: Run, pool: Pool, thresholds: Sequence[float], threads: int | None
) -> list[Estimate]:
    """For each moderator, the share of all comments that are likely recalls and that it flags."""
    classifier = load_classifier("acts:small", threads)
    flags = pool.ranking.scores >= np.array(thresholds)
    # The pool is in random order, so its first flags are a sample, and moderators share many.
    samples = [np.flatnonzero(own)[:_FLAGS_READ] for own in flags.T]
    read = np.unique(np.concatenate(samples))
    texts = pool.rows["text"].gather(read).to_list()

    def classify() -> pl.DataFrame:
        with progress.track("Telling acts from recalls", len(texts)) as advance:
            verdicts = classifier.verdicts(classifier.probabilities(texts))
            advance(len(texts))
        return pl.DataFrame({"recall": [verdict == "recall" for verdict in verdicts]})

    is_recall = np.zeros(len(flags), dtype=bool)
    if texts:
        digest = hashlib.sha256(pool.keys[read].tobytes()).hexdigest()
        identity = {"speech": classifier.fingerprint, "flags": digest}
        is_recall[read] = run.remember(identity, classify)["recall"].to_numpy()
    return [
        scaled(proportion(int(is_recall[sample].sum()), len(sample)), float(own.mean()))
        for sample, own in zip(samples, flags.T, strict=True)
    ]
