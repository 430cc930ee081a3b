"""Rebuild `toxicity,model=small`: revision 1's MiniLM-L6, pruned and then taught by `large`.

    FAIRHEARING_DATA=... python recipes/toxicity_small.py WORK

Run toxicity_large.py first, in the same work folder.
"""

from pathlib import Path

import polars as pl
from toxicity import RANK, loss
from tuning import lessons, trainer
from tuning.pool import drawn, pool
from tuning.pruning import pruned
from tuning.session import Session, examples_of, parse_arguments
from tuning.sources import at_most, words
from tuning.teaching import taught_pool
from tuning.written import TARGETS

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.hub import MINILM
from fairhearing.models.releases import release_of

SETTINGS = Settings(MINILM.repository, layers=6, window=128, labels=TARGETS, unmasks=True)
NEURONS = 960
RATES = {"1": (3e-4, 2e-4), "2": (2e-4, 0.0)}

# The rows of a pass that the teacher did not read: (a corpus's flagged texts, its others).
UNTAUGHT = {
    "jigsaw6": (2200, 4300),
    "tcc": (400, 500),
    "civil": (900, 700),
    "mhs": (500, 200),
    "cad": (300, 300),
    "edos": (300, 100),
    "toxigen": (500, 500),
    "dynahate": (1000, 900),
    "wild": (700, 1700),
    "written": (1300, 1400),
}


def prune(work: Path) -> None:
    """Write revision 1 with fewer neurons, and with heads for the classes of speech."""
    start = trainer.with_new_labels(Adapter.load(release_of("toxicity:small", 1).file), SETTINGS)
    sample = at_most(pool(work).filter(words() <= 40), 700, seed=0)
    made_up = lessons.made_up(pool(work), cases=300, framed=100, padded=0, seed=0)
    examples = examples_of(pl.concat([sample, made_up], how="diagonal"), start)
    pruned(start, examples, loss, NEURONS).save(work / "small-0.adapter")


def rows_of(name: str, work: Path) -> pl.DataFrame:
    """Most of the teacher's texts, other real ones, and fresh hard cases, frames and padding."""
    real, seed = taught_pool(work), 10 * int(name)
    untaught = real.filter(~pl.col("taught"), words() <= 90)
    parts = [
        real.filter("taught").sample(fraction=0.75, seed=seed),
        real.filter(pl.col("ours").is_not_null()),
        lessons.by_corpus(untaught, UNTAUGHT, seed),
        drawn(untaught.filter(pl.col("threat") > 0.5, pl.col("corpus") != "written"), 500, seed),
        lessons.made_up(real, cases=13_000, framed=8000, padded=2500, seed=seed),
    ]
    return lessons.with_typos(pl.concat(parts, how="diagonal"), seed)


def main() -> None:
    arguments = parse_arguments(__doc__, ["prune", *RATES, "ship"])
    work = arguments.work
    if "prune" in arguments.steps:
        prune(work)
    start = Adapter.load(work / "small-0.adapter")
    sample, traits = pool(work)["text"].sample(64, seed=0), start.tensors["words.up"]
    session = Session("small", arguments, start, sample, rank=RANK, traits=traits)
    session.run_passes(RATES, lambda name: rows_of(name, work), loss, batch=32)


if __name__ == "__main__":
    main()
