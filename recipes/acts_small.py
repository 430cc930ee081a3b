"""Rebuild revision 1 of `acts:small`: MiniLM-L6, from the toxicity encoder, taught by `acts`.

    FAIRHEARING_DATA=... python recipes/acts_small.py WORK

Run toxicity.py and acts.py first, in the same work folder.
"""

from pathlib import Path

import numpy as np
import polars as pl
from toxicity import RANK
from tuning import shipping, speech_data, trainer
from tuning.session import Session, parse_arguments
from tuning.sources import at_most

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.hub import MINILM
from fairhearing.models.releases import release_of

# Every audit waits for this model, and leaving out the sixth layer saves a fifth of its time.
SETTINGS = Settings(MINILM.repository, layers=5, window=256, labels=speech_data.CLASSES)
RATES = {"1": (2.5e-4, 2e-4), "2": (1.5e-4, 0.0), "3": (7e-5, 0.0)}
TAUGHT = 10_000


def teach(work: Path, workers: int) -> None:
    """Write the teacher's probabilities for posts that have no label."""
    texts = speech_data.unlabelled(TAUGHT)["text"]
    teacher = Adapter.load(work / "acts-3.adapter")
    given = shipping.speech_probabilities(teacher, texts, workers)
    taught = pl.DataFrame(given, schema=speech_data.CLASSES, orient="row").with_columns(text=texts)
    taught.write_parquet(work / "taught.parquet")


def rows_of(name: str, work: Path) -> pl.DataFrame:
    """The labelled posts; then those thinned against memorising, with the teacher's.

    The short third pass adds talk of politics, which the posts lack and a real file is full of.
    """
    rows = speech_data.one_pass(seed=10 + int(name))
    if name == "1":
        return rows
    taught = pl.read_parquet(work / "taught.parquet")
    rows = pl.concat([speech_data.thinned(rows, seed=0), taught], how="diagonal")
    if name == "2":
        return rows
    return pl.concat([at_most(rows, 6000, seed=0), speech_data.politics(1800, 0)], how="diagonal")


def main() -> None:
    arguments = parse_arguments(__doc__, ["teach", *RATES, "ship"])
    work = arguments.work
    if "teach" in arguments.steps:
        teach(work, arguments.workers)
    sample, traits = at_most(speech_data.wild(), 64, seed=0)["text"], np.load(work / "traits.npy")
    blank = trainer.blank_adapter(SETTINGS)
    session = Session("acts-small", arguments, blank, sample, rank=RANK, traits=traits)
    trainer.borrow_encoder(session.network, work / "toxicity-2.safetensors")
    session.run_passes(RATES, lambda name: rows_of(name, work), trainer.one_of_many, batch=32)
    if "ship" in arguments.steps:
        shipping.ship_speech(session.adapter(), release_of("acts:small", 1), arguments.workers)


if __name__ == "__main__":
    main()
