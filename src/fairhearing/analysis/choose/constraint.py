"""What the user can afford: a budget for review, a precision for hiding without review, or both."""

import logging
import re
from dataclasses import dataclass

import polars as pl

from fairhearing.analysis.choose.pool import MOST_POOLED
from fairhearing.errors import InputError, option
from fairhearing.runs import Run
from fairhearing.tables import as_dates
from fairhearing.tables.names import quoted, shown, usual_column

logger = logging.getLogger(__name__)

DEFAULT_BUDGET = 0.03

_DAYS = {"hour": 1 / 24, "day": 1.0, "week": 7.0, "month": 365.25 / 12}
_SHARE = re.compile(r"(\d*[.,]?\d+)\s*(%?)")
_PACE = re.compile(rf"(\d[\d,]*)\s*(?:/|per|an?)\s*({'|'.join(_DAYS)})")
_TIME_NAMES = ("time", "timestamp", "createdat", "created", "date", "datetime", "posted")


@dataclass(frozen=True)
class Constraint:
    """The share of comments that may be flagged, and the share of flags that must be right."""

    budget: float | None = None
    precision: float | None = None

    @property
    def focus(self) -> float:
        """How much of the top of each ranking the questions dwell on."""
        return self.budget or DEFAULT_BUDGET


@dataclass(frozen=True)
class ReviewPace:
    """A budget in comments a day, which becomes a share once the comments' dates are read."""

    per_day: float

    def share_of(self, run: Run, column: str | None) -> float:
        """The share of the run's comments that this many a day amounts to."""
        column = _time_column(run, column)
        ends = []
        whole_days = True
        for cells in run.cells(column):
            times = as_dates(cells).drop_nulls().dt.epoch("s")
            ends += [times.min(), times.max()]
            whole_days &= (times % 86_400 == 0).all()
        seconds = pl.Series(ends, dtype=pl.Int64).drop_nulls().to_numpy()
        days = (seconds.max() - seconds.min()) / 86_400 + whole_days if len(seconds) else 0
        if not days:
            raise InputError(
                f"The column {shown(column)} spans no time, so it does not tell how many comments "
                f"come in a day. Give a share, as in {option('budget', '3%')}."
            )
        # An audit of a sample holds fewer comments than came in.
        comments = run.manifest.rows - sum(run.manifest.skipped.values())
        daily = float(comments / days)
        logger.info("By the column %s, %s comments come in a day.", shown(column), f"{daily:,.0f}")
        return min(self.per_day / daily, 1.0)


def constraint_for(
    run: Run,
    budget: float | ReviewPace | None,
    precision: float | None,
    time: str | None,
    last: Constraint | None,
) -> Constraint:
    """The constraint that was given; else that of the `last` round; else the usual budget."""
    if budget is None and precision is None:
        if last:
            return last
        budget = DEFAULT_BUDGET
    share = budget.share_of(run, time) if isinstance(budget, ReviewPace) else budget
    if share is not None and share * min(run.comments, MOST_POOLED) < 1:
        raise InputError(
            f"A budget of {share:.4%} would not flag one of the {min(run.comments, MOST_POOLED):,} "
            "comments that are compared. Raise it."
        )
    return Constraint(share, precision)


def parse_budget(budget: str | float) -> float | ReviewPace:
    """Read `3%`, `0.03` or `50/day`."""
    pace = _PACE.fullmatch(str(budget).strip().lower())
    if pace and (count := int(pace[1].replace(",", ""))):
        return ReviewPace(count / _DAYS[pace[2]])
    return _share(budget, "budget", "3%, or a number of comments such as 50/day")


def parse_precision(precision: str | float) -> float:
    """Read `90%` or `0.9`."""
    share = _share(precision, "precision", "90%")
    if share == 1:
        raise InputError("No number of labels can show a precision of 100%. Ask for 95% or 99%.")
    return share


def _share(given: str | float, name: str, example: str) -> float:
    found = _SHARE.fullmatch(f"{given:.12f}" if isinstance(given, float) else str(given).strip())
    share = float(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else 0.0
    # A bare 1 is more likely to mean 1% than everything.
    if not found or not (0 < share < 1 or (share == 1 and found[2])):
        raise InputError(
            f"{option(name, given)} is no share between 0 and 100%. Write one such as {example}."
        )
    return round(share, 12)


def _time_column(run: Run, name: str | None) -> str:
    if name is not None:
        return run.column(name)
    if column := usual_column(_TIME_NAMES, run.columns):
        return column
    raise InputError(
        f"A budget by the day needs the comments' dates. Name their column with {option('time')}, "
        f"or give a share, as in {option('budget', '3%')}. The columns are {quoted(run.columns)}."
    )
