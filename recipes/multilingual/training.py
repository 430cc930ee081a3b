"""The multilingual model in training: its network, its word traits and its checkpoints."""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from tuning import low_rank, trainer

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.glossary import Glossary
from fairhearing.models.hub import MULTILINGUAL
from fairhearing.models.respelling import respelt
from fairhearing.models.windows import Windows
from multilingual import lexicon, network, rude_words
from multilingual.corpora import COUNT_SWEARING, LABELS, posts

SETTINGS = Settings(
    MULTILINGUAL.repository,
    layers=12,
    window=128,
    labels=LABELS,
    passage=48,
    glossary=rude_words.entries(),
)
RANK = 32
LONGEST = 64
WITHOUT_TRAITS = 0.25

_NAMES = r" (idiot|bastard|loser|pig|bitch|slur|kill)\b"
_GLOSSARY = Glossary(SETTINGS.glossary)


@cache
def plain(text: str) -> str:
    """A text as the model reads it."""
    return _GLOSSARY.glossed(respelt(text))


class Student:
    """The network, which starts as the published encoder."""

    def __init__(self) -> None:
        self._windows = Windows(MULTILINGUAL.file("tokenizer.json"), SETTINGS.window)
        self._blank = trainer.blank_adapter(SETTINGS)
        self._sample = [self._ids(text) for text in posts()["text"].sample(96, seed=0)]
        self.network = network.HalfNetwork(self._blank, RANK)
        self.network.head.centre = low_rank.inputs_seen(self.network, self._sample)["head"]
        self._vocabulary = self.network.words.num_embeddings
        no_traits = np.zeros((self._vocabulary, lexicon.TRAITS), np.float32)
        self.network.words = lexicon.FoldedWords(self.network.words, no_traits)

    def fitted_traits(self, rows: pl.DataFrame) -> np.ndarray:
        """The tables of word traits that `rows` give."""
        ids = pl.Series([self._windows.ids(plain(text)) for text in rows["text"]])
        tokenizer = self._windows.tokenizer
        return lexicon.fitted_tables(rows.with_columns(ids=ids), tokenizer, self._vocabulary)

    def learn(self, rows: pl.DataFrame, rates: tuple[float, float], checkpoint: Path) -> None:
        """One pass over `rows`, which hold `text` and those targets that are known."""
        chance = random.Random(0)
        every_label = pl.DataFrame(schema=dict.fromkeys(LABELS, pl.Float64))
        rows = _with_profanity(pl.concat([every_label, rows], how="diagonal"))
        examples = []
        for text, *target in rows.select("text", pl.col(LABELS).fill_null(np.nan)).rows():
            table = lexicon.BLANK if chance.random() < WITHOUT_TRAITS else lexicon.fold_of(text)
            ids = [token + table * self._vocabulary for token in self._ids(text)]
            examples.append(trainer.Example(ids, target))
        network.train(self.network, examples, rates, checkpoint)

    def adapter(self) -> Adapter:
        """What has been learned so far."""
        learned = low_rank.learned(self.network, self._blank, self._sample)
        return replace(learned, settings=SETTINGS)

    def _ids(self, text: str) -> list[int]:
        return trainer.token_ids(self._windows, plain(text), LONGEST)


def _with_profanity(rows: pl.DataFrame) -> pl.DataFrame:
    """No corpus in another language marks swearing, so there the glossary says what is.

    Where a corpus counts any oath as toxic, an oath alone must still rank below hate.
    """
    read = pl.col("text").map_elements(plain, pl.String)
    profanity = (
        pl.when(read.str.contains(r" (fuck|bitch|shit)\b"))
        .then(0.85)
        .when(read.str.contains(r" (bastard|slur)\b"))
        .then(0.55)
        .when((pl.col("corpus") == "native") | (pl.col("toxicity") < 0.2))
        .then(0.02)
    )
    foreign = pl.col("language").is_not_null()
    stated = pl.when(pl.col("profanity") > 0.5).then("profanity")
    only_swears = read.str.contains(r" (fuck|shit)\b") & ~read.str.contains(_NAMES)
    mild = only_swears & pl.col("corpus").is_in(COUNT_SWEARING)
    return rows.with_columns(
        toxicity=pl.when(mild).then(pl.col("toxicity").clip(0, 0.7)).otherwise("toxicity"),
        profanity=pl.coalesce(stated, pl.when(foreign).then(profanity), "profanity"),
    )
