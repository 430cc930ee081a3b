"""The monitors over time: as a table for each run, and as bands over seeds."""

from collections import defaultdict

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.society.batch import SeedRun, Series
from fairhearing.society.model import COLUMNS, MONITORS

SEEDS_IN_BANDS = 200
_POINTS = 240


def series_table(run: SeedRun, series: Series, *, name_moderator: bool) -> pl.DataFrame:
    """One row for each tick of a run, from tick 0."""
    keys = {"moderator": pl.lit(run.moderator, pl.String)} if name_moderator else {}
    counts = [name for name in COLUMNS if not name.startswith("mean")]
    monitors = pl.DataFrame(series, schema=COLUMNS, orient="row").fill_nan(None)
    return monitors.cast(dict.fromkeys(counts, pl.Int64)).select(
        *(value.alias(name) for name, value in keys.items()),
        pl.lit(run.seed, pl.Int64).alias("seed"),
        pl.int_range(pl.len()).alias("tick"),
        pl.all(),
    )


class Bands:
    """Gathers a thinned copy of each moderator's first runs, so memory does not grow with more."""

    def __init__(self) -> None:
        self._traces: dict[str | None, list[tuple[NDArray[np.int64], Series]]] = defaultdict(list)

    def add(self, run: SeedRun, series: Series) -> None:
        """Take in one run."""
        traces = self._traces[run.moderator]
        if len(traces) < SEEDS_IN_BANDS:
            ticks = _spaced(run.ticks)
            sizes = (sum(run.sizes.values()), *run.sizes.values())
            scale = [
                1 if monitor.startswith("mean") else 100 / (size or np.nan)
                for monitor in MONITORS
                for size in sizes
            ]
            traces.append((ticks, series[ticks] * scale))

    def table(self) -> pl.DataFrame:
        """The 5th, 50th and 95th percentile of each monitor by tick; counts as percent of a group.

        A run that has ended keeps its last values. The table stops at twice the longest median
        duration, so that a few very long runs do not squeeze the others into a corner.
        """
        durations = [[ticks[-1] for ticks, _ in traces] for traces in self._traces.values()]
        grid = _spaced(int(max(min(max(each), 2 * np.median(each)) for each in durations)))
        tables = []
        for moderator, traces in self._traces.items():
            for column, monitor in enumerate(COLUMNS):
                lines = [np.interp(grid, ticks, values[:, column]) for ticks, values in traces]
                low, median, high = np.percentile(lines, [5, 50, 95], axis=0)
                band = {
                    "monitor": monitor,
                    "tick": grid,
                    "low": low,
                    "median": median,
                    "high": high,
                }
                columns = {"moderator": moderator, **band}
                tables.append(pl.DataFrame(columns, schema_overrides={"moderator": pl.String}))
        return pl.concat(tables).fill_nan(None)


def _spaced(last_tick: int) -> NDArray[np.int64]:
    return np.unique(np.linspace(0, last_tick, _POINTS).round().astype(np.int64))
