"""Rebuild revision 1 of `acts`: RoBERTa-base, tuned to tell acts, recalls and neither apart.

FAIRHEARING_DATA=... python recipes/acts.py WORK
"""

import polars as pl
from tuning import shipping, speech_data, trainer
from tuning.session import Session, parse_arguments
from tuning.sources import at_most

from fairhearing.models.adapter import Settings
from fairhearing.models.hub import ROBERTA
from fairhearing.models.releases import release_of

# RoBERTa's twelfth layer serves its masked-word task, and is left out.
SETTINGS = Settings(ROBERTA.repository, layers=11, window=256, labels=speech_data.CLASSES)
RATES = {"1": (2e-4, 2e-4), "2": (2e-4, 1.2e-4), "3": (1.2e-4, 0.0)}


def rows_of(name: str) -> pl.DataFrame:
    """First `wild_train` under its first model-given labels, then what that lacked, then all."""
    posts = speech_data.wild(relabelled=False)
    first = pl.concat(
        [
            posts.filter(pl.col("label") != "neither"),
            at_most(posts.filter(pl.col("label") == "neither"), 2800, seed=1),
            speech_data.self_reports(600, 400, seed=1),
            speech_data.borrowed(1200, 500, seed=1),
        ]
    )
    if name == "1":
        return first
    rows = speech_data.one_pass(seed=int(name))
    return rows.join(first, on="text", how="anti", maintain_order="left") if name == "2" else rows


def main() -> None:
    arguments = parse_arguments(__doc__, [*RATES, "ship"])
    sample = at_most(speech_data.wild(relabelled=False), 32, seed=0)["text"]
    blank = trainer.blank_adapter(SETTINGS)
    session = Session("acts", arguments, blank, sample, rank=16, frozen_layers=2)
    session.run_passes(RATES, rows_of, trainer.one_of_many, batch=16)
    if "ship" in arguments.steps:
        shipping.ship_speech(session.adapter(), release_of("acts", 1), arguments.workers)


if __name__ == "__main__":
    main()
