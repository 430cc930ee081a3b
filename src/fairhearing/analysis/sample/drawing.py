"""A seeded sample of comments for people to rate, with the weight that each one carries."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.errors import InputError, option
from fairhearing.results import UNLISTED, Result
from fairhearing.tables import add_columns, seeded_keys
from fairhearing.tables.categories import Categories

MAX_CELLS = 1000
#: Strata by the share of moderators that flagged a comment: 0, under 1/3, under 3/4, the rest.
STRATA = ("none", "few", "half", "most")

Matcher = Callable[[pl.Series], pl.Series]


@dataclass(frozen=True)
class Cell:
    """Comments that had the same chance of being drawn."""

    #: What they share: a stratum, a topic, the value of a column.
    values: Mapping[str, str | None]
    comments: int
    drawn: int
    weight: float


@dataclass(frozen=True)
class Sample(Result):
    """The comments drawn, and how."""

    source: str
    seed: int
    #: How many comments the weights add up to.
    comments: int
    drawn: int
    cells: Sequence[Cell]
    #: For a search, how many of those comments hold each keyword.
    keywords: Mapping[str, int]
    left_out: Mapping[str, int]
    rows: pl.DataFrame = field(metadata=UNLISTED, repr=False)
    #: The conditions that every comment meets.
    where: Sequence[str] = ()
    written: Sequence[Path] = field(default=(), metadata=UNLISTED)


@dataclass(frozen=True)
class Draw:
    """The rows drawn, in random order, and the cells that they came from."""

    row_numbers: NDArray[np.int64]
    #: For each row, the columns that define its cell.
    values: pl.DataFrame
    weights: NDArray[np.float64]
    cells: list[Cell]


def strata_of(scores: pl.DataFrame, thresholds: Mapping[str, float]) -> pl.Series:
    """Each comment's stratum, among the moderators that scored it; null if none did."""
    flags = pl.DataFrame([scores[name] >= threshold for name, threshold in thresholds.items()])
    share = pl.mean_horizontal(pl.all())
    bounds = zip((share == 0, share < 0.333, share < 0.75, share <= 1), STRATA, strict=True)
    stratum = pl.coalesce(pl.when(within).then(pl.lit(name)) for within, name in bounds)
    return flags.select(stratum.alias("stratum")).to_series()


def draw(
    batches: Iterable[tuple[NDArray[np.int64], pl.DataFrame]], size: int | None, seed: int
) -> Draw | None:
    """Draw as evenly over the cells as their sizes allow, in one pass; None if there is no row.

    A batch gives row numbers, and the text columns whose values make the cell of each.
    """
    sizes: Counter[tuple[str | None, ...]] = Counter()
    held: list[pl.DataFrame] = []
    names: list[str] = []
    places: list[str] = []
    categories: defaultdict[str, Categories] = defaultdict(Categories)
    for row_numbers, values in batches:
        names, places = values.columns, [str(place) for place in range(values.width)]
        columns = zip(places, values, strict=True)
        frame = pl.DataFrame({place: categories[place].add(cells) for place, cells in columns})
        frame = frame.with_columns(row=row_numbers, key=seeded_keys(row_numbers, seed))
        sizes.update({row[:-1]: row[-1] for row in frame.group_by(places).len().iter_rows()})
        if len(sizes) > MAX_CELLS:
            raise InputError(
                f"These columns split the comments into over {MAX_CELLS:,} cells. "
                "Sample by fewer columns, or by ones with fewer values."
            )
        held.append(frame)
        if size:
            held = [pl.concat(held).filter(pl.col("key").rank().over(places) <= size)]
    if not sizes:
        return None

    spellings = [categories[place].names() for place in places]

    def spelt(cell: tuple[str | None, ...]) -> dict[str, str | None]:
        return {n: key and own[key] for n, own, key in zip(names, spellings, cell, strict=True)}

    cells = sorted(sizes, key=lambda cell: [_place(value) for value in spelt(cell).values()])
    quotas = allocate([sizes[cell] for cell in cells], size or sizes.total())
    candidates = pl.concat(held).sort("key").partition_by(places, as_dict=True)
    drawn = pl.concat(
        candidates[cell].head(quota).with_columns(weight=pl.lit(sizes[cell] / quota))
        for cell, quota in zip(cells, quotas, strict=True)
    )
    # The least keys lie in the largest cells, so an order by key would give the strata away.
    drawn = drawn[np.argsort(seeded_keys(drawn["key"].to_numpy(), seed))]
    return Draw(
        drawn["row"].to_numpy(),
        pl.DataFrame(
            {name: drawn[places[at]].replace(spellings[at]) for at, name in enumerate(names)}
        ),
        drawn["weight"].to_numpy(),
        [
            Cell(spelt(cell), sizes[cell], quota, sizes[cell] / quota)
            for cell, quota in zip(cells, quotas, strict=True)
        ],
    )


def _place(value: str | None) -> tuple[int, bool, str]:
    return STRATA.index(value) if value in STRATA else len(STRATA), value is None, value or ""


def allocate(sizes: Sequence[int], total: int) -> list[int]:
    """Split `total` evenly. What a small cell cannot take goes to the larger ones."""
    if total < len(sizes):
        raise InputError(
            f"The comments fall into {len(sizes):,} cells, and each needs one comment or more for "
            f"the weights to hold. Raise {option('size')} to {len(sizes)}, or sample by fewer "
            "columns."
        )
    quotas = [0] * len(sizes)
    for done, cell in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        quotas[cell] = min(sizes[cell], total // (len(sizes) - done))
        total -= quotas[cell]
    return quotas


def pick_rows(
    wanted: NDArray[np.int64],
    batches: Iterable[tuple[NDArray[np.int64], Callable[[], pl.DataFrame]]],
) -> pl.DataFrame:
    """The rows with these numbers, in this order. A batch is read only if it holds one."""
    ordered = np.sort(wanted)
    parts = []
    for row_numbers, read in batches:
        places = np.searchsorted(ordered, row_numbers).clip(max=len(ordered) - 1)
        if (here := ordered[places] == row_numbers).any():
            # Arrow's string views would keep the whole batch alive for the sake of a few rows.
            parts.append(pl.read_ipc(read().filter(here).write_ipc(None).getvalue()))
    return pl.concat(parts, how="diagonal")[np.searchsorted(ordered, wanted)]


def led_by(leading: Mapping[str, pl.Series], rest: Sequence[pl.Series]) -> pl.DataFrame:
    """A sample's own columns, then the rest, of which any with a taken name is renamed."""
    rows = add_columns(pl.DataFrame(rest), leading) if rest else pl.DataFrame(leading)
    return rows[rows.columns[len(rest) :] + rows.columns[: len(rest)]]


def matched(texts: pl.Series, matchers: Mapping[str, Matcher], separator: str) -> pl.Series:
    """The names of the matchers that each text meets; null where it meets none."""
    names = [pl.when(pl.lit(meets(texts))).then(pl.lit(name)) for name, meets in matchers.items()]
    joined = pl.concat_str(names, separator=separator, ignore_nulls=True)
    return pl.select(joined.replace("", None)).to_series()
