"""The folder that fine-tuning writes, opened and run without PyTorch."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import InputError, option
from fairhearing.models.hub import file_hash
from fairhearing.models.manifest import MANIFEST, damaged_file, read_manifest
from fairhearing.models.runner import Floats, Runner, softmax
from fairhearing.storage import check_format

FORMAT = 1
KIND = "finetuned"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"


class ExportedModel:
    """A user's fine-tuned classifier. `measured` holds its figures on its held-out part."""

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        check_format(manifest.get("format"), FORMAT, f"The model in {folder}")
        if manifest.get("kind") != KIND:
            raise InputError(
                f"The model in {folder} was trained without {option('finetune', True)}, so it "
                f"gives one score and no classes. Use it as a moderator: -m model:{folder}"
            )
        try:
            self.labels: list[str] = list(manifest["labels"])
            self.measured = dict(manifest["measured"])
            window = int(manifest["window"])
            damaged = [n for n in (GRAPH, TOKENIZER) if _hash(folder / n) != manifest["hashes"][n]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise damaged_file(folder / MANIFEST) from error
        if damaged:
            raise damaged_file(folder / damaged[0])
        self.fingerprint = file_hash(folder / MANIFEST)[:16]
        self._runner = Runner(folder / GRAPH, folder / TOKENIZER, window)
        self.windows = self._runner.windows

    def logits(self, text: str) -> Floats:
        """One text's logits, as [windows x labels]."""
        return self._runner.logits(text)

    def probabilities(self, text: str) -> NDArray[np.float64]:
        """One text's probabilities, as [windows x labels]."""
        return softmax(self.logits(text))


def _hash(path: Path) -> str | None:
    return file_hash(path) if path.is_file() else None
