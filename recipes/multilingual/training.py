"""The multilingual model in training: its network, its word traits and its checkpoints."""

import random
from pathlib import Path

import numpy as np
import polars as pl
from tuning import low_rank, trainer

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.hub import MULTILINGUAL
from fairhearing.models.respelling import respelt
from fairhearing.models.windows import Windows
from multilingual import lexicon
from multilingual.corpora import LABELS, posts

SETTINGS = Settings(MULTILINGUAL.repository, layers=12, window=128, labels=LABELS, unmasks=True)
RANK = 32
LONGEST = 72
WITHOUT_TRAITS = 0.25


class Student:
    """The network, from the published encoder or from a checkpoint."""

    def __init__(self) -> None:
        self._windows = Windows(MULTILINGUAL.file("tokenizer.json"), SETTINGS.window)
        self._blank = trainer.blank_adapter(SETTINGS)
        texts = posts()["text"].sample(96, seed=0)
        self._sample = [trainer.token_ids(self._windows, respelt(text), LONGEST) for text in texts]
        self.network = low_rank.trainable(self._blank, self._sample, rank=RANK)
        self._vocabulary = self.network.words.num_embeddings
        no_traits = np.zeros((self._vocabulary, lexicon.TRAITS), np.float32)
        self.network.words = lexicon.FoldedWords(self.network.words, no_traits)

    def fit_traits(self, rows: pl.DataFrame) -> None:
        """Fit the word traits anew."""
        tokenizer = self._windows.tokenizer
        plain = [respelt(text) for text in rows["text"]]
        ids = [each.ids for each in tokenizer.encode_batch_fast(plain, add_special_tokens=False)]
        tokenized = rows.with_columns(ids=pl.Series(ids))
        self.network.words.read_from(lexicon.fitted_tables(tokenized, tokenizer, self._vocabulary))

    def learn(self, rows: pl.DataFrame, rates: tuple[float, float], workers: int) -> None:
        """One pass over `rows`, which hold `text` and those targets that are known."""
        chance = random.Random(0)
        rows = pl.concat([pl.DataFrame(schema=dict.fromkeys(LABELS, pl.Float64)), rows], how="diagonal")
        examples = []
        for text, *target in rows.select("text", pl.col(LABELS).fill_null(np.nan)).rows():
            table = lexicon.BLANK if chance.random() < WITHOUT_TRAITS else lexicon.fold_of(text)
            ids = trainer.token_ids(self._windows, respelt(text), LONGEST)
            examples.append(trainer.Example([i + table * self._vocabulary for i in ids], target))
        trainer.train(
            self.network, examples, trainer.each_apart, batch=32, rates=rates, workers=workers
        )

    def save(self, checkpoint: Path) -> None:
        """Write the checkpoint, and beside it the adapter."""
        trainer.save(self.network, checkpoint)
        learned: Adapter = low_rank.learned(self.network, self._blank, self._sample)
        learned.save(checkpoint.with_suffix(".adapter"))
