"""How a run's comments count: each once, by a sample's weights, or together in clusters."""

import logging
from zlib import crc32

import numpy as np
import polars as pl

from fairhearing.agreement.shares import GROUPS, Grouping
from fairhearing.errors import InputError
from fairhearing.runs import Run, Shard
from fairhearing.tables import as_text, seeded_keys
from fairhearing.tables.names import usual_column
from fairhearing.tables.weights import as_weights, weight_column

logger = logging.getLogger(__name__)


class Weighing:
    """Gives each comment its `weight` and its `group`. A cluster's comments share a group."""

    def __init__(self, run: Run, cluster: str | None = None) -> None:
        self.weight, self.cluster = _unequal_weights(run), cluster
        self.is_simple = not (self.weight or cluster)
        self._groups: dict[str, int] = {}

    def columns(self, shard: Shard) -> pl.DataFrame:
        """The two columns for a shard's comments."""
        groups = pl.Series(seeded_keys(shard.row_numbers, 0) % GROUPS, dtype=pl.Int64)
        if self.cluster:
            # A comment with no cluster stands alone.
            groups = self._of_clusters(shard.select([self.cluster]).to_series()).fill_null(groups)
        weights = as_weights(shard.select([self.weight]).to_series()) if self.weight else None
        return pl.DataFrame(
            {"group": groups, "weight": np.ones(len(shard)) if weights is None else weights}
        )

    def grouping(self, rows: pl.DataFrame) -> Grouping:
        """The grouping of rows that hold those columns."""
        groups, weights = rows["group"].to_numpy(), rows["weight"].to_numpy()
        return Grouping(groups, weights, bool(self.weight), bool(self.cluster))

    @property
    def few_clusters(self) -> int | None:
        """How many clusters were seen, if they are fewer than the groups."""
        return len(self._groups) if self.cluster and len(self._groups) < GROUPS else None

    def _of_clusters(self, cells: pl.Series) -> pl.Series:
        clusters = as_text(cells).str.strip_chars().replace("", None)
        groups = {}
        for name in clusters.drop_nulls().unique(maintain_order=True):
            # The first clusters get a group each, so that none of a few is lost to a collision.
            if len(self._groups) < GROUPS:
                self._groups.setdefault(name, len(self._groups))
            groups[name] = self._groups.get(name, crc32(name.encode()) % GROUPS)
        return clusters.replace_strict(groups, default=None, return_dtype=pl.Int64)


def _unequal_weights(run: Run) -> str | None:
    """The column of a sample's weights, if they differ."""
    if not (column := weight_column(run.columns)):
        return None
    least, most = np.inf, 0.0
    try:
        for shard in run.batches():
            weights = as_weights(shard.select([column]).to_series())
            least, most = min(least, weights.min()), max(most, weights.max())
    except InputError:
        # A sample has `item` too. In another file, the column may mean something else.
        if usual_column(["item"], run.columns):
            raise
        logger.warning("The column %r is not all numbers above 0, so rows count alike.", column)
        return None
    return column if least < most else None
