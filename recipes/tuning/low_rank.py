"""Low-rank training (LoRA) whose frozen matrices are multiplied in int8, forwards and backwards.

On a CPU that is about twice as fast as floating point, and the model learns under the same kind
of rounding that it will meet when it ships.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from fairhearing.models.adapter import MATRICES, Adapter
from fairhearing.models.network import Network
from fairhearing.models.quantize import quantize
from fairhearing.models.runner import open_session

SCALE = 2.0
HEAD = ("head.weight", "head.bias")


class Int8Product:
    """`x @ weight.T + bias` through ONNX Runtime's integer kernels."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, input_range: np.ndarray) -> None:
        quantized = quantize(weight, input_range)
        self.input_scale = torch.from_numpy(quantized.input_scale)
        constants = {"w": quantized.integers, "s": quantized.output_scale, "b": bias}
        node = helper.make_node(
            "DynamicQuantizeMatMul", ["x", "w", "s", "", "b"], ["y"], domain="com.microsoft"
        )
        graph = helper.make_graph(
            [node],
            "product",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, None)],
            [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
            [numpy_helper.from_array(array, name) for name, array in constants.items()],
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        self._session = open_session(model.SerializeToString())

    def __call__(self, x: Tensor) -> Tensor:
        return self._multiply(x * self.input_scale)

    def row_by_row(self, x: Tensor) -> Tensor:
        """The product with each row scaled alone, for gradients, which differ hugely by token."""
        scaled = x * self.input_scale
        size = torch.maximum(scaled.amax(1, True), -scaled.amin(1, True)).clamp_(min=1e-20)
        return self._multiply(scaled.div_(size)).mul_(size)

    def _multiply(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"x": x.contiguous().numpy()})[0])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context, x, down, up, module):
        narrow = (x @ down.T).mul_(SCALE)
        context.save_for_backward(x, down, up, narrow)
        context.module = module
        return module.forwards(x.detach()).addmm_(narrow, up.T)

    @staticmethod
    def backward(context, gradient):
        x, down, up, narrow = context.saved_tensors
        to_narrow = (gradient @ up).mul_(SCALE)
        to_x = None
        if context.needs_input_grad[0]:
            to_x = context.module.backwards.row_by_row(gradient).addmm_(to_narrow, down)
        return to_x, to_narrow.T @ x, (narrow.T @ gradient).T, None


class LowRankLinear(nn.Module):
    """A frozen int8 matrix plus a trained low-rank change; with rank 0, the frozen one alone."""

    def __init__(self, frozen: nn.Linear, input_range: np.ndarray, rank: int) -> None:
        super().__init__()
        weight = frozen.weight.numpy()
        outputs, inputs = weight.shape
        self.rank = rank
        self.forwards = Int8Product(weight, frozen.bias.numpy(), input_range)
        if rank:
            self.backwards = Int8Product(
                weight.T, np.zeros(inputs, np.float32), np.ones(outputs, np.float32)
            )
            self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-1, 1) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self.down, self.up, self) if self.rank else self.forwards(x)


class LowRankWords(nn.Module):
    """Frozen word vectors, moved along a few learned directions by each token's `traits`."""

    def __init__(self, frozen: nn.Embedding, traits: np.ndarray) -> None:
        super().__init__()
        self.frozen = frozen
        self.register_buffer("up", torch.from_numpy(traits))
        self.down = nn.Parameter(torch.zeros(traits.shape[1], frozen.embedding_dim))

    def forward(self, ids: Tensor) -> Tensor:
        return self.frozen(ids) + SCALE * self.up[ids] @ self.down


