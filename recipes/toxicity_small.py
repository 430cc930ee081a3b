"""Begin `toxicity,model=small`: revision 1's MiniLM-L6, pruned and then taught by `large`.

    FAIRHEARING_DATA=... python recipes/toxicity_small.py WORK

Run toxicity_large.py first and toxicity_small_settled.py afterwards, in the same work folder.
"""

from pathlib import Path

import polars as pl
from toxicity import RANK, loss
from tuning import lessons, shipping, speech_data, trainer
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
# Chosen on the dev splits.
PASSAGE = 84
CAUTION = 1.0
SHIFTS = {"identity_attack": 0.4}
RATES = {"1": (3.5e-4, 2.5e-4), "2": (2.5e-4, 1.5e-4), "3": (1.5e-4, 0.0), "4": (1e-4, 0.0)}

# The rows of a pass that the teacher did not read: (a corpus's flagged texts, its others).
UNTAUGHT = {
    "jigsaw6": (1400, 2600),
    "tcc": (400, 500),
    "civil": (900, 700),
    "mhs": (500, 200),
    "cad": (300, 300),
    "edos": (300, 100),
    "toxigen": (500, 500),
    "dynahate": (700, 700),
    "wild": (1700, 4000),
    "written": (1000, 1100),
}
# Those favour what is short or hard, so an even draw keeps everyday talk in view.
EVERYDAY = 3500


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
    wikipedia = untaught.filter(pl.col("corpus").is_in(["jigsaw6", "tcc"]))
    if name == "4":
        return last_pass(real, wikipedia, seed)
    parts = [
        real.filter("taught").sample(fraction=0.6, seed=seed),
        real.filter(pl.col("ours").is_not_null()),
        lessons.by_corpus(untaught, UNTAUGHT, seed),
        at_most(wikipedia, EVERYDAY, seed),
        speech_data.self_reports(500, 300, seed),
        drawn(untaught.filter(pl.col("threat") > 0.5, pl.col("corpus") != "written"), 500, seed),
        lessons.made_up(real, cases=11_000, framed=7000, padded=2200, seed=seed),
    ]
    return lessons.with_typos(pl.concat(parts, how="diagonal"), seed)


def last_pass(real: pl.DataFrame, wikipedia: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Bland sentences, among a little of everything but the spliced texts."""
    labelled = real.filter(pl.col("corpus") != "unlabelled")
    parts = [
        lessons.bland(7000, seed),
        at_most(wikipedia, 3000, seed),
        at_most(labelled.filter("taught"), 3000, seed),
        at_most(labelled.filter(pl.col("corpus") == "civil", words() <= 60), 800, seed),
        lessons.made_up(real, cases=5000, framed=2000, padded=500, seed=seed),
    ]
    return pl.concat(parts, how="diagonal")


def main() -> None:
    arguments = parse_arguments(__doc__, ["prune", *RATES, "average"])
    work = arguments.work
    if "prune" in arguments.steps:
        prune(work)
    start = Adapter.load(work / "small-0.adapter")
    sample, traits = pool(work)["text"].sample(64, seed=0), start.tensors["words.up"]
    session = Session("small", arguments, start, sample, rank=RANK, traits=traits)
    session.run_passes(RATES, lambda name: rows_of(name, work), loss, batch=32)
    if "average" in arguments.steps:
        # The last pass overshoots: it calms the model on veiled threats too.
        midway = shipping.averaged(*(Adapter.load(work / f"small-{n}.adapter") for n in "34"))
        file = work / "small-midway.adapter"
        shipping.ship_toxicity(midway, file, SHIFTS, passage=PASSAGE, caution=CAUTION)


if __name__ == "__main__":
    main()
