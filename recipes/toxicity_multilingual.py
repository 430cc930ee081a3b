"""Rebuild `toxicity,model=multilingual`: a multilingual MiniLM-L12, for twenty languages.

    FAIRHEARING_DATA=... python recipes/toxicity_multilingual.py WORK

Run toxicity_large.py first, in the same work folder.
"""

from pathlib import Path

import polars as pl
from multilingual import corpora
from multilingual.training import Student
from tuning import lessons, trainer
from tuning.pool import pool, with_clear_non_threats
from tuning.session import parse_arguments
from tuning.sources import at_most, words

RATES = {"1": (4e-4, 3e-4)}

# The English rows of a pass from each corpus: (its flagged texts, its others).
ENGLISH = {
    "jigsaw6": (1200, 1300),
    "tcc": (200, 200),
    "civil": (600, 400),
    "mhs": (700, 200),
    "cad": (300, 300),
    "edos": (300, 100),
    "toxigen": (400, 400),
    "dynahate": (500, 500),
    "written": (600, 600),
}


def english(work: Path) -> pl.DataFrame:
    """The short English texts."""
    return with_clear_non_threats(pool(work)).filter(words() <= 32)


def first_pass(work: Path) -> pl.DataFrame:
    """Some posts of each source, and English ones."""
    sources = corpora.labelled().partition_by("corpus")
    parts = [at_most(rows, 1700, seed=1) for rows in sources]
    return pl.concat([*parts, lessons.by_corpus(english(work), ENGLISH, seed=1)], how="diagonal")


def for_traits(work: Path) -> pl.DataFrame:
    """The rows that the word traits are fitted on."""
    real = english(work).filter(~pl.col("corpus").is_in(["written", "ahsd", "wild"]))
    return pl.concat([corpora.labelled(), at_most(real, 25_000, seed=0)], how="diagonal")


PASSES = {"1": first_pass}


def main() -> None:
    arguments = parse_arguments(__doc__, [*RATES, "ship"])
    work, student = arguments.work, Student()
    for name, rates in RATES.items():
        checkpoint = work / f"multilingual-{name}.safetensors"
        if name in arguments.steps:
            student.fit_traits(for_traits(work))
            student.learn(PASSES[name](work), rates, arguments.workers)
            student.save(checkpoint)
        elif checkpoint.exists():
            trainer.restore(student.network, checkpoint)


if __name__ == "__main__":
    main()
