"""The files of a Hugging Face model, in a folder or on the hub."""

import json
from pathlib import Path, PureWindowsPath
from typing import Any

from fairhearing.errors import InputError, ModelError, option
from fairhearing.models.hub import hub_file, optional_hub_file
from fairhearing.storage import as_path

_LONGEST_WINDOW = 512


class ModelFiles:
    """A model by its name on the hub, or by its folder."""

    def __init__(self, source: str, revision: str | None) -> None:
        self.source, self.revision = source, revision
        path = as_path(source)
        self.folder = path if path.is_dir() else None
        is_path = source[0] in "./~\\" or PureWindowsPath(source).drive or source.count("/") > 1
        if self.folder is None and is_path:
            raise InputError(f"The folder {source} does not exist. Check the model's path.")
        if self.folder is None:
            # Tells a wrong name from no network, and learns the revision's latest commit.
            hub_file(source, "config.json", revision)
        if not self.find("config.json"):
            raise InputError(
                f"{source} has no config.json, so it is not a Hugging Face model. A folder from "
                "`fairhearing train` is used as model:FOLDER."
            )
        self.config = self._json("config.json")

    def find(self, name: str) -> Path | None:
        """One of the model's files, downloaded if need be; None if it has no such file."""
        if self.folder:
            return path if (path := self.folder / name).is_file() else None
        return optional_hub_file(self.source, name, self.revision)

    def require(self, name: str) -> Path:
        """A file without which the model cannot run."""
        if path := self.find(name):
            return path
        raise ModelError(f"{self.source} lacks the file {name}. Check that the model is whole.")

    def shards(self, index: str) -> list[str]:
        """The files over which an index spreads the weights."""
        return sorted(set(self._json(index).get("weight_map", {}).values()))

    def labels(self) -> list[str]:
        """The names of the model's outputs, in order."""
        built_as = self.config.get("architectures") or ["SequenceClassification"]
        if not any("SequenceClassification" in name for name in built_as):
            raise InputError(
                f"{self.source} is a {built_as[0]}, not a text classifier. `train` with "
                f"{option('finetune')} makes one of an encoder; chat: asks a language model."
            )
        if named := self.config.get("id2label"):
            return [str(named[place]) for place in sorted(named, key=int)]
        return [f"LABEL_{place}" for place in range(self.config.get("num_labels", 2))]

    def window(self) -> int:
        """The most tokens that the model reads at once."""
        positions = self.config.get("max_position_embeddings", _LONGEST_WINDOW)
        if any(family in self.config.get("model_type", "") for family in ("roberta", "camembert")):
            positions -= 2  # These declare two positions that they cannot use.
        declared = self._json("tokenizer_config.json").get("model_max_length") or _LONGEST_WINDOW
        return int(min(positions, declared, _LONGEST_WINDOW))

    def _json(self, name: str) -> dict[str, Any]:
        path = self.find(name)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (ValueError, TypeError):
            raise ModelError(f"The model file {path} is damaged. Download it again.") from None
