"""The noise audit: how far moderators disagree on a run's comments, overall and by slice."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from fairhearing import progress
from fairhearing.agreement import Estimate, proportion
from fairhearing.agreement.tally import Tally
from fairhearing.agreement.weighted import Contest
from fairhearing.analysis.audit.behind import Members, comments_behind
from fairhearing.analysis.audit.changes import Changes, EarlierRun, compare_runs
from fairhearing.analysis.audit.conditions import Where, votes_between
from fairhearing.analysis.audit.differences import SliceDifference, slice_differences
from fairhearing.analysis.audit.equal_rates import EqualRates, at_equal_rates
from fairhearing.analysis.audit.examples import Example, examples, first_distinct
from fairhearing.analysis.audit.gathering import Gathering, slice_column
from fairhearing.analysis.audit.languages import LANGUAGE_SAMPLE, count_languages, is_unread
from fairhearing.analysis.audit.logged import logged_revisions
from fairhearing.analysis.audit.recalls import Speech, hear
from fairhearing.analysis.audit.slices import Slicer
from fairhearing.analysis.audit.truth import TruthColumn, contest, qualities
from fairhearing.analysis.audit.verdicts import Findings, about_half, describe
from fairhearing.analysis.audit.weighing import Weighing
from fairhearing.moderators import Traits
from fairhearing.moderators.languages import WARNING_SHARE, unread_share
from fairhearing.results import UNLISTED
from fairhearing.runs import Run
from fairhearing.speech import SpeechClassifier
from fairhearing.text.languages import ENGLISH

SUMMARY_FORMAT = 1
RECALL_SAMPLE = 3_000
#: The pairs, and with them the summary and the page, grow with the square of this number.
MOST_MODERATORS = 50

_DISPUTED_SHOWN = 15

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Slice(Findings):
    """The findings for the comments whose `by` (a column, or `topic`) has this `value`."""

    by: str
    value: str
    equal_rates: EqualRates | None
    #: The condition that its comments meet, as `sample` takes it.
    condition: str


@dataclass(frozen=True)
class LanguageCount:
    """How many of the comments whose language was looked at are in one language."""

    #: Its code, or None for comments too short or mixed to tell.
    language: str | None
    comments: int


@dataclass(frozen=True)
class Audit(Findings):
    """The findings for all the comments. `to_dict()` is `summary.json`, which holds no comment."""

    #: Rows in the input; those that hold no comment, by reason; the size of sample asked for.
    rows: int
    skipped: Mapping[str, int]
    sample: int | None
    #: The column whose weights every figure uses, and the one whose clusters the intervals respect.
    weight: str | None
    cluster: str | None
    #: Entry i is the share of the comments in `votes` that exactly i flagged, by weight.
    vote_shares: list[float]
    equal_rates: EqualRates | None
    slices: list[Slice]
    #: The slices that differ from the rest by more than chance, and how many tests were made.
    differences: list[SliceDifference]
    differences_tested: int
    #: Who has the highest F1 against the user's labels, and whether that could be noise.
    best: Contest | None
    changes: Changes | None
    speech: Speech | None
    languages: list[LanguageCount]
    other_languages: Estimate
    disputed: list[Example] = field(metadata=UNLISTED, repr=False)
    #: The comments behind each figure, by their conditions.
    behind: Mapping[Where, Members] = field(metadata=UNLISTED, repr=False)
    labels: TruthColumn | None = field(metadata=UNLISTED, repr=False)
    #: The run folder, with every score.
    run: Run = field(metadata=UNLISTED, repr=False)

    @property
    def folder(self) -> Path:
        """Where the report, the summary and the scores are."""
        return self.run.folder

    @property
    def missing(self) -> int:
        """How many scores could not be had. Those that a server's log lacks were not asked for."""
        return sum(each.missing for each in self.moderators if not each.logged)

    def to_dict(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return {"format": SUMMARY_FORMAT} | super().to_dict()

    def table(self, name: str) -> pl.DataFrame:
        """One of the fields as a flat frame. `equal_rates` has a row for each moderator."""
        if name != "equal_rates" or not self.equal_rates:
            return super().table(name)
        rows = self.equal_rates.table("moderators").select("name", "threshold", "^flag_rate.*$")
        panel = super().table(name).drop("^(flag_rate|moderators|pairs).*$")
        return rows.join(panel, how="cross", maintain_order="left")


def analyse(
    run: Run,
    slicers: Sequence[Slicer],
    weighing: Weighing,
    *,
    truth: TruthColumn | None = None,
    baseline: EarlierRun | None = None,
    classifier: SpeechClassifier | None = None,
    recall_sample: int = RECALL_SAMPLE,
    seed: int = 0,
) -> Audit:
    """Analyse stored scores. With a `classifier`, a sample is also read for acts and recalls."""
    # The matrices are small, and on a busy machine their threads would only wait for each other.
    with threadpool_limits(1, "blas"):
        texts = max(recall_sample, LANGUAGE_SAMPLE)
        found = Gathering(run, slicers, weighing, truth=truth, texts=texts, seed=seed)
        ranked, labelled = found.ranked.rows(), found.labelled.rows() if truth else None
        whole = _findings(found.whole, found, labelled)
        equal_rates = _equal_rates(found, ranked)
        slices = list(_slices(found, ranked, labelled))
        differences, tested = slice_differences(found)
    if weighing.few_clusters:
        logger.warning(
            "The column %r has only %d different values, so the intervals are rough.",
            weighing.cluster,
            weighing.few_clusters,
        )

    read = found.read.rows()
    is_told = run.comments <= LANGUAGE_SAMPLE or any(each.tells_languages for each in slicers)
    languages = count_languages(run, read["text"].head(LANGUAGE_SAMPLE), seed, whole=is_told)
    speech = None
    flagged: dict[str, list[Estimate]] = {}
    if classifier:
        heard = read.head(recall_sample)
        speech, flagged = hear(run, heard, weighing.grouping(heard), classifier, seed)
    moderators = [
        replace(
            each,
            missing_reasons=dict(sorted(found.missing[each.name].items())),
            recalls_flagged=flagged["recall"][place] if flagged else None,
            acts_flagged=flagged["act"][place] if flagged else None,
            description=stored.traits.description,
            unread=_unread(stored.traits, languages),
            logged=bool(logged_revisions(stored)),
        )
        for place, (each, stored) in enumerate(zip(whole.moderators, run.moderators, strict=True))
    ]
    if unread := [each.name for each in moderators if _is_common(each.unread) and not each.logged]:
        logger.warning(
            "Many comments are in a language that these cannot read: %s.", ", ".join(unread)
        )
    told = {language: count for language, count in languages.most_common() if language}
    audit = Audit(
        **vars(replace(whole, moderators=moderators)),
        rows=run.manifest.rows,
        skipped=run.manifest.skipped,
        sample=run.manifest.selection.sample,
        weight=weighing.weight,
        cluster=weighing.cluster,
        vote_shares=found.whole.vote_shares(),
        equal_rates=equal_rates,
        slices=slices,
        differences=differences,
        differences_tested=tested,
        best=None
        if labelled is None
        else contest(labelled, run.thresholds, weighing.grouping(labelled)),
        changes=compare_runs(baseline, found, seed) if baseline else None,
        speech=speech,
        languages=[LanguageCount(*each) for each in languages.most_common()],
        other_languages=unread_share(Traits(languages=(ENGLISH,)), told),
        disputed=examples(first_distinct(found.disputed.rows(), _DISPUTED_SHOWN), run.thresholds),
        behind={},
        labels=truth,
        run=run,
    )
    main, others = list(_main_figures(audit)), list(_other_figures(audit))
    return replace(audit, behind=comments_behind(run, slicers, main, others, seed))


def _unread(traits: Traits, languages: Counter[str | None]) -> Estimate:
    unread = sum(count for language, count in languages.items() if is_unread(traits, language))
    return proportion(unread, languages.total())


def _is_common(share: Estimate | None) -> bool:
    return share is not None and (share.value or 0) >= WARNING_SHARE


def _findings(tally: Tally, found: Gathering, labelled: pl.DataFrame | None) -> Findings:
    thresholds = found.run.thresholds
    if labelled is None:
        return describe(tally, thresholds)
    return describe(
        tally, thresholds, qualities(labelled, thresholds, found.weighing.grouping(labelled))
    )


def _equal_rates(found: Gathering, rows: pl.DataFrame) -> EqualRates | None:
    scores, grouping = rows["scores"].to_numpy(), found.weighing.grouping(rows)
    return at_equal_rates(scores, found.run.thresholds, grouping)


def _slices(
    found: Gathering, ranked: pl.DataFrame, labelled: pl.DataFrame | None
) -> Iterator[Slice]:
    with progress.track("Comparing slices", sum(map(len, found.sliced))) as advance:
        for place, (slicer, tallies) in enumerate(zip(found.slicers, found.sliced, strict=True)):
            for value in slicer.order:
                if value not in tallies:
                    logger.warning(
                        "No comment is on the %s %r, so it is left out.", slicer.by, value
                    )
                    continue
                member = pl.col(slice_column(place)) == value
                own = None if labelled is None else labelled.filter(member)
                yield Slice(
                    **vars(_findings(tallies[value], found, own)),
                    by=slicer.by,
                    value=value,
                    equal_rates=_equal_rates(found, ranked.filter(member)),
                    condition=slicer.condition(value),
                )
                advance(1)


def _main_figures(audit: Audit) -> Iterator[Where]:
    """The conditions of the figures that a finding may cite."""
    everyone, half = len(audit.moderators), about_half(len(audit.moderators))
    if half:
        spans = [(1, everyone - 1), (0, 0), (half[0], half[-1]), (everyone, everyone)]
        yield from ((votes_between(*span),) for span in spans)
    if changes := audit.changes:
        slices = {(part.by, part.value): (part.condition,) for part in audit.slices}
        for change in changes.rates:
            if change.is_real or not change.by:
                within = slices.get((change.by or "", change.value or ""), ())
                yield f"flagged:{change.moderator}", *within, *changes.where
    if apart := audit.stands_apart:
        yield f"flagged:{apart.name}", votes_between(1, 1)
        yield f"passed:{apart.name}", votes_between(everyone - 1, everyone - 1)
    for each in audit.moderators:
        flagged, passed = f"flagged:{each.name}", f"passed:{each.name}"
        yield (flagged,)
        if each.missing:
            yield (f"unscored:{each.name}",)
        if each.unread and each.unread.value and each.unread.n == audit.comments:
            yield (f"unread:{each.name}",)
        if audit.labels:
            yield flagged, audit.labels.condition(False)
            yield passed, audit.labels.condition(True)
        if audit.speech and each.name not in audit.speech.ungraded:
            yield flagged, "speech:recall"
            yield passed, "speech:act"


def _other_figures(audit: Audit) -> Iterator[Where]:
    """The conditions of each pair, and of each slice's figures."""
    everyone = len(audit.moderators)
    yield from ((f"split:{pair.a}+{pair.b}",) for pair in audit.pairs)
    for part in audit.slices:
        yield (part.condition,)
        yield from ((f"flagged:{each.name}", part.condition) for each in audit.moderators)
        if everyone > 1:
            yield votes_between(1, everyone), part.condition
            yield votes_between(1, everyone - 1), part.condition
