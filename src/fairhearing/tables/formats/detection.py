"""Choosing a file's reader by its content."""

import re
from contextlib import closing, suppress

from fairhearing.errors import InputError, option
from fairhearing.tables.decoding import TextFile
from fairhearing.tables.exports import TEXT_EXPORTS
from fairhearing.tables.files import File, NoTableError
from fairhearing.tables.formats.delimited import DelimitedReader
from fairhearing.tables.formats.dialect import find_dialect
from fairhearing.tables.formats.excel import ExcelReader, is_workbook
from fairhearing.tables.formats.frames import ParquetReader
from fairhearing.tables.formats.json_lines import JsonLinesReader, NotPlainError
from fairhearing.tables.formats.json_records import json_records
from fairhearing.tables.formats.json_values import ASSIGNMENT
from fairhearing.tables.formats.lines import LineReader
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.formats.records import RecordReader
from fairhearing.tables.formats.xml import DECLARATIONS
from fairhearing.tables.limits import MIB

_HEAD_BYTES = MIB
# `[deleted]` and `{user} said` are comments, so JSON is told by more than its first character.
_JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:["\]]|\Z|\{\s*["}]|\[\s*["\[\]{\d]))')
# Lines that are all in quotes may be CSV too, but only JSON escapes with a backslash.
_JSON_STRINGS = re.compile(r'(?s)(?=.*?\\(?:"[^\r\n]|u[0-9a-f]{4}))(?:"(?:[^"\\\n]|\\.)*+"\s*)++')
_PHP_WARNING = r"(?s)\s*(?:<br />\s*<b>)?(?:Warning|Notice|Deprecated)\b.*wordpress\.org/export/"
_NOT_A_TABLE = (
    (DECLARATIONS, "declares XML entities, which no export does and which are never expanded"),
    (
        re.compile(r"(?i)\s*(?:<\?xml|<!doctype html|<html|<rss version)"),
        "is a web page or unknown XML",
    ),
    (re.compile(_PHP_WARNING), "has PHP's warnings above its XML, which must be removed"),
    (re.compile(r"(?s).{257}ustar[\0 ]"), "is a tar archive, which must be unpacked"),
    (re.compile(r"%PDF-|\{\\rtf|SQLite format 3"), "is a document or a database"),
    (re.compile(r"PAR1\x15"), "is Parquet inside an archive, which must be unpacked"),
    (re.compile(r"version https://git-lfs"), "is a Git LFS pointer to a file not yet fetched"),
    (re.compile(r"\s*```"), "starts with a Markdown code fence, which must be removed"),
    (re.compile(r"\s*(?://|/\*)[^\n]*\s*[\[{]"), "starts with a comment, which JSON forbids"),
    (re.compile(r"\s*\[?\s*\{\s*'[^'\n]*':"), "holds Python's single quotes, which JSON forbids"),
)


def reader_of(file: File, encoding: str | None, sheet: str | int | None) -> Reader:
    """The reader for one file."""
    if is_workbook(file):
        return ExcelReader(file, sheet)
    if sheet is not None and not file.label:
        raise InputError(
            f"{file.name} is not a workbook, so it has no sheets. Leave out {option('sheet')}."
        )
    start = file.signature
    if start.startswith(b"PAR1") and not start[4:].decode("latin-1").isprintable():
        return ParquetReader(file)
    size = file.estimated_size
    text = TextFile(file, encoding)
    head = _head(text)
    for export in TEXT_EXPORTS:
        if export.holds(head):
            return RecordReader(text, export.comments)
    for pattern, cause in _NOT_A_TABLE:
        if pattern.match(head):
            raise NoTableError(
                f"{text.name} {cause}. Give a CSV, JSON, JSON Lines, Parquet or Excel file, or "
                "an export of WordPress, Disqus or WhatsApp."
            )
    if _is_json(head):
        with suppress(NotPlainError):
            return JsonLinesReader(text, head)
        return RecordReader(text, json_records)
    dialect = find_dialect(head)
    rows = max(1, head.count("\n") * size // len(head.encode()) - 1)
    return LineReader(text, head, rows) if dialect is None else DelimitedReader(text, dialect, rows)


def _is_json(head: str) -> bool:
    whole_lines = head.rpartition("\n")[0]
    return bool(
        _JSON_START.match(head) or ASSIGNMENT.match(head) or _JSON_STRINGS.fullmatch(whole_lines)
    )


def _head(text: TextFile) -> str:
    """The start of a text that may be a table."""
    start = b""
    with closing(text.chunks()) as chunks:
        for chunk in chunks:
            start += chunk if start else chunk.lstrip(b"\r\n")
            if len(start) >= _HEAD_BYTES:
                break
    head = start[:_HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise NoTableError(f"{text.name} is empty. Export it again.")
    return head
