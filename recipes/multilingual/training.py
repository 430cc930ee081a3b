"""The multilingual model in training: its network, its word traits and its checkpoints."""

import random
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import torch
from tuning import low_rank, trainer

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.glossary import Glossary
from fairhearing.models.hub import MULTILINGUAL
from fairhearing.models.respelling import respelt
from fairhearing.models.windows import Windows
from multilingual import lexicon, network, rude_words
from multilingual.corpora import LABELS, posts

SETTINGS = Settings(MULTILINGUAL.repository, layers=12, window=128, labels=LABELS, glossary=rude_words.entries())
RANK = 32
LONGEST = 56
WITHOUT_TRAITS = 0.25
_GLOSSARY = Glossary(SETTINGS.glossary)


@cache
def plain(text: str) -> str:
    """A text as the model reads it."""
    return _GLOSSARY.glossed(respelt(text))


class Student:
    """The network, from the published encoder or from a checkpoint."""

    def __init__(self) -> None:
        self._windows = Windows(MULTILINGUAL.file("tokenizer.json"), SETTINGS.window)
        self._blank = trainer.blank_adapter(SETTINGS)
        texts = posts()["text"].sample(48, seed=0)
        self._sample = [trainer.token_ids(self._windows, plain(text), LONGEST) for text in texts]
        self.network = network.HalfNetwork(self._blank, RANK)
        self.network.head.centre = low_rank.inputs_seen(self.network, self._sample)["head"]
        self._vocabulary = self.network.words.num_embeddings
        no_traits = np.zeros((self._vocabulary, lexicon.TRAITS), np.float32)
        self.network.words = lexicon.FoldedWords(self.network.words, no_traits)

    def fit_traits(self, rows: pl.DataFrame) -> None:
        """Fit the word traits anew."""
        tokenizer = self._windows.tokenizer
        texts = [plain(text) for text in rows["text"]]
        ids = [each.ids for each in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
        tokenized = rows.with_columns(ids=pl.Series(ids))
        self.network.words.read_from(lexicon.fitted_tables(tokenized, tokenizer, self._vocabulary))

    def learn(self, rows: pl.DataFrame, rates: tuple[float, float], checkpoint: Path) -> None:
        """One pass over `rows`, which hold `text` and those targets that are known."""
        chance = random.Random(0)
        rows = pl.concat([pl.DataFrame(schema=dict.fromkeys(LABELS, pl.Float64)), rows], how="diagonal")
        examples = []
        for text, *target in rows.select("text", pl.col(LABELS).fill_null(np.nan)).rows():
            table = lexicon.BLANK if chance.random() < WITHOUT_TRAITS else lexicon.fold_of(text)
            ids = trainer.token_ids(self._windows, plain(text), LONGEST)
            examples.append(trainer.Example([i + table * self._vocabulary for i in ids], target))
        network.train(
            self.network, examples, trainer.each_apart, rates, lambda: self.save(checkpoint)
        )

    def save(self, checkpoint: Path) -> None:
        """Write the checkpoint."""
        trainer.save(self.network, checkpoint)

    def adapter(self) -> Adapter:
        """What has been learned so far."""
        self.network.eval()
        seen = low_rank.inputs_seen(self.network, self._sample)
        ranges = {f"{name}.range": seen[name].float().numpy() for name in seen if name != "head"}
        return ranges
