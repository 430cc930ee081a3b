"""Mastodon: statuses from its API, a status's context, and an archive's `outbox.json`."""

from collections.abc import Iterator

from fairhearing.tables.exports.reading import MEDIA, ExportRow, Reading, Record, part, parts, words
from fairhearing.text.markup import visible_text


def holds(value: Record) -> bool:
    is_status = "content" in value and ("spoiler_text" in value or "acct" in part(value, "account"))
    is_outbox = isinstance(value.get("orderedItems"), list)
    return is_status or is_outbox or {"ancestors", "descendants"} <= value.keys()


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    statuses = [value] if "content" in value else parts(value, "ancestors")
    statuses += parts(value, "descendants")
    # In an outbox, a boost holds only the address of what it boosts.
    statuses += [part(each, "object") or {"reblog": True} for each in parts(value, "orderedItems")]
    for status in statuses:
        warning = words(status, "spoiler_text") or words(status, "summary")
        text = f"{warning}\n\n{visible_text(words(status, 'content'))}".strip()
        if status.get("reblog"):
            reading.skip("boosted", text)
        elif not text and (status.get("media_attachments") or status.get("attachment")):
            reading.skip(MEDIA)
        else:
            yield ExportRow(
                reading.replacing(status, text),
                id=status.get("id"),
                parent=status.get("in_reply_to_id", status.get("inReplyTo")),
                time=status.get("created_at", status.get("published")),
                thread=status.get("conversation"),
            )
