"""What a file may hold. Each limit lies far above real exports and stops a runaway early."""

from fairhearing.errors import InputError

MIB = 2**20

MAX_CELL_CHARACTERS = 1_000_000
MAX_COLUMNS = 16_384
MAX_ROW_BYTES = 32 * MIB
MAX_DEPTH = 100
MAX_WHOLE_BYTES = 256 * MIB  # a JSON object or a word list, which is read in one piece
MAX_SHEET_CELLS = 25_000_000
MAX_FILES = 1_000_000
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 256 * MIB  # up to this size any ratio is harmless


def check_width(columns: int, name: str) -> None:
    """Refuse a table with too many columns."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns or more; the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that you need."
        )


def check_expansion(expanded: int, compressed: int, name: str) -> None:
    """Refuse compressed data that grows as no real table does."""
    if expanded > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * compressed):
        raise InputError(
            f"{name} expands to more than {MAX_EXPANSION} times its size, which is the limit for "
            "a compressed file. If you trust it, decompress it first."
        )


def row_too_long(name: str, line: int) -> InputError:
    """The refusal of a row that does not end."""
    return InputError(
        f"{name}, line {line:,}: the row is longer than the limit of {MAX_ROW_BYTES // MIB} MiB "
        f"(a cell may hold {MAX_CELL_CHARACTERS:,} characters, a table {MAX_COLUMNS:,} columns). "
        "Shorten it, or close the quote that it leaves open."
    )


def nested_too_deeply(name: str) -> InputError:
    """The refusal of JSON or XML that nests without end."""
    return InputError(
        f"{name} holds values that are nested deeper than the limit of {MAX_DEPTH} levels. "
        "Export one flat object for each comment."
    )
