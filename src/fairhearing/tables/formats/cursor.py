"""Going through a text by whole lines, in flat memory."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.limits import MAX_ROW_BYTES, row_too_long


@dataclass
class Cursor:
    """The text that is read but not yet parsed."""

    chunks: Iterator[bytes]
    name: str
    pending: bytes = b""
    line: int = 1
    ended: bool = False

    def refill(self) -> bool:
        """Read on. False once nothing is left."""
        if self.ended:
            return False
        if len(self.pending) > MAX_ROW_BYTES:
            raise row_too_long(self.name, self.line)
        chunk = next(self.chunks, None)
        self.ended = chunk is None
        self.pending += chunk or b""
        return True

    def advance(self, size: int, lines: int) -> None:
        """Pass over text that has been parsed."""
        self.pending = self.pending[size:]
        self.line += lines

    def whole_lines(self) -> list[bytes]:
        """The pending lines, but for a last one that the next chunk may continue."""
        lines = self.pending.splitlines(keepends=True)
        if lines and not self.ended and not lines[-1].endswith(b"\n"):
            lines.pop()
        return lines


@contextmanager
def cursor_on(text: TextFile) -> Iterator[Cursor]:
    """A cursor at the start of a text."""
    with closing(text.chunks()) as chunks:
        yield Cursor(chunks, text.name)


def line_blocks(text: TextFile) -> Iterator[tuple[int, bytes]]:
    """Pieces of whole lines, each with the number of its first."""
    with cursor_on(text) as cursor:
        while cursor.refill():
            pending = cursor.pending
            # A last `\r` may be half of a line end. Without any `\n`, the others are whole ones.
            end = pending.rfind(b"\n") + 1 or pending.rfind(b"\r", 0, -1) + 1
            if piece := pending if cursor.ended else pending[:end]:
                yield cursor.line, piece
                cursor.advance(len(piece), piece.count(b"\n"))


def lines(text: TextFile) -> Iterator[str]:
    """Each line, without its end."""
    for _, piece in line_blocks(text):
        yield from map(bytes.decode, piece.splitlines())
