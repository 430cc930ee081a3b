"""What `large` says of real and spliced texts, for the smaller models to learn from."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from fairhearing.models.adapter import Adapter
from fairhearing.models.runner import softmax
from tuning import shipping, speech_data
from tuning.lessons import unlike_tests
from tuning.pool import pool, relabelled, with_clear_non_threats
from tuning.sources import at_most, words
from tuning.speech_data import CLASSES
from tuning.toxicity_data import ATTRIBUTES
from tuning.written import TARGETS, Writer, hard_cases

# Most go to the corpora whose labels say least of toxicity, or are least to be trusted on it.
ASKED = {
    "cad": 5000,
    "mhs": 3500,
    "edos": 2000,
    "ahsd": 2000,
    "hatexplain": 600,
    "civil": 2500,
    "jigsaw6": 4000,
    "dynahate": 2000,
    "toxigen": 1500,
}
UNLABELLED = 4500
VIOLENT = 2000
SPLICED = 11_000


def teach(teacher: Adapter, work: Path, workers: int) -> None:
    """Write the teacher's probabilities to the work folder."""
    real = pool(work).filter(words().is_between(3, 32)).unique("text", maintain_order=True)
    parts = [at_most(real.filter(corpus=name), rows, 0)["text"] for name, rows in ASKED.items()]
    parts.append(
        real.filter(pl.col("corpus") != "written").top_k(VIOLENT, by="threat_guess")["text"]
    )
    posts = speech_data.unlabelled(4 * UNLABELLED).filter(words() <= 32)
    parts += [at_most(posts, UNLABELLED, seed=0)["text"], _spliced(real, SPLICED)]
    texts = pl.concat(parts).unique(maintain_order=True)
    logits = shipping.highest_logits(teacher, texts, workers)
    given = np.hstack([expit(logits[:, : len(ATTRIBUTES)]), softmax(logits[:, -len(CLASSES) :])])
    said = pl.DataFrame(given, schema=TARGETS, orient="row").with_columns(text=texts)
    said.write_parquet(work / "teacher.parquet")


def _spliced(real: pl.DataFrame, rows: int) -> pl.Series:
    """The start of one text and the end of another, mostly hard cases.

    No label fits them, but they show the teacher's mind where the written lines leave gaps.
    """
    writer = Writer(seed=50)
    chance = writer.chance
    written = hard_cases(3 * rows, writer)["text"].to_list()
    everyday = real.filter(words() <= 14)["text"].to_list()
    texts = []
    for _ in range(rows):
        sources = chance.sample([written, chance.choice([written, everyday])], 2)
        first, second = (chance.choice(source).split() for source in sources)
        start = first[: round(len(first) * chance.uniform(0.35, 0.8))]
        texts.append(" ".join(start + second[round(len(second) * chance.uniform(0.2, 0.65)) :]))
    return unlike_tests(pl.DataFrame({"text": texts}))["text"]


def taught_pool(work: Path) -> pl.DataFrame:
    """The pool and the teacher's other texts. Where both have a target, it is their mean.

    AHSD's labels give way to the teacher's, and this project's labels stand above both.
    """
    said = pl.read_parquet(work / "teacher.parquet").with_columns(taught=True)
    both = with_clear_non_threats(pool(work)).join(
        said, on="text", how="full", coalesce=True, suffix="_said", maintain_order="left_right"
    )
    trusted = pl.col("corpus") != "ahsd"
    blended = both.with_columns(
        *(
            pl.mean_horizontal(pl.when(trusted).then(name), f"{name}_said").alias(name)
            for name in TARGETS
        ),
        pl.col("corpus").fill_null("unlabelled"),
        pl.col("taught").fill_null(False),
    )
    return relabelled(blended.drop(f"{name}_said" for name in TARGETS))
