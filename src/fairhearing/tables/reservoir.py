"""Keeping a bounded number of rows from a stream."""

import numpy as np
import polars as pl
from numpy.typing import NDArray


class Reservoir:
    """The `size` rows with the lowest keys so far. With seeded keys, that is a random sample."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._keys = np.empty(0, np.uint64)
        self._frames: list[pl.DataFrame] = []
        self._bar = np.uint64(np.iinfo(np.uint64).max)

    def add(self, frame: pl.DataFrame, keys: NDArray[np.uint64]) -> None:
        """Offer rows, one key each."""
        wanted = keys <= self._bar
        self._keys = np.concatenate([self._keys, keys[wanted]])
        # Strings are copied, since a filtered one would keep its whole batch's text in memory.
        kept = [each + "" if each.dtype == pl.String else each for each in frame.filter(wanted)]
        self._frames.append(pl.DataFrame(kept))
        if len(self._keys) > 1.5 * self._size:
            self.rows()

    def rows(self) -> pl.DataFrame:
        """The rows kept, lowest key first."""
        order = np.argsort(self._keys, kind="stable")[: self._size]
        self._keys, self._frames = self._keys[order], [pl.concat(self._frames)[order]]
        if len(order) == self._size:
            self._bar = self._keys[-1]
        return self._frames[0]
