"""One pass over a run's shards, keeping counts and bounded samples so that memory stays flat."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from fairhearing.agreement import Patterns
from fairhearing.analysis.audit.examples import dispute_keys
from fairhearing.analysis.audit.slices import Slicer
from fairhearing.analysis.audit.verdicts import verdicts
from fairhearing.runs import Run, Shard
from fairhearing.tables import as_binary, seeded_keys
from fairhearing.tables.reservoir import Reservoir

#: Figures that need ranks of scores, not counts of verdicts, read at most this many comments.
MOST_RANKED = 200_000
_DISPUTED_KEPT = 500


class Gathering:
    """What the findings are made from. Each reservoir's `scores` column is a `ScoreTable`."""

    def __init__(
        self,
        run: Run,
        slicers: Sequence[Slicer],
        *,
        truth: str | None,
        positive: str | None,
        texts: int,
        seed: int,
    ) -> None:
        self._thresholds, self._slicers = run.thresholds, slicers
        self._truth, self._positive, self._seed = truth, positive, seed
        self.patterns = Patterns.count(np.empty((0, len(run.moderators)), np.int8))
        #: For each slicer, the patterns of each of its slices.
        self.sliced: list[dict[str, Patterns]] = [{} for _ in slicers]
        self.missing: dict[str, Counter[str]] = {name: Counter() for name in run.thresholds}
        #: Random comments with their slices; the same of those that have a `truth`.
        self.ranked, self.labelled = Reservoir(MOST_RANKED), Reservoir(MOST_RANKED)
        #: Random comments with their `text`; the most evenly split ones.
        self.read, self.disputed = Reservoir(texts), Reservoir(_DISPUTED_KEPT)

    def add(self, shard: Shard) -> None:
        """Take in one shard."""
        scores = shard.scores.to_numpy(order="c")
        codes = verdicts(scores, self._thresholds)
        keys = seeded_keys(shard.row_numbers, self._seed)
        self.patterns += Patterns.count(codes)
        for name, stored in shard.stored.items():
            self.missing[name].update(dict(stored["reason"].drop_nulls().value_counts().rows()))

        rows = pl.Series("scores", scores).to_frame().with_columns(row=shard.row_numbers)
        with_text = rows.with_columns(text=shard.texts)
        self.read.add(with_text, keys)
        disputed, by_split = dispute_keys(codes, keys)
        self.disputed.add(with_text.filter(disputed), by_split[disputed])

        for place, slicer in enumerate(self._slicers):
            names = slicer.names(shard).cast(pl.String).alias(slice_column(place))
            rows = rows.with_columns(names)
            members = names.to_frame().with_row_index().drop_nulls().group_by(names.name).all()
            for name, indexes in zip(*members, strict=True):
                found, known = Patterns.count(codes[indexes.to_numpy()]), self.sliced[place]
                known[name] = known[name] + found if name in known else found
        self.ranked.add(rows, keys)
        if self._truth:
            labels = as_binary(shard.select([self._truth]).to_series(), positive=self._positive)
            labelled = labels.is_not_null().to_numpy()
            self.labelled.add(rows.with_columns(truth=labels).filter(labelled), keys[labelled])


def slice_column(place: int) -> str:
    """The column of a sample that holds the slices of the slicer at this place."""
    return f"slice {place}"
