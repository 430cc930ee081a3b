"""Rebuild `toxicity,model=large`: RoBERTa-base, which goes on from revision 1 of `acts`.

FAIRHEARING_DATA=... python recipes/toxicity_large.py WORK
"""

from pathlib import Path

import polars as pl
from toxicity import loss
from tuning import lessons, shipping, teaching, trainer
from tuning.pool import drawn, pool, relabelled, with_clear_non_threats
from tuning.session import Session, parse_arguments
from tuning.sources import at_most, words
from tuning.written import TARGETS

from fairhearing.models.adapter import Adapter, Settings
from fairhearing.models.hub import ROBERTA
from fairhearing.models.releases import release_of

SETTINGS = Settings(ROBERTA.repository, layers=11, window=128, labels=TARGETS, unmasks=True)
RATES = {"1": (2.5e-4, 2.5e-4), "2": (2.5e-4, 1.3e-4), "3": (1.5e-4, 0.0), "4": (8e-5, 0.0)}
# Chosen on the dev splits.
PASSAGE = 64
CAUTION = 0.7
SHIFTS = {"identity_attack": 0.8}

# The rows of the first pass from each corpus: (its flagged texts, its others).
FIRST_PASS = {
    "jigsaw6": (1300, 1700),
    "tcc": (300, 300),
    "civil": (600, 400),
    "mhs": (300, 200),
    "cad": (300, 500),
    "edos": (200, 100),
    "toxigen": (250, 250),
    "dynahate": (450, 450),
    "wild": (300, 600),
    "written": (500, 600),
}
SECOND_PASS = {
    "jigsaw6": (1000, 1700),
    "tcc": (200, 300),
    "civil": (600, 500),
    "mhs": (350, 250),
    "cad": (300, 600),
    "edos": (200, 150),
    "toxigen": (300, 300),
    "dynahate": (800, 800),
    "ahsd": (0, 200),
    "wild": (600, 1400),
    "written": (700, 800),
}
THIRD_PASS = {
    "jigsaw6": (500, 1000),
    "civil": (250, 250),
    "mhs": (200, 100),
    "cad": (100, 300),
    "edos": (100, 50),
    "toxigen": (150, 150),
    "dynahate": (400, 400),
    "ahsd": (0, 100),
    "wild": (600, 1200),
    "written": (300, 300),
}


def first_pass(work: Path) -> pl.DataFrame:
    """Short texts under their corpora's labels, with more threats than their share."""
    short = pool(work).filter(words() <= 45)
    threats = drawn(short.filter(pl.col("threat") > 0.5, pl.col("corpus") != "written"), 450, 1)
    return pl.concat([lessons.by_corpus(short, FIRST_PASS, seed=1), threats]).unique(
        "text", maintain_order=True
    )


def second_pass(work: Path) -> pl.DataFrame:
    """Other real texts, and the hard cases, frames and padding."""
    real = relabelled(with_clear_non_threats(pool(work)))
    unread = real.join(first_pass(work), on="text", how="anti", maintain_order="left")
    parts = [
        lessons.by_corpus(unread.filter(words() <= 70), SECOND_PASS, seed=2),
        drawn(unread.filter(pl.col("threat") > 0.5, pl.col("corpus") != "written"), 400, seed=2),
        lessons.made_up(real, cases=5000, framed=3600, padded=700, seed=2),
    ]
    return lessons.with_typos(pl.concat(parts, how="diagonal"), seed=2)


def third_pass(work: Path) -> pl.DataFrame:
    """This project's labels of real posts, and more of the rest."""
    real = relabelled(with_clear_non_threats(pool(work)))
    parts = [
        real.filter(pl.col("ours").is_not_null()),
        lessons.by_corpus(real.filter(words() <= 70), THIRD_PASS, seed=3),
        lessons.made_up(real, cases=4000, framed=2000, padded=500, seed=3),
    ]
    return lessons.with_typos(pl.concat(parts, how="diagonal"), seed=3)


def fourth_pass(work: Path) -> pl.DataFrame:
    """Bland sentences, among a little of everything."""
    real = relabelled(with_clear_non_threats(pool(work)))
    parts = [
        lessons.bland(2400, seed=4),
        at_most(real.filter(words() <= 40), 1200, seed=4),
        lessons.made_up(real, cases=1700, framed=400, padded=80, seed=4),
    ]
    return pl.concat(parts, how="diagonal")


PASSES = {"1": first_pass, "2": second_pass, "3": third_pass, "4": fourth_pass}


def main() -> None:
    arguments = parse_arguments(__doc__, [*RATES, "teach", "ship"])
    work = arguments.work
    start = trainer.with_new_labels(Adapter.load(release_of("acts", 1).file), SETTINGS)
    sample = pool(work)["text"].sample(32, seed=0)
    session = Session("large", arguments, start, sample, rank=16, frozen_layers=3)
    session.run_passes(RATES, lambda name: PASSES[name](work), loss, batch=16)
    if "teach" in arguments.steps:
        teaching.teach(Adapter.load(work / "large-3.adapter"), work, arguments.workers)
    if "ship" in arguments.steps:
        # The last pass overshoots: it calms the model on veiled threats too.
        midway = shipping.averaged(*(Adapter.load(work / f"large-{n}.adapter") for n in "34"))
        release = release_of("toxicity:large", 2)
        shipping.ship_toxicity(midway, release.file, SHIFTS, passage=PASSAGE, caution=CAUTION)


if __name__ == "__main__":
    main()
