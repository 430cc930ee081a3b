"""Merging an adapter into its base encoder, as an int8 ONNX graph. It needs no PyTorch.

The graph reads one window of token ids and gives its logits, as `network.py` does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

from fairhearing.models.adapter import MATRICES, Adapter, Settings
from fairhearing.models.hub import Base
from fairhearing.models.quantize import quantize

_FUSED = "com.microsoft"  # ONNX Runtime's own operators.


def build_graph(adapter: Adapter) -> ModelProto:
    """The graph of `adapter`'s model."""
    graph = _Builder(adapter)
    states = graph.embed("input_ids")
    for layer in range(adapter.settings.layers):
        attended = graph.attend(f"{layer}.attend", states)
        if layer == adapter.settings.layers - 1:
            attended, states = graph.average(attended), graph.average(states)
        states = graph.digest(layer, attended, states)
    head = adapter.tensors["head.weight"], adapter.tensors["head.bias"]
    logits = graph.node("Gemm", graph.node("Flatten", states), *head, transB=1)
    return graph.finish(logits, [1, len(adapter.settings.labels)])


def build_encoder_graph(base: Base, layers: int, window: int) -> ModelProto:
    """The first layers of a published encoder, unchanged. It gives every token's state."""
    even = np.ones(1, np.float32)
    ranges = {f"{layer}.{name}.range": even for layer in range(layers) for name in MATRICES}
    graph = _Builder(Adapter(Settings(base.repository, layers, window, []), ranges))
    states = graph.embed("input_ids")
    for layer in range(layers):
        states = graph.digest(layer, graph.attend(f"{layer}.attend", states), states)
    return graph.finish(states, [1, "tokens", "width"])


class _Builder:
    """Each method adds nodes to the graph and returns the name of their result."""

    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        self._model = helper.make_model(
            helper.make_graph([], "fairhearing", [ids], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=9,
        )

    def embed(self, ids: str) -> str:
        words = self.node("Gather", self._adapter.words().astype(np.float16), ids)
        length = self.node("Shape", ids, start=1)
        positions = self.node("Slice", self._adapter.positions()[None], _axes(0), length, _axes(1))
        return self.norm(
            "embedding_norm", self.node("Cast", words, to=TensorProto.FLOAT), positions
        )

    def attend(self, name: str, states: str) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        split = helper.make_node("Split", [self.multiply(name, states)], parts, axis=2)
        self._model.graph.node.append(split)
        heads = self._adapter.architecture.heads
        return self.node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)

    def digest(self, layer: int, attended: str, states: str) -> str:
        states = self.norm(f"{layer}.mix_norm", self.multiply(f"{layer}.mix", attended), states)
        widened = self.node("Gelu", self.multiply(f"{layer}.widen", states), domain=_FUSED)
        return self.norm(f"{layer}.narrow_norm", self.multiply(f"{layer}.narrow", widened), states)

    def multiply(self, name: str, states: str) -> str:
        weight, bias = self._adapter.part(name)
        matrix = quantize(weight, self._adapter.tensors[f"{name}.range"])
        scaled = self.node("Mul", states, matrix.input_scale)
        no_zero_point = ""
        inputs = scaled, matrix.integers, matrix.output_scale, no_zero_point, bias
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def norm(self, name: str, states: str, skipped: str) -> str:
        # After an Add, ONNX Runtime would fuse the two into a kernel that is three times slower.
        inputs = self.node("Sum", states, skipped), *self._adapter.part(name)
        return self.node("LayerNormalization", *inputs, epsilon=self._adapter.architecture.epsilon)

    def average(self, states: str) -> str:
        return self.node("ReduceMean", states, axes=[1])

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        graph = self._model.graph
        output = f"{operator}{len(graph.node)}"
        names = []
        for place, given in enumerate(inputs):
            names.append(given if isinstance(given, str) else f"{output}.{place}")
            if not isinstance(given, str):
                graph.initializer.append(numpy_helper.from_array(given, names[-1]))
        graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def finish(self, result: str, shape: list[int | str]) -> ModelProto:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, shape)
        self._model.graph.output.append(output)
        return self._model


def _axes(index: int) -> NDArray[np.int64]:
    return np.array([index], dtype=np.int64)
