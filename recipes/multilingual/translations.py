"""Translated sentences, with what the English model says of their English as targets."""

from functools import cache
from pathlib import Path

import polars as pl
from scipy.special import expit
from tuning import shipping
from tuning.sources import at_most, in_part, read, words
from tuning.toxicity_data import ATTRIBUTES

from fairhearing.models.adapter import Adapter

_ASKED = {"tatoeba": 4000, "ntrex": 700, "hinglish_top": 500}


@cache
def sentences() -> pl.DataFrame:
    """Those that may be trained on. A quarter is for testing, and `rocs` states no licence."""
    pairs = read("languages/parallel.csv.gz")
    return pairs.filter(~in_part("english", 4), pl.col("source") != "rocs")


def everyday() -> pl.DataFrame:
    """The short sentences, which serve as padding."""
    short = sentences().filter(pl.col("source") != "ntrex", pl.col("text").str.len_chars() < 60)
    return pl.concat([short, short.with_columns(language=pl.lit("en"), text="english")])


def teach(teacher: Adapter, work: Path) -> None:
    """Write the teacher's probabilities for some of the English sentences to the work folder."""
    english = sentences().select("source", text="english").unique("text", maintain_order=True)
    short = english.filter(words() <= 26)
    texts = pl.concat(
        at_most(short.filter(source=name), n, 0)["text"] for name, n in _ASKED.items()
    )
    runner = shipping.quantized(teacher)
    given = [expit(runner.logits(text).max(axis=0))[: len(ATTRIBUTES)].tolist() for text in texts]
    said = pl.DataFrame(given, schema=ATTRIBUTES, orient="row").with_columns(english=texts)
    said.write_parquet(work / "translations.parquet")


def taught(work: Path, rows: int, seed: int) -> pl.DataFrame:
    """About `rows` sentences in each language, a quarter of them news."""
    said = pl.read_parquet(work / "translations.parquet")
    pairs = sentences().join(said, on="english", maintain_order="left")
    drawn = (
        at_most(part, rows // 4 if source == "ntrex" else rows * 3 // 4, seed)
        for (_, source), part in pairs.group_by("language", "source", maintain_order=True)
    )
    return pl.concat(drawn).select("text", "language", *ATTRIBUTES, corpus="source")
