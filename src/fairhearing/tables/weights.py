"""A sample's `weight` column: how many comments each row stands for."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.errors import InputError
from fairhearing.tables.names import shown, usual_column
from fairhearing.tables.values import as_numbers


def weight_column(columns: Sequence[str]) -> str | None:
    """The column of weights that `sample` and `choose` write, if there is one."""
    return usual_column(["weight"], columns)


def as_weights(cells: pl.Series) -> NDArray[np.float64]:
    """Each row's weight, which must be a number above 0."""
    cure = "If it is not a sample's weight, rename the column."
    try:
        weights = as_numbers(cells).cast(pl.Float64).to_numpy()
    except InputError as error:
        raise InputError(f"{error} {cure}") from None
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(f"Every row needs a number above 0 in {shown(cells.name)}. {cure}")
    return weights
