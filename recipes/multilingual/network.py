"""Low-rank training in bfloat16, which suits an encoder this narrow better than int8 does."""

import random
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tuning.low_rank import SCALE, CentredHead, matrices
from tuning.trainer import Example, each_apart, save

from fairhearing.models.adapter import Adapter
from fairhearing.models.network import Network

HALF = torch.bfloat16
# Texts of one length share a call of attention. A step mixes several lengths, and so sources.
_TEXTS_A_GROUP, _GROUPS_A_STEP = 6, 7
_WARM_UP_STEPS = 30
_UP_PACE = 4


class _Merged(torch.autograd.Function):
    """The product with `weight + up @ down`, without the whole matrix's gradient."""

    @staticmethod
    def forward(context, x, weight, bias, down, up):
        down, up = (SCALE * down).to(HALF), up.to(HALF)
        merged = torch.addmm(weight, up, down)
        context.save_for_backward(x, merged, down, up)
        return functional.linear(x, merged, bias)

    @staticmethod
    def backward(context, gradient):
        x, merged, down, up = context.saved_tensors
        to_down = SCALE * ((gradient @ up).T @ x).float()
        return gradient @ merged, None, None, to_down, (gradient.T @ (x @ down.T)).float()


class HalfLinear(nn.Module):
    """A frozen matrix plus a trained low-rank change."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        outputs, inputs = frozen.weight.shape
        self._frozen = frozen.weight.to(HALF), frozen.bias.to(HALF)
        self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-1, 1) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        return _Merged.apply(x, *self._frozen, self.down, self.up)


class HalfNetwork(Network):
    """`Network` ready to learn, with neighbouring windows of one length attended together."""

    def __init__(self, blank: Adapter, rank: int) -> None:
        super().__init__(blank)
        for name, module in list(matrices(self)):
            layer, part = name.split(".")
            self.layers[int(layer)][part] = HalfLinear(module, rank)
        self.head = CentredHead(torch.zeros(self.head.in_features), self.head.out_features)

    def packed(self, vectors: Tensor, lengths: Sequence[int]) -> Tensor:
        shapes = [(len(list(same)), length) for length, same in groupby(lengths)]

        def groups(states: Tensor) -> list[Tensor]:
            parts = states.split([texts * length for texts, length in shapes])
            return [part.unflatten(0, shape) for part, shape in zip(parts, shapes, strict=True)]

        places = torch.cat([self.positions[:length] for length in lengths])
        states = self.embedding_norm(vectors + places).to(HALF)
        for layer in self.layers:
            attended = [self._attend(group) for group in groups(layer["attend"](states))]
            if layer is self.layers[-1]:
                attended = [group.mean(1, keepdim=True) for group in attended]
                states = torch.cat([group.mean(1) for group in groups(states)])
            mixed = layer["mix"](torch.cat([group.flatten(0, 1) for group in attended]))
            states = layer["mix_norm"](states + mixed)
            widened = functional.gelu(layer["widen"](states))
            states = layer["narrow_norm"](states + layer["narrow"](widened))
        return self.head(states.float())

    def _attend(self, projected: Tensor) -> Tensor:
        parts = projected.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
        query, key, value = parts.float().unbind()
        weights = (query @ key.mT * query.shape[-1] ** -0.5).softmax(-1)
        return (weights @ value).to(HALF).transpose(1, 2).flatten(2)


def batches(examples: Sequence[Example]) -> list[list[Example]]:
    """`examples` in a seeded order, each batch as a few groups of one length each."""
    chance = random.Random(0)
    groups = []
    by_length = sorted(chance.sample(examples, len(examples)), key=lambda each: len(each.ids))
    for _, same in groupby(by_length, lambda each: len(each.ids)):
        rows = list(same)
        groups += [rows[at : at + _TEXTS_A_GROUP] for at in range(0, len(rows), _TEXTS_A_GROUP)]
    chance.shuffle(groups)
    starts = range(0, len(groups), _GROUPS_A_STEP)
    return [[row for group in groups[at : at + _GROUPS_A_STEP] for row in group] for at in starts]


def train(
    network: HalfNetwork, examples: Sequence[Example], rates: tuple[float, float], checkpoint: Path
) -> None:
    """One pass over `examples`, at a learning rate from `rates[0]` to `rates[1]`."""
    print(f"{len(examples)} examples, {sum(len(ids) for ids, _ in examples)} tokens", flush=True)
    learning = {name: p for name, p in network.named_parameters() if p.requires_grad}
    groups = [
        {"params": [p for name, p in learning.items() if name.endswith(".up") == up], "pace": pace}
        for up, pace in ((True, _UP_PACE), (False, 1))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    steps, started, losses = batches(examples), time.monotonic(), []
    for step, batch in enumerate(steps, start=1):
        rate = np.interp(step, (0, len(steps)), rates) * min(1, step / _WARM_UP_STEPS)
        for group in optimizer.param_groups:
            group["lr"] = rate * group["pace"]
        windows, targets = zip(*batch, strict=True)
        vectors = network.words(torch.tensor([token for ids in windows for token in ids]))
        logits = network.packed(vectors, [len(ids) for ids in windows])
        error = each_apart(logits, torch.tensor(targets))
        optimizer.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(learning.values(), 1.0)
        optimizer.step()
        losses.append(error.item())
        if step % 100 == 0 or step == len(steps):
            minutes, recent = (time.monotonic() - started) / 60, np.mean(losses[-100:])
            print(f"step {step}/{len(steps)}  {minutes:.1f} min  loss {recent:.3f}", flush=True)
            save(network, checkpoint)
