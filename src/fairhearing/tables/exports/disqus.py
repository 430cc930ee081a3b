"""Disqus's export of a site. E-mail and IP addresses are never read."""

import re
from collections.abc import Iterator

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports.reading import ExportRow, Reading, Record, public_name
from fairhearing.tables.formats.xml import elements, root_tag

_STATES = {"isSpam": "spam", "isDeleted": "deleted"}


def holds(head: str) -> bool:
    return bool(re.match(r"<(?:\w+:)?disqus\b", root_tag(head)))


def comments(text: TextFile, reading: Reading) -> Iterator[Record]:
    titles = reading.file.notes
    for path, fields in elements(text, {"disqus/thread", "disqus/post"}):
        if path == "disqus/thread":
            titles.remember(fields["@id"], fields["title"])
            continue
        states = [state for name, state in _STATES.items() if fields[name].lower() == "true"]
        yield ExportRow(
            {},
            id=fields["@id"],
            parent=fields["parent@id"],
            time=fields["createdAt"],
            thread=fields["thread@id"],
            text=reading.visible(fields["message"]),
            state=states[0] if states else "approved",
            removed=bool(states),
            author=public_name(fields["author/name"]),
            title=titles.recall(fields["thread@id"]),
            original=fields["message"],
        )
