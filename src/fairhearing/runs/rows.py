"""Scoring rows as they stream past, with no run folder."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from fairhearing.moderators import (
    Batch,
    Moderator,
    other_language_share,
    reads_english_only,
    warn_of_other_languages,
)
from fairhearing.results import UNLISTED, Result
from fairhearing.runs.scored import score_paced
from fairhearing.tables import add_columns, as_text, skip_reasons


@dataclass(frozen=True)
class Scoring(Result):
    """What `score` did. `rows` holds the scored rows, unless they were written to `out`."""

    comments: int
    #: Rows that hold no comment, by reason. They keep their place, with empty scores.
    skipped: Mapping[str, int]
    thresholds: Mapping[str, float]
    #: For each moderator, how many comments it flagged, and how many it could not score and why.
    flagged: Mapping[str, int]
    missing_reasons: Mapping[str, Mapping[str, int]]
    out: Path | None
    rows: pl.DataFrame | None = field(metadata=UNLISTED)

    @property
    def missing(self) -> int:
        """How many scores could not be had."""
        return sum(sum(reasons.values()) for reasons in self.missing_reasons.values())


class RowScorer:
    """Adds scores to rows, and keeps count of what it found."""

    def __init__(self, judges: Sequence[Moderator], text_column: str, ledger: Path | None) -> None:
        self._judges, self._text_column, self._ledger = judges, text_column, ledger
        self.rows = 0
        self.skipped: Counter[str] = Counter()
        self.flagged = {judge.name: 0 for judge in judges}
        self.missing: dict[str, Counter[str]] = {judge.name: Counter() for judge in judges}

    def comments_of(self, rows: pl.DataFrame) -> tuple[Batch, pl.Series]:
        """The rows that hold a comment, and each row's reason to be skipped."""
        texts = as_text(rows[self._text_column])
        reasons = skip_reasons(texts)
        kept = reasons.is_null()
        return Batch(texts.filter(kept), rows.filter(kept), self._ledger), reasons

    def score(self, rows: pl.DataFrame, advance: Callable[[float], None]) -> pl.DataFrame:
        batch, reasons = self.comments_of(rows)
        if not self.rows and any(map(reads_english_only, self._judges)):
            warn_of_other_languages(self._judges, other_language_share(batch.text))
        self.rows += rows.height
        self.skipped.update(dict(reasons.drop_nulls().value_counts().rows()))
        columns = {
            judge.name: pl.repeat(None, rows.height, dtype=pl.Float64, eager=True)
            for judge in self._judges
        }
        if len(batch):
            results = score_paced(self._judges, batch, advance)
            for judge, (frame, _) in zip(self._judges, results, strict=True):
                columns[judge.name].scatter(reasons.is_null().arg_true(), frame["score"])
                self.flagged[judge.name] += int((frame["score"] >= judge.threshold).sum())
                self.missing[judge.name].update(frame["reason"].drop_nulls())
        return add_columns(rows, columns)
