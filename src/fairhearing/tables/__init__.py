"""Reading and writing people's files."""

from fairhearing.tables.dates import as_dates
from fairhearing.tables.decoding import read_text
from fairhearing.tables.formats.reader import Reader
from fairhearing.tables.labels import as_binary, as_classes, as_labels, check_labels
from fairhearing.tables.names import add_columns
from fairhearing.tables.opening import Source, open_table
from fairhearing.tables.sampling import seeded_keys
from fairhearing.tables.table import Table
from fairhearing.tables.values import as_ids, as_numbers, as_text, skip_reasons
from fairhearing.tables.writing import check_outputs, check_table_output, write_table

__all__ = [
    "Reader",
    "Source",
    "Table",
    "add_columns",
    "as_binary",
    "as_classes",
    "as_dates",
    "as_ids",
    "as_labels",
    "as_numbers",
    "as_text",
    "check_labels",
    "check_outputs",
    "check_table_output",
    "open_table",
    "read_text",
    "seeded_keys",
    "skip_reasons",
    "write_table",
]
