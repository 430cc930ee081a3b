"""One pass over a run's shards, keeping sums and bounded samples so that memory stays flat."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from fairhearing import progress
from fairhearing.agreement.tally import Tally
from fairhearing.analysis.audit.conditions import Mask, Selector, Where
from fairhearing.analysis.audit.examples import dispute_keys
from fairhearing.analysis.audit.slices import Slicer
from fairhearing.analysis.audit.truth import TruthColumn
from fairhearing.analysis.audit.verdicts import verdicts
from fairhearing.analysis.audit.weighing import Weighing
from fairhearing.runs import Run, Shard
from fairhearing.tables import seeded_keys
from fairhearing.tables.reservoir import Reservoir

#: Figures that need ranks of scores, not counts of verdicts, read at most this many comments.
MOST_RANKED = 200_000
_DISPUTED_KEPT = 500


class Gathering:
    """What the findings are made from, for the comments that meet the conditions `where`.

    Each reservoir has the columns `row`, `group`, `weight` and `scores`, which is a `ScoreTable`.
    """

    def __init__(
        self,
        run: Run,
        slicers: Sequence[Slicer],
        weighing: Weighing,
        *,
        truth: TruthColumn | None = None,
        where: Where = (),
        texts: int,
        seed: int,
    ) -> None:
        self.run, self.slicers, self.weighing = run, slicers, weighing
        self._truth, self._seed = truth, seed
        self.whole = self._new_tally()
        #: For each slicer, the tally of each of its slices that holds a comment.
        self.sliced: list[dict[str, Tally]] = [{} for _ in slicers]
        self.missing: dict[str, Counter[str]] = {name: Counter() for name in run.thresholds}
        #: Random comments with their slices; the same of those that have a `truth`.
        self.ranked, self.labelled = Reservoir(MOST_RANKED), Reservoir(MOST_RANKED)
        #: Random comments with their `text`, `id` and `parent_id`; the most evenly split ones.
        self.read, self.disputed = Reservoir(texts), Reservoir(_DISPUTED_KEPT)
        selector = Selector(run, slicers)
        with progress.track("Comparing", run.comments) as advance:
            for shard in run.batches():
                if (kept := selector.select(shard, where)).any():
                    self._add(shard, kept)
                advance(len(shard))

    def _new_tally(self) -> Tally:
        return Tally.empty(len(self.run.moderators), is_simple=self.weighing.is_simple)

    def _add(self, shard: Shard, kept: Mask) -> None:
        for name, stored in shard.stored.items():
            self.missing[name].update(stored["reason"].filter(kept).drop_nulls())
        rows = self._rows(shard).filter(kept)
        codes = verdicts(rows["scores"].to_numpy(), self.run.thresholds)
        keys, grouping = (
            seeded_keys(rows["row"].to_numpy(), self._seed),
            self.weighing.grouping(rows),
        )

        self.whole.add(codes, grouping)
        for place, tallies in enumerate(self.sliced):
            names = rows.select(name=slice_column(place)).with_row_index().drop_nulls()
            for name, indexes in zip(*names.group_by("name").all(), strict=True):
                if name not in tallies:
                    tallies[name] = self._new_tally()
                tallies[name].add(codes[indexes.to_numpy()], grouping[indexes.to_numpy()])

        self.read.add(rows, keys)
        disputed, by_split = dispute_keys(codes, keys)
        self.disputed.add(rows.filter(disputed), by_split[disputed])
        rows = rows.drop("text", "id", "parent_id")
        self.ranked.add(rows, keys)
        if self._truth:
            labelled = rows["truth"].is_not_null().to_numpy()
            self.labelled.add(rows.filter(labelled), keys[labelled])

    def _rows(self, shard: Shard) -> pl.DataFrame:
        slices = {
            slice_column(place): slicer.names(shard).cast(pl.String)
            for place, slicer in enumerate(self.slicers)
        }
        return self.weighing.columns(shard).with_columns(
            **slices,
            row=shard.row_numbers,
            scores=shard.scores.to_numpy(order="c"),
            truth=self._truth.labels(shard) if self._truth else None,
            text=shard.texts,
            id=shard.ids,
            parent_id=shard.parent_ids,
        )


def slice_column(place: int) -> str:
    """The column of a sample that holds the slices of the slicer at this place."""
    return f"slice {place}"
