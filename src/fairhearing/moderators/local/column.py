"""The `column` kind: scores or labels that the input already holds."""

import logging

import polars as pl

from fairhearing.errors import InputError
from fairhearing.moderators.protocol import Batch, Scores, Traits
from fairhearing.moderators.spec import Spec
from fairhearing.tables import as_binary, as_labels, as_numbers
from fairhearing.tables.names import find_column, fold
from fairhearing.tables.values import NO, YES

_YES_AND_NO = [word for word in YES | NO if word.isalpha()]
_CELLS_GLANCED_AT = 100

logger = logging.getLogger(__name__)


def build(spec: Spec) -> "ColumnModerator":
    """column:NAME: scores or yes/no labels that your file already holds."""
    spec.allow("positive")
    return ColumnModerator(spec)


class ColumnModerator:
    """Reads each score from a column. A label is 1 or 0, and a blank is missing."""

    def __init__(self, spec: Spec) -> None:
        column = spec.require_argument("a column's name", "column:TOXICITY")
        self.name = spec.name
        self.threshold = spec.threshold()
        self.columns: tuple[str, ...] = (column,)
        self.positive = spec.options.get("positive")
        self.identity = {"kind": "column", "column": fold(column), "positive": self.positive}
        self.traits = Traits(f"The scores or labels in the column {column!r}.", reads_text=False)
        self._doubts_scale = "threshold" not in spec.options

    def score(self, batch: Batch) -> Scores:
        """The column's values."""
        cells = batch.rows[find_column(self.columns[0], batch.rows.columns, "The input")]
        values = self._read(cells).cast(pl.Float64)
        if self._doubts_scale and (values > 1).any():
            self._doubts_scale = False
            logger.warning(
                "The column %s holds values above 1, and a flag is anything from %g. "
                "Add ,threshold=N to its SPEC if that is not what you mean.",
                cells.name,
                self.threshold,
            )
        if not values.has_nulls():
            return Scores(values.to_numpy())
        reasons = pl.select(reason=pl.when(values.is_null()).then(pl.lit("blank")))
        return Scores(values.to_numpy(), reasons.to_series())

    def _read(self, cells: pl.Series) -> pl.Series:
        if self.positive is not None:
            return as_binary(cells, positive=self.positive)
        try:
            return as_numbers(cells)
        except InputError as error:
            if as_labels(cells.drop_nulls().head(_CELLS_GLANCED_AT)).is_in(_YES_AND_NO).any():
                return as_binary(cells)
            raise InputError(
                f"{error} If the column holds labels, name those that are flags, as in "
                f"column:{self.columns[0]},positive=toxic."
            ) from None
