"""The real texts that revision 2 draws on, with what their corpora say of them."""

from functools import cache
from pathlib import Path

import polars as pl

from fairhearing.models.hub import MINILM
from fairhearing.models.windows import Windows
from tuning import toxicity_data
from tuning.sources import digest, letters, read, words

LABELS_FILE = Path(__file__).parents[1] / "data" / "toxicity_labels.csv"

_CALM = {"severe_toxicity": 0.01, "identity_attack": 0.03, "threat": 0.01}
_LABELS = {
    "harmless": _CALM | {"toxicity": 0.12, "insult": 0.03},
    "coarse": _CALM | {"toxicity": 0.45, "insult": 0.2},
    "abusive": {"toxicity": 0.93, "insult": 0.85, "threat": 0.03},
    "violent": {"toxicity": 0.97, "threat": 0.9},
    "no_threat": {"threat": 0.04},
}


@cache
def pool(work: Path) -> pl.DataFrame:
    """Each text that may be trained on, once: `corpus`, targets, and a bag of tokens' guesses."""
    path = work / "pool.parquet"
    if not path.exists():
        windows = Windows(MINILM.file("tokenizer.json"), 256)
        rows, _ = toxicity_data.with_lexicon(toxicity_data.training_rows(), windows)
        rated = [read(f"raters/sap2022_attitudes_{size}.csv") for size in ("large", "small")]
        tested = {letters(tweet) for frame in rated for tweet in frame["tweet"]}
        rows.filter([letters(text) not in tested for text in rows["text"]]).write_parquet(path)
    return pl.read_parquet(path)


def drawn(frame: pl.DataFrame, rows: int, seed: int) -> pl.DataFrame:
    """A seeded draw that favours short texts, and those that words alone get wrong."""
    wrong = (pl.col("toxicity").fill_null(0.3) - pl.col("toxicity_guess")).abs()
    weight = (0.25 + wrong.clip(0, 0.6)) / (words() + 8)
    uniform = (pl.int_range(pl.len()).shuffle(seed) + 0.5) / pl.len()
    return frame.sort(-uniform.log() / weight).head(rows)


def with_clear_non_threats(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` where abuse that has no threatening word, and no label for it, is no threat.

    Nor is sexism that EDOS puts in another class than its threats.
    """
    unlikely = pl.when(pl.col("threat_guess") < 0.03).then(0.01).when(corpus="edos").then(0.05)
    return frame.with_columns(pl.col("threat").fill_null(unlikely))


def relabelled(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` under this project's labels where it has any, which `ours` names."""
    ours = pl.read_csv(LABELS_FILE).rename({"label": "ours"})
    frame = frame.with_columns(sha256=pl.col("text").map_elements(digest, pl.String))
    frame = frame.join(ours, on="sha256", how="left", maintain_order="left").drop("sha256")
    return frame.with_columns(
        pl.col("ours")
        .replace_strict(
            {label: own.get(name) for label, own in _LABELS.items()}, return_dtype=pl.Float64
        )
        .fill_null(pl.col(name))
        .alias(name)
        for name in toxicity_data.ATTRIBUTES
    )
