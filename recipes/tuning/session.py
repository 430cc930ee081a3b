"""One model's training: its network, its passes and their checkpoints in a work folder."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl
import torch

from fairhearing.models.adapter import Adapter
from fairhearing.models.unmasking import unmasked
from fairhearing.models.windows import Windows
from tuning import low_rank, trainer
from tuning.gradients import Loss

LONGEST = 128


def parse_arguments(description: str, steps: Iterable[str]) -> argparse.Namespace:
    """The command line of a recipe: a work folder, and the steps to run, by default all."""
    steps = list(steps)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="a folder for checkpoints")
    parser.add_argument("--steps", nargs="+", choices=steps, default=steps)
    parser.add_argument("--workers", type=int, default=1, help="processes that share each batch")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return arguments


class Session:
    """A network in training. `sample_texts` set the scales of its int8 arithmetic."""

    def __init__(
        self,
        name: str,
        arguments: argparse.Namespace,
        start: Adapter,
        sample_texts: Iterable[str],
        **shape: object,
    ) -> None:
        self._name, self._arguments = name, arguments
        self._start = start
        self._sample = _token_ids(sample_texts, start)
        self.network = low_rank.trainable(self._start, self._sample, **shape)

    def run_passes(
        self,
        rates: dict[str, tuple[float, float]],
        rows_of: Callable[[str], pl.DataFrame],
        loss: Loss,
        batch: int,
    ) -> None:
        """Train the passes that were asked for, and take the others from their checkpoints.

        `rates` holds each pass's first and last learning rate. Its rows hold `text` and a target
        column a label.
        """
        for name, own_rates in rates.items():
            checkpoint = self._arguments.work / f"{self._name}-{name}.safetensors"
            if name in self._arguments.steps:
                trainer.train(
                    self.network,
                    examples_of(rows_of(name), self._start),
                    loss,
                    batch=batch,
                    rates=own_rates,
                    workers=self._arguments.workers,
                )
                trainer.save(self.network, checkpoint)
                self.adapter().save(checkpoint.with_suffix(".adapter"))
            elif checkpoint.exists():
                trainer.restore(self.network, checkpoint)

    def adapter(self) -> Adapter:
        """What has been learned so far."""
        return low_rank.learned(self.network, self._start, self._sample)


def examples_of(rows: pl.DataFrame, adapter: Adapter) -> list[trainer.Example]:
    """`rows` as `adapter`'s model reads them. They hold `text` and a target column a label."""
    targets = rows.select(adapter.settings.labels).fill_null(np.nan).rows()
    return list(map(trainer.Example, _token_ids(rows["text"], adapter), targets))


def _token_ids(texts: Iterable[str], adapter: Adapter) -> list[list[int]]:
    settings = adapter.settings
    windows = Windows(adapter.base.file("tokenizer.json"), settings.window)
    longest = min(LONGEST, settings.window - len(windows.wrap([])))
    plain = map(unmasked, texts) if settings.unmasks else texts
    return [trainer.token_ids(windows, text, longest) for text in plain]
