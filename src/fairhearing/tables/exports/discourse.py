"""Discourse: a topic, a page of its posts, the latest posts, or bare posts."""

from collections.abc import Iterator

from fairhearing.tables.exports.reading import (
    DELETED,
    NOTICE,
    ExportRow,
    Reading,
    Record,
    part,
    parts,
    words,
)
from fairhearing.tables.values import cell_text

_SMALL_ACTION = "3"  # such as "closed this topic"
_ABSENT = "of its posts: Discourse gives a long topic in pages"


def holds(value: Record) -> bool:
    is_page = "post_stream" in value or "latest_posts" in value
    return is_page or {"cooked", "post_number"} <= (part(value, "post") or value).keys()


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    stream = part(value, "post_stream")
    posts = parts(stream, "posts") + parts(value, "latest_posts")
    if isinstance(ids := stream.get("stream"), list) and posts and ids[:1] == [posts[0].get("id")]:
        reading.absent[_ABSENT] += len(ids)
    if "post_stream" not in value and "latest_posts" not in value:
        posts = [part(value, "post") or value]
    # A reply names its parent's place in the topic, which may lie on another page.
    notes = reading.file.notes
    for post in posts:
        topic = post.get("topic_id", value.get("id"))
        notes.remember(_place(topic, post.get("post_number")), post.get("id"))
        reading.absent[_ABSENT] -= 1
        if reason := _why_no_comment(post):
            reading.skip(reason, post.get("cooked"))
            continue
        answered = post.get("reply_to_post_number")
        yield ExportRow(
            post,
            id=post.get("id"),
            parent=notes.recall(_place(topic, answered)) if answered else None,
            time=post.get("created_at"),
            thread=topic,
            title=post.get("topic_title", value.get("title")),
            text=reading.visible(words(post, "cooked")),
        )


def _why_no_comment(post: Record) -> str | None:
    """Discourse writes a notice of its own in place of a post that is withdrawn or hidden."""
    if post.get("user_deleted") or post.get("cooked_hidden"):
        return DELETED
    return NOTICE if cell_text(post.get("post_type")) == _SMALL_ACTION else None


def _place(topic: object, number: object) -> str:
    return f"{cell_text(topic)}/{cell_text(number)}"
