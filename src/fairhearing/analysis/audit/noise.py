"""The noise audit: how far moderators disagree on a run's comments, overall and by slice."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from fairhearing import progress
from fairhearing.agreement import Estimate, Patterns, binary_quality
from fairhearing.analysis.audit.equal_rates import EqualRates, at_equal_rates
from fairhearing.analysis.audit.examples import Example, examples
from fairhearing.analysis.audit.gathering import Gathering, slice_column
from fairhearing.analysis.audit.recalls import Speech, hear
from fairhearing.analysis.audit.slices import Slicer
from fairhearing.analysis.audit.verdicts import Findings, describe
from fairhearing.moderators import other_language_share
from fairhearing.results import UNLISTED
from fairhearing.runs import Run
from fairhearing.speech import SpeechClassifier

SUMMARY_FORMAT = 1
RECALL_SAMPLE = 3_000

_DISPUTED_SHOWN = 15

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Slice(Findings):
    """The findings for the comments whose `by` (a column, or `topic`) has this `value`."""

    by: str
    value: str
    equal_rates: EqualRates | None


@dataclass(frozen=True)
class Audit(Findings):
    """The findings for all the comments. `to_dict()` is `summary.json`, which holds no comment."""

    #: Rows in the input; those that hold no comment, by reason; the size of sample asked for.
    rows: int
    skipped: Mapping[str, int]
    sample: int | None
    equal_rates: EqualRates | None
    slices: list[Slice]
    speech: Speech | None
    other_languages: Estimate
    disputed: list[Example] = field(metadata=UNLISTED, repr=False)
    #: The run folder, with every score.
    run: Run = field(metadata=UNLISTED, repr=False)

    @property
    def folder(self) -> Path:
        """Where the report, the summary and the scores are."""
        return self.run.folder

    @property
    def missing(self) -> int:
        """How many scores could not be had."""
        return sum(each.missing for each in self.moderators)

    def to_dict(self) -> dict[str, Any]:
        """The contents of `summary.json`."""
        return {"format": SUMMARY_FORMAT} | super().to_dict()


def analyse(
    run: Run,
    slicers: Sequence[Slicer] = (),
    *,
    truth: str | None = None,
    positive: str | None = None,
    classifier: SpeechClassifier | None = None,
    recall_sample: int = RECALL_SAMPLE,
    seed: int = 0,
) -> Audit:
    """Analyse stored scores. With a `classifier`, a sample is also read for acts and recalls."""
    found = Gathering(run, slicers, truth=truth, positive=positive, texts=recall_sample, seed=seed)
    with progress.track("Comparing", run.comments) as advance:
        for shard in run.batches():
            found.add(shard)
            advance(len(shard))
    ranked, labelled = found.ranked.rows(), found.labelled.rows() if truth else None
    read, disputed = found.read.rows(), found.disputed.rows()

    whole = _findings(found.patterns, run, labelled)
    speech = None
    flagged: dict[str, list[Estimate]] = {}
    if classifier:
        speech, flagged = hear(run, read, classifier, seed)
    moderators = [
        replace(
            each,
            missing_reasons=dict(sorted(found.missing[each.name].items())),
            recalls_flagged=flagged["recall"][place] if flagged else None,
            acts_flagged=flagged["act"][place] if flagged else None,
        )
        for place, each in enumerate(whole.moderators)
    ]
    return Audit(
        **vars(replace(whole, moderators=moderators)),
        rows=run.manifest.rows,
        skipped=run.manifest.skipped,
        sample=run.manifest.selection.sample,
        equal_rates=at_equal_rates(ranked["scores"].to_numpy(), run.thresholds),
        slices=list(_slices(run, slicers, found.sliced, ranked, labelled)),
        speech=speech,
        other_languages=other_language_share(read["text"]),
        disputed=examples(
            disputed["text"], disputed["scores"].to_numpy(), run.thresholds, _DISPUTED_SHOWN
        ),
        run=run,
    )


def _findings(patterns: Patterns, run: Run, labelled: pl.DataFrame | None) -> Findings:
    if labelled is None:
        return describe(patterns, run.thresholds)
    labels, scores = labelled["truth"].to_numpy(), labelled["scores"].to_numpy()
    truth = {
        name: binary_quality(labels, column, threshold)
        for column, (name, threshold) in zip(scores.T, run.thresholds.items(), strict=True)
    }
    return describe(patterns, run.thresholds, truth)


def _slices(
    run: Run,
    slicers: Sequence[Slicer],
    sliced: Sequence[Mapping[str, Patterns]],
    ranked: pl.DataFrame,
    labelled: pl.DataFrame | None,
) -> Iterator[Slice]:
    for place, (slicer, patterns) in enumerate(zip(slicers, sliced, strict=True)):
        for value in slicer.order:
            if value not in patterns:
                logger.warning("No comment is on the %s %r, so it is left out.", slicer.by, value)
                continue
            member = pl.col(slice_column(place)) == value
            own = None if labelled is None else labelled.filter(member)
            equal = at_equal_rates(ranked.filter(member)["scores"].to_numpy(), run.thresholds)
            findings = _findings(patterns[value], run, own)
            yield Slice(**vars(findings), by=slicer.by, value=value, equal_rates=equal)
