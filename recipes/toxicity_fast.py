"""Rebuild `toxicity,model=fast`: hashed word vectors and detectors, taught by `large`.

    FAIRHEARING_DATA=... python recipes/toxicity_fast.py WORK

Run toxicity_large.py first, in the same work folder.
"""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
import torch
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn import functional
from tuning import lessons, trainer
from tuning.session import parse_arguments
from tuning.sources import words
from tuning.teaching import taught_pool
from tuning.toxicity_data import ATTRIBUTES
from tuning.written import Writer, hard_cases

from fairhearing.models.ngrams import BUCKETS, HashedWords, NgramModel, hashed_words
from fairhearing.models.releases import release_of

WIDTH = 24
DETECTORS = 96
PASSES = 3
BATCH = 256
RATE = 6e-3
DROPOUT = 0.2
# Off the logit of toxicity, so that it flags no more long harmless dev comments than revision 1.
CAUTION = 0.9

# How many times a pass reads a corpus. Frames are left out, since no detector can read a stance.
READINGS = {"jigsaw6": 1.5, "tcc": 1.5, "civil": 0.6, "mhs": 0.5, "hatexplain": 0.3, "wild": 0.3}
READINGS |= {"edos": 0.5, "toxigen": 0.5, "dynahate": 0.3, "written": 0.0}


class Detectors(nn.Module):
    """`NgramModel` in PyTorch."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(BUCKETS, WIDTH) * 0.01)
        self.detectors = nn.Linear(3 * WIDTH, DETECTORS)
        self.readout = nn.Parameter(torch.rand(DETECTORS, len(ATTRIBUTES)) * 0.1)
        self.bias = nn.Parameter(torch.full([len(ATTRIBUTES)], -3.0))

    def forward(self, hashed: HashedWords) -> Tensor:
        rows, word_ends, text_ends, follows = map(torch.from_numpy, hashed)
        sizes = word_ends.diff(prepend=torch.zeros(1, dtype=torch.long))
        kept = functional.dropout(torch.ones(len(rows)), DROPOUT)
        own = functional.embedding_bag(
            rows, self.table, word_ends - sizes, mode="sum", per_sample_weights=kept
        )
        own = own / sizes.sqrt()[:, None]
        before = own.roll(1, 0) * follows[:, None]
        after = (own * follows[:, None]).roll(-1, 0)
        matches = self.detectors(torch.cat([before, own, after], 1))
        texts = torch.bucketize((~follows).nonzero()[:, 0], text_ends, right=True)
        strongest = _largest(matches, (~follows).cumsum(0) - 1, len(texts))
        return _largest(strongest @ self.readout.abs(), texts, len(text_ends)) + self.bias

    @torch.no_grad()
    def rounded(self) -> NgramModel:
        """The model that ships, with its table in int8."""
        step = self.table.abs().max() / 127
        detectors = step * self.detectors.weight.T.reshape(3, WIDTH, DETECTORS)
        table = (self.table / step).round().to(torch.int8)
        parts = table, detectors, self.detectors.bias, self.readout.abs(), self.bias
        return NgramModel(*(part.detach().contiguous().numpy() for part in parts))


def _largest(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    """Each column's largest value in each of `count` groups of rows, or 0."""
    places = groups[:, None].expand_as(rows)
    return torch.zeros(count, rows.shape[1]).scatter_reduce(0, places, rows, "amax")


def rows_of(real: pl.DataFrame, seed: int) -> pl.DataFrame:
    """One pass: a draw of the real texts, and some hard cases."""
    real = real.filter(pl.col("toxicity").is_not_null(), words() <= 300)
    expected = real["corpus"].replace_strict(READINGS, default=1.0).to_numpy()
    copies = (expected + np.random.default_rng(seed).random(len(real))).astype(int)
    cases = lessons.unlike_tests(hard_cases(6000, Writer(seed=seed)))
    rows = pl.concat([real[np.repeat(np.arange(len(real)), copies)], cases], how="diagonal")
    return lessons.with_typos(rows, seed).sample(fraction=1, shuffle=True, seed=seed)


def train(work: Path) -> NgramModel:
    """Train from nothing, at a rate that falls to zero."""
    real = taught_pool(work)
    batches = [part for seed in range(PASSES) for part in rows_of(real, seed).iter_slices(BATCH)]
    network = Detectors()
    optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for batch in batches:
        targets = torch.from_numpy(
            batch.select(ATTRIBUTES).cast(pl.Float32).to_numpy(writable=True)
        )
        optimizer.zero_grad()
        trainer.each_apart(network(hashed_words(batch["text"].to_list())), targets).backward()
        optimizer.step()
        schedule.step()
    network.bias.data[0] -= CAUTION
    return network.rounded()


def main() -> None:
    arguments = parse_arguments(__doc__, ["ship"])
    save_file(asdict(train(arguments.work)), release_of("toxicity:fast", 2).file)


if __name__ == "__main__":
    main()
