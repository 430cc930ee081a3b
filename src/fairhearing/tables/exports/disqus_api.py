"""Posts from Disqus's API, without their authors' e-mail and IP addresses."""

from collections.abc import Iterator

from fairhearing.tables.exports import disqus
from fairhearing.tables.exports.reading import (
    ExportRow,
    Reading,
    Record,
    part,
    public_name,
    without,
    words,
)


def holds(value: Record) -> bool:
    return {"message", "thread", "isSpam", "isDeleted"} <= value.keys()


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    reading.converted = True
    author = without(part(value, "author"), ("email", "emailHash"))
    yield ExportRow(
        without(value, ("ipAddress",)),
        id=value.get("id"),
        parent=value.get("parent"),
        time=value.get("createdAt"),
        thread=part(value, "thread").get("id", value["thread"]),
        text=reading.visible(words(value, "message")),
        author=author | {"name": public_name(words(author, "name"))},
        **disqus.decision(value),
    )
