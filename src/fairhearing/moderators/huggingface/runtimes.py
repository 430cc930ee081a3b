"""Running a Hugging Face classifier: on ONNX Runtime where it has a graph, else on PyTorch."""

import hashlib
import logging
import posixpath
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from fairhearing.errors import InputError, ModelError, require_extra
from fairhearing.models.hub import file_hash
from fairhearing.models.runner import Floats, Runner, map_texts
from fairhearing.models.windows import Windows
from fairhearing.moderators.huggingface.files import ModelFiles
from fairhearing.moderators.spec import Spec

# Full precision first: a quantised graph shifts the scores.
_GRAPHS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
#: What Transformers may read, besides the weights.
_SETTINGS = (
    *("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "tokenizer.model"),
    *("spiece.model", "spm.model", "sentencepiece.bpe.model"),
)
_TOKENS_A_BATCH = 4096
#: A text too long for the model is read in windows of this size, in which one insult still counts.
NARROW_WINDOW = 128

logger = logging.getLogger(__name__)


def open_runtime(spec: Spec, files: ModelFiles) -> "OnnxRuntime | TorchRuntime":
    """The runtime for a model. `device=` asks for PyTorch, and `file=` for one ONNX graph."""
    window = min(spec.count("window", files.window(), least=16), files.window())
    if "file" in spec.options:
        if not (files.find(spec.options["file"]) and files.find("tokenizer.json")):
            raise InputError(f"{files.source} lacks {spec.options['file']} or tokenizer.json.")
        return OnnxRuntime(files, spec.options["file"], window, spec.threads)
    if "device" not in spec.options and files.find("tokenizer.json"):
        for name in filter(files.find, _GRAPHS):
            if "quantized" in name:
                logger.info("%s runs as %s: no full-precision graph was found.", files.source, name)
            return OnnxRuntime(files, name, window, spec.threads)
    return TorchRuntime(files, window, spec.options.get("device"), spec.threads)


def _fingerprint(files: ModelFiles, names: Iterable[str]) -> str:
    """A hash of all the files that decide a model's logits."""
    hashes = " ".join(file_hash(files.require(name)) for name in names)
    return hashlib.sha256(hashes.encode()).hexdigest()


def _external_weights(files: ModelFiles, graph: str) -> list[str]:
    """The files beside an ONNX graph that hold its weights, as one above 2 GB must have."""
    import onnx

    path = files.require(graph)
    try:
        parsed = onnx.load(path, format="protobuf", load_external_data=False).graph
    except Exception:  # Protobuf's, which is no dependency of ours.
        raise ModelError(f"The model file {path} is damaged. Download it again.") from None
    constants = (attribute.t for node in parsed.node for attribute in node.attribute)
    entries = (
        each for tensor in (*parsed.initializer, *constants) for each in tensor.external_data
    )
    locations = {entry.value for entry in entries if entry.key == "location"}
    return sorted(posixpath.join(posixpath.dirname(graph), name) for name in locations)


class _Cutter:
    """Gives a text whole where the model can read it so, else in narrow windows."""

    def __init__(self, tokenizer: Path, window: int) -> None:
        self._whole = Windows(tokenizer, window)
        self._narrow = Windows(tokenizer, min(window, NARROW_WINDOW))

    def __call__(self, text: str) -> list[list[int]]:
        windows = self._whole(text)
        return windows if len(windows) == 1 else self._narrow(text)


class OnnxRuntime:
    """One window a call, over threads."""

    def __init__(self, files: ModelFiles, graph: str, window: int, threads: int | None) -> None:
        self.sha256 = _fingerprint(
            files, [graph, *_external_weights(files, graph), "tokenizer.json"]
        )
        self.window = window
        self._files = files.require(graph), files.require("tokenizer.json")
        self._threads = threads

    def logits(self, texts: Sequence[str]) -> list[Floats]:
        """Each text's logits, as [windows x labels]."""
        runner, cut = self._loaded
        return map_texts(
            lambda text: np.stack([runner.run(ids) for ids in cut(text)]), texts, self._threads
        )

    @cached_property
    def _loaded(self) -> tuple[Runner, _Cutter]:
        return Runner(*self._files, self.window), _Cutter(self._files[1], self.window)


class TorchRuntime:
    """Windows sorted by length and batched, in full precision, on a GPU if there is one."""

    def __init__(self, files: ModelFiles, window: int, device: str | None, threads: int | None):
        require_extra("torch", f"{files.source} is not served as ONNX, so it")
        weights = [_WEIGHTS] if files.find(_WEIGHTS) else files.shards(_SHARD_INDEX)
        if not weights:
            raise ModelError(
                f"{files.source} has neither an ONNX file nor safetensors weights, and pickled "
                "weights are never loaded, since they can run code. Name a revision that has "
                "safetensors with revision=, or convert a copy that you trust and name its folder."
            )
        self.sha256 = _fingerprint(files, [*weights, *filter(files.find, _SETTINGS)])
        self.window = window
        self._files, self._device, self._threads = files, device, threads
        self._lock = Lock()

    def logits(self, texts: Sequence[str]) -> list[Floats]:
        """Each text's logits, as [windows x labels]."""
        with self._lock:
            model, cut = self._loaded
        by_text = [cut(text) for text in texts]
        windows = [ids for own in by_text for ids in own]
        logits = np.empty((len(windows), model.config.num_labels), np.float32)
        waiting = sorted(range(len(windows)), key=lambda place: len(windows[place]))
        while waiting:
            size = max(_TOKENS_A_BATCH // len(windows[waiting[-1]]), 1)
            batch = waiting[-size:]
            del waiting[-size:]
            logits[batch] = _run_padded(model, [windows[place] for place in batch])
        bounds = accumulate(map(len, by_text), initial=0)
        return [logits[start:end] for start, end in pairwise(bounds)]

    @cached_property
    def _loaded(self) -> tuple[Any, _Cutter]:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if self._threads:
            torch.set_num_threads(self._threads)
        source = self._files.folder or self._files.source
        options = {"revision": self._files.revision or "main", "trust_remote_code": False}
        device = self._device or torch.accelerator.current_accelerator(check_available=True)
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                source,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **options,
            )
            model = model.to(device or "cpu").eval()
        except Exception as error:  # Transformers and PyTorch raise errors of many sorts.
            said = str(error).strip().partition("\n")[0]
            raise ModelError(f"{source} could not be loaded: {said}") from error
        if loading["missing_keys"]:
            raise ModelError(
                f"{source} lacks the weights {min(loading['missing_keys'])}, so its scores would "
                "be random. Name a model that was trained as a classifier."
            )
        with tempfile.TemporaryDirectory() as folder:
            tokenizer.backend_tokenizer.save(str(saved := Path(folder, "tokenizer.json")))
            return model, _Cutter(saved, self.window)


def _run_padded(model: Any, windows: Sequence[list[int]]) -> Floats:
    import torch

    padding = model.config.pad_token_id
    if padding is None and len(windows) > 1:
        return np.concatenate([_run_padded(model, [ids]) for ids in windows])
    longest = max(map(len, windows))
    ids = [[*each, *[padding] * (longest - len(each))] for each in windows]
    mask = [[1] * len(each) + [0] * (longest - len(each)) for each in windows]
    with torch.inference_mode():
        output = model(
            input_ids=torch.tensor(ids, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
        )
    logits: Floats = output.logits.cpu().numpy()
    return logits
