"""What every result has: plain data for JSON, and a display for notebooks."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from enum import Enum
from html import escape
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from fairhearing.errors import InputError

if TYPE_CHECKING:
    import polars as pl

#: Field metadata that keeps bulky or private data, such as comments, out of `to_dict()`.
UNLISTED = {"listed": False}

_ROWS_DISPLAYED = 25


class Result:
    """Base of the frozen dataclasses that the API returns."""

    def to_dict(self) -> dict[str, Any]:
        """The result as data that strict JSON can hold."""
        return {name: plain(value) for name, value in _listed(self).items()}

    def table(self, name: str) -> "pl.DataFrame":
        """One of the result's fields as a flat frame, with a row for each entry.

        An estimate `x` becomes `x`, `x.low`, `x.high`… A list inside an entry becomes columns that
        are led by its members' names or places, and a list of plain values becomes one text.
        """
        import polars as pl

        known = [field.name for field in fields(self)]  # type: ignore[arg-type]
        if not hasattr(self, name):
            raise InputError(f"There is no table {name!r}. The fields are {', '.join(known)}.")
        value = getattr(self, name)
        entries = plain(value)
        if isinstance(value, Mapping):
            entries = [{"name": key, **_as_record(name, each)} for key, each in entries.items()]
        elif not isinstance(entries, list):
            entries = [] if entries is None else [entries]
        rows = [dict(_cells("", _as_record(name, entry))) for entry in entries]
        return pl.DataFrame(rows, infer_schema_length=None, strict=False)

    def _repr_html_(self) -> str:
        return _html(_listed(self))


def plain(value: Any) -> Any:
    """Turn results, frames, arrays and paths into dicts, lists and scalars; NaN becomes None."""
    match value:
        case Result():
            return value.to_dict()
        case Enum():
            return plain(value.value)
        case float():
            return float(value) if math.isfinite(value) else None
        case PurePath():
            return str(value)
        case date():
            return value.isoformat()
        case Mapping():
            return {str(key): plain(entry) for key, entry in value.items()}
        case list() | tuple():
            return [plain(entry) for entry in value]
    if is_dataclass(value):
        return plain(_listed(value))
    # Asked by method, so that this module imports neither Polars nor NumPy.
    for method in ("to_dicts", "to_list", "tolist"):
        if hasattr(value, method):
            return plain(getattr(value, method)())
    return value


def _as_record(name: str, entry: Any) -> dict[str, Any]:
    return entry if isinstance(entry, dict) else {name: entry}


def _cells(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each plain value inside `value`, under its dotted path."""
    if isinstance(value, list) and any(isinstance(entry, dict | list) for entry in value):
        names = [entry.get("name") if isinstance(entry, dict) else None for entry in value]
        named = all(names) and len(set(names)) == len(names)
        value = dict(zip(names if named else range(len(value)), value, strict=True))
    if isinstance(value, dict):
        is_estimate = path and value.keys() >= {"value", "low", "high"}
        for key, entry in value.items():
            inner = f"{path}.{key}" if path else str(key)
            yield from _cells(path if is_estimate and key == "value" else inner, entry)
    elif isinstance(value, list):
        yield path, ", ".join(map(str, value)) or None
    else:
        yield path, value


def _listed(record: Any) -> dict[str, Any]:
    return {
        field.name: getattr(record, field.name)
        for field in fields(record)
        if field.metadata.get("listed", True)
    }


def _html(value: Any) -> str:
    if hasattr(value, "_repr_html_"):
        return str(value._repr_html_())
    if is_dataclass(value):
        value = _listed(value)
    if isinstance(value, Mapping):
        return _table([[f"<b>{_html(key)}</b>", _html(entry)] for key, entry in value.items()])
    if isinstance(value, list | tuple):
        shown = value[:_ROWS_DISPLAYED]
        more = f" and {len(value) - len(shown):,} more" if len(value) > len(shown) else ""
        if shown and all(is_dataclass(entry) for entry in shown):
            header = [f"<b>{name}</b>" for name in _listed(shown[0])]
            rows = [[_html(cell) for cell in _listed(entry).values()] for entry in shown]
            return _table([header, *rows]) + more
        return ", ".join(map(_html, shown)) + more
    return f"{value:.4g}" if isinstance(value, float) else escape(str(value))


def _table(rows: list[list[str]]) -> str:
    cell = '<td style="text-align:left;vertical-align:top">{}</td>'
    body = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
    return f"<table>{body}</table>"
