"""What each service exports, as one row for each comment.

An export is one module with `holds`, which knows it, and `comments`, which reads it. To add one,
write the module and name it in one of the two tables below.
"""

from collections.abc import Iterator
from typing import Protocol

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import (
    discord,
    discourse,
    disqus,
    disqus_api,
    mastodon,
    meta,
    reddit,
    slack,
    telegram,
    twitter,
    whatsapp,
    wordpress,
    wordpress_api,
    youtube,
    youtube_downloaders,
)
from fairhearing.tables.exports.reading import Reading, Record
from fairhearing.tables.names import EXPORTED


class JsonExport(Protocol):
    """An export whose objects tell where they come from, however a file lists them."""

    def holds(self, value: Record) -> bool:
        """Whether this is one of the service's comments, or a page of them."""

    def comments(self, value: Record, reading: Reading) -> Iterator[Record]:
        """The rows in such an object."""


class TextExport(Protocol):
    """An export with a syntax of its own."""

    def holds(self, head: str) -> bool:
        """Whether a file that starts so is this export."""

    def comments(self, text: TextFile, reading: Reading) -> Iterator[Record]:
        """The file's rows, streamed."""


JSON_EXPORTS: tuple[JsonExport, ...] = (
    youtube,
    youtube_downloaders,
    reddit,
    discourse,
    mastodon,
    twitter,
    telegram,
    slack,
    discord,
    meta,
    wordpress_api,
    disqus_api,
)
TEXT_EXPORTS: tuple[TextExport, ...] = (wordpress, disqus, whatsapp)


def export_of(value: Record) -> JsonExport | None:
    """The export that a JSON object belongs to, if any."""
    if value.keys() >= EXPORTED:  # a row of our own output, which is converted already
        return None
    return next((export for export in JSON_EXPORTS if export.holds(value)), None)