class CentredHead(nn.Module):
    """A linear head on the pooled state less its mean, which would otherwise swamp early steps."""

    def __init__(self, centre: Tensor, labels: int) -> None:
        super().__init__()
        self.register_buffer("centre", centre)
        self.weight = nn.Parameter(torch.randn(labels, len(centre)) * 0.02)
        self.bias = nn.Parameter(torch.zeros(labels))

    @torch.no_grad()
    def go_on_from(self, weight: Tensor, bias: Tensor) -> None:
        """Take over a plain head. A label whose weights are all zero keeps its random ones."""
        self.weight.copy_(torch.where(weight.any(1, keepdim=True), weight, self.weight))
        self.bias.copy_(bias + weight @ self.centre)

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states - self.centre, self.weight, self.bias)


def logits_of(network: Network, windows: Sequence[Sequence[int]]) -> Tensor:
    """The logits of each window of token ids."""
    ids = torch.tensor([token for window in windows for token in window])
    return network.packed(network.words(ids), [len(window) for window in windows])


def matrices(network: Network) -> Iterator[tuple[str, nn.Module]]:
    """Each matrix of the encoder's layers, under its name in an adapter."""
    for index, layer in enumerate(network.layers):
        yield from ((f"{index}.{name}", layer[name]) for name in MATRICES)


def inputs_seen(network: Network, windows: Sequence[Sequence[int]]) -> dict[str, Tensor]:
    """The range of each matrix's input channels on `windows`, and the head's mean input."""
    seen = {}

    def watch(name, module, summary):
        return module.register_forward_pre_hook(lambda _, x: seen.update({name: summary(x[0])}))

    hooks = [watch(name, module, lambda x: x.abs().amax(0)) for name, module in matrices(network)]
    hooks.append(watch("head", network.head, lambda x: x.mean(0)))
    with torch.no_grad():
        logits_of(network, windows)
    for hook in hooks:
        hook.remove()
    return seen


def trainable(
    start: Adapter,
    sample: Sequence[Sequence[int]],
    *,
    rank: int,
    frozen_layers: int = 0,
    traits: np.ndarray | None = None,
) -> Network:
    """The model of `start`, ready to go on learning. `sample` sets the int8 scales.

    What `start` has learned in its first `frozen_layers` layers stays as it is.
    """
    network = Network(start)
    seen = inputs_seen(network, sample)
    for name, module in list(matrices(network)):
        layer, part = name.split(".")
        own_rank = rank if int(layer) >= frozen_layers else 0
        factors = _take_factors(start, name, module) if own_rank else {}
        changed = LowRankLinear(module, seen[name].numpy(), own_rank)
        changed.load_state_dict(factors, strict=False)
        network.layers[int(layer)][part] = changed
    if traits is not None:
        factors = _take_factors(start, "words", network.words)
        network.words = LowRankWords(network.words, traits)
        network.words.load_state_dict(factors, strict=False)
    network.head = CentredHead(seen["head"], len(start.settings.labels))
    network.head.go_on_from(*(torch.from_numpy(start.tensors[name]) for name in HEAD))
    return network


def _take_factors(start: Adapter, name: str, merged: nn.Module) -> dict[str, Tensor]:
    """Take the change that `start` makes to a matrix back out of it, and return its factors."""
    if f"{name}.up" not in start.tensors:
        return {}
    up, down = (torch.from_numpy(start.tensors[f"{name}.{part}"]) for part in ("up", "down"))
    merged.weight -= up @ down
    return {"up": up, "down": down / SCALE}


def learned(network: Network, start: Adapter, sample: Sequence[Sequence[int]]) -> Adapter:
    """What `network` has learned, as an adapter."""
    seen = inputs_seen(network, sample)
    tensors = {f"{name}.range": seen[name] for name, _ in matrices(network)}
    for name, module in [("words", network.words), *matrices(network)]:
        if hasattr(module, "down"):
            tensors |= {f"{name}.down": SCALE * module.down, f"{name}.up": module.up}
    head = network.head
    tensors |= {"head.weight": head.weight, "head.bias": head.bias - head.weight @ head.centre}
    arrays = {name: tensor.detach().float().numpy().copy() for name, tensor in tensors.items()}
    return replace(start, tensors=start.tensors | arrays)
