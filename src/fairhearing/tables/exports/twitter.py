"""Twitter and X: pages and tweets of API versions 2 and 1.1, and an archive's `tweets.js`."""

from collections.abc import Iterator

from fairhearing.tables.exports.reading import (
    ExportRow,
    Reading,
    Record,
    part,
    parts,
    unescaped,
    words,
)

_MARKS = ("edit_history_tweet_ids", "referenced_tweets", "public_metrics", "id_str")


def holds(value: Record) -> bool:
    first = _tweets(value)[:1]
    if "result_count" in part(value, "meta"):  # a page, which may be empty, or of bare tweets
        return all("text" in tweet for tweet in first)
    return any(map(_is_tweet, first))


def _tweets(value: Record) -> list[Record]:
    if "text" in value or "full_text" in value:
        return [value]
    return parts(value, "data") or list(filter(None, [part(value, "data"), part(value, "tweet")]))


def _is_tweet(value: Record) -> bool:
    in_conversation = "author_id" in value and words(value, "conversation_id").isdigit()
    is_marked = in_conversation or not value.keys().isdisjoint(_MARKS)
    return is_marked and ("text" in value or "full_text" in value)


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    if parts(part(value, "includes"), "tweets"):
        reading.unread.add("includes.tweets")
    for tweet in _tweets(value):
        # `text` is cut short where a long tweet has a fuller form.
        text = (
            words(part(tweet, "note_tweet"), "text")
            or words(part(tweet, "extended_tweet") or tweet, "full_text")
            or words(tweet, "text")
        )
        answered = [
            each.get("id")
            for each in parts(tweet, "referenced_tweets")
            if each.get("type") == "replied_to"
        ]
        yield ExportRow(
            reading.replacing(tweet, unescaped(text)),
            id=tweet.get("id_str", tweet.get("id")),
            parent=answered[0] if answered else tweet.get("in_reply_to_status_id_str"),
            time=tweet.get("created_at"),
            thread=tweet.get("conversation_id"),
        )
