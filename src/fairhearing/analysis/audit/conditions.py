"""Naming the comments behind a figure, so that a report and `sample` select the same ones.

A figure's comments are those that meet all of its conditions, each written `kind:argument`.
"""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.analysis.audit.languages import is_unread, shard_languages
from fairhearing.analysis.audit.logged import TIME
from fairhearing.analysis.audit.recalls import rows_read_as
from fairhearing.analysis.audit.slices import Slicer, by_column
from fairhearing.analysis.audit.truth import TruthColumn
from fairhearing.analysis.audit.verdicts import FLAGGED, MISSING, PASSED, verdicts
from fairhearing.errors import InputError
from fairhearing.runs import Run, Shard
from fairhearing.speech import CLASSES
from fairhearing.tables import as_dates
from fairhearing.tables.names import quoted
from fairhearing.tables.values import label_of
from fairhearing.text.topics import parse_topics

#: Conditions that all hold, such as `("flagged:tcc", "in:forum=news")`.
Where = tuple[str, ...]
Mask = NDArray[np.bool_]
_Test = Callable[[Shard], Mask]

_FORMS = (
    "flagged:NAME, passed:NAME, unscored:NAME, unread:NAME, split:NAME+NAME, votes:N[-M], "
    "in:COL=VALUE, topic:NAME=WORDS, yes:COL[=LABELS], no:COL[=LABELS], speech:recall, after:TIME"
)


def votes_between(least: int, most: int) -> str:
    """The condition that so many of the moderators flagged a comment."""
    return f"votes:{least}" if least == most else f"votes:{least}-{most}"


class Selector:
    """Tells which comments of a run meet some conditions. Those of one shard are tested once."""

    def __init__(self, run: Run, slicers: Iterable[Slicer] = ()) -> None:
        self._run, self._names = run, list(run.thresholds)
        self._slicers = {slicer.by: slicer for slicer in slicers if not slicer.topic}
        self._tests: dict[str, _Test] = {}
        self._shard: int | None = None
        self._codes = np.empty((0, len(self._names)), np.int8)
        self._masks: dict[str, Mask] = {}
        self._slices: dict[str, pl.Series] = {}

    def check(self, where: Sequence[str]) -> None:
        """Refuse a condition that is misspelt, or names what the run does not hold."""
        for condition in where:
            if condition not in self._tests:
                self._tests[condition] = self._parse(condition)

    def select(self, shard: Shard, where: Sequence[str]) -> Mask:
        """Whether each comment of the shard meets every condition."""
        self.check(where)
        if shard.index != self._shard:
            self._shard, self._masks, self._slices = shard.index, {}, {}
            self._codes = np.asfortranarray(verdicts(shard.scores.to_numpy(), self._run.thresholds))
        met = np.ones(len(shard), np.bool_)
        for condition in where:
            if condition not in self._masks:
                self._masks[condition] = self._tests[condition](shard)
            met &= self._masks[condition]
        return met

    def _parse(self, condition: str) -> _Test:
        kind, _, argument = condition.partition(":")
        match kind.strip().lower():
            case "flagged":
                return self._verdict(argument, FLAGGED)
            case "passed":
                return self._verdict(argument, PASSED)
            case "unscored":
                return self._verdict(argument, MISSING)
            case "unread":
                return self._unread(argument)
            case "split":
                return self._split(argument)
            case "votes":
                return self._votes(argument)
            case "in":
                return self._slice(argument)
            case "topic":
                (topic,) = parse_topics(argument)
                return lambda shard: topic.matches(shard.texts).to_numpy()
            case "yes" | "no" as answer:
                return self._label(argument, answer == "yes")
            case "speech":
                return self._speech(argument)
            case "after":
                return self._after(argument)
        raise InputError(f"{condition!r} is not a condition. Write one of {_FORMS}.")

    def _place(self, name: str) -> int:
        if name not in self._names:
            raise InputError(f"The run has no moderator {name!r}. It has {quoted(self._names)}.")
        return self._names.index(name)

    def _verdict(self, name: str, verdict: int) -> _Test:
        place = self._place(name)
        return lambda _: self._codes[:, place] == verdict

    def _unread(self, name: str) -> _Test:
        traits = self._run.moderators[self._place(name)].traits
        return lambda shard: np.array([is_unread(traits, each) for each in shard_languages(shard)])

    def _split(self, pair: str) -> _Test:
        first, second = map(self._place, _cut(pair, "+", self._names))

        def differ(_: Shard) -> Mask:
            one, other = self._codes[:, first], self._codes[:, second]
            return np.asarray((one != other) & (one != MISSING) & (other != MISSING))

        return differ

    def _votes(self, span: str) -> _Test:
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", span.strip())
        least, most = (int(found[1]), int(found[2] or found[1])) if found else (1, 0)
        if not least <= most <= len(self._names):
            raise InputError(
                f"votes:{span} is no number of flags. Give one from 0 to {len(self._names)}, "
                f"or a range such as votes:1-{len(self._names)}."
            )

        def within(_: Shard) -> Mask:
            flags = (self._codes == FLAGGED).sum(axis=1)
            complete = (self._codes != MISSING).all(axis=1)
            return np.asarray(complete & (flags >= least) & (flags <= most))

        return within

    def _slice(self, argument: str) -> _Test:
        column, value = _cut(argument, "=", [*self._slicers, *self._run.columns])
        if column not in self._slicers:
            slicer = by_column(self._run, column)
            column = self._slicers.setdefault(slicer.by, slicer).by
        slicer = self._slicers[column]
        alike = [name for name in slicer.order if label_of(name) == label_of(value)]
        if not alike:
            raise InputError(f"{column!r} has no slice {value!r}. It has {quoted(slicer.order)}.")
        name = value if value in alike else alike[0]

        def inside(shard: Shard) -> Mask:
            if column not in self._slices:
                self._slices[column] = slicer.names(shard)
            return (self._slices[column] == name).fill_null(False).to_numpy()

        return inside

    def _label(self, argument: str, answer: bool) -> _Test:
        name, positive = _cut(argument, "=", self._run.columns)
        truth = TruthColumn.of(self._run, name, positive or None)
        return lambda shard: (truth.labels(shard) == answer).fill_null(False).to_numpy()

    def _speech(self, label: str) -> _Test:
        if label not in CLASSES:
            raise InputError(f"There is no speech:{label}. Choose from {', '.join(CLASSES)}.")
        rows = rows_read_as(self._run, label)
        return lambda shard: np.isin(shard.row_numbers, rows)

    def _after(self, time: str) -> _Test:
        column, moment = self._run.column(TIME), as_dates(pl.Series("after", [time]))
        if moment.null_count():
            raise InputError("after: needs a time, such as after:2026-03-01T12:00Z.")
        return lambda shard: (
            (as_dates(shard.select([column]).to_series()) > moment).fill_null(False).to_numpy()
        )


def _cut(text: str, mark: str, known: Sequence[str]) -> tuple[str, str]:
    """The two sides of a mark, which the known name on its left may hold too."""
    starts = [name for name in known if f"{text}{mark}".startswith(name + mark)]
    first = max(starts, key=len, default=text.partition(mark)[0])
    return first, text[len(first) + len(mark) :]
