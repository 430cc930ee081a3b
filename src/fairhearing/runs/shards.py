"""Where a run's Parquet files lie, and what they hold."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import polars as pl

from fairhearing.errors import InputError
from fairhearing.storage import whole_file

#: The first column of a comments shard: the row's place in the input, from 0.
ROW = "fairhearing:row"


def comments_path(folder: Path, shard: int) -> Path:
    """The shard's rows of the input."""
    return folder / "comments" / f"{shard:06}.parquet"


def scores_path(folder: Path, key: str, shard: int, *, partial: bool = False) -> Path:
    """One moderator's scores of a shard. A partial file has gaps that another try may fill."""
    return folder / "scores" / key / f"{shard:06}{'.partial' if partial else ''}.parquet"


def write_shard(frame: pl.DataFrame, path: Path) -> None:
    """Write one file, whole or not at all."""
    # Through memory, so that a full disk is Python's OSError and not one of Polars' own.
    encoded = BytesIO()
    frame.write_parquet(encoded, compression_level=1, statistics=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as temporary:
        temporary.write_bytes(encoded.getbuffer())


def read_shard(path: Path, columns: Sequence[int] | None = None) -> pl.DataFrame:
    """Read one file, or its columns at these places."""
    try:
        return pl.read_parquet(path.read_bytes(), columns=list(columns) if columns else None)
    except (FileNotFoundError, pl.exceptions.PolarsError) as error:
        cure = (
            "Run the audit again with --replace"
            if path.parent.name == "comments"
            else "Delete it and run the audit again"
        )
        raise InputError(f"{path} is missing or damaged. {cure}; paid answers are kept.") from error
