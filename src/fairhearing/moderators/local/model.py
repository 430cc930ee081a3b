"""The `model` kind: a folder that `fairhearing train` wrote."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairhearing.errors import InputError
from fairhearing.models import exported
from fairhearing.models.head_folder import read_head
from fairhearing.models.manifest import read_manifest
from fairhearing.models.runner import map_texts
from fairhearing.moderators.labels import harmful_labels
from fairhearing.moderators.local.heads import HeadModerator
from fairhearing.moderators.protocol import Batch, Moderator, Scores, Traits
from fairhearing.moderators.spec import Spec
from fairhearing.storage import as_path


def build(spec: Spec) -> Moderator:
    """model:FOLDER: a moderator that `fairhearing train` made from your own decisions."""
    spec.allow("label")
    folder = as_path(spec.require_argument("a trained model's folder", "model:ours"))
    if read_manifest(folder).get("kind") == exported.KIND:
        return FinetunedModerator(spec, exported.ExportedModel(folder))
    if "label" in spec.options:
        raise InputError(f"The model in {folder} gives one score, so it takes no label=.")
    head, manifest = read_head(folder)
    threshold = spec.threshold(manifest["threshold"])
    return HeadModerator("model", spec.name, threshold, head, spec.threads)


class FinetunedModerator:
    """Scores with the probability of the harmful classes, in the window where it is highest."""

    columns: tuple[str, ...] = ()
    identity: Mapping[str, Any]

    def __init__(self, spec: Spec, model: exported.ExportedModel) -> None:
        self.name = spec.name
        self.threshold = spec.threshold()
        self._model = model
        self._harmful = harmful_labels(spec, model.labels, exclusive=True)
        self._threads = spec.threads
        labels = [model.labels[index] for index in self._harmful]
        self.identity = {"kind": "model", "model": model.fingerprint, "labels": labels}
        self.traits = Traits("An encoder fine-tuned on your own labels.")

    def score(self, batch: Batch) -> Scores:
        """Score each comment; `attributes` has every class's probability in that window."""
        windows = map_texts(self._model.probabilities, batch.texts, self._threads)
        worst = [each[each[:, self._harmful].sum(axis=1).argmax()] for each in windows]
        table = np.array(worst).reshape(len(batch), len(self._model.labels))
        attributes = dict(zip(self._model.labels, table.T, strict=True))
        return Scores(table[:, self._harmful].sum(axis=1), attributes=attributes)
