"""XML, streamed. No entity is expanded, and nothing outside the file is read."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from xml.parsers import expat

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.limits import MAX_DEPTH, MAX_ROW_BYTES, nested_too_deeply, row_too_long

Fields = defaultdict[str, str]

_PROLOGUE = r"(?s)(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*>)*+"
#: The start of a file that declares entities, which may expand without bound or name other files.
DECLARATIONS = re.compile(_PROLOGUE + r"<!DOCTYPE[^>\[]*\[")
_ROOT = re.compile(_PROLOGUE + r"(<\w[^>]*>)")
# XML forbids control characters, and blogs export them as their commenters pasted them.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))


def root_tag(head: str) -> str:
    """The tag that opens an XML text which declares no entity; empty for any other text."""
    return found[1] if (found := _ROOT.match(head)) else ""


def elements(text: TextFile, paths: Collection[str]) -> Iterator[tuple[str, Fields]]:
    """Each element at one of `paths`, such as `rss/channel/item`, with all that it holds.

    Names have no prefix. The fields are as in `author/name`, `@id` and `thread@id`, and the
    element's own text is under the empty name. A field that is absent is empty.
    """
    collector = _Collector(text.name, paths)
    parser = collector.parser
    fed = 0
    try:
        for chunk in text.chunks():
            chunk = chunk.translate(_AS_SPACES) if fed else chunk.translate(_AS_SPACES).lstrip()
            parser.Parse(chunk)
            fed += len(chunk)
            if max(collector.size, (fed - parser.CurrentByteIndex) % 2**32) > MAX_ROW_BYTES:
                raise row_too_long(text.name, parser.CurrentLineNumber)
            yield from collector.taken()
        parser.Parse(b"", True)
        yield from collector.taken()
    except expat.ExpatError as error:
        raise InputError(
            f"{text.name}, line {error.lineno:,}: this is not valid XML "
            f"({expat.ErrorString(error.code)}). Mend that line, or export the file again if it "
            "was cut short."
        ) from None


class _Collector:
    """Keeps the text of the wanted elements as the parser meets it, and no tree."""

    def __init__(self, name: str, paths: Collection[str]) -> None:
        self._name, self._paths = name, paths
        self._open = [""]
        self._found: list[tuple[str, Fields]] = []
        self._fields: Fields | None = None
        self._prefix = 0
        self.size = 0
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.UseForeignDTD(True)  # makes HTML's `&nbsp;` unknown, and not an error
        self.parser.SkippedEntityHandler = lambda name, _: self._data(html.unescape(f"&{name};"))
        self.parser.EntityDeclHandler = self._refuse
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._data

    def taken(self) -> list[tuple[str, Fields]]:
        found, self._found = self._found, []
        return found

    def _refuse(self, *_: object) -> None:
        raise InputError(f"{self._name} declares XML entities, which no export does. Remove them.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        path = f"{self._open[-1]}/{name.rpartition(':')[2]}"
        self._open.append(path)
        if len(self._open) > MAX_DEPTH:
            raise nested_too_deeply(self._name)
        if self._fields is None and path[1:] in self._paths:
            self._fields, self._prefix = defaultdict(str), len(path) + 1
        if self._fields is not None:
            for key, value in attributes.items():
                self._fields[f"{path[self._prefix :]}@{key.rpartition(':')[2]}"] = value

    def _data(self, data: str) -> None:
        if self._fields is not None:
            self._fields[self._open[-1][self._prefix :]] += data
            self.size += len(data)

    def _end(self, _: str) -> None:
        path = self._open.pop()
        if self._fields is not None and len(path) + 1 == self._prefix:
            trimmed = defaultdict(str, {key: text.strip() for key, text in self._fields.items()})
            self._found.append((path[1:], trimmed))
            self._fields, self.size = None, 0
