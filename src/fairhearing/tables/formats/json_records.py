"""Finding the records in JSON, whatever wraps them."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from fairhearing.errors import InputError
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import export_of, replies
from fairhearing.tables.exports.reading import Reading, Record, part, without
from fairhearing.tables.formats.json_values import is_object, json_values
from fairhearing.tables.names import distinct, shown, text_candidates

_LIST_KEYS = (
    *("comments", "items", "data", "records", "rows", "results"),
    *("messages", "posts", "statuses"),
)


def json_records(text: TextFile, reading: Reading) -> Iterator[Record]:
    """Every record of a JSON or JSON Lines file, with its values as they were parsed."""
    values = json_values(text)
    first = list(islice(values, 2))
    if len(first) == 1 and is_object(text):
        yield from _records_in(_listed(first[0], reading), reading)
    elif first and all(isinstance(value, list) for value in first) and _all_are(first[0], str):
        yield from (_row_record(first[0], row) for row in chain(first[1:], values))
    else:
        for number, value in enumerate(chain(first, values), start=1):
            if isinstance(first[0], dict) and isinstance(value, str | int | float):
                raise InputError(
                    f"{text.name}, record {number:,}: {shown(value)} is not a JSON object, as the "
                    "first record is. Mend or remove it."
                )
            yield from _records_in(value, reading)


def _records_in(value: Any, reading: Reading) -> Iterator[Record]:
    """The records that one JSON value holds: itself, or those that it wraps."""
    if isinstance(value, list):
        for each in value:
            yield from _records_in(each, reading)
    elif not isinstance(value, dict):
        yield {"text": value}
    elif export := export_of(value):
        yield from export.comments(value, reading)
    elif _is_page_of_comments(value):
        yield from _records_in(_chosen(value, "comments", reading), reading)
    else:
        yield value


def _is_page_of_comments(value: Record) -> bool:
    return isinstance(value.get("comments"), list) and text_candidates(list(value)) == ["comments"]


def _listed(value: Record, reading: Reading) -> Any:
    """The records of a file that is one object: its list of rows, its columns, or rows by id."""
    if export_of(value) or _is_page_of_comments(value):
        return value
    cells = list(value.values())
    if isinstance(value.get("columns"), list) and _all_are(value.get("data"), list):
        names = list(map(str, value["columns"]))
        if all(len(row) == len(names) for row in value["data"]):
            return [dict(zip(names, row, strict=True)) for row in value["data"]]
    lists = [key for key, cell in value.items() if _all_are(cell, dict)]
    usual = [key for key in _LIST_KEYS if isinstance(value.get(key), list)]
    if _all_are(cells, list) and len(set(map(len, cells))) == 1 and not lists:
        return [dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True)]
    is_comment = replies.text_field(value) and replies.reply_fields(value).keys() - {"comments"}
    if is_comment or isinstance(value.get("text"), str):
        return value
    if usual or len(lists) == 1:
        return _chosen(value, (usual or lists)[0], reading)
    if held := replies.reply_fields(value):  # in a page or a table by id
        reading.converted = True
        return _chosen(value | held, next(iter(held)), reading)
    wrappers = [key for key, cell in value.items() if _wraps_comments(cell)]
    are_rows = any(replies.text_field(part(value, key)) for key in value)
    if len(wrappers) == 1 and (wrappers == ["data"] or not are_rows):
        reading.converted = True
        return _listed(_chosen(value, wrappers[0], reading), reading)
    if _all_are(cells, dict):
        if all(key.isdigit() for cell in cells for key in cell):  # as pandas writes a frame
            rows = dict.fromkeys(key for cell in cells for key in cell)
            return [{name: cell.get(row) for name, cell in value.items()} for row in rows]
        return [{"key" if "id" in cell else "id": key, **cell} for key, cell in value.items()]
    return value


def _wraps_comments(value: Any) -> bool:
    return isinstance(value, dict) and (
        bool(replies.reply_fields(value)) or any(map(_wraps_comments, value.values()))
    )


def _chosen(value: Record, key: str, reading: Reading) -> Any:
    """One of an object's fields. Comments in the others are noted as unread."""
    reading.unread |= replies.unread_fields(without(value, (key,)))
    if (own := replies.text_field(value)) and " " in (value[own] or ""):
        reading.unread.add(own)
    return value[key]


def _all_are(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _row_record(header: list[str], row: Any) -> Record:
    cells = row if isinstance(row, list) else [row]
    names = distinct([*header, *[""] * (len(cells) - len(header))])
    return dict(zip(names, cells, strict=False))
