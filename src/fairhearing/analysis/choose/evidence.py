"""Labelled comments, each with the weight that makes the figures hold for the whole run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from fairhearing.agreement.intervals import Floats
from fairhearing.agreement.weighted import WeightedLabels
from fairhearing.analysis.choose.pool import Pool, text_keys
from fairhearing.analysis.choose.rounds import Round, chances_of
from fairhearing.errors import InputError, option
from fairhearing.runs import Run

#: Where labels come from: the answers to rounds, a column of past decisions, or a file of ratings.
Basis = Literal["rounds", "truth", "ratings"]

#: With fewer labels on either side, a known share is not worth bending the weights for.
_FEWEST_TO_BALANCE = 10
_BALANCING_PASSES = 20
#: Drawn labels speak for the comments that a column of decisions leaves blank, from this many on.
_FEWEST_TO_FILL = 50
_NOTICEABLE = 0.05


@dataclass(frozen=True)
class Labelled:
    """Rows of a pool with a `label` and a `weight`, and what a reader should know about them.

    Each copy of a text is a row, since its scores may differ, and together they count as one label.
    """

    rows: pl.DataFrame
    caveats: list[str]
    basis: Basis = "rounds"

    @property
    def scores(self) -> Floats:
        """The scores, as [rows x moderators]."""
        return self.rows["scores"].to_numpy()

    def count(self, label: bool) -> int:
        """How many distinct texts have this label."""
        return self.rows.filter(pl.col("label") == label)["key"].n_unique()

    def balanced(self, thresholds: Floats, rates: Floats) -> "Labelled":
        """With weights that sum to 1, and give each moderator its known flag rate (raking).

        That removes the luck of the draw in how many flags were asked about, and it makes up for
        skips that are commoner among flags.
        """
        weights = self.rows["weight"].to_numpy() / self.rows["weight"].to_numpy().sum()
        margins = [
            (flags, rate)
            for flags, rate in zip((self.scores >= thresholds).T, rates, strict=True)
            if min(flags.sum(), (~flags).sum()) >= _FEWEST_TO_BALANCE and 0 < rate < 1
        ]
        for flags, rate in margins * _BALANCING_PASSES:
            share = weights @ flags
            weights *= np.where(flags, rate / share, (1 - rate) / (1 - share))
        return replace(self, rows=self.rows.with_columns(weight=weights))

    def weighted(self) -> WeightedLabels:
        """The labels, ready to give figures."""
        copies = self.rows.select(pl.len().over("key", "label")).to_series().to_numpy()
        weights = self.rows["weight"].to_numpy()
        return WeightedLabels(self.rows["label"].to_numpy(), weights * copies, 1 / copies)

    def exported(self, comments: int) -> pl.DataFrame:
        """One row a text, with weights that add up to the run's `comments`."""
        weight = pl.col("weight") * comments / pl.col("weight").sum()
        texts = self.rows.with_columns(weight).group_by("key", "label", maintain_order=True)
        rows = texts.agg(pl.first("id", "text"), pl.sum("weight"))
        return rows.select(
            pl.col("id").alias("item"), "text", pl.col("label").cast(pl.Int8), "weight"
        )


def require_both_labels(labelled: Labelled, folder: Path, truth: str | None) -> None:
    """Refuse labels that cannot tell one moderator from another."""
    harmful, harmless = labelled.count(True), labelled.count(False)
    if harmful and harmless:
        return
    if harmful or harmless:
        cure = (
            f"Check the column {truth!r}, or name its flags with {option('positive')}."
            if truth
            else "Mark the harmful comments yes and the others no, since a blank counts as not "
            f"reached; or label more of them, with {option('ask', 200)}."
        )
        raise InputError(
            f"The labels are all of one class ({harmful:,} yes and {harmless:,} no), and "
            f"moderators can only be compared on both. {cure}"
        )
    if truth:
        raise InputError(f"The column {truth!r} holds no label. Name another, or label a round.")
    raise InputError(
        " ".join([f"{folder} has no labels yet.", *labelled.caveats])
        + f" Write a sheet to fill in with {option('ask', 400)} and {option('out', 'sheet.xlsx')}, "
        f"then give it back with {option('labels')}; or name a column of past decisions with "
        f"{option('truth')}."
    )


def from_rounds(pool: Pool, rounds: Sequence[Round]) -> Labelled:
    """The answers to the rounds. Each weighs one over its chance of having been asked."""
    labels = {k: label for each in rounds for k, label in each.answers.items() if label is not None}
    schema = {"key": pl.UInt64, "label": pl.Boolean}
    answers = pl.DataFrame([list(labels), list(labels.values())], schema, orient="col")
    rows = pool.rows.join(answers, on="key", maintain_order="left")
    rows = rows.with_columns(weight=1 / chances_of(rows["key"].to_numpy(), rounds))

    caveats = []
    begun = [each for each in rounds if each.answers]
    asked = len({key for each in begun for key in each.asked})
    if asked - len(labels) > _NOTICEABLE * asked:
        caveats.append(
            f"{asked - len(labels):,} of the {asked:,} comments asked about were skipped or "
            "not reached. The figures take them to be like the rest."
        )
    if gone := len(labels) - rows["key"].n_unique():
        caveats.append(
            f"The run has changed, and {gone:,} of the {len(labels):,} labels are about comments "
            "that it no longer holds. They are kept, and not counted."
        )
    if labels and (new := (chances_of(pool.keys, rounds) == 0).mean()) > _NOTICEABLE:
        caveats.append(
            f"{new:.0%} of the comments joined the run after the labelling, and are taken to be "
            f"like the rest. A further round, with {option('ask', 100)}, would cover them."
        )
    return Labelled(rows, caveats)


