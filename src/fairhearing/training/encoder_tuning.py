"""Fine-tuning a Transformers encoder as a classifier. Needs the torch extra."""

import math
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from fairhearing import progress
from fairhearing.errors import InputError, ModelError
from fairhearing.models.runner import Floats
from fairhearing.models.windows import Windows
from fairhearing.training.tuning import Tuning

_WARM_UP_SHARE = 0.06

#: A window's token ids, its text's class, and its text's weight.
_Example = tuple[list[int], int, float]


def device() -> str:
    """The GPU's kind if there is one, else `cpu`."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return str(accelerator.type) if accelerator else "cpu"


class Tuner:
    """A hub model or a model's folder, with a new head for `classes`."""

    def __init__(self, name: str, classes: Sequence[str], tuning: Tuning, seed: int) -> None:
        self.classes = list(classes)
        self._tuning, self._seed = tuning, seed
        torch.manual_seed(seed)
        self.tokenizer, self.model = _load(name, self.classes)
        self.model.to(device())
        # RoBERTa keeps two of its positions back, and XLNet gives -1 for having no limit.
        positions = getattr(self.model.config, "max_position_embeddings", -1) - 2
        limits = (tuning.window, self.tokenizer.model_max_length, positions)
        self.window: int = min(limit for limit in limits if limit > 0)
        with tempfile.TemporaryDirectory() as folder:
            self.tokenizer.backend_tokenizer.save(str(path := Path(folder, "tokenizer.json")))
            self._windows = Windows(path, self.window)

    def fit(
        self, texts: Sequence[str], labels: Sequence[str], weights: Floats, description: str
    ) -> None:
        """Train on every window of every text, each with its text's label and weight."""
        tuning = self._tuning
        examples = [
            (ids, self.classes.index(label), float(weight))
            for text, label, weight in zip(texts, labels, weights / weights.mean(), strict=True)
            for ids in self._windows(text)
        ]
        steps = tuning.epochs * math.ceil(len(examples) / tuning.batch_size)
        optimizer = torch.optim.AdamW(self.model.parameters(), tuning.learning_rate, fused=True)
        rate = transformers.get_linear_schedule_with_warmup(
            optimizer, int(steps * _WARM_UP_SHARE), steps
        )
        chance = random.Random(self._seed)
        self.model.train()
        with progress.track(description, steps) as advance:
            for _ in range(tuning.epochs):
                for batch in _batches(examples, tuning.batch_size, chance):
                    self._step(batch, optimizer)
                    rate.step()
                    advance(1)
        self.model.eval()

    def probabilities(self, text: str) -> Floats:
        """One text's probabilities, as [windows x classes]."""
        with torch.no_grad():
            logits = torch.cat([self._logits([ids]) for ids in self._windows(text)])
        return np.asarray(logits.softmax(-1).cpu())

    def _step(self, batch: Sequence[_Example], optimizer: Any) -> None:
        windows, targets, weights = zip(*batch, strict=True)
        try:
            logits = self._logits(windows)
            losses = torch.nn.functional.cross_entropy(
                logits, torch.tensor(targets, device=logits.device), reduction="none"
            )
            loss = (losses * torch.tensor(weights, device=logits.device)).mean()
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


def _batches(examples: list[_Example], size: int, chance: random.Random) -> list[list[_Example]]:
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
