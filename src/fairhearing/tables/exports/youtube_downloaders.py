"""yt-dlp's videos and playlists, and youtube-comment-downloader's comments."""

from collections.abc import Iterator

from fairhearing.tables.exports.reading import ExportRow, Reading, Record, parts, words
from fairhearing.text.markup import visible_text


def holds(value: Record) -> bool:
    is_video = "extractor" in value and "text" not in value
    return is_video or {"cid", "text", "votes", "heart"} <= value.keys()


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    if "cid" in value:  # a reply's id is `parent.child`, and its time is as in `2 weeks ago`
        parent = words(value, "cid").rpartition(".")[0]
        yield ExportRow(value, id=value["cid"], parent=parent, time=value.get("time"), thread=None)
    for comment in parts(value, "comments"):
        # Other sites than YouTube may give only the HTML.
        text = comment.get("text") or visible_text(words(comment, "html"))
        yield ExportRow(
            comment | {"text": text, "video_id": value.get("id")},
            id=comment.get("id"),
            parent=None if comment.get("parent") == "root" else comment.get("parent"),
            time=comment.get("timestamp"),
            thread=value.get("id"),
        )
    for entry in parts(value, "entries"):
        yield from comments(entry, reading)
