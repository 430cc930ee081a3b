"""The YouTube Data API: pages of comment threads, or their bare items."""

from collections.abc import Iterator
from typing import Any

from fairhearing.tables.exports.reading import ExportRow, Reading, Record, part, parts, words
from fairhearing.text.markup import visible_text

_ABSENT = "replies: YouTube lists at most five with each thread"


def holds(value: Record) -> bool:
    is_page = words(value, "kind").startswith("youtube#") and isinstance(value.get("items"), list)
    marks = ("topLevelComment", "textOriginal", "textDisplay")
    return is_page or not part(value, "snippet").keys().isdisjoint(marks)


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    snippet = part(value, "snippet")
    if "items" in value:
        for item in parts(value, "items"):
            yield from comments(item, reading) if holds(item) else [item]
    elif "topLevelComment" in snippet:
        video, replies = snippet.get("videoId"), snippet.get("totalReplyCount")
        reading.absent[_ABSENT] += replies if isinstance(replies, int) else 0
        yield _row(part(snippet, "topLevelComment"), video, reading, totalReplyCount=replies)
        for reply in parts(part(value, "replies"), "comments"):
            yield _row(reply, video, reading)
    else:
        yield _row(value, None, reading)


def _row(comment: Record, video: Any, reading: Reading, **more: Any) -> ExportRow:
    snippet = part(comment, "snippet")
    own = {
        "id": comment.get("id"),
        "text": snippet.get("textOriginal") or visible_text(words(snippet, "textDisplay")),
        "videoId": snippet.get("videoId", video),
        "parentId": snippet.get("parentId"),
        "authorDisplayName": snippet.get("authorDisplayName"),
        "authorChannelId": part(snippet, "authorChannelId").get("value"),
        "likeCount": snippet.get("likeCount"),
        "publishedAt": snippet.get("publishedAt"),
        "moderationStatus": snippet.get("moderationStatus"),
        **more,
    }
    reading.absent[_ABSENT] -= bool(own["parentId"])
    return ExportRow(
        own, id=own["id"], parent=own["parentId"], time=own["publishedAt"], thread=own["videoId"]
    )
