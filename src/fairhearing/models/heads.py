"""Small classifiers on a frozen encoder. One pass of the encoder serves any number of them.

A head has two parts, whose logits add up. Its detectors each look for one pattern in the tokens'
states, and keep their strongest match in the window. Its n-gram table weighs the word pieces and
pairs of pieces that occur there. A text takes the score of its highest window.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np
import onnx
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from fairhearing.models.head_encoders import HeadEncoder
from fairhearing.models.runner import Floats, map_texts, open_session
from fairhearing.workers.steps import in_steps


@dataclass(frozen=True, eq=False)
class Head:
    """One classifier's weights, with its calibration folded in."""

    encoder: HeadEncoder
    #: [WIDTH x detectors], and [detectors] for the next two.
    detectors: Floats
    detector_bias: Floats
    readout: Floats
    ngrams: NDArray[np.float16]
    bias: Floats

    @classmethod
    def from_bytes(cls, encoder: HeadEncoder, stored: bytes) -> "Head":
        """Read what `to_bytes` made; anything else is a ValueError."""
        try:
            return cls(encoder, **safetensors.numpy.load(stored))
        except (SafetensorError, TypeError) as error:
            raise ValueError("not the weights of a head") from error

    def to_bytes(self) -> bytes:
        """The weights as a safetensors file."""
        names = (field.name for field in fields(self) if field.name != "encoder")
        return safetensors.numpy.save({n: np.ascontiguousarray(getattr(self, n)) for n in names})

    @cached_property
    def sha256(self) -> str:
        """The hash of the weights' file."""
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.sha256)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Head) and other.sha256 == self.sha256


def head_scores(
    heads: Sequence[Head], texts: Sequence[str], threads: int | None = None
) -> NDArray[np.float64]:
    """Each head's probability for each text, as [texts x heads]. They share one encoder."""
    distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    if not distinct:
        return np.empty((0, len(heads)))
    stack = _stack(tuple(heads))
    logits = np.array(map_texts(stack.logits, list(distinct), threads), dtype=np.float64)
    probabilities = np.exp(-np.logaddexp(0, -logits))
    return probabilities[[distinct[text] for text in texts]]


class _Stack:
    """Several heads side by side, as one graph that reads the encoder's states.

    NumPy could do the same sums, but its BLAS would start threads of its own inside ours.
    """

    def __init__(self, heads: Sequence[Head]) -> None:
        self._encoder = heads[0].encoder
        self._runner = self._encoder.runner
        owners = np.repeat(np.arange(len(heads)), [head.readout.size for head in heads])
        readout = np.zeros((len(owners), len(heads)), np.float32)
        readout[np.arange(len(owners)), owners] = np.concatenate([h.readout for h in heads])
        weights = {
            "detectors": np.hstack([head.detectors for head in heads]),
            "detector_bias": np.concatenate([head.detector_bias for head in heads]),
            "readout": readout,
            "ngrams": np.column_stack([head.ngrams for head in heads]),
            "bias": np.concatenate([head.bias for head in heads]),
        }
        graph = onnx.parser.parse_model(_GRAPH)
        graph.graph.initializer.extend(
            onnx.numpy_helper.from_array(array.astype(np.float32), name)
            for name, array in weights.items()
        )
        self._session = open_session(graph.SerializeToString())

    def logits(self, text: str) -> Floats:
        first, *rest = in_steps(self._window_logits, self._encoder.windows(text))
        return np.max([first, *rest], axis=0) if rest else first

    def _window_logits(self, ids: list[int]) -> Floats:
        rows = np.array(self._encoder.ngram_rows(ids), np.int64)
        feed = {"states": self._runner.run(ids), "rows": rows}
        logits: Floats = self._session.run(None, feed)[0]
        return logits


_GRAPH = """
<ir_version: 8, opset_import: ["" : 12]>
heads (float[tokens, width] states, int64[count] rows) => (float[heads] logits) {
    matches = MatMul(states, detectors)
    strongest = ReduceMax<axes = [0], keepdims = 0>(matches)
    shifted = Add(strongest, detector_bias)
    detected = Relu(shifted)
    detector_logits = MatMul(detected, readout)
    weights = Gather(ngrams, rows)
    ngram_logits = ReduceSum<axes = [0], keepdims = 0>(weights)
    logits = Sum(detector_logits, ngram_logits, bias)
}
"""

_stack = lru_cache(maxsize=4)(_Stack)
