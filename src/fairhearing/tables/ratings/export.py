"""What the reader of one rating platform returns, and the steps that those readers share."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from fairhearing.errors import InputError

_ITEM_ID = re.compile(r"(?i)(?:.*[_ ])?id|item")
_TEXT = re.compile(r"(?i)(?:.*[_ ])?(?:text|comment|tweet|post|body|sentence)")


@dataclass(frozen=True)
class Export:
    """A platform's usable records as plain rows, the role of its columns, and what was dropped."""

    rows: pl.DataFrame
    roles: Mapping[str, str]
    left_out: Mapping[str, int]
    #: The items that each question asks about, where questions have items of their own.
    items: Mapping[str, Collection[str]] = field(default_factory=dict)


def require_rows(rows: pl.DataFrame, name: str, left_out: Mapping[str, int]) -> pl.DataFrame:
    """The rows, or a refusal that says where they all went."""
    if rows.is_empty():
        reasons = "".join(f"; {reason}: {count}" for reason, count in left_out.items() if count)
        raise InputError(f"{name} holds no usable answer{reasons}. Export it again when it has.")
    return rows


def uploaded_roles(columns: Iterable[str], prefix: str = "") -> dict[str, str]:
    """The item's id and text among the columns that a researcher uploaded, where one name fits."""
    bare = {column: column.removeprefix(prefix) for column in columns}
    roles = {}
    for role, pattern in (("item", _ITEM_ID), ("text", _TEXT)):
        fitting = [column for column, name in bare.items() if pattern.fullmatch(name)]
        if len(fitting) == 1:
            roles[role] = fitting[0]
    return roles


def only_label(questions: Iterable[str]) -> dict[str, str]:
    """The role `label`, when one question alone could play it."""
    match list(questions):
        case [question]:
            return {"label": question}
    return {}


def cell(value: object) -> str | None:
    """A JSON value as a cell of text. Several choices are joined by `|`, as MTurk does."""
    match value:
        case None:
            return None
        case list():
            return "|".join(filter(None, map(cell, value))) or None
        case {"label": str(label)}:
            return label
        case dict():
            return cell([option for option, ticked in value.items() if ticked is True])
    return str(value).lower() if isinstance(value, bool) else str(value)


def text_frame(records: list[dict[str, str | None]]) -> pl.DataFrame:
    """Records as text columns, in the order in which their fields first appear."""
    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame(records, schema=dict.fromkeys(names, pl.String))
