"""The answer: which moderator to run, at what threshold, and what each would cost."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.choose import details
from fairhearing.analysis.choose.constraint import Constraint
from fairhearing.analysis.choose.evidence import Basis, Labelled
from fairhearing.analysis.choose.pool import Pool
from fairhearing.analysis.choose.recalls import recalls_flagged
from fairhearing.analysis.choose.speeds import speed_of
from fairhearing.analysis.choose.standings import Standings, scaled, standings
from fairhearing.analysis.choose.store import FOLDER
from fairhearing.moderators import Spec, Traits, parse_spec
from fairhearing.moderators.identities import traits_from_identity
from fairhearing.results import UNLISTED, Result
from fairhearing.runs import Run, StoredModerator

CHOICE_FORMAT = 1

#: Among those too close to call, speed decides only if one is this many times as fast, and
#: seems to catch no less than this share of what the leader does.
_MUCH_FASTER, _NEARLY_AS_GOOD = 3, 0.95
_MOST_TIMED = 400


@dataclass(frozen=True)
class PerThousand(Result):
    """Of 1,000 comments: the flagged, the harmful among them, the harm that passes, recalls."""

    flagged: float
    rightly: Estimate
    missed: Estimate
    recalls_silenced: Estimate


@dataclass(frozen=True)
class Candidate(Result):
    """A moderator, at the threshold that the constraint gives it."""

    name: str
    threshold: float
    #: What `serve` takes to run it at that threshold; None if the run does not record its SPEC.
    spec: str | None
    precision: Estimate
    recall: Estimate
    flag_rate: Estimate
    per_thousand: PerThousand
    good_enough: bool
    #: The leader's margin over it in recall, on the same labels; None for the leader, and for one
    #: that flags too little to compete.
    behind: Estimate | None
    #: Comments a second on one core; None if it is remote, or could not be timed.
    speed: float | None
    languages: Sequence[str] | None
    #: The share of the comments that are in other languages, and those, the commonest first.
    unread: Estimate
    unread_languages: list[str]
    #: Whether comments leave the machine; None where a column of scores does not tell.
    remote: bool | None
    #: False without a `spec`, and for a column of scores, which cannot judge a new comment.
    servable: bool
    missing: int


@dataclass(frozen=True)
class Choice(Result):
    """The pick, `best`, and the evidence for it. `to_dict()` holds no comment.

    `decided` is false while the labels cannot part `leader` from those `too_close`; `best` is then
    a local or much faster one of them, if there is one. It is None when no moderator is shown to
    reach `target_precision`.
    """

    best: str | None
    decided: bool
    good_enough: bool
    spec: str | None
    #: The `serve` command, quoted for a shell.
    command: str | None
    leader: str | None
    too_close: list[str]
    #: About how many further labels would settle it; None if it is settled, or they look equal.
    more_labels: int | None
    budget: float | None
    target_precision: float | None
    comments: int
    labels: int
    basis: Basis
    #: The share of all the comments that the labeller would act on.
    harmful: Estimate
    #: If not, no recalls are looked for, since the model that tells them reads only English.
    mostly_english: bool
    moderators: list[Candidate]
    curve: list[details.BudgetStep]
    slices: list[details.WeakSlice]
    mistakes: list[details.Mistake] = field(repr=False)
    caveats: list[str]
    labelled: Labelled = field(metadata=UNLISTED, repr=False)
    run: Run = field(metadata=UNLISTED, repr=False)

    @property
    def pick(self) -> Candidate | None:
        """The entry of `moderators` that is `best`."""
        return next((each for each in self.moderators if each.name == self.best), None)

    @property
    def missing(self) -> int:
        """How many scores could not be had."""
        return sum(each.missing for each in self.moderators)

    @property
    def report(self) -> Path:
        """The page that can be forwarded."""
        return self.run.folder / FOLDER / "report.html"

    @property
    def weighted_labels(self) -> Path:
        """The labels with their weights, as `train` reads them."""
        return self.run.folder / FOLDER / "weighted-labels.csv"

    def to_dict(self) -> dict[str, Any]:
        """The contents of `choice.json`."""
        return {"format": CHOICE_FORMAT} | super().to_dict()


def decide(
    run: Run,
    pool: Pool,
    labelled: Labelled,
    constraint: Constraint,
    slices: Mapping[str, str],
    *,
    recalls: bool,
    threads: int | None,
) -> Choice:
    """Choose among the run's moderators. `slices` maps columns of the labelled rows to titles."""
    names = list(run.thresholds)
    table = standings(names, pool.ranking, labelled, constraint)
    silenced = [Estimate.undefined("recalls were not looked for")] * len(names)
    if recalls and pool.languages.is_mostly_english:
        thresholds = [each.threshold for each in table.of.values()]
        silenced = recalls_flagged(run, pool, thresholds, threads)
    candidates = [_candidate(run, pool, table, place, own) for place, own in enumerate(silenced)]
    pick = _pick(candidates, table)
    candidates.sort(key=lambda each: (each is not pick, -(each.per_thousand.rightly.value or 0)))

    curve, weak, mistakes = [], [], []
    if pick:
        place, own = names.index(pick.name), table.of[pick.name]
        budget = own.flag_rate if constraint.precision else constraint.focus
        curve = details.budget_curve(pool.ranking, table.labelled, place, budget)
        weak = details.worst_slices(table.labelled, place, own.threshold, slices)
        mistakes = details.mistakes(table.labelled, place, own.threshold)
    spec = pick.spec if pick and pick.servable else None
    return Choice(
        best=pick.name if pick else None,
        decided=table.contest.decided,
        good_enough=bool(pick and pick.good_enough),
        spec=pick.spec if pick else None,
        command=shlex.join(["fairhearing", "serve", "-m", spec]) if spec else None,
        leader=table.contest.leader,
        too_close=table.contest.too_close if pick else [],
        more_labels=table.contest.more_labels,
        budget=constraint.budget,
        target_precision=constraint.precision,
        comments=run.comments,
        labels=labelled.rows["key"].n_unique(),
        basis=labelled.basis,
        harmful=table.harmful,
        mostly_english=pool.languages.is_mostly_english,
        moderators=candidates,
        curve=curve,
        slices=weak,
        caveats=labelled.caveats,
        mistakes=mistakes,
        labelled=table.labelled,
        run=run,
    )


