"""What a moderator is: a batch of rows in, scores out."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast, runtime_checkable

import numpy as np
import polars as pl
from numpy.typing import NDArray

T = TypeVar("T")


@dataclass
class Batch:
    """Comments to score, none of them empty."""

    text: pl.Series
    #: The same rows of the input, with at least the columns that the moderators asked for.
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    #: A folder in which remote moderators keep each answer, so that none is paid for twice.
    ledger: Path | None = None
    #: Told how many more comments are done, by a moderator slow enough to need a progress bar.
    advance: Callable[[float], None] | None = None
    #: The text of the comment that each one answers, or None. As a whole it is None where the
    #: input names no parents, or no moderator's traits ask for them.
    parents: Sequence[str | None] | None = None
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, texts: Sequence[str], parents: Sequence[str | None] | None = None) -> "Batch":
        """A batch of bare texts."""
        return cls(pl.Series("text", texts, dtype=pl.String), parents=parents)

    @cached_property
    def texts(self) -> list[str]:
        """The comments as Python strings."""
        return self.text.to_list()

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Work that several moderators need, such as an encoder pass, done once a batch."""
        if key not in self._shared:
            self._shared[key] = compute()
        return cast(T, self._shared[key])

    def slice(self, start: int, size: int) -> "Batch":
        """Some consecutive comments."""
        text, rows = self.text.slice(start, size), self.rows.slice(start, size)
        parents = self.parents and self.parents[start : start + size]
        return replace(self, text=text, rows=rows, parents=parents)

    def __len__(self) -> int:
        return len(self.text)


@dataclass(frozen=True)
class Scores:
    """One score a comment. NaN is a score that could not be had."""

    values: NDArray[np.float64]
    #: Why each missing score is missing, in a few words; null beside a score.
    reasons: pl.Series | None = None
    #: Whatever else the moderator measured, by name.
    attributes: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    #: True when asking again later may fill a gap, as after a timeout.
    retry: bool = False


@dataclass(frozen=True)
class Traits:
    """What a moderator says of itself, in an attribute `traits` that it may leave out."""

    #: What it is, in one plain sentence, for reports.
    description: str = "A moderator of your own."
    #: Whether comments leave this process for a server.
    remote: bool = False
    #: False for recorded scores, which stay the same when the text is changed.
    reads_text: bool = True
    #: Whether it wants `Batch.parents`.
    reads_parent: bool = False
    #: The codes of the languages that it reads, such as `en`; None if any, or unknown.
    languages: tuple[str, ...] | None = None
    #: The SPEC that builds this very moderator again, but for its name and threshold.
    spec: str | None = None

    def reads(self, language: str) -> bool:
        """Whether a comment in this language gets a score that means something."""
        return self.languages is None or language in self.languages


@runtime_checkable
class Moderator(Protocol):
    """Anything that gives a text a score. A score at or above `threshold` is a flag."""

    name: str
    threshold: float
    #: JSON data that changes whenever the scores would (kind, options, file hashes), and leaves
    #: out the name, the threshold and any key. A run reuses scores stored under one identity.
    identity: Mapping[str, Any]
    #: The input columns that it reads besides the text, as the user spelt them.
    columns: tuple[str, ...]

    def score(self, batch: Batch) -> Scores:
        """Score each comment, whatever its neighbours are."""
        ...


def traits_of(moderator: object) -> Traits:
    """A moderator's traits, or the defaults where it states none."""
    traits = getattr(moderator, "traits", None)
    return traits if isinstance(traits, Traits) else Traits()
