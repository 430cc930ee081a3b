"""The threshold at which a new moderator best keeps an old one's decisions."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.agreement import Estimate, PairAgreement, Patterns, pair_agreement, proportion
from fairhearing.analysis.transfer.calibration import Floats
from fairhearing.errors import InputError
from fairhearing.results import Result

FOLDS = 5
#: With fewer old flags than this, or fewer passes, a threshold is little more than a guess.
FEWEST_FLAGS = 30

Flags = NDArray[np.bool_]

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
    #: Comments left out for want of a score, by moderator.
    missing: Mapping[str, int] = field(default_factory=dict)
    #: The attributes that were calibrated, and the files that were written.
    calibrated: tuple[str, ...] = ()
    written: tuple[Path, ...] = ()


def find_transfer(
    comments: pl.DataFrame, names: tuple[str, str], old_threshold: float, seed: int
) -> Transfer:
    """Choose and test a threshold. `comments` has `row`, `text`, `old_score` and `new_score`."""
    flags, scores = (
        (comments["old_score"] >= old_threshold).to_numpy(),
        comments["new_score"].to_numpy(),
    )
    warning = _check(flags, scores, names, old_threshold)
    threshold = best_threshold(flags, scores)
    verdicts, expected = scores >= threshold, _cross_validated(flags, scores, seed)
    kept = pair_agreement(Patterns.count(np.column_stack([flags, verdicts])), 0, 1, *names)
    change = pl.Series("change", np.where(verdicts, "now flagged", "now passed"))
    return Transfer(
        *names,
        old_threshold,
        threshold,
        kept.cohen_kappa,
        kept.agreement,
        kept.prevalence,
        kept.gwet_ac1,
        held_out=pair_agreement(Patterns.count(np.column_stack([flags, expected])), 0, 1, *names),
        changed=_share(flags != expected),
        flags_lost=_share(~expected[flags]),
        flags_gained=_share(expected[~flags]),
        changed_at_old_threshold=_share(flags != (scores >= old_threshold)),
        old_flags=int(flags.sum()),
        warning=warning,
        changes=comments.with_columns(change).filter(flags != verdicts),
    )


def best_threshold(flags: Flags, scores: Floats) -> float:
    """The threshold with the highest Cohen's kappa against `flags`.

    Kappa, since the fewest changes can often be had by flagging nothing.
    """
    values, ranks = np.unique(scores, return_inverse=True)
    if len(values) == 1:
        return float(values[0])
    # For each gap between scores: the share above it, and the share above it that was flagged.
    above = 1 - np.bincount(ranks).cumsum()[:-1] / len(scores)
    both = flags.mean() - np.bincount(ranks, flags).cumsum()[:-1] / len(scores)
    by_chance = above * flags.mean()
    gap = int(np.argmax((both - by_chance) / (above + flags.mean() - 2 * by_chance)))
    return _plainest_between(float(values[gap]), float(values[gap + 1]))


def _plainest_between(below: float, above: float) -> float:
    """A short number near the middle of a gap, which a person can type without changing a flag."""
    rounded = (round((below + above) / 2, digits) for digits in range(2, 17))
    return next((number for number in rounded if below < number < above), above)


def _cross_validated(flags: Flags, scores: Floats, seed: int) -> Flags:
    """Each comment's verdict under a threshold chosen without it."""
    shuffled = np.random.default_rng(seed).permutation(len(flags))
    folds = np.empty(len(flags), np.int64)
    folds[shuffled[np.argsort(flags[shuffled], kind="stable")]] = np.arange(len(flags)) % FOLDS
    verdicts = np.empty_like(flags)
    for fold in range(FOLDS):
        held = folds == fold
        verdicts[held] = scores[held] >= best_threshold(flags[~held], scores[~held])
    return verdicts


def _share(hits: Flags) -> Estimate:
    return proportion(int(hits.sum()), len(hits))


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