def _candidate(run: Run, pool: Pool, table: Standings, place: int, silenced: Estimate) -> Candidate:
    moderator = run.moderators[place]
    own = table.of[moderator.name]
    spec = _spec_at(moderator, own.threshold)
    servable = bool(spec and spec.kind != "column")
    shares = (own.caught, own.missed, silenced)
    return Candidate(
        name=moderator.name,
        threshold=own.threshold,
        spec=str(spec) if spec else None,
        precision=own.precision,
        recall=own.recall,
        flag_rate=proportion(round(own.flag_rate * pool.rows.height), pool.rows.height),
        per_thousand=PerThousand(1000 * own.flag_rate, *(scaled(each, 1000) for each in shares)),
        good_enough=own.good_enough,
        behind=table.contest.leads.get(moderator.name),
        speed=speed_of(run, moderator, pool.rows["text"].head(_MOST_TIMED).to_list()),
        languages=moderator.traits.languages,
        unread=pool.languages.unread(moderator.traits),
        unread_languages=pool.languages.beyond(moderator.traits),
        remote=_is_remote(moderator.traits, spec if servable else None),
        servable=servable,
        missing=round(np.isnan(pool.ranking.scores[:, place]).sum() * pool.stands_for),
    )


def _spec_at(moderator: StoredModerator, threshold: float) -> Spec | None:
    if not moderator.traits.spec:
        return None
    spec = parse_spec(moderator.traits.spec)
    name = None if spec.name == moderator.name else moderator.name
    return spec.changed(name=name, threshold=repr(threshold))


def _is_remote(traits: Traits, served_as: Spec | None) -> bool | None:
    if traits.reads_text:
        return traits.remote
    # A log's scores are read from the disk, wherever the server had them from.
    return traits_from_identity({"kind": served_as.kind}).remote if served_as else None


def _pick(candidates: Sequence[Candidate], table: Standings) -> Candidate | None:
    """The leader, unless one that is too close to call is local where it is not, or much faster."""
    contest = table.contest
    leader = next((each for each in candidates if each.name == contest.leader), None)
    if leader is None:
        return None

    def caught(each: Candidate) -> float:
        return each.per_thousand.rightly.value or 0

    close = [
        each
        for each in candidates
        if each.name in contest.too_close and each.servable and caught(each)
        if each.good_enough or not leader.good_enough
    ]
    if leader.remote:
        return max((each for each in close if not each.remote), key=caught, default=leader)
    faster = [
        each
        for each in close
        if not each.remote and caught(each) >= _NEARLY_AS_GOOD * caught(leader)
        if leader.speed and each.speed and each.speed >= _MUCH_FASTER * leader.speed
    ]
    return max(faster, key=caught, default=leader)
