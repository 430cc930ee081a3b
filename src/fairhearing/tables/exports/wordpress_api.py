"""Comments from WordPress's REST API, without their authors' e-mail and IP addresses."""

from collections.abc import Iterator

from fairhearing.tables.exports import wordpress
from fairhearing.tables.exports.reading import (
    ExportRow,
    Reading,
    Record,
    part,
    public_name,
    without,
    words,
)

_PERSONAL = ("author_email", "author_ip", "author_avatar_urls")  # an avatar's URL hashes the e-mail


def holds(value: Record) -> bool:
    return {"post", "author_name"} <= value.keys() and "rendered" in part(value, "content")


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    reading.converted = True
    if reason := wordpress.NO_COMMENTS.get(words(value, "type")):
        reading.skip(reason)
        return
    yield ExportRow(
        without(value, _PERSONAL),
        id=value.get("id"),
        parent=value.get("parent") or None,
        time=value.get("date_gmt"),
        thread=value["post"],
        text=reading.visible(words(part(value, "content"), "rendered")),
        author_name=public_name(words(value, "author_name")),
        **wordpress.decision(words(value, "status")),
    )
