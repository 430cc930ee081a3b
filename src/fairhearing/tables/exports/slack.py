"""Slack: a workspace's export, with a folder a channel and a file a day, or its API's history."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from fairhearing.tables.exports.reading import (
    DELETED,
    MEDIA,
    NOTICE,
    ExportRow,
    Reading,
    Record,
    part,
    unescaped,
    words,
)

_WRITTEN = (None, "thread_broadcast", "me_message", "file_share", "bot_message")
_REFERENCE = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|@?([^<>]*))?>")


def holds(value: Record) -> bool:
    is_message = value.get("type") == "message" and "ts" in value
    return is_message and ("text" in value or "subtype" in value)


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    text = unescaped(_REFERENCE.sub(_shown, words(value, "text")))
    if value.get("subtype") not in _WRITTEN:
        is_deleted = value["subtype"] in ("tombstone", "message_deleted")
        reading.skip(DELETED if is_deleted else NOTICE, text)
    elif not text:
        reading.skip(MEDIA)
    else:
        thread = value.get("thread_ts", value["ts"])
        yield ExportRow(
            reading.replacing(value, text),
            id=value["ts"],
            parent=None if thread == value["ts"] else thread,
            time=value["ts"],
            thread=thread,
            channel=value.get("channel", PurePosixPath(reading.file.label).parent.name),
            author=part(value, "user_profile").get("name", value.get("user")),
        )


def _shown(reference: re.Match[str]) -> str:
    """`<@U1|ann>` is `@ann`, `<!here>` is `@here`, and `<https://a.example|this>` is `this`."""
    sign, target, label = reference.groups()
    return sign.replace("!", "@") + (label or target)
