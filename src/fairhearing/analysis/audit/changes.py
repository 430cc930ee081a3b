"""What changed since an earlier run, and whether the comments or the moderator changed it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate
from fairhearing.agreement.intervals import Floats, Z
from fairhearing.agreement.shares import Share, chance_of_gap, difference, holm
from fairhearing.agreement.tally import Tally
from fairhearing.analysis.audit.conditions import Where
from fairhearing.analysis.audit.differences import FALSE_ALARM
from fairhearing.analysis.audit.gathering import Gathering
from fairhearing.analysis.audit.logged import last_logged, logged_revisions
from fairhearing.analysis.audit.slices import LANGUAGE, OTHERS, Slicer, by_column
from fairhearing.analysis.audit.weighing import Weighing
from fairhearing.errors import InputError, option
from fairhearing.moderators import Batch, Moderator, traits_of
from fairhearing.results import Result
from fairhearing.runs import Run, StoredModerator, score_comments
from fairhearing.tables.names import fold, quoted
from fairhearing.tables.values import label_of

#: How many of the earlier run's comments a moderator that may have changed scores again.
RESCORED = 1_000

Cause = Literal["comments", "moderator", "both", "unknown"]


@dataclass(frozen=True)
class EarlierRun:
    """The run to compare with, today's moderators, and the change in a flag rate to allow."""

    run: Run
    moderators: Sequence[Moderator]
    limit: float | None = None
    #: The moderators as a server ran them, where today's scores come from its log.
    served: Sequence[StoredModerator] = ()

    def __post_init__(self) -> None:
        if not any(each.name in self.run.thresholds for each in self.moderators):
            raise InputError(
                f"{option('against')} matches moderators by name, and {self.run.folder} has only "
                f"{quoted(list(self.run.thresholds))}. Audit one of those, or give its successor "
                "the same name, as in toxicity,name=old."
            )


@dataclass(frozen=True)
class RateChange(Result):
    """A moderator's flag rate then and now, in a slice or overall. `p` allows for all the tests."""

    moderator: str
    by: str | None
    value: str | None
    before: Estimate
    after: Estimate
    change: Estimate
    p: float

    @property
    def is_real(self) -> bool:
        """Whether the change is more than chance."""
        return self.p < FALSE_ALARM


@dataclass(frozen=True)
class ModeratorChange(Result):
    """Why a moderator's flag rates moved; `cause` is None if nothing did.

    `from_moderator` is the change in the flag rate of the earlier comments when they are judged as
    today's are. `from_comments` is the rest of the overall change.
    """

    name: str
    threshold_before: float
    same_model: bool
    from_moderator: Estimate
    from_comments: Estimate
    cause: Cause | None


@dataclass(frozen=True)
class Changes(Result):
    """The comparison with an earlier run of `comments` comments from `input`."""

    input: str
    comments: int
    #: A log still holds what the earlier run saw, so only its comments after this time are "now".
    since: str | None
    comments_now: int
    rates: list[RateChange]
    moderators: list[ModeratorChange]
    #: The moderators that only one of the two runs has.
    unmatched: list[str]
    limit: float | None
    #: The moderators with a change that is more than chance, and larger than the limit.
    over_limit: list[str]

    @property
    def where(self) -> Where:
        """The conditions that today's side of the comparison meets."""
        return _after(self.since)


def compare_runs(baseline: EarlierRun, now: Gathering, seed: int) -> Changes:
    """Test each flag rate that both runs have, and look for the cause of each change."""
    earlier = baseline.run
    if since := last_logged(earlier, now.run):
        now = Gathering(now.run, now.slicers, now.weighing, where=_after(since), texts=1, seed=seed)
    cluster = now.weighing.cluster and _same_column(now.weighing.cluster, earlier)
    alike = [(slicer, _same_slicer(slicer, earlier)) for slicer in now.slicers]
    slicers = [then for _, then in alike if then]
    then = Gathering(earlier, slicers, Weighing(earlier, cluster), texts=RESCORED, seed=seed)

    tested = list(_rate_changes(None, None, then.whole, now.whole, then.run, now.run))
    in_both = [tallies for tallies, (_, same) in zip(now.sliced, alike, strict=True) if same]
    for slicer, before, after in zip(slicers, then.sliced, in_both, strict=True):
        known = {label_of(value): tally for value, tally in before.items() if value != OTHERS}
        for value in sorted(after):
            if part := known.get(label_of(value)):
                tested += _rate_changes(slicer.by, value, part, after[value], earlier, now.run)
    chances = holm([each.p for each in tested])
    rates = [replace(each, p=p) for each, p in zip(tested, chances, strict=True)]

    causes = [
        _moderator_change(
            each, baseline, then, now.run, [r for r in rates if r.moderator == each.name]
        )
        for each in baseline.moderators
        if each.name in earlier.thresholds
    ]
    moved = [(each.moderator, each.change) for each in rates if each.is_real]
    moved += [(each.name, each.from_moderator) for each in causes if _is_clear(each.from_moderator)]
    limit = np.inf if baseline.limit is None else baseline.limit
    return Changes(
        earlier.manifest.input,
        earlier.comments,
        since,
        now.whole.items,
        rates,
        causes,
        unmatched=sorted(earlier.thresholds.keys() ^ now.run.thresholds.keys()),
        limit=baseline.limit,
        over_limit=sorted({name for name, change in moved if abs(change.value or 0) > limit}),
    )


