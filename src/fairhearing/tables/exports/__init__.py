"""What YouTube, its downloaders and Reddit export, as one record for each comment."""

import html
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from fairhearing.tables.names import text_candidates

Record = dict[str, Any]

_LIST_KEYS = ("comments", "items", "data", "records", "rows", "results", "messages", "posts")


def records_in(value: Any) -> Iterator[Record]:
    """The records that one JSON value holds: itself, or those that it wraps."""
    if isinstance(value, list):
        for each in value:
            yield from records_in(each)
    elif not isinstance(value, dict):
        yield {"text": value}
    elif (wrapped := unwrap(value)) is not None:
        yield from wrapped
    else:
        yield value


def unwrap(value: Record) -> Iterator[Record] | None:
    """The comments inside an export's object; None for an object that is itself a record."""
    kind = value.get("kind")
    if isinstance(value.get("items"), list) and str(kind).startswith("youtube#"):
        return records_in(value["items"])
    snippet = _object(value, "snippet")
    if "topLevelComment" in snippet:
        return _youtube_thread(value)
    if "textOriginal" in snippet or "textDisplay" in snippet:
        return iter([_youtube_comment(value, None)])
    if kind == "Listing":
        return records_in(_object(value, "data").get("children") or [])
    if kind in ("t1", "t3") and (thing := _object(value, "data")):
        replies = thing.get("replies")
        own = {key: cell for key, cell in thing.items() if key != "replies"}
        return records_in([own, replies] if isinstance(replies, dict) else own)
    if "extractor" in value and "text" not in value:
        return _video_comments(value)
    if isinstance(value.get("comments"), list) and text_candidates(list(value)) == ["comments"]:
        return records_in(value["comments"])
    return None


def unwrap_document(value: Any) -> Iterator[Record]:
    """The records of a file that is one object: its list of rows, its columns, or rows by id."""
    if not isinstance(value, dict) or unwrap(value) is not None:
        return records_in(value)
    cells = list(value.values())
    if isinstance(value.get("columns"), list) and _all_are(value.get("data"), list):
        names = list(map(str, value["columns"]))
        if all(len(row) == len(names) for row in value["data"]):
            return (dict(zip(names, row, strict=True)) for row in value["data"])
    lists = [key for key, cell in value.items() if _all_are(cell, dict)]
    usual = [key for key in _LIST_KEYS if isinstance(value.get(key), list)]
    if _all_are(cells, list) and len(set(map(len, cells))) == 1 and not lists:
        return (dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True))
    if (usual or len(lists) == 1) and not isinstance(value.get("text"), str):
        return records_in(value[(usual or lists)[0]])
    if _all_are(cells, dict):
        if all(key.isdigit() for cell in cells for key in cell):  # as pandas writes a frame
            rows = dict.fromkeys(key for cell in cells for key in cell)
            return ({name: cell.get(row) for name, cell in value.items()} for row in rows)
        return ({"key" if "id" in cell else "id": key, **cell} for key, cell in value.items())
    return records_in(value)


def _all_are(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _object(value: Any, key: str) -> Record:
    inner = value.get(key) if isinstance(value, dict) else None
    return inner if isinstance(inner, dict) else {}


def _objects(value: Record, key: str) -> list[Record]:
    inner = value.get(key)
    return [each for each in inner if isinstance(each, dict)] if isinstance(inner, list) else []


def _youtube_thread(thread: Record) -> Iterator[Record]:
    snippet = thread["snippet"]
    top = _youtube_comment(_object(snippet, "topLevelComment"), snippet.get("videoId"))
    yield top | {"totalReplyCount": snippet.get("totalReplyCount")}
    for reply in _objects(_object(thread, "replies"), "comments"):
        yield _youtube_comment(reply, snippet.get("videoId"))


def _youtube_comment(comment: Record, video: Any) -> Record:
    snippet = _object(comment, "snippet")
    return {
        "id": comment.get("id"),
        "text": snippet.get("textOriginal") or _without_markup(snippet.get("textDisplay")),
        "videoId": snippet.get("videoId", video),
        "parentId": snippet.get("parentId"),
        "authorDisplayName": snippet.get("authorDisplayName"),
        "authorChannelId": _object(snippet, "authorChannelId").get("value"),
        "likeCount": snippet.get("likeCount"),
        "publishedAt": snippet.get("publishedAt"),
        "moderationStatus": snippet.get("moderationStatus"),
    }


def replies_left_out(record: Record) -> int:
    """Summed over YouTube's records, the replies that the threads count but do not hold."""
    counted = record.get("totalReplyCount")
    return counted if isinstance(counted, int) else -bool(record.get("parentId"))


def _video_comments(video: Record) -> Iterator[Record]:
    """yt-dlp's comments, of which other sites than YouTube may give only the HTML."""
    for comment in _objects(video, "comments"):
        text = comment.get("text") or _without_markup(comment.get("html"))
        yield {**comment, "text": text, "video_id": video.get("id")}
    for entry in _objects(video, "entries"):
        yield from _video_comments(entry)


def _without_markup(markup: Any) -> str | None:
    if not isinstance(markup, str):
        return None
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"<br\s*/?>", "\n", markup)))


def is_reddit(columns: list[str]) -> bool:
    """Whether these are the fields of a Reddit dump."""
    marks = {"subreddit", "link_id", "created_utc"}.intersection(columns)
    return len(marks) > 1 and ("body" in columns or "selftext" in columns)


def reddit_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo Reddit's escapes once, and give a submission a `body`: its title, then its own text."""
    texts = [name for name in ("body", "title", "selftext") if name in frame.columns]
    frame = frame.with_columns(
        pl.col(texts).str.replace_many(["&amp;", "&lt;", "&gt;"], ["&", "<", ">"])
    )
    if len(texts) < 3:
        return frame
    own = pl.when(~pl.col("selftext").is_in(["[removed]", "[deleted]"])).then("selftext")
    post = pl.concat_str("title", own, separator="\n\n", ignore_nulls=True).replace("", None)
    return frame.with_columns(pl.col("body").fill_null(post))
