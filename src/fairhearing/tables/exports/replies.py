"""Comments that hold their replies, as TikTok's scrapers and many APIs save them."""

import re
from collections.abc import Iterator
from typing import Any

from fairhearing.tables.exports.reading import ExportRow, Reading, Record, part, parts
from fairhearing.tables.names import ID_NAMES, TIME_NAMES, text_candidates, usual_column

#: The name of a field that may hold replies.
FIELD = r"(?i:[a-z_]*(?:replies|children|comments)|reply(?:_?(?:list|comment))?)"

_FIELD = re.compile(FIELD)
_WRAPPERS = ("data", "comments", "items", "nodes", "edges")
_COUNTS = ("totalreply", "replycommenttotal", "replycount", "repliescount")


def text_field(record: Record) -> str | None:
    """The field with a record's own text, if one has a usual name."""
    fields = [key for key, value in record.items() if isinstance(value, str | None)]
    return next(iter(text_candidates(fields)), None)


def reply_fields(record: Record) -> dict[str, list[Record]]:
    """The fields in which a record holds further comments, each with those comments."""
    found = {}
    for key, value in record.items():
        if value and isinstance(value, list | dict) and _FIELD.fullmatch(key):
            wrapped = (each for name in _WRAPPERS for each in parts(part(record, key), name))
            held = [part(each, "node") or each for each in parts(record, key) or wrapped]
            if any(text_field(each) or reply_fields(each) for each in held):
                found[key] = held
    return found


def with_replies(record: Record, reading: Reading) -> Iterator[Record]:
    """A comment and then its replies, at any depth, each with the id of the one above it."""
    held = reply_fields(record)
    first_reply = next((replies[0] for replies in held.values()), {})
    column = text_field(record) or text_field(first_reply)
    waiting: list[tuple[Record, Any]] = [(record, record.get("parent_id"))]
    thread = record.get("thread")
    while waiting:
        comment, parent = waiting.pop()
        held = reply_fields(comment)
        replies = [reply for each in held.values() for reply in each]
        own = {
            key: value
            for key, value in comment.items()
            if key not in held and (value not in ([], None) or not _FIELD.fullmatch(key))
        }
        if column and column not in own and (named := text_field(own)):
            own[column] = own.pop(named)
        if isinstance(count := _usual(own, _COUNTS), int):
            reading.absent["of the replies that it counts"] += count - len(replies)
        own_id = own.get("id", _usual(own, ID_NAMES))
        own_id = reading.new_id() if own_id is None else own_id
        thread = own_id if thread is None else thread
        time = _usual(own, TIME_NAMES)
        yield ExportRow(own, id=own_id, parent=parent, time=time, thread=thread)
        waiting += [(reply, own_id) for reply in reversed(replies)]


def _usual(record: Record, names: tuple[str, ...]) -> Any:
    return record.get(usual_column(names, list(record)) or names[0])


def unread_fields(record: Record) -> set[str]:
    """The fields of a row whose lists seem to hold comments."""
    return {
        key
        for key, value in record.items()
        if isinstance(value, list) and any(_is_comment(each, key) for each in value[:3])
    }


def _is_comment(value: Any, key: str) -> bool:
    if isinstance(value, dict):
        return bool(value.get(text_field(value) or ""))
    return isinstance(value, str) and " " in value and bool(_FIELD.fullmatch(key))
