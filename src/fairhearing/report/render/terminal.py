"""A document on the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box, table
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text as Styled

from fairhearing.report.document import (
    Block,
    Bullets,
    Cell,
    Claim,
    Command,
    Document,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Note,
    Terms,
)
from fairhearing.report.text import one_line, printable

_PIPED_WIDTH, _GAP = 120, 3


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit 1, which here means that a check failed.
        raise BrokenPipeError


def show(document: Document) -> None:
    """Print a document's findings, tables and caveats to standard output."""
    console = _Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    console.print(_styled(document.title, "bold"))
    if document.subtitle:
        console.print(_styled(document.subtitle, "dim"))
    blocks: list[Block] = [Bullets(document.findings)]
    blocks += [block for part in document.sections if part.in_terminal for block in part.blocks]
    _print(console, blocks)
    if document.written:
        console.print()
    for path in document.written:
        console.print(_styled(f"Wrote {path}"), soft_wrap=True)
    if document.next_step:
        console.print()
        console.print(_styled(document.next_step.title, "bold"))
        _print(console, document.next_step.blocks)


def _print(console: Console, blocks: Sequence[Block]) -> None:
    for block in blocks:
        for renderable in _render(block, console.width):
            console.print()
            console.print(renderable, soft_wrap=isinstance(block, Command))


def _styled(text: str, style: str = "") -> Styled:
    # A line break in a user's label must not start a line that looks like the report's own.
    return Styled(one_line(text), style=style)


def _render(block: Block, width: int) -> Iterator[RenderableType]:
    match block:
        case Note():
            yield _styled(block.text, "italic")
        case Command():
            yield Styled(printable(block.text), style="cyan")
        case Bullets() if block.items:
            yield _hanging(
                ("•", each.text if isinstance(each, Claim) else each) for each in block.items
            )
        case Terms() if block.meanings:
            yield _hanging(block.meanings.items())
        case Grid(in_terminal=True) if block.rows:
            yield _table(block, width)
        case Excerpts(blurred=False) if block.items:
            yield _styled(block.caption, "bold")
            yield from map(_excerpt, block.items)


def _hanging(entries: Iterable[tuple[str, str]]) -> RenderableType:
    grid = table.Table.grid(padding=(0, 1))
    grid.add_column(overflow="fold", style="bold")
    grid.add_column(overflow="fold")
    for entry in entries:
        grid.add_row(*map(_styled, entry))
    return grid


def _table(block: Grid, width: int) -> RenderableType:
    """A table. Where it is too wide, each figure's small print goes under it."""
    rows = [[_cell(cell, " ") for cell in row] for row in block.rows]
    if sum(max(map(len, column)) + _GAP for column in zip(*rows, strict=True)) > width:
        rows = [[_cell(cell, "\n") for cell in row] for row in block.rows]
    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, first in zip(block.header, block.rows[0], strict=True):
        grid.add_column(
            _styled(name), justify="left" if isinstance(first, str) else "right", overflow="fold"
        )
    for row in rows:
        grid.add_row(*row)
    return Group(_styled(block.caption, "bold"), grid)


def _cell(cell: Cell, between: str) -> Styled:
    if isinstance(cell, Figure):
        detail = [_styled(f"({cell.detail})", "dim")] if cell.detail else []
        return Styled(between).join([_styled(cell.value), *detail])
    return _styled(cell if isinstance(cell, str) else f"{cell:,}")


def _excerpt(excerpt: Excerpt) -> RenderableType:
    line = Styled()
    for piece, weight in excerpt.pieces():
        colour = "dark_orange" if weight > 0 else "sky_blue2"
        strong, faint = abs(weight) >= 0.5, abs(weight) < 0.15
        line.append(printable(piece), "" if faint else f"black on {colour}" if strong else colour)
    if remarks := list(filter(None, [excerpt.source, *(tag.text for tag in excerpt.tags)])):
        line.append("\n" + one_line(" · ".join(remarks)), "dim")
    return Padding(line, (0, 0, 0, 2), expand=False)
