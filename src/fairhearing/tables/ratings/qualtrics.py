"""Qualtrics exports: one row a response and one column an item, under two or three headers."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables import Table
from fairhearing.tables.ratings.export import Export, only_label, require_rows

_MATRIX_ROW = re.compile(r"(?P<question>.*\D.*)_(?P<item>\d+)")
_LOOP_TURN = re.compile(r"(?P<item>\d+)_(?P<question>.+)")
_PERSONAL = re.compile(r"IPAddress|Recipient.*|Location.*|Name|EmailAddress")
_NOT_RESPONSES = {
    "survey previews": ["survey preview", "1", "survey test", "2", "offline survey preview", "17"],
    "responses marked as spam": ["spam", "8", "survey preview spam", "9", "imported spam", "12"],
}
_SEEN_BUT_SKIPPED = "-99"


@dataclass(frozen=True)
class _Item:
    """Something that raters were shown, and the column of each question about it."""

    name: str
    text: str | None
    columns: dict[str, str]


def read_qualtrics(table: Table) -> Export | None:
    """One row a response and item, with a column a question; None for any other table."""
    wording = table.extra_headers[0] if table.extra_headers else {}
    legacy = wording.get("V1") == "ResponseID"
    if not legacy and not (wording and "ResponseId" in table.columns):
        return None
    rows = table.read().cast(pl.String)
    if legacy:
        names = {name: wording[name] for name in rows.columns if re.fullmatch(r"V\d+", name)}
        rows = rows.rename(names | {"V1": "ResponseId"})
        wording = {name: text.replace("-", " - ", 1) for name, text in wording.items()}

    left_out = {}
    if "Status" in rows.columns:
        for reason, statuses in _NOT_RESPONSES.items():
            unusable = rows["Status"].str.to_lowercase().is_in(statuses).fill_null(False)
            left_out[reason] = int(unusable.sum())
            rows = rows.filter(~unusable)
    rows = require_rows(rows, table.name, left_out).with_columns(
        pl.all().replace(_SEEN_BUT_SKIPPED, None)
    )
    rows = rows.drop(name for name in rows.columns if _PERSONAL.fullmatch(name))

    rater = "ResponseId"
    if "PROLIFIC_PID" in rows.columns:
        rater = "PROLIFIC_PID"
        # Someone who came without a Prolific id, or by an unfilled link, is still one rater.
        filled = pl.col(rater).str.contains("{{", literal=True).not_()
        rows = rows.with_columns(pl.when(filled).then(rater).otherwise("ResponseId").alias(rater))
    questions = _questions(rows.columns, table.name)
    roles = {"item": "item", "text": "text", "rater": rater} | only_label(questions)
    items = _items(questions, wording, rows.columns)
    asked = {question: [i.name for i in items if question in i.columns] for question in questions}
    return Export(_stack(rows, items), roles, left_out, asked)


def _questions(columns: list[str], name: str) -> dict[str, dict[str, str]]:
    """For each question, the column that holds its answer about each item."""
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        if parts := _LOOP_TURN.fullmatch(column) or _MATRIX_ROW.fullmatch(column):
            questions[parts["question"]][parts["item"]] = column
    if questions:
        return dict(questions)
    # Without a matrix or a loop, each question is an item of its own.
    if single := {column: column for column in columns if re.fullmatch(r"Q\d+", column)}:
        return {"answer": single}
    raise InputError(
        f"{name} is a Qualtrics export with no columns named like Q1, Q1_1 or 1_Q1, so its items "
        "cannot be told from its other questions. Number the items' columns in one of those ways."
    )


def _items(
    questions: Mapping[str, Mapping[str, str]], wording: Mapping[str, str], order: list[str]
) -> list[_Item]:
    """Questions that show the same text, or share a turn of one loop, ask about the same item."""
    items: dict[tuple[str, int], _Item] = {}
    turns: dict[str, _Item] = {}
    loop_end = -1
    for question, columns in questions.items():
        first, *_ = columns.values()
        # The columns of one loop go turn by turn: 1_Q2, 1_Q3, 2_Q2, 2_Q3.
        if not _LOOP_TURN.fullmatch(first) or order.index(first) > loop_end:
            turns = {}
            loop_end = (
                max(map(order.index, columns.values())) if _LOOP_TURN.fullmatch(first) else -1
            )
        shown = _item_texts([wording.get(column, "") for column in columns.values()])
        for position, (number, column) in enumerate(columns.items()):
            text = shown[position]
            key = (text, shown[:position].count(text)) if text else (number, -1)
            if number not in turns:
                turns[number] = items.setdefault(key, _Item(column, text, {}))
            turns[number].columns[question] = column
    return list(items.values())


def _stack(rows: pl.DataFrame, items: list[_Item]) -> pl.DataFrame:
    taken = {name for item in items for pair in item.columns.items() for name in pair}
    shared = rows.drop(taken | {"item", "text"}, strict=False)
    parts = [
        shared.with_columns(
            *(rows[column].alias(question) for question, column in item.columns.items()),
            item=pl.lit(item.name),
            text=pl.lit(item.text, dtype=pl.String),
        ).filter(pl.any_horizontal(pl.col(question).is_not_null() for question in item.columns))
        for item in items
    ]
    return pl.concat(parts, how="diagonal")


def _item_texts(wordings: list[str]) -> list[str | None]:
    """What is left of each wording without the question, which " - " joins before or after it."""
    pieces = [wording.split(" - ") for wording in wordings]
    if len(pieces) == 1:
        return [" - ".join(pieces[0][1:]) or None]
    for end in (0, -1):
        while all(pieces) and len({piece[end] for piece in pieces}) == 1:
            for piece in pieces:
                del piece[end]
    return [" - ".join(piece) or None for piece in pieces]
