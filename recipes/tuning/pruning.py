"""Making an encoder faster by dropping the neurons that its task needs least."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from fairhearing.models.adapter import Adapter
from fairhearing.models.network import Network
from tuning.gradients import Loss
from tuning.low_rank import logits_of
from tuning.trainer import Example


def pruned(adapter: Adapter, examples: Sequence[Example], loss: Loss, neurons: int) -> Adapter:
    """`adapter` with `neurons` neurons in each layer but the last, which costs little.

    A neuron's worth is how far the loss would move, to first order, if it stood at its mean
    (Molchanov et al. 2017). The means of those dropped move into the next bias.
    """
    network = Network(adapter)
    network.words.weight.requires_grad_()
    layers = network.layers[:-1]
    seen = []
    for layer in layers:
        layer["narrow"].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    with torch.no_grad():
        logits_of(network, [ids for ids, _ in examples[:200]])
    means = [activity.mean(0) for activity in seen]
    worths = [torch.zeros_like(mean) for mean in means]
    for ids, target in examples:
        seen.clear()
        error = loss(logits_of(network, [ids]), torch.tensor([target]))
        slopes = torch.autograd.grad(error, seen)
        for worth, activity, mean, slope in zip(worths, seen, means, slopes, strict=True):
            worth += ((activity.detach() - mean) * slope).abs().sum(0)
    tensors = dict(adapter.tensors)
    for index, (layer, worth, mean) in enumerate(zip(layers, worths, means, strict=True)):
        kept = (worth.argsort(descending=True).argsort() < neurons).numpy()
        tensors[f"{index}.kept"] = kept.astype("float32")
        tensors[f"{index}.narrow.shift"] = (layer["narrow"].weight[:, ~kept] @ mean[~kept]).numpy()
        tensors[f"{index}.widen.up"] = tensors[f"{index}.widen.up"][kept]
        tensors[f"{index}.narrow.down"] = tensors[f"{index}.narrow.down"][:, kept]
        tensors[f"{index}.narrow.range"] = tensors[f"{index}.narrow.range"][kept]
    return replace(adapter, tensors=tensors)
