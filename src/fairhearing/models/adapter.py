"""The file that a fine-tuned built-in model ships as: low-rank changes to a published encoder.

It is one safetensors file. Its metadata holds `Settings` as JSON, and its tensors are:

- `NAME.down` and `NAME.up`, whose product `up @ down` is added to the matrix NAME;
- `NAME.range`, the largest input seen in each channel of that matrix, for quantizing;
- `LAYER.kept`, which is 1 for each neuron of that layer that was not pruned, if any were;
- `NAME.shift`, which is added to that part's bias;
- `head.weight` and `head.bias`, from the pooled state to the logits.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from fairhearing.errors import ModelError
from fairhearing.models.hub import BASES, MINILM, MULTILINGUAL, ROBERTA, Base
from fairhearing.storage import check_format

FORMAT = 1

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Architecture:
    """What differs between the BERT-like encoders that an adapter can sit on."""

    prefix: str
    heads: int
    epsilon: float
    first_position: int


ARCHITECTURES = {
    MINILM.repository: Architecture("", heads=12, epsilon=1e-12, first_position=0),
    ROBERTA.repository: Architecture("roberta.", heads=12, epsilon=1e-5, first_position=2),
    MULTILINGUAL.repository: Architecture("", heads=12, epsilon=1e-12, first_position=0),
}
MATRICES = ("attend", "mix", "widen", "narrow")
_PUBLISHED_NAMES = {
    "attend": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "mix_norm": ("attention.output.LayerNorm",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
    "narrow_norm": ("output.LayerNorm",),
}


@dataclass(frozen=True)
class Settings:
    """Which encoder an adapter changes, how much of it runs, and what was measured on it."""

    base: str
    layers: int
    window: int
    labels: list[str]
    thresholds: dict[str, float] = field(default_factory=dict)
    measured: dict[str, Any] = field(default_factory=dict)
    #: The tokens of a long text's passages. Without it, the text is read in whole windows.
    passage: int | None = None
    #: Taken off the logits of a text of several passages, since each is a chance of a false alarm.
    caution: float = 0.0
    #: Whether disguised English words are respelt first.
    unmasks: bool = False
    #: The entries of its `Glossary`. A model that has one respells words in every language.
    glossary: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Adapter:
    """An adapter in memory. It reads the base's weights one at a time, to keep memory low."""

    settings: Settings
    tensors: dict[str, Floats]

    @classmethod
    def load(cls, path: Path) -> "Adapter":
        """Read an adapter's file."""
        settings = read_settings(path)
        with safe_open(path, "numpy") as file:
            names = file.keys()
            return cls(settings, {name: file.get_tensor(name).astype(np.float32) for name in names})

    def save(self, path: Path) -> None:
        """Write the file, with the low-rank factors in half precision."""
        tensors = {
            name: np.ascontiguousarray(
                tensor, np.float16 if name.endswith((".up", ".down")) else np.float32
            )
            for name, tensor in self.tensors.items()
        }
        settings = json.dumps({"format": FORMAT, **asdict(self.settings)})
        save_file(tensors, path, metadata={"fairhearing": settings})

    @property
    def base(self) -> Base:
        """The published encoder."""
        return BASES[self.settings.base]

    @property
    def architecture(self) -> Architecture:
        """The published encoder's shape."""
        return ARCHITECTURES[self.settings.base]

    def words(self) -> Floats:
        """The vector of each token, as [vocabulary x width]."""
        return self._changed("words", self._published("embeddings.word_embeddings.weight"))

    def positions(self) -> Floats:
        """The vector added at each place of a window, as [window x width]."""
        places = self._published("embeddings.position_embeddings.weight")
        first_segment = self._published("embeddings.token_type_embeddings.weight")[0]
        summed: Floats = places[self.architecture.first_position :] + first_segment
        return summed[: self.settings.window]

    def part(self, name: str) -> tuple[Floats, Floats]:
        """The weight and bias of `embedding_norm`, or of a layer's part such as `3.widen`."""
        layer, _, part = name.rpartition(".")
        if name == "embedding_norm":
            sources = ["embeddings.LayerNorm"]
        else:
            sources = [f"encoder.layer.{layer}.{source}" for source in _PUBLISHED_NAMES[part]]
        weight = np.concatenate([self._published(f"{source}.weight") for source in sources])
        bias = np.concatenate([self._published(f"{source}.bias") for source in sources])
        kept = self.tensors.get(f"{layer}.kept")
        if kept is not None and part == "widen":
            weight, bias = weight[kept > 0], bias[kept > 0]
        elif kept is not None and part == "narrow":
            weight = np.ascontiguousarray(weight[:, kept > 0])
        if f"{name}.shift" in self.tensors:
            bias += self.tensors[f"{name}.shift"]
        return self._changed(name, weight), bias

    def _published(self, name: str) -> Floats:
        with safe_open(self.base.file("model.safetensors"), "numpy") as file:
            tensor: Floats = file.get_tensor(self.architecture.prefix + name)
        return tensor

    def _changed(self, name: str, weight: Floats) -> Floats:
        if f"{name}.up" not in self.tensors:
            return weight
        # In double precision, so that no machine's order of summing shows in the rounded weights.
        down = self.tensors[f"{name}.down"].astype(np.float64)
        for start in range(0, len(weight), 2048):
            weight[start : start + 2048] += self.tensors[f"{name}.up"][start : start + 2048] @ down
        return weight


def read_settings(path: Path) -> Settings:
    """An adapter's settings, without its tensors."""
    try:
        with safe_open(path, "numpy") as file:
            stored = json.loads(file.metadata()["fairhearing"])
        check_format(stored.pop("format"), FORMAT, f"The model {path.name}")
        return Settings(**stored)
    except (SafetensorError, FileNotFoundError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise ModelError(
            f"The model file {path} is missing or damaged. Install fairhearing again."
        ) from error