def from_truth(run: Run, pool: Pool, decided: Pool, drawn: Labelled) -> Labelled:
    """Past decisions, which `decided` and `pool` hold as `truth`. Drawn labels fill their gaps."""
    rows = decided.rows.with_columns(label="truth", weight=decided.stands_for / pool.stands_for)
    caveats = _only_what_a_filter_flagged(run, rows)
    undecided = pool.rows["truth"].null_count() / pool.rows.height
    filling = drawn.rows.filter(pl.col("truth").is_null())
    if filling["key"].n_unique() >= _FEWEST_TO_FILL:
        return Labelled(pl.concat([rows, filling.select(rows.columns)]), drawn.caveats, "truth")
    if undecided > _NOTICEABLE:
        caveats = [
            f"{undecided:.1%} of the comments have no decision. If the decisions cover only what "
            "an old filter flagged or users reported, then what those missed is unknown, and the "
            "figures favour moderators that resemble them. To cover the rest, label a round with "
            f"{option('ask', 400)}."
        ]
    return Labelled(rows, caveats, "truth")


def _only_what_a_filter_flagged(run: Run, rows: pl.DataFrame) -> list[str]:
    """People who saw everything would have found some harm that a moderator passed."""
    flags = rows["scores"].to_numpy() >= np.array(list(run.thresholds.values()))
    harmful = rows["label"].to_numpy()
    return [
        f"Every comment that was decided against is one that {name} flags. If only its flags were "
        "reviewed, then what that filter missed is unknown, and the figures favour it. To find "
        f"out, leave out {option('truth')} and label a round."
        for name, own in zip(run.thresholds, flags.T, strict=True)
        if harmful.sum() >= _FEWEST_TO_BALANCE and own[harmful].all() and own.mean() < 0.5
    ][:1]


def from_ratings(
    ratings: pl.DataFrame, name: str, found: Pool, pool: Pool, rounds: Sequence[Round]
) -> Labelled:
    """Labels from elsewhere, for texts `found` in the run, weighed by how they were picked."""
    ratings = ratings.with_columns(text_keys(ratings["text"])).drop("text")
    strangers = ratings.join(found.rows, on="key", how="anti").height
    if found.stands_for == 1 and strangers > ratings.height / 2:
        raise InputError(
            f"{name} seems to come from another run: {strangers:,} of its {ratings.height:,} "
            "labelled texts are not among this run's comments. Give it to the run that it was "
            "drawn from, or audit the file itself."
        )
    caveats = []
    if found.stands_for == 1 and strangers:
        caveats.append(
            f"{strangers:,} of the texts in {name} are not in the run, or were edited. "
            "They are left out."
        )
    if ties := ratings["label"].null_count():
        caveats.append(f"Raters split evenly on {ties:,} of the texts, which are left out.")

    if not ratings["weight"].count():
        labels = dict(ratings.select("key", "label").rows())
        if rated := _rated_rounds(rounds, labels, ratings.height - strangers):
            drawn = from_rounds(pool, rated)
            return Labelled(drawn.rows, caveats + drawn.caveats, "ratings")
    rows = found.rows.join(ratings.drop_nulls("label"), on="key", maintain_order="left")
    if ratings["weight"].count():
        weight = pl.col("weight") / pl.len().over("key")
    elif found.comments >= (1 - _NOTICEABLE) * pool.comments:
        weight = pl.lit(1.0)
    else:
        weight = 1 / pl.len().over("key")
        caveats.append(
            f"{name} has no column of weights, so its comments are taken to be a random sample. If "
            "they were picked for looking harmful, the figures are too high."
        )
    return Labelled(rows.with_columns(weight=weight), caveats, "ratings")


def _rated_rounds(
    rounds: Sequence[Round], labels: dict[int, bool | None], known: int
) -> list[Round]:
    """The rounds with these labels for answers, if all the `known` texts came from them."""
    rated = [
        Round(
            each.keys, each.chances, each.asked, {k: labels[k] for k in each.asked if k in labels}
        )
        for each in rounds
    ]
    # Rounds overlap, so the fullest one takes a text, and the others only what it leaves.
    taken: set[int] = set()
    kept = []
    for each in sorted(rated, key=lambda each: -len(each.answers) / len(each.asked)):
        answers = {key: label for key, label in each.answers.items() if key not in taken}
        kept.append(Round(each.keys, each.chances, each.asked, answers))
        taken.update(answers)
    return kept if len(taken) >= known else []
