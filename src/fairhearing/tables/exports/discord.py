"""Discord channels, as DiscordChatExporter saves them in JSON."""

from collections.abc import Iterator

from fairhearing.tables.exports.reading import (
    MEDIA,
    NOTICE,
    ExportRow,
    Reading,
    Record,
    part,
    parts,
)

_WRITTEN = ("Default", "Reply")


def holds(value: Record) -> bool:
    return {"guild", "channel"} <= value.keys() and isinstance(value.get("messages"), list)


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    for message in parts(value, "messages"):
        if message.get("type", "Default") not in _WRITTEN:
            reading.skip(NOTICE, message.get("content"))
        elif not message.get("content"):
            reading.skip(MEDIA)
        else:
            yield ExportRow(
                message,
                id=message.get("id"),
                parent=part(message, "reference").get("messageId"),
                time=message.get("timestamp"),
                thread=part(value, "channel").get("name"),
            )
