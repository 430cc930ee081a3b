"""Storing an input's comments as shards, in one pass and flat memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from shutil import rmtree

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.errors import InputError, option
from fairhearing.runs import shards
from fairhearing.runs.manifest import Manifest, Selection
from fairhearing.tables import Table, as_text, seeded_keys, skip_reasons

# Shards grow with the run, so an interruption costs a small share of the work done, a small file
# still spreads over a cluster, and a large one makes few files.
_SMALLEST_SHARD, _LARGEST_SHARD, _GROWTH = 1_000, 50_000, 25


def take_in(table: Table, selection: Selection, folder: Path) -> Manifest:
    """Write the comments that are to be audited, and return the record of them."""
    tally: Counter[str | None] = Counter()
    comments = _comments(table, selection.text_column, tally)
    if selection.sample:
        comments = _sampled(comments, selection.sample, selection.seed or 0, folder / "candidates")
    sizes = []
    for index, shard in enumerate(_cut(comments)):
        shards.write_shard(shard, shards.comments_path(folder, index))
        sizes.append(shard.height)
    tally.update(table.skipped)
    skipped = {reason: count for reason, count in tally.items() if reason}
    if not sizes:
        raise InputError(
            f"{table.name} has no comment to audit: every cell of {selection.text_column!r} is "
            f"empty, [removed] or [deleted]. Name another column with {option('text')}."
        )
    # The report is shared with others, so it names the file and not the folders above it.
    name = table.path.name if table.path else table.name
    return Manifest(
        name, selection, table.columns, tally.total(), dict(sorted(skipped.items())), sizes
    )


def _comments(table: Table, text_column: str, tally: Counter[str | None]) -> Iterator[pl.DataFrame]:
    """The rows that hold a comment, numbered. Every row is tallied by its reason to be skipped."""
    with progress.track("Reading", table.estimated_rows) as advance:
        for batch in table.batches():
            first = tally.total()
            numbers = pl.Series(shards.ROW, np.arange(first, first + batch.height, dtype=np.int64))
            reasons = skip_reasons(as_text(batch[text_column]))
            tally.update(dict(reasons.alias("reason").value_counts().iter_rows()))
            yield numbers.to_frame().hstack(batch).filter(reasons.is_null())
            advance(batch.height)


def _sampled(
    frames: Iterable[pl.DataFrame], size: int, seed: int, scratch: Path
) -> Iterator[pl.DataFrame]:
    """The `size` rows with the lowest seeded keys, in order.

    Only keys stay in memory. A row that is among the lowest when it is read waits on disk.
    """
    lowest = np.empty(0, np.uint64)
    bar = np.uint64(np.iinfo(np.uint64).max)
    waiting: list[Path] = []
    for frame in frames:
        keys = seeded_keys(frame[shards.ROW].to_numpy(), seed)
        lowest = np.concatenate([lowest, keys[keys <= bar]])
        if len(lowest) >= size:
            lowest = np.partition(lowest, size - 1)[:size]
            bar = lowest[-1]
        if (keys <= bar).any():
            waiting.append(scratch / f"{len(waiting):06}.parquet")
            shards.write_shard(frame.filter(keys <= bar), waiting[-1])
    for path in waiting:
        frame = shards.read_shard(path)
        yield frame.filter(seeded_keys(frame[shards.ROW].to_numpy(), seed) <= bar)
    rmtree(scratch, ignore_errors=True)


def _cut(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    done, rest = 0, None
    for frame in frames:
        rest = frame if rest is None else pl.concat([rest, frame])
        while rest.height >= (size := min(_LARGEST_SHARD, max(_SMALLEST_SHARD, done // _GROWTH))):
            yield rest.head(size)
            done, rest = done + size, rest.slice(size)
    if rest is not None and rest.height:
        yield rest
