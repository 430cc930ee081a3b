"""Finish `toxicity,model=small`: win back revision 1's sense of real comments, and keep the rest.

    FAIRHEARING_DATA=... python recipes/toxicity_small_settled.py WORK

Run toxicity_small.py first, in the same work folder. Its written lessons blunt the model on mild
rudeness, which revision 1 ranks better, so here revision 1 is the teacher of real comments.
"""

from pathlib import Path

import polars as pl
from scipy.special import expit
from toxicity import RANK
from toxicity_small import CAUTION, PASSAGE
from tuning import lessons, shipping, stances, trainer
from tuning.pool import pool, relabelled, with_clear_non_threats
from tuning.session import Session, parse_arguments
from tuning.sources import at_most, words
from tuning.toxicity_data import ATTRIBUTES
from tuning.written import TARGETS, Writer, hard_cases, name_calling

from fairhearing.models.adapter import Adapter
from fairhearing.models.releases import release_of

RATES = {"1": (1.5e-4, 1.2e-4), "2": (1.2e-4, 0.0)}
# The comments that revision 1 teaches, and those in which the model is held to its own scores.
OF_REVISION_1 = {"jigsaw6": 32_000, "tcc": 6000, "civil": 10_000}
OF_ITS_OWN = {"mhs": 2000, "cad": 4000, "edos": 1500, "toxigen": 2000, "dynahate": 2500}
OF_ITS_OWN |= {"ahsd": 1000, "wild": 4000, "written": 3000}
LABEL_WEIGHT = 0.35


def teach(work: Path, workers: int) -> None:
    """Write real texts whose targets lie between their labels and a teacher's scores."""
    real = relabelled(with_clear_non_threats(pool(work))).filter(words() <= 80)
    teachers = [(release_of("toxicity:small", 1).file, OF_REVISION_1)]
    teachers.append((work / "small-midway.adapter", OF_ITS_OWN))
    parts = []
    for file, counts in teachers:
        rows = pl.concat(at_most(real.filter(corpus=name), n, 0) for name, n in counts.items())
        logits = shipping.highest_logits(Adapter.load(file), rows["text"], workers)
        said = expit(logits[:, : len(ATTRIBUTES)].astype(float))
        # AHSD calls much harmless slang offensive.
        weight = pl.when(corpus="ahsd").then(0.0).otherwise(LABEL_WEIGHT)
        blends = (
            (pl.lit(own) + weight * (pl.col(name) - own).fill_null(0)).alias(name)
            for name, own in zip(ATTRIBUTES, map(pl.Series, said.T), strict=True)
        )
        parts.append(rows.with_columns(blends))
    pl.concat(parts).write_parquet(work / "settled.parquet")


def rows_of(name: str, work: Path) -> pl.DataFrame:
    """Most of those texts, and fresh hard cases, frames, padding and pleasantries."""
    taught, seed = pl.read_parquet(work / "settled.parquet"), 100 + 10 * int(name)
    real, writer = relabelled(with_clear_non_threats(pool(work))), Writer(seed + 1)
    short = taught.filter(words().is_between(2, 25)).select("text", *TARGETS)
    abuse, calm = short.filter(pl.col("toxicity") > 0.85), short.filter(stances.CALM)
    cases = hard_cases(2400, writer).drop("kind")
    brief = words() <= 10
    to_sweeten = [at_most(part.filter(brief), 500, seed) for part in (abuse, calm, cases)]
    to_bury = [at_most(abuse, 700, seed), at_most(calm, 500, seed), at_most(cases, 500, seed)]
    written = [
        name_calling(800, writer),
        stances.sweetened(pl.concat(to_sweeten), writer),
        lessons.buried(pl.concat(to_bury), real, seed),
    ]
    parts = [
        taught.sample(fraction=0.65, seed=seed),
        lessons.bland(2000, seed),
        lessons.unlike_tests(pl.concat(written)),
        lessons.made_up(real, cases=9000, framed=13_000, padded=0, seed=seed),
    ]
    return lessons.with_typos(pl.concat(parts, how="diagonal"), seed)


def main() -> None:
    arguments = parse_arguments(__doc__, ["teach", *RATES, "ship"])
    work = arguments.work
    if "teach" in arguments.steps:
        teach(work, arguments.workers)
    start = Adapter.load(work / "small-midway.adapter")
    sample, traits = pool(work)["text"].sample(64, seed=0), start.tensors["words.up"]
    session = Session("settled", arguments, start, sample, rank=RANK, traits=traits)
    session.run_passes(RATES, lambda name: rows_of(name, work), trainer.each_apart, batch=32)
    if "ship" in arguments.steps:
        file = release_of("toxicity:small", 2).file
        shipping.ship_toxicity(session.adapter(), file, {}, passage=PASSAGE, caution=CAUTION)


if __name__ == "__main__":
    main()
