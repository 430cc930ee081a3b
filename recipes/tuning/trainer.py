"""The training loop, its checkpoints, and the two losses."""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.network import Network
from fairhearing.models.windows import Windows
from tuning.gradients import Loss, shared_gradients

_WARM_UP_STEPS = 30
# The factor that starts at zero learns best at a higher rate (LoRA+, Hayou et al. 2024).
_UP_PACE = 4
_UNLIKELY = -1.5


class Example(NamedTuple):
    """Token ids, and a target for each label: a probability, or NaN where nothing is known."""

    ids: list[int]
    target: Sequence[float]


def blank_adapter(settings: Settings) -> Adapter:
    """An adapter that changes nothing."""
    width = Adapter(settings, {}).positions().shape[1]
    weight = np.zeros((len(settings.labels), width), np.float32)
    return Adapter(settings, {"head.weight": weight, "head.bias": weight[:, 0].copy()})


def with_new_labels(earlier: Adapter, settings: Settings) -> Adapter:
    """`earlier`'s encoder under `settings`. A label that it lacks starts out as unlikely."""
    weight = blank_adapter(settings).tensors["head.weight"]
    bias = np.full(len(weight), _UNLIKELY, np.float32)
    for place, label in enumerate(earlier.settings.labels):
        weight[settings.labels.index(label)] = earlier.tensors["head.weight"][place]
        bias[settings.labels.index(label)] = earlier.tensors["head.bias"][place]
    return Adapter(settings, earlier.tensors | {"head.weight": weight, "head.bias": bias})


def token_ids(windows: Windows, text: str, longest: int) -> list[int]:
    """A training text's ids; of one over `longest` tokens, its start and its end."""
    ids = windows.tokenizer.encode(text, add_special_tokens=False).ids
    if len(ids) > longest:
        ids = ids[: longest * 2 // 3] + ids[-(longest // 3) :]
    return windows.wrap(ids)


def one_of_many(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy among those classes whose target is known."""
    known = logits.masked_fill(targets.isnan(), -1e4).log_softmax(1)
    return -(targets.nan_to_num() * known).sum(1).mean()


def each_apart(logits: Tensor, targets: Tensor) -> Tensor:
    """Binary cross-entropy of each label whose target is known; the first counts double."""
    errors = binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    errors = errors.masked_fill(targets.isnan(), 0)
    return (errors.sum(1) + errors[:, 0]).mean()


def train(
    network: Network,
    examples: list[Example],
    loss: Loss,
    *,
    batch: int,
    rates: tuple[float, float],
    workers: int = 1,
) -> None:
    """One pass over shuffled `examples`, at a learning rate from `rates[0]` to `rates[1]`."""
    random.Random(0).shuffle(examples)
    steps = len(examples) // batch
    print(f"{len(examples)} examples, {sum(len(ids) for ids, _ in examples)} tokens", flush=True)
    learning = {name: p for name, p in network.named_parameters() if p.requires_grad}
    groups = [
        {"params": [p for name, p in learning.items() if name.endswith(".up") == up], "pace": pace}
        for up, pace in ((True, _UP_PACE), (False, 1))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    started, losses = time.monotonic(), []
    with shared_gradients(network, loss, workers) as backpropagate:
        for step in range(steps):
            rate = np.interp(step, (0, steps), rates) * min(1, (step + 1) / _WARM_UP_STEPS)
            for group in optimizer.param_groups:
                group["lr"] = rate * group["pace"]
            losses.append(backpropagate(examples[step * batch : (step + 1) * batch]))
            torch.nn.utils.clip_grad_norm_(learning.values(), 1.0)
            optimizer.step()
            if step % 50 == 49:
                recent, elapsed = np.mean(losses[-50:]), (time.monotonic() - started) / 60
                print(f"step {step + 1}/{steps}  {elapsed:.1f} min  loss {recent:.3f}", flush=True)


def save(network: Network, path: Path) -> None:
    """Write what is being learned, whole or not at all."""
    state = {name: p.detach() for name, p in network.named_parameters() if p.requires_grad}
    partial = path.with_suffix(".partial")
    save_file(state | dict(network.named_buffers()), partial)
    partial.replace(path)


def borrow_encoder(network: Network, path: Path) -> None:
    """Start from another model's checkpoint: from the layers that both have, and not its head."""
    state = {name: t for name, t in load_file(path).items() if not name.startswith("head")}
    network.load_state_dict(state, strict=False)


def restore(network: Network, path: Path) -> None:
    """Go on from a checkpoint."""
    unexpected = network.load_state_dict(load_file(path), strict=False).unexpected_keys
    if unexpected:
        raise SystemExit(f"{path} was trained with other settings: it has {unexpected[0]}.")
