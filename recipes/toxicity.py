"""Rebuild revision 1 of `toxicity`: MiniLM-L6 with six heads, on every corpus that may ship.

    FAIRHEARING_DATA=... python recipes/toxicity.py WORK

It learns acts, recalls and neither alongside. That teaches it counter-speech, and gives
`acts:small` its start; those three heads do not ship here.
"""

from pathlib import Path

import numpy as np
import polars as pl
from torch import Tensor
from tuning import shipping, toxicity_data, trainer
from tuning.session import Session, parse_arguments
from tuning.speech_data import CLASSES
from tuning.toxicity_data import ATTRIBUTES

from fairhearing.models.adapter import Settings
from fairhearing.models.hub import MINILM
from fairhearing.models.releases import release_of
from fairhearing.models.windows import Windows

SETTINGS = Settings(MINILM.repository, layers=6, window=256, labels=[*ATTRIBUTES, *CLASSES])
RANK = 32
RATES = {"1": (3e-4, 2e-4), "2": (2e-4, 0.0)}


def loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The attributes' errors, and the classes' where a text has one."""
    six = len(ATTRIBUTES)
    classes = trainer.one_of_many(logits[:, six:], targets[:, six:])
    return trainer.each_apart(logits[:, :six], targets[:, :six]) + 1.5 * classes


def prepare(work: Path) -> None:
    """Write the rows of the whole of training, and the token traits."""
    windows = Windows(MINILM.file("tokenizer.json"), SETTINGS.window)
    rows, traits = toxicity_data.with_lexicon(toxicity_data.training_rows(), windows)
    toxicity_data.curriculum(rows, seed=0).write_parquet(work / "curriculum.parquet")
    np.save(work / "traits.npy", traits)


def rows_of(name: str, curriculum: pl.DataFrame) -> pl.DataFrame:
    """Half of the curriculum. Once the model spares recalls, it learns that they cloak nothing."""
    half = curriculum.gather_every(2, int(name) - 1)
    if name == "1":
        return half
    return pl.concat([half, toxicity_data.padded(curriculum, 2400, seed=0)], how="diagonal")


def main() -> None:
    arguments = parse_arguments(__doc__, ["prepare", *RATES, "ship"])
    if "prepare" in arguments.steps:
        prepare(arguments.work)
    rows = pl.read_parquet(arguments.work / "curriculum.parquet")
    traits = np.load(arguments.work / "traits.npy")
    blank = trainer.blank_adapter(SETTINGS)
    session = Session("toxicity", arguments, blank, rows["text"][:64], rank=RANK, traits=traits)
    session.run_passes(RATES, lambda name: rows_of(name, rows), loss, batch=32)
    if "ship" in arguments.steps:
        shipping.with_heads(session.adapter(), ATTRIBUTES).save(
            release_of("toxicity:small", 1).file
        )


if __name__ == "__main__":
    main()
