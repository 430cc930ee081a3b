"""Disqus's export of a site. E-mail and IP addresses are never read."""

import re
from collections.abc import Iterator

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports.reading import ExportRow, Reading, Record, public_name
from fairhearing.tables.formats.xml import elements, root_tag

# The first that fits: a flag, its value, the state, and whether a moderator removed the post.
_STATES = (
    ("isSpam", "true", "spam", True),
    ("isDeleted", "true", "deleted", True),
    ("isApproved", "false", "held", None),
)


def holds(head: str) -> bool:
    return bool(re.match(r"<(?:\w+:)?disqus\b", root_tag(head)))


def comments(text: TextFile, reading: Reading) -> Iterator[Record]:
    titles = reading.file.notes
    for path, fields in elements(text, {"disqus/thread", "disqus/post"}):
        if path == "disqus/thread":
            titles.remember(fields["@id"], fields["title"])
            continue
        yield ExportRow(
            {},
            id=fields["@id"],
            parent=fields["parent@id"],
            time=fields["createdAt"],
            thread=fields["thread@id"],
            text=reading.visible(fields["message"]),
            **decision(fields),
            author=public_name(fields["author/name"]),
            title=titles.recall(fields["thread@id"]),
            original=fields["message"],
        )


def decision(post: Record) -> Record:
    """The columns `state` and `removed`."""
    for flag, value, state, removed in _STATES:
        if str(post.get(flag)).lower() == value:
            return {"state": state, "removed": removed}
    return {"state": "approved", "removed": False}
