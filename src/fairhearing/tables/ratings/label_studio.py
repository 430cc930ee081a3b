"""Label Studio's exports: tasks with their annotations, or the flat JSON_MIN and CSV."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables import Table
from fairhearing.tables.names import quoted
from fairhearing.tables.ratings.export import (
    Export,
    cell,
    only_label,
    require_rows,
    text_frame,
    uploaded_roles,
)

_RATINGS = ("choices", "rating", "number", "taxonomy")


def read_label_studio(table: Table) -> Export | None:
    """One row an annotation, with a column a question; None for any other table."""
    if {"id", "annotator", "annotation_id"} <= set(table.columns):
        return _flat(table)
    if "annotations" not in table.columns:
        return None
    first = next(table.records(), {})
    if not isinstance(first.get("annotations"), list) or not isinstance(first.get("data"), dict):
        return None
    try:
        return _nested(table)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{table.name} starts as a Label Studio export, but a task in it is malformed "
            f"({error}). Export it again as JSON."
        ) from None


def _nested(table: Table) -> Export:
    records = []
    uploaded: dict[str, None] = {}
    questions: dict[str, None] = {}
    unread: set[str] = set()
    skipped = 0
    for task in table.records():
        data = {name: cell(value) for name, value in task["data"].items()}
        uploaded |= dict.fromkeys(data)
        for annotation in task.get("annotations") or []:
            if annotation.get("was_cancelled"):
                skipped += 1
                continue
            rater = annotation["completed_by"]
            record = data | {
                "task_id": cell(task["id"]),
                "annotator": cell(rater["id"] if isinstance(rater, dict) else rater),
                "ground_truth": cell(annotation.get("ground_truth")),
                "lead_time": cell(annotation.get("lead_time")),
            }
            for question, kind, answer in _answers(annotation):
                record[question] = answer
                if kind in _RATINGS:
                    questions[question] = None
            unread.update(str(entry.get("type")) for entry in annotation.get("result") or [])
            records.append(record)
    left_out = {"skipped annotations": skipped}
    roles = {"item": "task_id", "rater": "annotator"} | uploaded_roles(uploaded)
    rows = require_rows(text_frame(records), table.name, left_out)
    if not questions and (unread := unread - {"textarea", "None"}):
        raise InputError(
            f"The answers in {table.name} are of the kind {quoted(sorted(unread))}, which rates "
            "no whole item. Ask with Choices, Taxonomy, Rating or Number."
        )
    return Export(rows, roles | only_label(questions), left_out)


def _answers(annotation: Mapping[str, Any]) -> Iterator[tuple[str, str, str | None]]:
    """Each answer about the whole item. Spans and relations are not ratings."""
    for entry in annotation.get("result") or []:
        value = entry.get("value", {})
        kind = next((kind for kind in (*_RATINGS, "text") if kind in value), None)
        if kind and "start" not in value:
            yield entry["from_name"], kind, _answer(kind, value[kind])


def _answer(kind: str, value: Any) -> str | None:
    """A taxonomy's answer is a set of paths: `[["a", "b"], ["c"]]` is `a > b|c`."""
    if kind == "taxonomy" and isinstance(value, list):
        value = sorted(" > ".join(map(str, p)) if isinstance(p, list) else str(p) for p in value)
    return cell(value)


def _flat(table: Table) -> Export:
    rows = table.read()
    for column in rows.select(pl.col(pl.String)):
        wrapped = column.filter(
            column.str.contains(r'^\[?\{"(?:choices|rating|number|taxonomy)":')
        ).unique()
        rows = rows.with_columns(column.replace({text: _unwrap(text) for text in wrapped}))
    uploaded = [name for name in rows.columns if name not in ("id", "annotation_id")]
    return Export(rows, {"item": "id", "rater": "annotator"} | uploaded_roles(uploaded), {})


def _unwrap(text: str) -> str | None:
    """The answer inside `[{"rating": 4}]` or `{"choices": ["a", "b"]}`."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    first = value[0] if isinstance(value, list) else value
    return _answer(*next(iter(first.items())))
