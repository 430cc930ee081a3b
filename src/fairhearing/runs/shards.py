"""Where a run's Parquet files lie, and what they hold."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zlib import crc32

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.storage import whole_file

#: The first column of a comments shard: the row's place in the input, from 0.
ROW = "fairhearing:row"

# The CRC-32 of a file follows this mark, and is taken with zeros in its own place.
_MARK, _BLANK = b"fairhearing-crc32=", b"00000000"


def comments_path(folder: Path, shard: int) -> Path:
    """The shard's rows of the input."""
    return folder / "comments" / f"{shard:06}.parquet"


def scores_path(folder: Path, key: str, shard: int, *, partial: bool = False) -> Path:
    """One moderator's scores of a shard. A partial file has gaps that another try may fill."""
    return folder / "scores" / key / f"{shard:06}{'.partial' if partial else ''}.parquet"


def write_shard(frame: pl.DataFrame, path: Path) -> None:
    """Write one file, whole or not at all, with a checksum of its own bytes in its footer."""
    # Through memory, so that a full disk is Python's OSError and not one of Polars' own.
    encoded = BytesIO()
    blank = {"fairhearing:checksum": (_MARK + _BLANK).decode()}
    frame.write_parquet(encoded, compression_level=1, statistics=False, metadata=blank)
    content = encoded.getvalue()
    before, mark, after = content.rpartition(_MARK)
    with whole_file(path) as temporary:
        temporary.write_bytes(before + mark + b"%08x" % crc32(content) + after[len(_BLANK) :])


def is_sound(path: Path) -> bool:
    """Whether a file is there, and as it was written."""
    return _sound_content(path) is not None


def read_shard(path: Path, columns: Sequence[int] | None = None) -> pl.DataFrame:
    """Read one file, or its columns at these places."""
    with suppress(pl.exceptions.PolarsError):
        if content := _sound_content(path):
            return pl.read_parquet(content, columns=list(columns) if columns else None)
    again = f" with {option('replace', True)}" if path.parent.name == "comments" else ""
    # Without a checksum, a file of format 1 looks sound until it is read.
    first = "Delete it and run" if is_sound(path) and not again else "Run"
    raise InputError(
        f"{path} is missing or damaged. {first} the audit again{again}; paid answers are kept."
    )


def _sound_content(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    if not content.endswith(b"PAR1"):
        return None
    footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    if (mark := content.rfind(_MARK, max(footer, 0))) < 0:
        return content
    start, end = mark + len(_MARK), mark + len(_MARK + _BLANK)
    checksum = crc32(_BLANK + content[end:], crc32(memoryview(content)[:start]))
    return content if content[start:end] == b"%08x" % checksum else None
