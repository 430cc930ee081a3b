"""The labelled posts in other languages that may ship in a model, as targets."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from tuning.sources import in_part, read
from tuning.toxicity_data import ATTRIBUTES


class Meaning(NamedTuple):
    """What a source's 1 and 0 say of an attribute. Each source means something else by them."""

    toxicity: tuple[float, float] = (0.88, 0.04)
    insult: tuple[float, float] | None = (0.75, 0.02)
    identity_attack: tuple[float, float] | None = None


#: The sources whose licences let a model that learned from them ship.
SOURCES = {
    "osact4": Meaning(),
    "mpold": Meaning(),
    "germeval2018": Meaning(toxicity=(0.82, 0.05)),
    "gahd": Meaning(toxicity=(0.9, 0.1), insult=None, identity_attack=(0.92, 0.04)),
    "mlma": Meaning(toxicity=(0.8, 0.25), insult=None),
    "inspection": Meaning(),
    "beep": Meaning(toxicity=(0.75, 0.04), insult=(0.65, 0.02)),
    "curse": Meaning(insult=(0.6, 0.03)),
    "toldbr": Meaning(toxicity=(0.82, 0.1), insult=(0.55, 0.05)),
    "distorted": Meaning(),
    "offenseval_tr": Meaning(toxicity=(0.85, 0.03)),
    "cold": Meaning(toxicity=(0.8, 0.04), insult=None, identity_attack=(0.7, 0.04)),
}
COUNT_SWEARING = ["curse", "toldbr", "offenseval_tr", "germeval2018"]
#: The six attributes, and a head for each source's own label.
LABELS = [*ATTRIBUTES, *SOURCES]
_POSTS_A_PASS = {"toldbr": 3800, "offenseval_tr": 4500, "gahd": 4500, "beep": 3500, "cold": 2000}


@cache
def posts() -> pl.DataFrame:
    """The training file. A sixteenth of it is `set_aside`, to choose checkpoints on."""
    return read("languages/train.csv.gz").with_columns(set_aside=in_part("text", 16))


def labelled() -> pl.DataFrame:
    """The posts that may be trained on: `text`, `corpus`, `language` and their targets."""
    return pl.concat(
        (_with_targets(source, meaning) for source, meaning in SOURCES.items()), how="diagonal"
    )


def turn(number: int) -> pl.DataFrame:
    """The posts of one pass: each source's next ones, round and round."""
    parts = []
    for (source,), rows in labelled().group_by("corpus", maintain_order=True):
        count = min(len(rows), _POSTS_A_PASS.get(source, 2300))
        places = np.arange((number - 1) * count, number * count) % len(rows)
        parts.append(rows.sample(fraction=1, shuffle=True, seed=1)[places])
    return pl.concat(parts)


def _with_targets(source: str, meaning: Meaning) -> pl.DataFrame:
    flagged = pl.col("label") == 1
    targets = {
        name: pl.when(flagged).then(pair[0]).otherwise(pair[1])
        for name, pair in (meaning._asdict() | {source: (1.0, 0.0)}).items()
        if pair
    }
    calm = pl.when(~flagged).then(0.005)
    if source not in ("gahd", "mlma"):
        targets = dict.fromkeys(["threat", "severe_toxicity", "identity_attack"], calm) | targets
    own = posts().filter(~pl.col("set_aside"), source=source)
    return own.select("text", "language", corpus="source", **targets)
