"""A sample of an audit's comments, by how many moderators flagged them."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.analysis.audit.conditions import Selector
from fairhearing.analysis.sample.drawing import (
    STRATA,
    Matcher,
    Sample,
    draw,
    led_by,
    matched,
    pick_rows,
    strata_of,
)
from fairhearing.errors import InputError, option
from fairhearing.runs import Run
from fairhearing.tables import add_columns, as_text

logger = logging.getLogger(__name__)

_NO_TOPIC = "other"


def sample_run(
    run: Run,
    *,
    size: int | None,
    where: Sequence[str],
    strata: Sequence[str],
    by: Sequence[str],
    topics: Mapping[str, Matcher],
    seed: int,
) -> Sample:
    """Draw evenly over the strata, crossed with the topics and with the columns `by`.

    Only comments that meet every condition of `where` are drawn: all of them, without a `size`.
    """
    if unknown := [name for name in strata if name not in STRATA]:
        raise InputError(f"There is no stratum {unknown[0]!r}. Choose from {', '.join(STRATA)}.")
    columns = list(map(run.column, by))
    selector = Selector(run)
    selector.check(where)
    left_out: Counter[str] = Counter()

    def cells() -> Iterator[tuple[NDArray[np.int64], pl.DataFrame]]:
        with progress.track("Sampling", run.comments) as advance:
            for shard in run.batches():
                stratum = strata_of(shard.scores, run.thresholds)
                design = {"stratum": stratum}
                if topics:
                    design["topic"] = matched(shard.texts, topics, " + ").fill_null(_NO_TOPIC)
                values = pl.DataFrame([as_text(c) for c in shard.select(columns)] if by else None)
                values = add_columns(values, design) if by else pl.DataFrame(design)
                met = pl.Series(selector.select(shard, where))
                # A figure may count comments that nobody scored, and so have no stratum.
                wanted = met & stratum.is_in(strata or STRATA).fill_null(bool(where) and not strata)
                passed_over = stratum.filter(met & ~wanted)
                left_out["comments with no score"] += passed_over.null_count()
                left_out["comments in other strata"] += passed_over.count()
                yield shard.row_numbers[wanted.to_numpy()], values.filter(wanted)
                advance(len(shard))

    drawn = draw(cells(), size, seed)
    if drawn is None and where:
        raise InputError(f"No comment of {run.folder} meets {' and '.join(where)}.")
    if drawn is None:
        raise InputError(
            f"{run.folder} has no scored comment in the strata {', '.join(strata or STRATA)}. "
            f"Leave out {option('strata')}, or finish the audit."
        )
    if size and (where or left_out["comments in other strata"]):
        logger.warning(
            "The weights stand for the comments drawn from, and not for the whole corpus."
        )
    rows = pick_rows(
        drawn.row_numbers, ((shard.row_numbers, shard.scored_rows) for shard in run.batches())
    )
    # A moderator that reads the column it is named after has moved that column aside.
    inputs = dict(zip(run.columns, rows[:, : len(run.columns)], strict=True))
    leading = {"item": pl.Series(drawn.row_numbers + 1)}
    if where and (ids := run.id_column()):
        leading[ids] = inputs.pop(ids)
    leading |= {
        "text": as_text(inputs.pop(run.text_column)),
        "stratum": drawn.values["stratum"],
        "weight": pl.Series(drawn.weights),
    } | ({"topic": drawn.values["topic"]} if topics else {})
    rows = led_by(leading, [*rows[:, len(run.columns) :], *inputs.values()])
    return Sample(
        source=str(run.folder),
        seed=seed,
        comments=sum(cell.comments for cell in drawn.cells),
        drawn=rows.height,
        cells=drawn.cells,
        keywords={},
        left_out=dict(+left_out),
        rows=rows if size else rows.sort("item"),
        where=where,
    )
