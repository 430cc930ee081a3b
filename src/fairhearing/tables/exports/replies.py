"""Comments that hold their replies, as TikTok's scrapers and many APIs save them."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from fairhearing.tables.exports.reading import ExportRow, Reading, Record, part, parts
from fairhearing.tables.names import (
    ID_NAMES,
    PARENT_NAMES,
    TIME_NAMES,
    text_candidates,
    usual_column,
)
from fairhearing.tables.values import as_text

#: The name of a field that may hold replies. Not every list of comments does: `rater_comments`.
FIELD = (
    r"(?i:[a-z_]*(?:replies|children)|reply(?:_?comment)?|(?:reply|comments?)_?list"
    r"|(?:[a-z_]*(?:sub|child|nested|threaded|reply|latest|top|post|video)_?)?comments)"
)

_FIELD = re.compile(FIELD)
_LIST_OF_COMMENTS = r"""(?s)^\[\s*\{.*["'](?:text|body|comment|content|message)["']\s*:"""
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
            listed = parts(record, key) or _unwrapped(part(record, key))
            held = [part(each, "node") or each for each in listed]
            if any(text_field(each) or reply_fields(each) for each in held):
                found[key] = held
    return found


def _unwrapped(value: Record) -> list[Record]:
    """The objects of a page, or of a table by id."""
    if all(re.search(r"\d", key) and isinstance(each, dict) for key, each in value.items()):
        return [{"id": key} | each for key, each in value.items()]
    return [each for name in _WRAPPERS for each in parts(value, name)]


def with_replies(record: Record, reading: Reading) -> Iterator[Record]:
    """A comment and then its replies, at any depth, each with the id of the one above it."""
    held = reply_fields(record)
    first_reply = next((replies[0] for replies in held.values()), {})
    column = text_field(record) or text_field(first_reply)
    waiting: list[tuple[Record, Any]] = [(record, _usual(record, PARENT_NAMES))]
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
    """The fields of a row, such as `thread.pinned`, that seem to hold further comments."""
    found = set()
    for key, value in record.items():
        if isinstance(value, list):
            if any(_is_comment(each, key) for each in value[:3]):
                found.add(key)
        elif isinstance(value, dict):
            if _is_comment(value, key) and _FIELD.fullmatch(key) and text_field(record):
                found.add(key)
            else:
                found.update(f"{key}.{inner}" for inner in unread_fields(value))
    return found


def _is_comment(value: Any, key: str) -> bool:
    """Under a name for replies, the text may also stand alone or lie deeper."""
    if not isinstance(value, dict):
        return isinstance(value, str) and " " in value and bool(_FIELD.fullmatch(key))
    inner = value.values() if _FIELD.fullmatch(key) else ()
    return bool(value.get(text_field(value) or "")) or any(
        _is_comment(each, key) for each in inner if isinstance(each, dict)
    )


def unread_columns(frame: pl.DataFrame) -> set[str]:
    """The columns of a table whose cells are lists of replies, nested or written out as text."""
    named = (column for column in frame if _FIELD.fullmatch(column.name))
    return {each.name for each in named if as_text(each).str.contains(_LIST_OF_COMMENTS).any()}
