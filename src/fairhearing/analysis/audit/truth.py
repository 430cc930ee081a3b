"""Each moderator against the user's own labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairhearing.agreement import Quality, binary_quality
from fairhearing.agreement.intervals import Floats, Z
from fairhearing.agreement.shares import Grouping, student
from fairhearing.agreement.weighted import Contest, WeightedLabels
from fairhearing.agreement.weighted_quality import weighted_quality
from fairhearing.errors import InputError
from fairhearing.runs import Run, Shard
from fairhearing.tables import as_binary, check_labels


@dataclass(frozen=True)
class TruthColumn:
    """A column of the user's labels, of which `positive` are flags."""

    name: str
    positive: str | None = None

    @classmethod
    def of(cls, run: Run, name: str, positive: str | None) -> "TruthColumn":
        """A column of the run, once every label in it is known to be readable."""
        truth = cls(run.column(name), positive)
        cells = (shard.select([truth.name]).to_series() for shard in run.batches())
        check_labels(cells, positive=positive)
        if not sum(truth.labels(shard).count() for shard in run.batches()):
            raise InputError(
                f"The column {truth.name!r} holds no label for any comment. Fill in some first."
            )
        return truth

    def labels(self, shard: Shard) -> pl.Series:
        """True, false or null for each comment."""
        return as_binary(shard.select([self.name]).to_series(), positive=self.positive)

    def condition(self, answer: bool) -> str:
        """The condition that the comments with this answer meet."""
        which = f"={self.positive}" if self.positive else ""
        return f"{'yes' if answer else 'no'}:{self.name}{which}"


def qualities(
    rows: pl.DataFrame, thresholds: Mapping[str, float], grouping: Grouping
) -> dict[str, Quality]:
    """Each moderator's figures on rows that have `truth` and `scores`."""
    labels, scores = rows["truth"].to_numpy(), rows["scores"].to_numpy()

    def quality(own: Floats, threshold: float) -> Quality:
        if grouping.is_simple:
            return binary_quality(labels, own, threshold)
        inflation = _inflation(labels, _flags(own, threshold), grouping)
        return weighted_quality(labels, own, threshold, grouping.weights, inflation)

    return {
        name: quality(own, threshold)
        for own, (name, threshold) in zip(scores.T, thresholds.items(), strict=True)
    }


def contest(rows: pl.DataFrame, thresholds: Mapping[str, float], grouping: Grouping) -> Contest:
    """Who has the highest F1, and whether that lead could be noise."""
    labels, scores = rows["truth"].to_numpy(), rows["scores"].to_numpy()
    flags = dict(zip(thresholds, map(_flags, scores.T, thresholds.values()), strict=True))
    inflation = max(_inflation(labels, own, grouping) for own in flags.values())
    worth = np.full(len(labels), 1 / inflation)
    found = WeightedLabels(labels, grouping.weights, worth).contest(flags, "f1")
    return replace(
        found,
        leads={name: replace(e, n=round(e.n * inflation)) for name, e in found.leads.items()},
        more_labels=found.more_labels and int(float(f"{found.more_labels * inflation:.2g}")),
    )


def _flags(scores: Floats, threshold: float) -> Floats:
    return np.where(np.isnan(scores), np.nan, scores >= threshold)


def _inflation(labels: Floats, flags: Floats, grouping: Grouping) -> float:
    """How many times clusters raise the variance of precision, recall or accuracy, at most."""
    if not grouping.is_clustered:
        return 1.0
    positive, flagged, scored = labels > 0, flags > 0, ~np.isnan(flags)
    right = positive == flagged
    shares = (grouping.share(right, among) for among in (flagged, positive & scored, scored))
    return max(
        (each.worth / each.effective(student(each.freedom) / Z) for each in shares if each.n),
        default=1.0,
    )
