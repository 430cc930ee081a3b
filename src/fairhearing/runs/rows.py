"""Adding scores to rows as they stream past, with no run folder."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from fairhearing.moderators import Batch, Moderator, traits_of
from fairhearing.moderators.languages import LanguageCensus
from fairhearing.results import UNLISTED, Result
from fairhearing.runs.comments import Comments
from fairhearing.runs.frames import to_frame
from fairhearing.runs.scoring import score_batches
from fairhearing.runs.shards import ROW
from fairhearing.tables import Table, add_columns, as_text, skip_reasons

_ROWS = 5_000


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
    #: For each moderator, the comments in languages that it cannot read; estimated beyond 2,000.
    unread: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @property
    def missing(self) -> int:
        """How many scores could not be had."""
        return sum(sum(reasons.values()) for reasons in self.missing_reasons.values())


class ScoredRows:
    """Yields the input's rows with a column for each moderator, and counts what it finds."""

    def __init__(
        self, comments: Comments, moderators: Sequence[Moderator], ledger: Path | None
    ) -> None:
        self._comments, self._moderators, self._ledger = comments, moderators, ledger
        self._census = LanguageCensus()
        self._reasons: Counter[str | None] = Counter()
        self._flagged = {each.name: 0 for each in moderators}
        self._missing: dict[str, Counter[str]] = {each.name: Counter() for each in moderators}

    def __iter__(self) -> Iterator[pl.DataFrame]:
        total = self._comments.estimated_rows
        scored = score_batches(self._moderators, self._work, total, ledger=self._ledger)
        for (rows, reasons), results in scored:
            kept = reasons.is_null()
            self._count_languages(as_text(rows[self._comments.text_column]).filter(kept))
            self._reasons.update(dict(reasons.value_counts().rows()))
            columns = {}
            for moderator, scores in zip(self._moderators, results, strict=True):
                frame = to_frame(scores)
                self._flagged[moderator.name] += int((frame["score"] >= moderator.threshold).sum())
                self._missing[moderator.name].update(frame["reason"].drop_nulls())
                columns[moderator.name] = _spread(frame["score"], kept)
                if (quoting := scores.attributes.get("quotes_abuse")) is not None:
                    columns[f"{moderator.name}_quotes_abuse"] = _spread(
                        pl.Series(quoting > 0), kept
                    )
            yield add_columns(rows.drop(ROW), columns)

    def result(self, out: Path | None, rows: pl.DataFrame | None) -> Scoring:
        """The counts, once every row has been yielded."""
        skipped = Counter({reason: count for reason, count in self._reasons.items() if reason})
        if isinstance(self._comments.source, Table):
            skipped += self._comments.source.skipped
        return Scoring(
            self._reasons[None],
            dict(sorted(skipped.items())),
            {each.name: each.threshold for each in self._moderators},
            self._flagged,
            {name: dict(sorted(reasons.items())) for name, reasons in self._missing.items()},
            out,
            rows,
            {each.name: self._census.unread(traits_of(each)) for each in self._moderators},
        )

    def _count_languages(self, texts: pl.Series) -> None:
        if any(traits_of(each).languages for each in self._moderators):
            self._census.add(texts)

    def _work(self) -> Iterator[tuple[tuple[pl.DataFrame, pl.Series], Batch]]:
        for rows in self._comments.numbered(_ROWS):
            reasons = skip_reasons(as_text(rows[self._comments.text_column]))
            batch = self._comments.batch(rows.filter(reasons.is_null()), self._moderators)
            yield (rows, reasons), batch


def _spread(values: pl.Series, kept: pl.Series) -> pl.Series:
    """The comments' values among all the rows, with null for a row that has no comment."""
    return values.clear(len(kept)).scatter(kept.arg_true(), values)
