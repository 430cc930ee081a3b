"""The comments behind each figure: how many there are, and a random few to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.analysis.audit.conditions import Selector, Where
from fairhearing.analysis.audit.examples import Example, examples
from fairhearing.analysis.audit.slices import Slicer
from fairhearing.runs import Run
from fairhearing.tables import seeded_keys

#: How many comments a figure shows, and how much a whole page holds of them.
SHOWN_EACH, MOST_COMMENTS, MOST_CHARACTERS = 10, 1_000, 1_000_000

# A page cuts a longer comment, which so takes no more of its room than this.
_LONGEST_COUNTED = 20_000
# When room is short, a main figure shows this many comments for each one of another figure's.
_MAIN_SHARE = 4


@dataclass(frozen=True)
class Members:
    """The `total` comments that meet some conditions, and a few of them."""

    total: int
    shown: list[Example]


def comments_behind(
    run: Run, slicers: Sequence[Slicer], main: Sequence[Where], others: Sequence[Where], seed: int
) -> dict[Where, Members]:
    """Count each figure's comments, and keep those with the lowest seeded keys, in one pass."""
    figures = list(dict.fromkeys([*main, *others]))
    selector = Selector(run, slicers)
    totals = dict.fromkeys(figures, 0)
    lowest: dict[Where, list[int]] = {where: [] for where in figures}
    held: list[pl.DataFrame] = []
    with progress.track("Finding examples", run.comments) as advance:
        for shard in run.batches():
            keys = seeded_keys(shard.row_numbers, seed)
            for where, own in lowest.items():
                met = selector.select(shard, where)
                totals[where] += int(np.count_nonzero(met))
                if len(own) == SHOWN_EACH:
                    met &= keys < own[-1]
                if met.any():
                    own[:] = sorted(own + np.sort(keys[met])[:SHOWN_EACH].tolist())[:SHOWN_EACH]
            wanted = pl.Series(list(set().union(*lowest.values())), dtype=pl.UInt64).implode()
            if (here := pl.Series(keys).is_in(wanted)).any() or not held:
                scores = shard.scores.to_numpy(order="c")
                rows = pl.DataFrame(
                    {"key": keys, "id": shard.ids, "text": shard.texts, "scores": scores}
                )
                # Copied, since a filtered string would keep its whole shard's text in memory.
                rows = rows.filter(here).with_columns(pl.col("id", "text") + "")
                held = [pl.concat([*held, rows]).filter(pl.col("key").is_in(wanted))]
            advance(len(shard))

    order = pl.DataFrame({"key": list(_by_need(lowest, set(main)))}, {"key": pl.UInt64})
    rows = order.unique(maintain_order=True).join(held[0], "key", maintain_order="left")
    room = pl.col("text").str.len_chars().clip(upper_bound=_LONGEST_COUNTED).cum_sum()
    rows = rows.head(MOST_COMMENTS).filter(room <= MOST_CHARACTERS)
    kept = dict(zip(rows["key"], examples(rows, run.thresholds), strict=True))
    return {
        where: Members(totals[where], [kept[key] for key in takewhile(kept.__contains__, own)])
        for where, own in lowest.items()
    }


def _by_need(lowest: dict[Where, list[int]], main: set[Where]) -> Iterator[int]:
    """The keys in the order that they get room: every figure's first before any second."""
    turns = [
        (rank if where in main else rank * _MAIN_SHARE, key)
        for where, own in lowest.items()
        for rank, key in enumerate(own)
    ]
    return (key for _, key in sorted(turns, key=lambda turn: turn[0]))
