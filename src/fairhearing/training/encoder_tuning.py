"""Fine-tuning a Transformers encoder as a classifier. Needs the torch extra."""

import math
import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from fairhearing import progress
from fairhearing.errors import InputError, ModelError
from fairhearing.models.windows import Windows

_WARM_UP_SHARE = 0.06
_SHORTEST_WINDOW = 16


@dataclass(frozen=True)
class Schedule:
    """How to train: AdamW, with the learning rate warming up and then falling to zero."""

    epochs: int
    batch_size: int
    learning_rate: float
    window: int
    seed: int

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.batch_size < 1:
            raise InputError("The number of epochs and the batch size must each be at least 1.")
        if not 0 < self.learning_rate < 1:
            raise InputError("The learning rate must lie between 0 and 1, as 2e-5 does.")
        if self.window < _SHORTEST_WINDOW:
            raise InputError(f"The window must hold at least {_SHORTEST_WINDOW} tokens.")


def device() -> str:
    """The GPU's kind if there is one, else `cpu`."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return str(accelerator.type) if accelerator else "cpu"


class Tuner:
    """A hub model or a model's folder, with a new head for `classes`."""

    def __init__(self, name: str, classes: Sequence[str], schedule: Schedule) -> None:
        self.classes = list(classes)
        self._schedule = schedule
        torch.manual_seed(schedule.seed)
        self.tokenizer, self.model = _load(name, self.classes)
        self.model.to(device())
        # RoBERTa keeps two of its positions back, and XLNet gives -1 for having no limit.
        positions = getattr(self.model.config, "max_position_embeddings", -1) - 2
        limits = (schedule.window, self.tokenizer.model_max_length, positions)
        self.window: int = min(limit for limit in limits if limit > 0)
        with tempfile.TemporaryDirectory() as folder:
            self.tokenizer.backend_tokenizer.save(str(path := Path(folder, "tokenizer.json")))
            self._windows = Windows(path, self.window)

    def fit(self, texts: Sequence[str], labels: Sequence[str], description: str) -> None:
        """Train on every window of every text, each with its text's label."""
        schedule = self._schedule
        examples = [
            (ids, self.classes.index(label))
            for text, label in zip(texts, labels, strict=True)
            for ids in self._windows(text)
        ]
        steps = schedule.epochs * math.ceil(len(examples) / schedule.batch_size)
        optimizer = torch.optim.AdamW(self.model.parameters(), schedule.learning_rate, fused=True)
        rate = transformers.get_linear_schedule_with_warmup(
            optimizer, int(steps * _WARM_UP_SHARE), steps
        )
        chance = random.Random(schedule.seed)
        self.model.train()
        with progress.track(description, steps) as advance:
            for _ in range(schedule.epochs):
                for batch in _batches(examples, schedule.batch_size, chance):
                    self._step(batch, optimizer)
                    rate.step()
                    advance(1)
        self.model.eval()

    def predict(self, texts: Sequence[str]) -> list[str]:
        """The likeliest class of each text, averaged over its windows."""
        predicted = []
        with torch.no_grad():
            for text in texts:
                shares = [self._logits([ids]).softmax(-1).cpu() for ids in self._windows(text)]
                predicted.append(self.classes[int(np.argmax(torch.cat(shares).mean(0).numpy()))])
        return predicted

    def _step(self, batch: Sequence[tuple[list[int], int]], optimizer: Any) -> None:
        windows, targets = zip(*batch, strict=True)
        try:
            logits = self._logits(windows)
            loss = torch.nn.functional.cross_entropy(
                logits, torch.tensor(targets, device=logits.device)
            )
            loss.backward()
        except torch.OutOfMemoryError as error:
            raise InputError("The GPU ran out of memory. Lower the batch size.") from error
        if not loss.isfinite():
            raise InputError("Training diverged. Lower the learning rate.")
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def _logits(self, windows: Sequence[list[int]]) -> Any:
        padded = self.tokenizer.pad({"input_ids": list(windows)}, return_tensors="pt")
        return self.model(**padded.to(self.model.device)).logits


def _batches(
    examples: list[tuple[list[int], int]], size: int, chance: random.Random
) -> list[list[tuple[list[int], int]]]:
    """Shuffled batches of windows of about one length, which halves the work lost to padding."""
    chance.shuffle(examples)
    batches = []
    for start in range(0, len(examples), size * 4):
        pool = sorted(examples[start : start + size * 4], key=lambda example: len(example[0]))
        batches += [pool[at : at + size] for at in range(0, len(pool), size)]
    chance.shuffle(batches)
    return batches


def _load(name: str, classes: list[str]) -> tuple[Any, Any]:
    # Transformers would warn that the new head is untrained.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name,
            id2label=dict(enumerate(classes)),
            label2id={label: index for index, label in enumerate(classes)},
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Could not load {name}. Name an encoder on the Hugging Face hub that has safetensors "
            "weights and needs no custom code, such as FacebookAI/roberta-base, or a folder that "
            "holds one. If the name is right, check the network."
        ) from error
    if tokenizer.pad_token is None:
        raise ModelError(f"{name} has no padding token, so it is no encoder. Choose an encoder.")
    return tokenizer, model
