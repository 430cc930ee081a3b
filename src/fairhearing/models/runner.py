"""Running an ONNX encoder: one window a call, with the calls spread over threads.

Dynamic int8 takes its scale from all that a call holds, so in a batch a text's score would depend
on its neighbours.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from fairhearing.errors import ModelError
from fairhearing.models.passages import Passages
from fairhearing.models.windows import Windows
from fairhearing.workers import map_tasks
from fairhearing.workers.steps import in_steps

Floats = NDArray[np.float32]
T = TypeVar("T")

_TEXTS_A_TASK = 8


class Runner:
    """An ONNX graph that takes `input_ids`, with its tokenizer. Safe to share between threads."""

    def __init__(
        self, graph: Path | bytes, tokenizer_file: Path, window: int, passage: int | None = None
    ) -> None:
        self.windows = (
            Passages(tokenizer_file, window, passage)
            if passage
            else Windows(tokenizer_file, window)
        )
        try:
            self._session = open_session(graph)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            name = graph if isinstance(graph, Path) else "graph"
            raise ModelError(
                f"The model file {name} is missing or damaged. Fetch or train the model again."
            ) from error
        self._inputs = {entry.name for entry in self._session.get_inputs()}
        self._output = [self._session.get_outputs()[0].name]

    def run(self, ids: Sequence[int]) -> Floats:
        """The graph's first output for one window, without the batch axis."""
        tokens = np.array([ids], dtype=np.int64)
        feed = {"input_ids": tokens}
        if "attention_mask" in self._inputs:
            feed["attention_mask"] = np.ones_like(tokens)
        if "token_type_ids" in self._inputs:
            feed["token_type_ids"] = np.zeros_like(tokens)
        output: Floats = self._session.run(self._output, feed)[0][0]
        return output

    def logits(self, text: str) -> Floats:
        """A classifier's logits for one text, as [windows x labels]."""
        return np.stack(in_steps(self.run, self.windows(text)))


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """A session that computes on the calling thread alone."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every length of text.
    options.enable_cpu_mem_arena = False  # It would keep the largest call's memory for good.
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def softmax(logits: Floats) -> NDArray[np.float64]:
    """Probabilities along the last axis."""
    powers = np.exp(logits.astype(np.float64) - logits.max(axis=-1, keepdims=True))
    shares: NDArray[np.float64] = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def map_texts(
    function: Callable[[str], T], texts: Sequence[str], threads: int | None = None
) -> list[T]:
    """`function` of each text, in order, over `threads` threads (by default, one a core)."""
    if threads == 1 or len(texts) <= 1:
        return [function(text) for text in texts]
    size = min(_TEXTS_A_TASK, 1 + len(texts) // 32)
    tasks = (texts[start : start + size] for start in range(0, len(texts), size))
    done = map_tasks(lambda part: [function(text) for text in part], tasks, threads=threads)
    return [result for part in done for result in part]
