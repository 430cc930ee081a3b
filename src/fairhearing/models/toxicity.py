"""The built-in toxicity models: Perspective's six main attributes from one pass."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairhearing.models.releases import RELEASES, Release, release_of

ATTRIBUTES = ("toxicity", "severe_toxicity", "identity_attack", "insult", "profanity", "threat")

_FAMILY = "toxicity:"
#: What the option `model` may name.
SIZES = tuple(
    dict.fromkeys(
        each.model.removeprefix(_FAMILY) for each in RELEASES if each.model.startswith(_FAMILY)
    )
)


def toxicity_release(size: str | None = None, revision: int | None = None) -> Release:
    """The weights of one of `SIZES`; by default, the newest of `small`."""
    return release_of(_FAMILY + (size or "small"), revision)


def size_of(release: Release) -> str | None:
    """Which of `SIZES` a release is, or None if it is no toxicity model."""
    return release.model.removeprefix(_FAMILY) if release.model.startswith(_FAMILY) else None


def attribute_scores(
    texts: Sequence[str], threads: int | None = None, release: Release | None = None
) -> NDArray[np.float64]:
    """Scores from 0 to 1, as [texts x ATTRIBUTES]. A long text has those of its worst windows."""
    logits = np.asarray(_logits(texts, threads, release or toxicity_release()), np.float64)
    return np.asarray(1 / (1 + np.exp(-logits.reshape(len(texts), len(ATTRIBUTES)))))


def _logits(texts: Sequence[str], threads: int | None, release: Release) -> ArrayLike:
    # Imported late: each kind of model needs a heavy library that the other does not.
    if not release.is_adapter:
        from fairhearing.models.ngrams import load_ngrams

        return load_ngrams(release.file).logits(texts, threads)
    from fairhearing.models.runner import map_texts
    from fairhearing.models.tuned import load_tuned

    model = load_tuned(release)
    return map_texts(lambda text: model.logits(text).max(axis=0), texts, threads)
