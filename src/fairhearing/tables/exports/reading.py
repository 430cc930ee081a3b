"""What every export's reader works with: the row that it makes, and the count that it keeps."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from fairhearing.tables.files import File
from fairhearing.tables.limits import MAX_CELL_CHARACTERS
from fairhearing.text.markup import visible_text

Record = dict[str, Any]

NOTICE, MEDIA, DELETED = "system-written", "media-only", "deleted"

_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_UNIX_TIME = re.compile(r"([1-9]\d{8,9})(?:\d{3})?(?:\.\d*)?")
_EMAIL_OR_IP = re.compile(r"\S@\S+\.\w|\d+\.\d+\.\d+\.\d+")


class ExportRow(dict[str, Any]):
    """A comment's own fields, and then those that every export yields under the same names."""

    def __init__(
        self, own: Record, *, id: Any, parent: Any, time: Any, thread: Any, **more: Any
    ) -> None:
        if unix := _UNIX_TIME.fullmatch(str(time)):
            time = f"{datetime.fromtimestamp(int(unix[1]), UTC):%Y-%m-%dT%H:%M:%SZ}"
        shared = {"id": id, "parent_id": parent, "time": time, "thread": thread}
        # Someone may have added a field of the same name, where the service gives none.
        kept = {name: own.get(name) if cell is None else cell for name, cell in shared.items()}
        super().__init__(own, **kept, **more)


@dataclass(kw_only=True)
class Remarks:
    """What reading finds besides rows."""

    #: Records that are no one's comment, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    #: Comments that the export counts but does not hold, by what they are and why.
    absent: Counter[str] = field(default_factory=Counter)
    #: Fields that seem to hold comments, and that did not become rows.
    unread: set[str] = field(default_factory=set)
    #: Whether the comments differ from the file's plain records, whose scores then do not fit.
    converted: bool = False

    def add(self, other: "Remarks") -> None:
        """Count another file in."""
        self.skipped.update(other.skipped)
        self.absent.update(other.absent)
        self.unread |= other.unread
        self.converted |= other.converted


@dataclass
class Reading(Remarks):
    """One pass over a file."""

    file: File
    #: Whether the pass only finds fields and counts.
    is_survey: bool = False
    _numbered: int = 0

    def visible(self, html: str) -> str:
        """What a reader sees of a comment. It takes most of the time, so a survey leaves it."""
        is_refused_later = len(html) > MAX_CELL_CHARACTERS
        return html if self.is_survey or is_refused_later else visible_text(html)

    def skip(self, reason: str, text: Any = None) -> None:
        """Count a record that becomes no row. `text` is what it would otherwise have said."""
        self.skipped[reason] += 1
        self.converted |= bool(text)

    def new_id(self) -> str:
        """An id for a comment that has none: its number in its file."""
        self._numbered += 1
        return f"{self.file.label}:{self._numbered}" if self.file.label else str(self._numbered)

    def replacing(self, own: Record, text: str) -> Record:
        """The fields with a readable `text`, and what that field held as `original`."""
        self.converted |= text != own.get("text", text)
        return own | {"text": text} | ({"original": own["text"]} if "text" in own else {})


def part(value: Any, *keys: str) -> Record:
    """The object at a path of keys; empty where the file has anything else there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def parts(value: Record, key: str) -> list[Record]:
    """The objects in the list at `key`."""
    inner = value.get(key)
    return [each for each in inner if isinstance(each, dict)] if isinstance(inner, list) else []


def words(value: Record, key: str) -> str:
    """The text at `key`; empty where there is none."""
    text = value.get(key)
    return text if isinstance(text, str) else ""


def without(value: Record, keys: Collection[str]) -> Record:
    """The fields but for `keys`."""
    return {key: cell for key, cell in value.items() if key not in keys}


def unescaped(text: str) -> str:
    """Undo, once, the three escapes that services put in text that is not HTML."""
    return re.sub("|".join(_ESCAPES), lambda found: _ESCAPES[found[0]], text)


def public_name(name: str) -> str | None:
    """An author's name, unless they typed an address in its place."""
    return None if _EMAIL_OR_IP.search(name) else name
