"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

from collections.abc import Iterator
from typing import Any

from fairhearing.tables.exports.reading import (
    MEDIA,
    NOTICE,
    ExportRow,
    Reading,
    Record,
    part,
    parts,
    words,
)
from fairhearing.tables.values import cell_text

_MARKS = ("date_unixtime", "from_id", "actor", "text_entities")


def holds(value: Record) -> bool:
    return "list" in part(value, "chats") or any(map(_is_message, _messages(value)[:1]))


def _messages(chat: Record) -> list[Record]:
    return parts(chat, "messages") if "messages" in chat else [chat]


def _is_message(value: Record) -> bool:
    is_marked = "text" in value and not value.keys().isdisjoint(_MARKS)
    return is_marked and value.get("type") in ("message", "service")


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    if "chats" not in value:
        yield from _rows(value, "", reading)
    for chat in parts(part(value, "chats"), "list") + parts(part(value, "left_chats"), "list"):
        yield from _rows(chat, f"{chat.get('id')}/", reading)  # each chat counts its ids from 1


def _rows(chat: Record, prefix: str, reading: Reading) -> Iterator[Record]:
    for message in _messages(chat):
        pieces = message.get("text")
        text = "".join(map(_visible, pieces)) if isinstance(pieces, list) else _visible(pieces)
        if message.get("type") == "service" or not text:
            reading.skip(NOTICE if message.get("type") == "service" else MEDIA, pieces)
            continue
        answered = None if "reply_to_peer_id" in message else message.get("reply_to_message_id")
        yield ExportRow(
            reading.replacing(message, text.strip() if isinstance(pieces, list) else text),
            id=f"{prefix}{cell_text(message.get('id'))}",
            parent=answered and f"{prefix}{cell_text(answered)}",
            time=message.get("date_unixtime", message.get("date")),
            thread=chat.get("name"),
        )


def _visible(piece: Any) -> str:
    if not isinstance(piece, dict):
        return piece if isinstance(piece, str) else ""
    text = words(piece, "text")
    if piece.get("type") == "blockquote":
        return "\n> " + text.replace("\n", "\n> ") + "\n"
    return text
