"""Facebook's and Instagram's downloads of an account's comments, posts and messages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fairhearing.tables.exports.reading import (
    MEDIA,
    NOTICE,
    ExportRow,
    Reading,
    Record,
    part,
    parts,
    without,
    words,
)
from fairhearing.tables.names import text_candidates

_LISTS = (
    *("comments_v2", "group_comments_v2", "group_posts_v2"),
    *("comments_media_comments", "comments_reels_comments"),
)
_WITH_ADDRESSES = ("ip", "attachments", "media_list_data")  # a picture names its uploader's IP
_MENTION = re.compile(r"@\[\d+:\d+:([^\]]*)\]")
_REACTION = re.compile(r"Liked a message|Reacted \S+ to your message ?")
_ATTACHMENT = re.compile(r".{1,60} sent an attachment\.")


def holds(value: Record) -> bool:
    attached = (data for each in parts(value, "attachments") for data in parts(each, "data"))
    is_picture = "Media Owner" in part(value, "string_map_data") or (
        "timestamp" in value and any("media" in data for data in attached)
    )
    return bool(_entries(value) or _written(value)[0]) or is_picture


def _entries(value: Record) -> list[Record]:
    if "participants" in value:
        return [each for each in parts(value, "messages") if "timestamp_ms" in each]
    return [entry for key in _LISTS if key in value for entry in parts(value, key)]


def _written(entry: Record) -> tuple[str | None, Any, Any, Any]:
    """The text, its time, whose post or group it was written under, and its author."""
    if fields := part(entry, "string_map_data"):  # its keys are in the account's language
        names = text_candidates(list(fields))
        time = max(str(part(fields, name).get("timestamp") or "") for name in fields)
        text = words(part(fields, names[0]), "value") if names else None
        return text, time, part(fields, "Media Owner").get("value"), None
    for data in parts(entry, "data") if "timestamp" in entry else ():
        comment = part(data, "comment")
        if text := words(comment, "comment") or words(data, "post"):
            return text, entry["timestamp"], comment.get("group"), comment.get("author")
    return None, None, None, None


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    for entry in _entries(value) or [value]:
        original, time, thread, author = _written(entry)
        if "timestamp_ms" in entry:
            original, time = entry.get("content"), entry["timestamp_ms"]
            thread, author = value.get("title"), entry.get("sender_name")
        for older in parts(entry, "string_list_data")[:1]:
            original, time, thread = older.get("value"), older.get("timestamp"), entry.get("title")
        text = _MENTION.sub(r"\1", _mended(original))
        if "call_duration" in entry or _REACTION.fullmatch(text):
            reading.skip(NOTICE, text)
        elif not text or _ATTACHMENT.fullmatch(text):
            reading.skip(MEDIA, text)
        else:
            reading.converted = True
            yield ExportRow(
                without(entry, _WITH_ADDRESSES),
                id=reading.new_id(),
                parent=None,
                time=time,
                thread=_mended(thread),
                text=text,
                author=_mended(author),
                original=original,
            )


def _mended(text: Any) -> str:
    """Meta writes each byte of UTF-8 as a character. Only an edited file needs a guess."""
    if not isinstance(text, str):
        return ""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    import ftfy

    return ftfy.fix_encoding(text)
