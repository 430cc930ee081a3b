"""What a report says, apart from where it is shown.

Every string here is plain text. `html` and `terminal` each escape it for their own medium, so the
modules that write reports never handle markup.
"""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from fairhearing.agreement import Estimate


@dataclass(frozen=True)
class Figure:
    """A number in a table, with its interval or the reason it is missing in small print."""

    value: str
    detail: str = ""
    behind: Behind | None = None
    #: The unrounded numbers, for a table that is written as data.
    estimate: Estimate | None = field(default=None, compare=False)


Cell = str | int | Figure


@dataclass(frozen=True)
class Text:
    """A paragraph that guides the reader of a page. The terminal leaves it out."""

    text: str


@dataclass(frozen=True)
class Note:
    """A caveat, shown wherever the figures beside it are."""

    text: str


@dataclass(frozen=True)
class Claim:
    """A sentence that leads to the comments behind it."""

    text: str
    behind: Behind | None = None


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str | Claim]


@dataclass(frozen=True)
class Terms:
    """Names, each with what it means."""

    meanings: Mapping[str, str]


@dataclass(frozen=True)
class Command:
    """Something to paste into a shell. The terminal never breaks its lines."""

    text: str

    @classmethod
    def of(cls, *arguments: object) -> Command:
        """A call of this program, with each argument quoted as a shell needs."""
        return cls(shlex.join(["fairhearing", *map(str, arguments)]))


@dataclass(frozen=True)
class Grid:
    """Rows under a header. The first cell of a row names it."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    in_terminal: bool = True


class Drawing(Protocol):
    """An Altair chart."""

    def to_dict(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Chart:
    """A chart, drawn only for a page. `description` stands in for it in a screen reader."""

    caption: str
    description: str
    draw: Callable[[], Drawing]


@dataclass(frozen=True)
class Highlight:
    """Characters `start` to `end` of a text, weighing from -1 (against) to 1 (towards)."""

    start: int
    end: int
    weight: float = 1.0


@dataclass(frozen=True)
class Tag:
    """A short verdict under an excerpt."""

    text: str
    flagged: bool = False


@dataclass(frozen=True)
class Excerpt:
    """Somebody's comment, whole and as typed, and what was made of it. A page folds a long one."""

    text: str
    tags: Sequence[Tag] = ()
    highlights: Sequence[Highlight] = ()
    #: Where to find it in the input, such as `id 17`.
    source: str = ""

    def pieces(self) -> list[tuple[str, float]]:
        """The text cut at its highlights, each piece with its weight (0 between them)."""
        pieces, done = [], 0
        for mark in sorted(self.highlights, key=lambda mark: mark.start):
            start = max(mark.start, done)
            pieces += [(self.text[done:start], 0.0), (self.text[start : mark.end], mark.weight)]
            done = max(done, mark.end)
        return [piece for piece in [*pieces, (self.text[done:], 0.0)] if piece[0]]


@dataclass(frozen=True)
class Excerpts:
    """Comments. Blurred ones wait to be asked for on a page, and stay off the terminal."""

    caption: str
    items: Sequence[Excerpt]
    blurred: bool = True


@dataclass(frozen=True)
class Behind:
    """Some of the `total` comments behind a figure, and the command that writes them all.

    A page holds each comment once, however many figures lead to it.
    """

    title: str
    total: int
    items: Sequence[Excerpt]
    command: Command | None = None


@dataclass(frozen=True)
class Details:
    """Blocks folded away on a page. The terminal leaves them out."""

    summary: str
    blocks: Sequence[Block]


Block = Text | Note | Bullets | Terms | Command | Grid | Chart | Excerpts | Details


@dataclass(frozen=True)
class Section:
    """A titled part of a report."""

    title: str
    blocks: Sequence[Block]
    in_terminal: bool = True


@dataclass(frozen=True)
class Document:
    """A report: findings in plain sentences first, then the evidence."""

    title: str
    subtitle: str = ""
    findings: Sequence[str | Claim] = ()
    sections: Sequence[Section] = ()
    #: Files that the command wrote; the terminal names them last.
    written: Sequence[object] = ()
    #: A paragraph for a paper's methods section, which is written with the figure files.
    methods: str = ""
    #: What the reader should do now. It ends the page and the terminal alike.
    next_step: Section | None = None
