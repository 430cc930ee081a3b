"""The built-in fine-tuned models: each is merged with its base on first use, then cached."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock

from fairhearing.errors import ModelError, require_extra
from fairhearing.models.adapter import Adapter, read_settings
from fairhearing.models.glossary import Glossary
from fairhearing.models.hub import BASES, cache_folder, file_hash
from fairhearing.models.releases import Release, fingerprint
from fairhearing.models.respelling import respelt
from fairhearing.models.runner import Floats, Runner
from fairhearing.models.unmasking import unmasked
from fairhearing.models.windows import tidy

if TYPE_CHECKING:
    from onnx import ModelProto

    from fairhearing.models.network import Network

logger = logging.getLogger(__name__)
_loading = Lock()


class TunedModel:
    """An adapter's model, ready to run. Safe to share between threads."""

    def __init__(self, adapter_file: Path) -> None:
        self._file = adapter_file
        self.settings = read_settings(adapter_file)
        self.labels = self.settings.labels
        self.fingerprint = fingerprint(adapter_file)
        tokenizer = BASES[self.settings.base].file("tokenizer.json")
        self._runner = Runner(
            cached_graph(adapter_file), tokenizer, self.settings.window, self.settings.passage
        )
        self.windows = self._runner.windows
        self.glossary = Glossary(self.settings.glossary)

    def plain(self, text: str) -> str:
        """A text as this model reads it."""
        return self.glossary.glossed(self.spelt(text))

    def spelt(self, text: str) -> str:
        """A text with its disguises undone, and as yet no glosses."""
        if self.settings.glossary:
            return respelt(text)
        return unmasked(text) if self.settings.unmasks else tidy(text)

    def logits(self, text: str) -> Floats:
        """One text's calibrated logits, as [windows x labels]."""
        logits = self._runner.logits(self.plain(text))
        return logits - np.float32(self.settings.caution) if len(logits) > 1 else logits

    def network(self) -> "Network":
        """The same model in PyTorch, before rounding to int8, for taking gradients."""
        require_extra("torch", "Taking a model's gradients")
        from fairhearing.models.network import Network

        return Network(Adapter.load(self._file))


def load_tuned(release: Release) -> TunedModel:
    """A release's model, loaded once a process."""
    with _loading:
        return _load_once(release.file)


_load_once = cache(TunedModel)


def cached_graph(adapter_file: Path) -> Path:
    """The adapter's merged graph."""

    def merged() -> "ModelProto":
        from fairhearing.models.graph import build_graph

        return build_graph(Adapter.load(adapter_file))

    return graph_file(adapter_file.stem, fingerprint(adapter_file), merged)


def graph_file(name: str, version: str, build: Callable[[], "ModelProto"]) -> Path:
    """A model's graph, built unless the cache holds a sound one.

    A graph's name ends in its own hash, so one that was damaged is noticed and built again.
    """
    stem = f"{name}-{version}"
    try:
        folder = cache_folder()
        if graph := _sound_graph(folder, stem):
            return graph
        with FileLock(folder / f"{stem}.lock"):
            return _sound_graph(folder, stem) or _build(name, build, folder, stem)
    except OSError as error:
        raise ModelError(
            f"Could not prepare the model {name}: {error}. Free some space, or set "
            "HF_HOME to a folder that you can write to."
        ) from error


def _sound_graph(folder: Path, stem: str) -> Path | None:
    sound = (path for path in folder.glob(f"{stem}-*.onnx") if path == _named(path, stem))
    return next(sound, None)


def _named(graph: Path, stem: str) -> Path:
    return graph.with_name(f"{stem}-{file_hash(graph)[:16]}.onnx")


def _build(name: str, build: Callable[[], "ModelProto"], folder: Path, stem: str) -> Path:
    logger.info("Preparing the model %s for this machine, once.", name)
    partial = folder / f"{stem}.partial"
    try:
        partial.write_bytes(build().SerializeToString())
        return partial.replace(_named(partial, stem))
    finally:
        partial.unlink(missing_ok=True)
