"""WordPress's export file, WXR. E-mail and IP addresses are never read."""

import re
from collections.abc import Iterator

from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports.reading import NOTICE, ExportRow, Reading, Record, public_name
from fairhearing.tables.formats.xml import elements, root_tag

_ITEM = "rss/channel/item"
_OF_THE_PAGE = {f"{_ITEM}/{name}": name for name in ("post_id", "title", "link")}
_STATES = {"1": "approved", "0": "held", "hold": "held"}
# A comment that waits, or that went with its post, is no moderator's decision.
_REMOVED = {"approved": False, "trash": True, "spam": True}
#: What WordPress and its plugins store as comments, by type, and the reason to skip each.
NO_COMMENTS = {
    **dict.fromkeys(("pingback", "trackback", "webmention"), "pingback"),
    **dict.fromkeys(("like", "repost", "order_note", "edd_payment_note"), NOTICE),
    **dict.fromkeys(("action_log", "webhook_delivery"), NOTICE),
}


def holds(head: str) -> bool:
    return bool(re.match(r"(?s)<rss\b.*wordpress\.org/export/", root_tag(head)))


def comments(text: TextFile, reading: Reading) -> Iterator[Record]:
    page: dict[str, str] = {}
    for path, fields in elements(text, {f"{_ITEM}/comment", *_OF_THE_PAGE}):
        if path in _OF_THE_PAGE:
            page[_OF_THE_PAGE[path]] = fields[""]
        elif reason := NO_COMMENTS.get(fields["comment_type"]):
            reading.skip(reason)
        else:
            time = fields["comment_date_gmt"]
            yield ExportRow(
                {},
                id=fields["comment_id"],
                parent=None if fields["comment_parent"] == "0" else fields["comment_parent"],
                time=fields["comment_date"] if time[:4] in ("", "0000") else time,
                thread=page.get("post_id") or page.get("link") or page.get("title"),
                text=reading.visible(fields["comment_content"]),
                **decision(fields["comment_approved"]),
                author=public_name(fields["comment_author"]),
                title=page.get("title"),
                link=page.get("link"),
                original=fields["comment_content"],
            )


def decision(status: str) -> Record:
    """The columns `state` and `removed`."""
    state = _STATES.get(status, status)
    return {"state": state, "removed": _REMOVED.get(state)}
