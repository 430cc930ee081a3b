"""Translated everyday sentences and news, as examples of the harmless."""

from functools import cache

import polars as pl
from tuning.sources import at_most, in_part, read
from tuning.written import HARMLESS


@cache
def sentences() -> pl.DataFrame:
    """Those that may be trained on. A quarter is for testing, and `rocs` states no licence."""
    pairs = read("languages/parallel.csv.gz")
    return pairs.filter(~in_part("english", 4), pl.col("source") != "rocs")


def everyday() -> pl.DataFrame:
    """The short sentences, which serve as padding."""
    short = sentences().filter(pl.col("source") != "ntrex", pl.col("text").str.len_chars() < 60)
    return pl.concat([short, short.with_columns(language=pl.lit("en"), text="english")])


def harmless(rows: int, seed: int) -> pl.DataFrame:
    """About `rows` sentences in each language, a fifth of them news, and as many in English."""
    short = sentences().filter(pl.col("english").str.count_matches(" ") < 28)
    drawn = [
        at_most(part, rows // 5 if source == "ntrex" else rows * 4 // 5, seed)
        for (_, source), part in short.group_by("language", "source", maintain_order=True)
    ]
    english = at_most(short, rows, seed).with_columns(language=pl.lit("en"), text="english")
    targets = {name: pl.lit(target) for name, target in HARMLESS.items()}
    return pl.concat([*drawn, english]).select("text", "language", corpus="source", **targets)
