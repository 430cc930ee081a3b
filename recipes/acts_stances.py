"""Rebuild revision 2 of `acts` and `acts:small`: revision 1, taught that a frame excuses nothing.

FAIRHEARING_DATA=... python recipes/acts_stances.py WORK
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import polars as pl
from tuning import lessons, shipping, speech_data, trainer
from tuning.pool import pool
from tuning.session import Session, parse_arguments
from tuning.sources import at_most
from tuning.written import Writer, hard_cases

from fairhearing.models.adapter import Adapter
from fairhearing.models.releases import release_of

PASSAGE = 100


def rows_of(work: Path, thousands: int) -> pl.DataFrame:
    """Real posts, so that nothing is forgotten, among frames, padding and harmless harsh words."""
    seed = thousands
    harsh = hard_cases(800 * thousands, Writer(seed + 200))
    made_up = lessons.made_up(
        pool(work), cases=100 * thousands, framed=450 * thousands, padded=130 * thousands, seed=seed
    )
    parts = [
        at_most(speech_data.one_pass(seed), 500 * thousands, seed),
        lessons.unlike_tests(harsh.filter(pl.col("kind").is_in(["colours", "reclaimed"]))),
        made_up.drop_nulls("act"),
    ]
    return pl.concat(parts, how="diagonal")


def go_on(model: str, arguments: Namespace, *, thousands: int, batch: int, **shape: object) -> None:
    """One more pass of about so many `thousands` of rows, and then into the package."""
    first = Adapter.load(release_of(model, 1).file)
    start = replace(first, settings=replace(first.settings, passage=PASSAGE, unmasks=True))
    if "words.up" in start.tensors:
        shape["traits"] = start.tensors["words.up"]
    rows = rows_of(arguments.work, thousands)
    session = Session("stances", arguments, start, rows["text"].sample(48, seed=0), **shape)
    name = model.replace(":", "-")
    session.run_passes({name: (1.2e-4, 0.0)}, lambda _: rows, trainer.one_of_many, batch=batch)
    shipping.ship_speech(session.adapter(), release_of(model, 2), arguments.workers)


def main() -> None:
    arguments = parse_arguments(__doc__, ["acts", "acts-small"])
    if "acts" in arguments.steps:
        go_on("acts", arguments, thousands=6, batch=16, rank=16, frozen_layers=4)
    if "acts-small" in arguments.steps:
        go_on("acts:small", arguments, thousands=18, batch=32, rank=32)


if __name__ == "__main__":
    main()
