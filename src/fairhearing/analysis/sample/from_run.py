"""A sample of an audit's comments, by how many moderators flagged them."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.analysis.sample.drawing import (
    STRATA,
    Matcher,
    Sample,
    draw,
    matched,
    pick_rows,
    strata_of,
)
from fairhearing.errors import InputError, option
from fairhearing.runs import Run
from fairhearing.tables import add_columns, as_text
from fairhearing.tables.names import find_column

logger = logging.getLogger(__name__)

_NO_TOPIC = "other"


def sample_run(
    run: Run,
    *,
    size: int,
    strata: Sequence[str],
    by: Sequence[str],
    topics: Mapping[str, Matcher],
    seed: int,
) -> Sample:
    """Draw evenly over the strata, crossed with the topics and with the columns `by`."""
    if unknown := [name for name in strata if name not in STRATA]:
        raise InputError(f"There is no stratum {unknown[0]!r}. Choose from {', '.join(STRATA)}.")
    columns = [find_column(name, run.columns, str(run.folder)) for name in by]
    thresholds = {moderator.name: moderator.threshold for moderator in run.moderators}
    left_out: Counter[str] = Counter()

    def cells() -> Iterator[tuple[NDArray[np.int64], pl.DataFrame]]:
        with progress.track("Sampling", run.comments) as advance:
            for shard in run.batches():
                stratum = strata_of(shard.scores, thresholds)
                design = {"stratum": stratum}
                if topics:
                    design["topic"] = matched(shard.texts, topics, " + ").fill_null(_NO_TOPIC)
                values = pl.DataFrame([as_text(c) for c in shard.select(columns)] if by else None)
                values = add_columns(values, design) if by else pl.DataFrame(design)
                wanted = stratum.is_in(strata).fill_null(False)
                left_out["comments with no score"] += stratum.null_count()
                left_out["comments in other strata"] += stratum.count() - int(wanted.sum())
                yield shard.row_numbers[wanted.to_numpy()], values.filter(wanted)
                advance(len(shard))

    drawn = draw(cells(), size, seed)
    if drawn is None:
        raise InputError(
            f"{run.folder} has no scored comment in the strata {', '.join(strata)}. "
            f"Leave out {option('strata')}, or finish the audit."
        )
    if left_out["comments in other strata"]:
        logger.warning("The weights stand for the strata drawn, and not for the whole corpus.")
    rows = pick_rows(
        drawn.row_numbers, ((shard.row_numbers, shard.scored_rows) for shard in run.batches())
    )
    # A moderator that reads the column it is named after has moved that column aside.
    inputs = rows[:, : len(run.columns)]
    text = inputs.to_series(run.columns.index(run.text_column))
    leading = {
        "item": pl.Series(drawn.row_numbers + 1),
        "text": as_text(text),
        "stratum": drawn.values["stratum"],
        "weight": pl.Series(drawn.weights),
    } | ({"topic": drawn.values["topic"]} if topics else {})
    scores = rows[:, len(run.columns) :]
    rest = scores.hstack([column for column in inputs if column.name != text.name])
    rows = add_columns(rest, leading)
    return Sample(
        source=str(run.folder),
        seed=seed,
        comments=sum(cell.comments for cell in drawn.cells),
        drawn=rows.height,
        cells=drawn.cells,
        keywords={},
        left_out=dict(+left_out),
        rows=rows[rows.columns[rest.width :] + rows.columns[: rest.width]],
    )
