"""Reddit's listings and dumps. A dump is too long to go row by row, so it is mended by column."""

from collections.abc import Collection, Iterator

import polars as pl

from fairhearing.tables.exports.reading import Reading, Record, part, parts, without

_TEXTS = ("body", "title", "selftext")
#: The fields that each column is made from, besides its own.
SOURCES = {"body": ("title", "selftext"), "time": ("created_utc",), "thread": ("link_id", "id")}


def holds(value: Record) -> bool:
    is_thing = value.get("kind") in ("Listing", "t1", "t3", "more") and part(value, "data")
    return bool(is_thing) or part(value, "replies").get("kind") == "Listing"


def comments(value: Record, reading: Reading) -> Iterator[Record]:
    data = part(value, "data") or value
    if value.get("kind") == "Listing":
        for child in parts(data, "children"):
            yield from comments(child, reading) if holds(child) else [child]
    elif value.get("kind") == "more":
        count = data["count"] if isinstance(data.get("count"), int) else 0
        reading.absent['of its comments: Reddit keeps them behind "more replies"'] += count
    else:
        yield without(data, ("replies",))
        if holds(replies := part(data, "replies")):
            yield from comments(replies, reading)


def is_dump(fields: Collection[str]) -> bool:
    """Whether these are the fields of Reddit's comments or submissions."""
    marks = {"subreddit", "link_id", "created_utc"}.intersection(fields)
    return len(marks) > 1 and ("body" in fields or "selftext" in fields)


def added_columns(fields: Collection[str]) -> list[str]:
    """The columns that a dump gains."""
    body = ["body"] if "title" in fields else []
    return [name for name in (*body, "id", "parent_id", "time", "thread") if name not in fields]


def mended(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo the escapes once, and fill the added columns. A submission's `body` has its title."""
    texts = [name for name in _TEXTS if name in frame.columns]
    frame = frame.with_columns(
        pl.col(texts).str.replace_many(["&amp;", "&lt;", "&gt;"], ["&", "<", ">"])
    )

    def field(name: str) -> pl.Expr:
        return pl.col(name) if name in frame.columns else pl.lit(None, pl.String)

    own = pl.when(~field("selftext").is_in(["[removed]", "[deleted]"])).then(field("selftext"))
    post = pl.concat_str(field("title"), own, separator="\n\n", ignore_nulls=True)
    seconds = field("created_utc").str.extract(r"^(\d{1,10})(?:\.|$)").cast(pl.Int64)
    made = {
        "body": post.replace("", None) if len(texts) == len(_TEXTS) else None,
        "time": pl.from_epoch(seconds).dt.to_string("%Y-%m-%dT%H:%M:%SZ"),
        "thread": pl.coalesce(field("link_id"), "t3_" + field("id")),
    }
    return frame.with_columns(pl.coalesce(name, made[name]) for name in made if name in frame)
