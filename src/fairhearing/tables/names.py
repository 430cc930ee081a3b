"""Column names: matching them, finding the text among them, and keeping them distinct."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

import polars as pl

from fairhearing.errors import InputError

logger = logging.getLogger(__name__)

# A name of an earlier rank wins: beside `text`, a column `comments` is a count or a note.
_TEXT_NAMES = (
    ("textoriginal",),
    ("text", "comment", "commenttext", "commentbody", "body", "content", "message", "tweet"),
    ("comments", "commentcontent", "textdisplay", "inputtext", "fulltext", "messagetext"),
    ("tweettext", "posttext", "selftext", "reviewtext", "testcase", "texts", "messages", "tweets"),
    ("post", "sentence", "utterance", "review"),
    ("kommentar", "commentaire", "comentario", "commento", "texte", "texto", "testo", "tekst"),
    ("contents", "postraw"),
)
# An earlier name wins: beside `comment_id`, a plain `id` may only number the rows.
ID_NAMES = ("commentid", "id", "cid", "idstr", "messageid", "tweetid", "statusid")
PARENT_NAMES = (
    *("parentid", "parentcommentid", "commentparentid", "commentparent", "parent"),
    *("inreplytoid", "inreplytostatusidstr", "inreplytostatusid", "inreplytotweetid"),
    *("replytoid", "replytomessageid", "replytocommentid", "inreplyto", "replyto"),
)
TIME_NAMES = ("time", "createdat", "createtime", "timestamp", "date", "publishedat", "createdtime")
#: The columns that every export yields.
EXPORTED = frozenset({"id", "parent_id", "time", "thread"})
_LISTED = 30
_PATTERN = re.compile(r"(?s)\*|\^.*\$")
_PERSPECTIVE_SCORE = re.compile(r"\battributeScores\.(\w+)\.summaryScore\.value$")


def fold(name: str) -> str:
    """The form in which names are compared: any case, any spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def text_rank(name: str) -> int | None:
    """How usual `name` is for a column of comments: 0 is the most, None is not at all."""
    letters = _letters(name)
    return next((rank for rank, names in enumerate(_TEXT_NAMES) if letters in names), None)


def usual_column(usual: Sequence[str], columns: Sequence[str]) -> str | None:
    """The column with the earliest of the `usual` names, however its words are joined."""
    spelt = {_letters(column): column for column in reversed(columns)}
    return next((spelt[name] for name in usual if name in spelt), None)


@lru_cache(maxsize=4096)  # asked of every field of every nested reply
def _letters(name: str) -> str:
    return re.sub(r"[\s_.-]", "", fold(name))


def shown(value: object, width: int = 60) -> str:
    """A user's value, quoted, shortened and harmless to a terminal."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 3] + "...")


def quoted(names: Sequence[str]) -> str:
    """Names for a message."""
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(shown(name) for name in names[:_LISTED]) + more


def distinct(names: Iterable[str | None]) -> list[str]:
    """Trim names, call a blank one `column_N` by its place, and number the repeats.

    Polars takes `*` and `^a$` for patterns, so these end in a space until they are written out.
    """
    trimmed = [(name or "").strip() for name in names]
    taken = set(trimmed)
    repeats: dict[str, int] = {}
    result = []
    for place, name in enumerate(trimmed, start=1):
        stem = unique = name or f"column_{place}"
        if stem in repeats or (not name and stem in taken):
            while unique in taken:
                repeats[stem] = repeats.get(stem, 1) + 1
                unique = f"{stem}_{repeats[stem]}"
        repeats.setdefault(stem, 1)
        taken.add(unique)
        result.append(f"{unique} " if _PATTERN.fullmatch(unique) else unique)
    return result


def as_written(name: str) -> str:
    """A column's name as its file has it."""
    return name[:-1] if name.endswith(" ") and _PATTERN.fullmatch(name[:-1]) else name


def short_name(column: str) -> str:
    """The attribute, for a score in a log of Perspective's replies; else the column's own name."""
    return found[1] if (found := _PERSPECTIVE_SCORE.search(column)) else column


def find_column(name: str, columns: Sequence[str], table: str) -> str:
    """The one column that `name` means."""
    if (exact := distinct([name])[0]) in columns or name in columns:
        return name if name in columns else exact
    matches = [column for column in columns if fold(column) == fold(name)]
    matches = matches or [column for column in columns if fold(short_name(column)) == fold(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"{shown(name)} could mean {quoted(matches)} in {table}. Spell it as the header does."
        )
    raise InputError(f"{table} has no column {shown(name)}. Its columns are {quoted(columns)}.")


def text_candidates(columns: Sequence[str]) -> list[str]:
    """The columns with the most usual name for comments; a nested field goes by its last part."""
    if EXPORTED.issubset(columns) and "text" in columns:  # its `content` may be the HTML
        return ["text"]
    for label in (str, lambda column: column.rpartition(".")[2]):
        ranks = {c: rank for c in columns if (rank := text_rank(label(c))) is not None}
        if ranks:
            return [column for column, rank in ranks.items() if rank == min(ranks.values())]
    return []


def add_columns(frame: pl.DataFrame, new: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Append columns under their own names. An input column in the way becomes `NAME_input`."""
    clashing = {fold(name) for name in new}
    taken = clashing | {fold(name) for name in frame.columns}
    renamed = {}
    for name in frame.columns:
        if fold(name) in clashing:
            moved = f"{name}_input"
            while fold(moved) in taken:
                moved += "_input"
            taken.add(fold(moved))
            renamed[name] = moved
            _announce_rename(name, moved)
    own = [series.alias(renamed.get(series.name, as_written(series.name))) for series in frame]
    return pl.DataFrame([*own, *(series.alias(name) for name, series in new.items())])


@cache  # once, not once a batch
def _announce_rename(name: str, moved: str) -> None:
    logger.info("The input's column %s is kept as %s.", shown(name), shown(moved))
