"""The classifier of acts, recalls and neither."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import InputError, option
from fairhearing.models.exported import ExportedModel
from fairhearing.models.releases import release_of
from fairhearing.models.runner import map_texts, softmax
from fairhearing.models.tuned import TunedModel, load_tuned
from fairhearing.storage import as_path

CLASSES = ("act", "recall", "neither")
BUILT_IN = ("acts", "acts:small")

_NEITHER = CLASSES.index("neither")


@dataclass(frozen=True)
class SpeechClassifier:
    """Gives each text a probability for each of `classes`. Safe to share between threads."""

    name: str
    classes: tuple[str, ...]
    #: The probability from which a moderator flags an `act`, and from which it spares a `recall`.
    thresholds: Mapping[str, float]
    #: The figures of the model's card, such as `macro_f1`, and `on`, the data they come from.
    measured: Mapping[str, Any]
    model: TunedModel | ExportedModel = field(repr=False)
    _threads: int | None = None

    @property
    def fingerprint(self) -> str:
        """A name that changes whenever the probabilities would."""
        return self.model.fingerprint

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """The probabilities as [texts x classes]; no text's depend on another's."""
        rows = map_texts(self._of_text, texts, self._threads)
        return np.array(rows, dtype=np.float64).reshape(len(texts), len(self.classes))

    def verdicts(self, probabilities: NDArray[np.float64]) -> list[str]:
        """The likeliest class of each row of `probabilities`."""
        return [self.classes[index] for index in probabilities.argmax(axis=1)]

    def _of_text(self, text: str) -> NDArray[np.float64]:
        own = softmax(self.model.logits(text))
        windows = np.zeros((len(own), len(self.classes)))
        windows[:, [self.classes.index(label) for label in self.model.labels]] = own
        if self.classes == CLASSES and "neither" in self.model.labels:
            return telling_window(windows)
        return np.asarray(windows.mean(axis=0))


def telling_window(windows: NDArray[np.float64]) -> NDArray[np.float64]:
    """The window that speaks for a long text: harmless filler must not outvote one remark."""
    telling: NDArray[np.float64] = windows[windows[:, _NEITHER].argmin()]
    return telling


def load_classifier(
    name: str | os.PathLike[str] = "acts",
    threads: int | None = None,
    *,
    any_labels: bool = False,
    revision: int | None = None,
) -> SpeechClassifier:
    """Load `acts`, `acts:small`, or the folder of a fine-tuned classifier.

    A folder's labels must be among `CLASSES`, unless `any_labels` allows others. `revision` picks
    earlier weights of a built-in model.
    """
    if isinstance(name, str) and (built_in := name.strip().lower()) in BUILT_IN:
        tuned = load_tuned(release_of(built_in, revision))
        settings = tuned.settings
        return SpeechClassifier(
            built_in, CLASSES, settings.thresholds, settings.measured, tuned, threads
        )
    folder = as_path(name)
    if not folder.is_dir():
        raise InputError(
            f"There is no classifier {str(name)!r}. Name acts, acts:small, or a folder that "
            f"`fairhearing train` wrote with {option('finetune', True)}."
        )
    model = ExportedModel(folder)
    of_speech = set(model.labels) <= set(CLASSES)
    if not (of_speech or any_labels):
        raise InputError(
            f"The model in {folder} gives the labels {', '.join(model.labels)}, so it cannot tell "
            f"acts from recalls. Train it on the labels {', '.join(CLASSES)}."
        )
    classes = CLASSES if of_speech else tuple(model.labels)
    thresholds = {"act": 0.5, "recall": 0.5}
    return SpeechClassifier(str(folder), classes, thresholds, model.measured, model, threads)
