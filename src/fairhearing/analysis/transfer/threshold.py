"""The threshold at which a new moderator best keeps an old one's decisions."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, PairAgreement
from fairhearing.analysis.transfer.calibration import Floats
from fairhearing.analysis.transfer.keeping import Flags, OldVerdicts
from fairhearing.errors import InputError
from fairhearing.results import Result

FOLDS = 5
#: With fewer old flags than this, or fewer passes, a threshold is little more than a guess.
FEWEST_FLAGS = 30

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Transfer(Result):
    """The new `threshold`, and how well it keeps the old decisions.

    `cohen_kappa` and the three figures after it are for this threshold, on the comments that chose
    it. `held_out` and the shares that change are by cross-validation, so they are what to expect.
    """

    old: str
    new: str
    old_threshold: float
    threshold: float
    cohen_kappa: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate
    held_out: PairAgreement
    #: Of all the comments; of the old flags; of the old passes.
    changed: Estimate
    flags_lost: Estimate
    flags_gained: Estimate
    #: The share that would change if the old threshold were simply kept.
    changed_at_old_threshold: Estimate
    old_flags: int
    warning: str | None
    #: Each comment whose verdict changes: its `row` from 1, `text`, both scores, and `change`.
    changes: pl.DataFrame = field(repr=False)
    #: Whether the comments were a sample with a `weight` column, which every figure follows.
    weighted: bool = False
    #: Comments left out for want of a score, by moderator.
    missing: Mapping[str, int] = field(default_factory=dict)
    #: The attributes that were calibrated, and the files that were written.
    calibrated: tuple[str, ...] = ()
    written: tuple[Path, ...] = ()


def find_transfer(
    comments: pl.DataFrame, names: tuple[str, str], old_threshold: float, seed: int
) -> Transfer:
    """Choose and test a threshold.

    `comments` has `row`, `text`, `old_score` and `new_score`, and `weight` if it is a sample.
    """
    flags = (comments["old_score"] >= old_threshold).to_numpy()
    scores = comments["new_score"].to_numpy()
    weights = comments["weight"].to_numpy() if "weight" in comments else None
    warning = _check(flags, scores, names, old_threshold)
    threshold = best_threshold(flags, scores, weights)
    verdicts, expected = scores >= threshold, _cross_validated(flags, scores, weights, seed)
    old = OldVerdicts(flags, weights)
    kept = old.agreement(verdicts, *names)
    change = pl.Series("change", np.where(verdicts, "now flagged", "now passed"))
    return Transfer(
        *names,
        old_threshold,
        threshold,
        kept.cohen_kappa,
        kept.agreement,
        kept.prevalence,
        kept.gwet_ac1,
        held_out=old.agreement(expected, *names),
        changed=old.changed(expected),
        flags_lost=old.changed(expected, among=flags),
        flags_gained=old.changed(expected, among=~flags),
        changed_at_old_threshold=old.changed(scores >= old_threshold),
        old_flags=int(flags.sum()),
        warning=warning,
        changes=comments.with_columns(change).filter(flags != verdicts),
        weighted=weights is not None,
    )


def best_threshold(flags: Flags, scores: Floats, weights: Floats | None = None) -> float:
    """The threshold with the highest Cohen's kappa against `flags`.

    Kappa, since the fewest changes can often be had by flagging nothing.
    """
    values, ranks = np.unique(scores, return_inverse=True)
    if len(values) == 1:
        return float(values[0])
    shares = np.full(len(scores), 1 / len(scores)) if weights is None else weights / weights.sum()
    flagged = shares @ flags
    # For each gap between scores: the share above it, and the share above it that was flagged.
    above = 1 - np.bincount(ranks, shares).cumsum()[:-1]
    both = flagged - np.bincount(ranks, shares * flags).cumsum()[:-1]
    by_chance = above * flagged
    gap = int(np.argmax((both - by_chance) / (above + flagged - 2 * by_chance)))
    return _plainest_between(float(values[gap]), float(values[gap + 1]))


def _plainest_between(below: float, above: float) -> float:
    """A short number near the middle of a gap, which a person can type without changing a flag."""
    rounded = (round((below + above) / 2, digits) for digits in range(2, 17))
    return next((number for number in rounded if below < number < above), above)


def _cross_validated(flags: Flags, scores: Floats, weights: Floats | None, seed: int) -> Flags:
    """Each comment's verdict under a threshold chosen without it."""
    shuffled = np.random.default_rng(seed).permutation(len(flags))
    folds = np.empty(len(flags), np.int64)
    folds[shuffled[np.argsort(flags[shuffled], kind="stable")]] = np.arange(len(flags)) % FOLDS
    verdicts = np.empty_like(flags)
    for fold in range(FOLDS):
        held = folds == fold
        rest = flags[~held], scores[~held], None if weights is None else weights[~held]
        verdicts[held] = scores[held] >= best_threshold(*rest)
    return verdicts


def _check(flags: Flags, scores: Floats, names: tuple[str, str], threshold: float) -> str | None:
    flagged = int(flags.sum())
    did = f"At {threshold:g}, {names[0]} flags {flagged:,} of {len(flags):,} comments"
    if flagged in (0, len(flags)):
        raise InputError(
            f"{did}, so there are no decisions to keep. Give more comments, or put the threshold "
            "that you use in its SPEC, as in column:TOXICITY,threshold=0.7."
        )
    if np.ptp(scores) == 0:
        raise InputError(f"{names[1]} gives every comment one score. Choose another moderator.")
    if min(flagged, len(flags) - flagged) >= FEWEST_FLAGS:
        return None
    warning = (
        f"{did}, which is too few to tell a good threshold. "
        f"Give comments with at least {FEWEST_FLAGS} flags and as many passes."
    )
    logger.warning("%s", warning)
    return warning
