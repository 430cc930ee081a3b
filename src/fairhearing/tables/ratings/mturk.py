"""MTurk batch results: one row an assignment, which may hold several items."""

import json
import re
from collections import defaultdict

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables import Table
from fairhearing.tables.ratings.export import (
    Export,
    cell,
    only_label,
    require_rows,
    text_frame,
    uploaded_roles,
)

_TASK_ANSWERS = "Answer.taskAnswers"
_NUMBERED = re.compile(r"((?:Input|Answer)\..*?)[_-]?(\d+)")


def read_mturk(table: Table) -> Export | None:
    """One row a worker and item, without rejected work; None for any other table."""
    answers = [column for column in table.columns if column.startswith("Answer.")]
    if not answers or not {"HITId", "WorkerId"} <= set(table.columns):
        return None
    rows = table.read().cast(pl.String)
    assignments = rows.height
    if "AssignmentStatus" in rows.columns:
        rows = rows.filter(pl.col("AssignmentStatus").ne_missing("Rejected"))
    left_out = {"rejected assignments": assignments - rows.height}
    rows = require_rows(rows, table.name, left_out)
    if _TASK_ANSWERS in rows.columns:
        rows = rows.drop(_TASK_ANSWERS).with_columns(_unpack(rows[_TASK_ANSWERS], table.name))
    rows = _one_item_a_row(_one_column_a_question(rows))

    uploaded = uploaded_roles(
        (name for name in rows.columns if name.startswith("Input.")), "Input."
    )
    # A HIT gets a new id when it is posted again, so the text identifies an item better.
    roles = {"item": uploaded.get("text", "HITId"), "rater": "WorkerId"} | uploaded
    roles |= only_label(name for name in rows.columns if name.startswith("Answer."))
    return Export(rows, roles, left_out)


def _unpack(cells: pl.Series, name: str) -> pl.DataFrame:
    records = []
    for text in cells:
        try:
            (answers,) = json.loads(text or "[{}]")
            records.append({f"Answer.{key}": cell(value) for key, value in answers.items()})
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{_TASK_ANSWERS} in {name} holds {text[:60]!r}, which is not a JSON list of one "
                "object. Download the batch again, without saving it from a spreadsheet."
            ) from None
    return text_frame(records)


def _one_column_a_question(rows: pl.DataFrame) -> pl.DataFrame:
    """Fold `Answer.Q.label`, or a true/false column an option, into `Answer.Q`."""
    options = defaultdict(list)
    for column in rows.columns:
        question, _, option = column.rpartition(".")
        if question.startswith("Answer.") and question not in rows.columns:
            options[question].append(option)
    for question, names in options.items():
        columns = {name: pl.col(f"{question}.{name}") for name in names}
        ticks = pl.all_horizontal(
            column.str.to_lowercase().is_in(["true", "false"]).all() for column in columns.values()
        )
        if len(names) > 1 and rows.select(ticks).item():
            ticked = [
                pl.when(column.str.to_lowercase() == "true").then(pl.lit(name))
                for name, column in columns.items()
            ]
            answer = pl.concat_str(ticked, separator="|", ignore_nulls=True).replace("", None)
        elif len(names) == 1:
            answer = columns[names[0]]
        else:
            continue
        rows = rows.with_columns(answer.alias(question)).drop(
            f"{question}.{name}" for name in names
        )
    return rows


def _one_item_a_row(rows: pl.DataFrame) -> pl.DataFrame:
    """Stack `Input.text1`, `Answer.label1`, `Input.text2`… by their number, not their position."""
    slots: dict[int, dict[str, str]] = defaultdict(dict)
    for column in rows.columns:
        if (numbered := _NUMBERED.fullmatch(column)) and numbered[1] not in rows.columns:
            slots[int(numbered[2])][column] = numbered[1]
    items = {
        number: names
        for number, names in sorted(slots.items())
        if {name.partition(".")[0] for name in names} == {"Input", "Answer"}
    }
    if len(items) < 2:
        return rows
    shared = rows.drop(column for names in items.values() for column in names)
    parts = []
    for number, names in items.items():
        part = shared.with_columns(
            pl.col("HITId") + f"-{number}", *(rows[old].alias(new) for old, new in names.items())
        )
        inputs = [pl.col(name).is_not_null() for name in names.values() if name.startswith("Input")]
        parts.append(part.filter(pl.any_horizontal(inputs)))
    return pl.concat(parts, how="diagonal")
