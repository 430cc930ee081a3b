"""The one way in which commands score: with progress, missing scores and paid answers kept."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from fairhearing import progress
from fairhearing.errors import InputError
from fairhearing.moderators import Batch, Moderator, Scores, score_batch, traits_of
from fairhearing.moderators.scoring import paying_once
from fairhearing.runs.cluster import Cluster
from fairhearing.runs.frames import from_frame, to_frame
from fairhearing.storage import as_path

Tag = TypeVar("Tag")

#: Enough comments to keep every thread busy, and few enough to keep a progress bar moving.
_STEP = 1_000


def users_answers() -> Path:
    """Where remote answers are kept for a command that has no folder of its own."""
    from huggingface_hub import constants

    usual = Path(constants.HF_ASSETS_CACHE, "fairhearing", "answers")
    return as_path(os.environ.get("FAIRHEARING_ANSWERS") or usual)


def score_batches(
    moderators: Sequence[Moderator],
    work: Callable[[], Iterable[tuple[Tag, Batch]]],
    total: int | None,
    *,
    ledger: Path | None = None,
    cluster: Cluster | None = None,
) -> Iterator[tuple[Tag, list[Scores]]]:
    """For each batch of `work` in turn, whatever came with it and each moderator's scores.

    `work` may be called twice, to count the calls before any is made. Remote answers are kept in
    the folder `ledger`, or else in `users_answers()`.
    """
    remote = any(traits_of(each).remote for each in moderators)
    if remote and ledger is None:
        ledger = users_answers()
    tags: deque[Tag] = deque()

    def batches() -> Iterator[Batch]:
        for tag, batch in work():
            tags.append(tag)
            yield replace(batch, ledger=ledger)

    def forecast() -> Iterator[Batch]:
        return (replace(batch, ledger=ledger) for _, batch in work())

    with (
        paying_once(moderators, ledger, forecast) if ledger else nullcontext(),
        progress.track("Asking" if remote else "Scoring", total) as advance,
    ):
        if cluster:
            scored = cluster.score(moderators, batches(), advance)
        else:
            scored = (score_batch(moderators, batch, advance) for batch in batches())
        yield from ((tags.popleft(), scores) for scores in scored)


def score_comments(
    moderators: Sequence[Moderator], comments: Batch | Sequence[str], *, ledger: Path | None = None
) -> list[Scores]:
    """Each moderator's scores of comments that are all in memory."""
    batch = comments if isinstance(comments, Batch) else Batch.of(comments)
    for moderator in moderators:
        if moderator.columns and not batch.rows.width:
            raise InputError(
                f"The moderator {moderator.name!r} reads the column {moderator.columns[0]!r}, and "
                "here there are only texts. Use a moderator that reads the text alone."
            )
    parts = [(None, batch.slice(start, _STEP)) for start in range(0, len(batch) or 1, _STEP)]
    done = score_batches(moderators, lambda: parts, len(batch), ledger=ledger)
    scored = [scores for _, scores in done]
    return [
        from_frame(pl.concat(map(to_frame, own), how="diagonal"), any(each.retry for each in own))
        for own in zip(*scored, strict=True)
    ]
