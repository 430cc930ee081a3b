"""Rebuild `toxicity,model=multilingual`: a multilingual MiniLM-L12, for twenty languages.

    FAIRHEARING_DATA=... python recipes/toxicity_multilingual.py WORK

Run toxicity_large.py first, in the same work folder: its scores are targets for the English rows.
This trains in bfloat16, and is slow on a processor that lacks it.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from multilingual import corpora, native, translations
from multilingual.training import Student
from tuning import lessons, shipping, stances, trainer
from tuning.session import parse_arguments
from tuning.sources import at_most, words
from tuning.teaching import taught_pool
from tuning.toxicity_data import ATTRIBUTES
from tuning.written import Writer

from fairhearing.models.adapter import Adapter
from fairhearing.models.releases import release_of

RATES = {
    "1": (4e-4, 3e-4),
    "2": (3.5e-4, 3e-4),
    "3": (3e-4, 2.2e-4),
    "4": (2.5e-4, 2.2e-4),
    "5": (2.2e-4, 1.1e-4),
    "6": (1.1e-4, 0.8e-4),
    "7": (1e-4, 0.0),
}
# The last passes are shorter.
SHARES = {6: 0.35, 7: 0.45}
SOURCES_SAY = 0.5

# The English rows of a pass from each corpus: (its flagged texts, its others).
ENGLISH = {
    "jigsaw6": (700, 900),
    "tcc": (100, 100),
    "civil": (400, 300),
    "mhs": (500, 200),
    "cad": (300, 300),
    "edos": (300, 100),
    "toxigen": (600, 500),
    "dynahate": (700, 700),
    "written": (400, 400),
}
# The model-written rows of a pass: more where no real ones may be trained on.
NATIVE = (
    dict.fromkeys(["ar", "de", "ko", "pt", "ru", "tr", "zh"], 750)
    | dict.fromkeys(["cs", "fr", "id", "it", "ja", "nl", "pl", "sv", "uk"], 800)
    | dict.fromkeys(["en", "es", "hi", "hi-Latn"], 1200)
)


@cache
def english(work: Path) -> pl.DataFrame:
    """The short English texts."""
    return taught_pool(work).filter(words() <= 36)


def for_traits(work: Path) -> pl.DataFrame:
    """The rows that the word traits are fitted on."""
    real = english(work).filter(~pl.col("corpus").is_in(["written", "ahsd", "wild", "unlabelled"]))
    return pl.concat([corpora.labelled(), at_most(real, 45_000, seed=0)], how="diagonal")


def mixed(seed: int) -> pl.DataFrame:
    """Short real posts in English frames and padding, which change none of their targets."""
    short = corpora.labelled().filter(pl.col("text").str.len_chars() < 70)
    sides = (short.filter(pl.col("toxicity") > 0.7), short.filter(pl.col("toxicity") < 0.1))
    posts = pl.concat(at_most(side, 400, seed) for side in sides)
    calm = translations.everyday().filter(language="en")["text"].to_list()
    meant = stances.meant(posts.gather_every(2), Writer(seed))
    return pl.concat([meant, stances.padded(posts.gather_every(2, 1), calm, 3, Writer(seed))])


def rows_of(number: int, work: Path) -> pl.DataFrame:
    """A pass. The first has corpora and translations; the rest add written rows."""
    parts = [corpora.turn(number), lessons.by_corpus(english(work), ENGLISH, seed=number)]
    if number > 1:
        made_up = [
            native.written(NATIVE, translations.everyday(), seed=number),
            lessons.made_up(english(work), cases=800, framed=600, padded=100, seed=number),
        ]
        parts += [lessons.with_typos(rows, seed=number) for rows in made_up]
        parts.append(mixed(seed=number))
    rows = pl.concat(parts, how="diagonal_relaxed").sample(fraction=SHARES.get(number, 1), seed=0)
    translated = translations.harmless(850 if number == 7 else 200, seed=number)
    return pl.concat([rows, translated], how="diagonal_relaxed")


def with_sources_heard(adapter: Adapter) -> Adapter:
    """`adapter` with the mean of the sources' heads blended into that of toxicity.

    They learned from real posts alone, and rank those of an unseen source better.
    """
    head = {name: adapter.tensors[name].copy() for name in ("head.weight", "head.bias")}
    for rows in head.values():
        rows[0] += SOURCES_SAY * (rows[len(ATTRIBUTES) :].mean(axis=0) - rows[0])
    return replace(adapter, tensors=adapter.tensors | head)


def main() -> None:
    arguments = parse_arguments(__doc__, ["traits", *RATES, "ship"])
    work, student = arguments.work, Student()
    traits = work / "multilingual-traits.npy"
    if "traits" in arguments.steps:
        np.save(traits, student.fitted_traits(for_traits(work)))
    for name, rates in RATES.items():
        checkpoint = work / f"multilingual-{name}.safetensors"
        if name not in arguments.steps and checkpoint.exists():
            trainer.restore(student.network, checkpoint)
        student.network.words.read_from(np.load(traits))
        if name in arguments.steps:
            student.learn(rows_of(int(name), work), rates, checkpoint)
            student.adapter().save(checkpoint.with_suffix(".adapter"))
    if "ship" in arguments.steps:
        adapter = shipping.with_heads(with_sources_heard(student.adapter()), ATTRIBUTES)
        adapter.save(release_of("toxicity:multilingual", 2).file)


if __name__ == "__main__":
    main()
