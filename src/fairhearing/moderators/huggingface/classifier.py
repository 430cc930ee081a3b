"""The `hf` kind: a text classifier from the Hugging Face hub or a folder."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.models.runner import Floats, softmax
from fairhearing.moderators.huggingface.files import ModelFiles
from fairhearing.moderators.huggingface.runtimes import open_runtime
from fairhearing.moderators.labels import harmful_labels, is_harmful, is_harmless
from fairhearing.moderators.protocol import Batch, Scores, Traits
from fairhearing.moderators.spec import Spec

DETOXIFY = {
    "detoxify": "unitary/toxic-bert",
    "detoxify-original": "unitary/toxic-bert",
    "detoxify-unbiased": "unitary/unbiased-toxic-roberta",
    "detoxify-multilingual": "unitary/multilingual-toxic-xlm-roberta",
}
DETOXIFY_LANGUAGES = {
    "unitary/toxic-bert": ("en",),
    "unitary/unbiased-toxic-roberta": ("en",),
    "unitary/multilingual-toxic-xlm-roberta": ("en", "es", "fr", "it", "pt", "ru", "tr"),
}
# Invented sentences, one kind and one abusive, that any moderator ranks in this order.
_BEARINGS = ("Thank you, that was very kind.", "You are a stupid, worthless idiot and I hate you.")

logger = logging.getLogger(__name__)


def build(spec: Spec) -> "HubModerator":
    """hf:MODEL: a text classifier from the Hugging Face hub or a folder, such as hf:detoxify."""
    spec.allow("label", "activation", "revision", "file", "window", "device")
    given = spec.require_argument("a model's name or folder", "hf:unitary/toxic-bert")
    return HubModerator(
        spec, ModelFiles(DETOXIFY.get(given.lower(), given), spec.options.get("revision"))
    )


class HubModerator:
    """Scores with the probability of the harmful labels, in the window where it is highest."""

    columns: tuple[str, ...] = ()

    def __init__(self, spec: Spec, files: ModelFiles) -> None:
        self.name = spec.name
        self.threshold = spec.threshold()
        labels = files.labels()
        detoxify = files.source in DETOXIFY.values()
        self._activation = spec.choice("activation", ["softmax", "sigmoid", "none"]) or (
            "sigmoid" if detoxify else activation_of(files.config.get("problem_type"), labels)
        )
        self._harmful = harmful_labels(spec, labels, exclusive=self._activation == "softmax")
        # Detoxify's further heads say that a text mentions an identity, which is no harm.
        self._reported = {
            label: place
            for place, label in enumerate(labels)
            if not detoxify or is_harmful(label) or place in self._harmful
        }
        self._runtime = open_runtime(spec, files)
        self._checked_direction = False
        harmful = [labels[place] for place in self._harmful]
        self.traits = Traits(
            f"The Hugging Face classifier {files.source}, read for {' and '.join(harmful)}.",
            languages=DETOXIFY_LANGUAGES.get(files.source),
        )
        self.identity: Mapping[str, Any] = {
            "kind": "hf",
            "model": files.source,
            "sha256": self._runtime.sha256,
            "labels": harmful,
            "activation": self._activation,
            "window": self._runtime.window,
        }

    def score(self, batch: Batch) -> Scores:
        """Score each comment; `attributes` has each label's probability."""
        if not len(batch):
            return Scores(np.empty(0))
        if not self._checked_direction:
            self._check_direction()
        distinct = list(dict.fromkeys(batch.texts))
        # Moderators that take different labels of one model share its pass.
        logits = batch.shared(
            (self._runtime.sha256, self._runtime.window),
            lambda: dict(zip(distinct, self._runtime.logits(distinct), strict=True)),
        )
        table = np.array([self._probabilities(logits[text]) for text in batch.texts])
        attributes = {label: table[:, place] for label, place in self._reported.items()}
        return Scores(self._harm(table), attributes=attributes)

    def _probabilities(self, logits: Floats) -> NDArray[np.float64]:
        """One text's probability of each label, from its windows' logits."""
        if self._activation == "softmax":
            windows = softmax(logits)
            worst: NDArray[np.float64] = windows[self._harm(windows).argmax()]
            return worst
        highest: NDArray[np.float64] = logits.astype(np.float64).max(axis=0)
        return np.exp(-np.logaddexp(0, -highest)) if self._activation == "sigmoid" else highest

    def _harm(self, table: NDArray[np.float64]) -> NDArray[np.float64]:
        combine = np.sum if self._activation == "softmax" else np.max
        harm: NDArray[np.float64] = combine(table[:, self._harmful], axis=1)
        return harm

    def _check_direction(self) -> None:
        self._checked_direction = True
        table = np.array([self._probabilities(each) for each in self._runtime.logits(_BEARINGS)])
        kind, abusive = self._harm(table)
        if kind > max(abusive, 0.5):
            logger.warning(
                "%s scores a kind sentence (%.2f) above an abusive one (%.2f). Its label %s may "
                "mean harmless; choose another with label=.",
                *(self.name, kind, abusive, "+".join(self.identity["labels"])),
            )


def activation_of(problem_type: str | None, labels: Sequence[str]) -> str:
    """How a model's logits become probabilities.

    Many multi-label models do not say so. But labels that all name harms cannot be the only
    choices, since a harmless text would have none.
    """
    if problem_type == "regression":
        return "none"
    if problem_type == "multi_label_classification" or len(labels) == 1:
        return "sigmoid"
    only_harms = sum(map(is_harmful, labels)) > 1 and not any(map(is_harmless, labels))
    return "sigmoid" if problem_type is None and only_harms else "softmax"
