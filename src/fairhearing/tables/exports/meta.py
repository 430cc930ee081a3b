"""Facebook's and Instagram's downloads of an account's comments, posts and messages."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fairhearing.tables.exports.reading import MEDIA, ExportRow, Reading, Record, part, parts, words
from fairhearing.tables.names import text_candidates

_LISTS = ("comments_v2", "group_comments_v2", "group_posts_v2", "comments_reels_comments")


def holds(value: Record) -> bool:
    return bool(_entries(value) or _written(value)[0])


def _entries(value: Record) -> list[Record]:
    if "participants" in value:
        return [each for each in parts(value, "messages") if "timestamp_ms" in each]
    return [entry for key in _LISTS if key in value for entry in parts(value, key)]


def _written(entry: Record) -> tuple[str | None, Any, Any]:
    """The text, its time, and whose post or group it was written under."""
    if fields := part(entry, "string_map_data"):  # its keys are in the account's language
        names = text_candidates(list(fields))
        time = max(str(part(fields, name).get("timestamp") or "") for name in fields)
        text = words(part(fields, names[0]), "value") if names else None
        return text, time, part(fields, "Media Owner").get("value")
    for data in parts(entry, "data") if "timestamp" in entry else ():
        comment = part(data, "comment")
        if text := words(comment, "comment") or words(data, "post"):
            return text, entry["timestamp"], comment.get("group")
    return None, None, None


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    for entry in _entries(value) or [value]:
        text, time, thread = _written(entry)
        if "timestamp_ms" in entry:
            text, time, thread = words(entry, "content"), entry["timestamp_ms"], value.get("title")
        if not text:
            reading.skip(MEDIA)
            continue
        yield ExportRow(
            entry if "data" not in entry else entry | {"original": text},
            id=reading.new_id(),
            parent=None,
            time=time,
            thread=_mended(thread) if isinstance(thread, str) else None,
            text=_mended(text),
        )


def _mended(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character. Only an edited file needs a guess."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    import ftfy

    return ftfy.fix_encoding(text)