def _after(time: str | None) -> Where:
    return (f"after:{time}",) if time else ()


def _same_column(name: str, earlier: Run) -> str | None:
    return next((column for column in earlier.columns if fold(column) == fold(name)), None)


def _same_slicer(slicer: Slicer, earlier: Run) -> Slicer | None:
    if slicer.topic:
        return slicer
    if slicer.by == LANGUAGE or _same_column(slicer.by, earlier):
        return replace(by_column(earlier, slicer.by), by=slicer.by)
    return None


def _rate_changes(
    by: str | None, value: str | None, before: Tally, after: Tally, earlier: Run, run: Run
) -> Iterator[RateChange]:
    def rates(tally: Tally, of: Run) -> dict[str, Share]:
        return {name: tally.yes_rate(place) for place, name in enumerate(of.thresholds)}

    old = rates(before, earlier)
    for name, new in rates(after, run).items():
        if name in old and old[name].n and new.n:
            was, is_now = old[name].estimate(), new.estimate()
            p = chance_of_gap(old[name], new)
            yield RateChange(name, by, value, was, is_now, difference(is_now, was), p)


def _moderator_change(
    moderator: Moderator, baseline: EarlierRun, then: Gathering, run: Run, rates: list[RateChange]
) -> ModeratorChange:
    place = list(then.run.thresholds).index(moderator.name)
    old = then.run.moderators[place]
    same_model = any(each.name == old.name and each.key == old.key for each in run.moderators)
    same_model &= len(logged_revisions(moderator)) < 2
    served = (each.traits for each in baseline.served if each.name == moderator.name)
    traits = next(served, traits_of(moderator))
    same_comments = then.run.manifest.selection == run.manifest.selection
    # A service can change behind one address, and recorded scores from one file to the next.
    is_fixed = not traits.remote and (traits.reads_text or same_comments)
    if same_model and is_fixed:
        rows = then.ranked.rows()
        scores = rows["scores"].to_numpy()[:, place]
    else:
        rows = then.read.rows()
        scores = _scores_today(moderator, rows, then.run, run)
    own = _paired_change(
        rows["scores"].to_numpy()[:, place],
        old.threshold,
        scores,
        moderator.threshold,
        rows["weight"].to_numpy(),
    )

    overall = next((each.change for each in rates if each.by is None), own)
    rest = Estimate(0.0, 0.0, 0.0, run.comments) if same_comments else difference(overall, own)
    cause = _cause(own, rest, moved=any(each.is_real for each in rates))
    return ModeratorChange(old.name, old.threshold, same_model, own, rest, cause)


def _cause(own: Estimate, rest: Estimate, *, moved: bool) -> Cause | None:
    if _is_clear(own):
        return "both" if _is_clear(rest) else "moderator"
    if not moved:
        return None
    if _is_nil(rest):
        return "moderator"
    return "comments" if _is_nil(own) or _is_clear(rest) else "unknown"


def _scores_today(moderator: Moderator, rows: pl.DataFrame, earlier: Run, run: Run) -> Floats:
    """Some earlier comments as today's moderator scores them, or as today's run records them."""
    traits = traits_of(moderator)
    if traits.reads_text and not moderator.columns:
        parents = earlier.parent_texts(rows["parent_id"]) if traits.reads_parent else None
        batch = Batch(rows["text"], parents=parents)
        return score_comments([moderator], batch, ledger=run.ledger)[0].values
    if logged_revisions(moderator):
        # A log's scores of the earlier comments are the old model's, and say nothing of today's.
        return np.full(rows.height, np.nan)
    recorded: dict[str, float] = {}
    for shard in run.batches():
        shared = shard.texts.is_in(rows["text"].implode())
        scores = shard.scores[moderator.name].filter(shared).fill_null(np.nan)
        for text, score in zip(shard.texts.filter(shared), scores, strict=True):
            # Where copies of a text have different scores, none of them stands for it.
            recorded[text] = score if recorded.get(text, score) == score else np.nan
    return np.array([recorded.get(text, np.nan) for text in rows["text"]])


def _paired_change(
    before: Floats, old_threshold: float, after: Floats, threshold: float, weights: Floats
) -> Estimate:
    """The change in the flag rate of the same comments."""
    both = ~np.isnan(before) & ~np.isnan(after)
    # The few texts that any two exports share, such as "thanks", do not speak for the rest.
    if not both.any() or 2 * both.sum() < (~np.isnan(before)).sum():
        return Estimate.undefined("it cannot score the earlier comments again")
    flips = (after[both] >= threshold).astype(np.float64) - (before[both] >= old_threshold)
    shares = weights[both] / weights[both].sum()
    change = float(shares @ flips)
    reach = Z * float(np.linalg.norm(shares * flips))
    return Estimate(change, max(change - reach, -1.0), min(change + reach, 1.0), int(both.sum()))


def _is_nil(change: Estimate) -> bool:
    return change.low == change.high == 0


def _is_clear(change: Estimate) -> bool:
    return change.low is not None and change.high is not None and not change.low <= 0 <= change.high
