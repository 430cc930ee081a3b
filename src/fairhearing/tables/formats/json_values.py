"""The values of a JSON text, one at a time: lines, a list's items, or objects one after another."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.limits import (
    MAX_CELL_CHARACTERS,
    MAX_DEPTH,
    MAX_WHOLE_BYTES,
    MIB,
    nested_too_deeply,
)
from fairhearing.tables.names import shown

_CONTAINERS = (dict, list)
_SPACE = re.compile(r"\s*")
# Twitter's archive wraps its JSON in a line of JavaScript.
ASSIGNMENT = re.compile(r"\s*window\.YTD\.\w+\.part\d+ *= *")
# The one object of a Telegram chat, a Discord channel or an outbox may be too large to hold.
_CHAT = re.compile(
    r'(?s)\{(?:(?:\s*"(?:name|type|id)":\s*(?:"(?:[^"\\]|\\.)*"|\w+),){3}\s*'
    r'|\s*(?:"guild":\s*\{|"@context":).{0,10000}?)"(?:messages|orderedItems)":\s*(?=\[)'
)
_END_OF_CHAT = re.compile(r'(?:,\s*"\w+":\s*\w+\s*)*\}')
_LARGE_CHAT = 4 * MIB
_LOOK_AHEAD = 200
# A value that is cut off fails at most this far before the cut, as in `-Infinit` or `\ud83d\ude0`.
_LONGEST_TOKEN = 16
_LONGEST_STRING = MAX_CELL_CHARACTERS * len(r"\ud83d\ude00")


def _first_wins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key the first value counts, as it does where Polars reads JSON Lines."""
    found = dict(pairs)
    return found if len(found) == len(pairs) else found | dict(reversed(pairs))


_DECODER = json.JSONDecoder(
    parse_constant=lambda _: None, strict=False, object_pairs_hook=_first_wins
)


def json_values(text: TextFile) -> Iterator[Any]:
    """Stream the file's values. A list at the top gives its items, and is never held whole."""
    with closing(text.chunks()) as chunks:
        scanner = _Scanner(chunks, text.name)
        scanner.take(ASSIGNMENT)
        while start := scanner.peek():
            if start == "[":
                yield from scanner.items()
            elif text.file.estimated_size > _LARGE_CHAT and (opening := scanner.take(_CHAT)):
                chat = parse_line(opening + "[]}", text.name, 1)
                key = list(chat)[-1]
                yield from (chat | {key: [message]} for message in scanner.items())
                scanner.take(_END_OF_CHAT)
            else:
                yield scanner.value()
                scanner.skip(",")


def is_object(text: TextFile) -> bool:
    """Whether the file starts with an object."""
    with closing(text.chunks()) as chunks:
        return _Scanner(chunks, text.name).peek() == "{"


def parse_line(line: str, name: str, number: int) -> Any:
    """The value on one line of a JSON Lines file."""
    try:
        return _DECODER.decode(line.rstrip().removesuffix(","))
    except RecursionError:
        raise nested_too_deeply(name) from None
    except ValueError as error:
        raise _invalid(name, number, getattr(error, "msg", "a number is too long"), line) from None


def _invalid(name: str, line: int, cause: str, near: str) -> InputError:
    return InputError(
        f"{name}, line {line:,}: this is not valid JSON ({cause}: {shown(near.strip())}). "
        "Mend that line, or export the file again if it was cut short."
    )


def check_depth(value: Any, name: str) -> None:
    """Refuse a row whose values nest too deeply to be written as cells."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [each for each in level if isinstance(each, _CONTAINERS)]
        if not containers:
            return
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    raise nested_too_deeply(name)


class _Scanner:
    """A window on the text that grows until it holds the next value."""

    def __init__(self, chunks: Iterator[bytes], name: str) -> None:
        self._chunks = chunks
        self._name = name
        self._window = ""
        self._position = 0
        self._line = 1

    def _extend(self) -> bool:
        """Double what is held, so that a large value is parsed only a few times."""
        kept = self._window[self._position :]
        if len(kept) > MAX_WHOLE_BYTES:
            raise InputError(
                f"{self._name} holds one JSON value larger than the limit of "
                f"{MAX_WHOLE_BYTES // MIB} MiB. Save it as a list of objects or as JSON Lines, "
                "which may be any size."
            )
        added = bytearray()
        for chunk in self._chunks:
            added += chunk
            if len(added) > min(len(kept), MAX_WHOLE_BYTES - len(kept)):
                break
        if added:
            self._line += self._window.count("\n", 0, self._position)
            self._window, self._position = kept + added.decode(), 0
        return bool(added)

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            if space := _SPACE.match(self._window, self._position):
                self._position = space.end()
            if self._position < len(self._window) or not self._extend():
                return self._window[self._position : self._position + 1]

    def skip(self, character: str) -> bool:
        """Pass over `character` if it comes next."""
        found = self.peek() == character
        self._position += found
        return found

    def take(self, pattern: re.Pattern[str]) -> str:
        """Pass over the text that `pattern` matches, if it comes next, and return it."""
        self.peek()
        while len(self._window) - self._position < _LOOK_AHEAD and self._extend():
            pass
        found = pattern.match(self._window, self._position)
        self._position += len(found[0]) if found else 0
        return found[0] if found else ""

    def items(self) -> Iterator[Any]:
        """The items of the list that starts here."""
        self.skip("[")
        while not self.skip("]"):
            yield self.value()
            if not self.skip(",") and self.peek() != "]":
                raise self._fault("Expecting ',' or ']'", self._position)

    def value(self) -> Any:
        """The value that starts here."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._position)
            except RecursionError:
                raise nested_too_deeply(self._name) from None
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._window) - _LONGEST_TOKEN
                in_string = "Unterminated" in error.msg
                if in_string and len(self._window) - error.pos > _LONGEST_STRING:
                    raise InputError(
                        f"{self._name} holds a text that is longer than the limit of "
                        f"{MAX_CELL_CHARACTERS:,} characters. Shorten it or remove its record."
                    ) from None
                if not ((near_end or in_string) and self._extend()):
                    raise self._fault(error.msg, error.pos) from None
            except ValueError:
                raise self._fault("a number is too long", self._position) from None
            else:
                if end <= len(self._window) - _LONGEST_TOKEN or not self._extend():
                    self._position = end
                    return value

    def _fault(self, cause: str, position: int) -> InputError:
        line = self._line + self._window.count("\n", 0, position)
        near = self._window[max(position - 20, self._window.rfind("\n", 0, position) + 1) :][:60]
        return _invalid(self._name, line, cause, near.partition("\n")[0])
