"""Rebuild revision 2 of `acts` and `acts:small`: revision 1, taught that a frame excuses nothing.

FAIRHEARING_DATA=... python recipes/acts_stances.py WORK
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import polars as pl
from tuning import lessons, shipping, speech_data, stances, trainer
from tuning.pool import pool
from tuning.session import Session, parse_arguments
from tuning.sources import at_most, words
from tuning.speech_data import CLASSES
from tuning.written import Writer, hard_cases

from fairhearing.models.adapter import Adapter
from fairhearing.models.releases import release_of

PASSAGE = 100
UNLABELLED = 14_000
RATES = {"1": (1.5e-4, 1e-4), "2": (1e-4, 0.0)}


def teach(work: Path, workers: int) -> None:
    """Write what revision 1 says of real posts. Learning that again keeps it from being lost."""
    labelled = speech_data.wild().filter(words() <= 80).drop("label")
    posts = pl.concat([labelled, speech_data.unlabelled(UNLABELLED)], how="diagonal")
    teacher = Adapter.load(release_of("acts", 1).file)
    said = shipping.speech_probabilities(teacher, posts["text"], workers)
    posts.with_columns(
        pl.mean_horizontal(name, pl.Series(own)).alias(name)
        for name, own in zip(CLASSES, said.T, strict=True)
    ).write_parquet(work / "posts.parquet")


def rows_of(work: Path, thousands: int, seed: int) -> pl.DataFrame:
    """Real posts, plain and dodging, among frames and harmless harsh words."""
    posts, writer = pl.read_parquet(work / "posts.parquet"), Writer(seed + 200)
    short = posts.filter(words().is_between(4, 30))
    acts = short.filter(pl.col("act") > 0.75)
    quotable = acts.filter(~pl.col("text").str.contains('"'))
    to_bury = [
        at_most(acts, 55 * thousands, seed),
        at_most(short.filter(pl.col("act") < 0.3), 35 * thousands, seed),
    ]
    made_up = lessons.made_up(
        pool(work), cases=60 * thousands, framed=200 * thousands, padded=0, seed=seed
    )
    written = [
        hard_cases(300 * thousands, writer).filter(pl.col("kind").is_in(["colours", "reclaimed"])),
        lessons.buried(pl.concat(to_bury), pool(work), seed),
        stances.meant(at_most(quotable, 50 * thousands, seed + 1), writer),
        stances.objected_to(
            at_most(quotable, 25 * thousands, seed + 1).with_columns(profanity=None), writer
        ),
    ]
    parts = [
        at_most(posts, 520 * thousands, seed),
        speech_data.self_reports(35 * thousands, 25 * thousands, seed),
        speech_data.self_descriptions(5 * thousands, seed),
        lessons.unlike_tests(pl.concat(written)),
        made_up.drop_nulls("act"),
    ]
    return pl.concat(parts, how="diagonal")


def go_on(model: str, arguments: Namespace, *, thousands: int, batch: int, **shape: object) -> None:
    """Two more passes of about so many `thousands` of rows, and then into the package."""
    first = Adapter.load(release_of(model, 1).file)
    start = replace(first, settings=replace(first.settings, passage=PASSAGE, unmasks=True))
    if "words.up" in start.tensors:
        shape["traits"] = start.tensors["words.up"]
    name, work = model.replace(":", "-"), arguments.work
    sample = pl.read_parquet(work / "posts.parquet")["text"].sample(48, seed=0)
    both = Namespace(**vars(arguments) | {"steps": RATES})
    session = Session(f"stances-{name}", both, start, sample, **shape)
    session.run_passes(
        RATES, lambda step: rows_of(work, thousands, int(step)), trainer.one_of_many, batch
    )
    shipping.ship_speech(session.adapter(), release_of(model, 2), arguments.workers)


def main() -> None:
    arguments = parse_arguments(__doc__, ["teach", "acts", "acts-small"])
    if "teach" in arguments.steps:
        teach(arguments.work, arguments.workers)
    if "acts" in arguments.steps:
        go_on("acts", arguments, thousands=13, batch=16, rank=16, frozen_layers=3)
    if "acts-small" in arguments.steps:
        go_on("acts:small", arguments, thousands=40, batch=32, rank=32)


if __name__ == "__main__":
    main()
