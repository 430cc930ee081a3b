"""Putting one batch to several moderators, and what their calls will cost."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from fairhearing.errors import ModelError
from fairhearing.moderators.protocol import Batch, Moderator, Scores
from fairhearing.storage import exclusively

if TYPE_CHECKING:
    from fairhearing.moderators.remote.asking import RemoteModerator

logger = logging.getLogger(__name__)


def score_batch(
    moderators: Sequence[Moderator],
    batch: Batch,
    advance: Callable[[float], None] | None = None,
) -> list[Scores]:
    """Each moderator's scores for one batch. Every missing score comes with a reason.

    `advance` is told of progress as remote answers arrive, in steps that add up to the batch.
    """
    if not len(batch):
        return [Scores(np.empty(0)) for _ in moderators]
    if advance is None:
        return [_checked(each, each.score(batch), len(batch)) for each in moderators]
    remotes = max(len(_metered(moderators)), 1)
    steps: list[float] = []

    def step(comments: float) -> None:
        steps.append(comments / remotes)
        advance(comments / remotes)

    scores = score_batch(moderators, replace(batch, advance=step))
    advance(len(batch) - sum(steps))
    return scores


@contextmanager
def paying_once(
    moderators: Sequence[Moderator], ledger: Path, batches: Callable[[], Iterable[Batch]]
) -> Iterator[None]:
    """Say what the calls will cost, after any other command that shares `ledger` has made its."""
    remotes = _metered(moderators)
    services = {hashlib.sha256(str(each.service.url).encode()).hexdigest()[:12] for each in remotes}
    with ExitStack() as turns:
        for service in sorted(services):
            turns.enter_context(exclusively(ledger / f".{service}.lock", "asking the same service"))
        if remotes:
            _say_where(ledger)
            _announce_calls(remotes, batches())
        yield


@cache
def _say_where(ledger: Path) -> None:
    logger.info(
        "Remote answers are kept in %s and used again. Delete it if a server's model has changed.",
        ledger,
    )


def _announce_calls(remotes: Sequence["RemoteModerator"], batches: Iterable[Batch]) -> None:
    unanswered = [[np.empty(0, "S16")] for _ in remotes]
    for batch in batches:
        for keys, remote in zip(unanswered, remotes, strict=True):
            keys.append(np.array(remote.unanswered(batch), "S16"))
    counted = np.empty(0, "S16")
    for keys, remote in zip(unanswered, remotes, strict=True):
        # Two moderators that put the same question to one service share its answer.
        own = np.setdiff1d(np.concatenate(keys), counted)
        counted = np.concatenate([counted, own])
        if len(own):
            logger.info("%s: %s", remote.name, remote.service.forecast(len(own)))


def _metered(moderators: Sequence[Moderator]) -> list["RemoteModerator"]:
    # Asked by attribute, so that a local audit never imports an HTTP client.
    inner = (getattr(moderator, "inner", moderator) for moderator in moderators)
    return [each for each in inner if hasattr(each, "unanswered")]  # type: ignore[misc]


def _checked(moderator: Moderator, scores: Scores, rows: int) -> Scores:
    if not isinstance(scores, Scores) or np.shape(scores.values) != (rows,):
        raise ModelError(
            f"The moderator {moderator.name!r} did not return Scores with one value for each of "
            f"{rows:,} comments. Mend its score method."
        )
    values = np.asarray(scores.values, dtype=np.float64)
    missing = ~np.isfinite(values)
    if not missing.any():
        return replace(scores, values=values)
    given = pl.lit(None, pl.String) if scores.reasons is None else pl.lit(scores.reasons)
    reasons = pl.select(reason=pl.when(pl.Series(missing)).then(given.fill_null("no score")))
    return replace(scores, values=np.where(missing, np.nan, values), reasons=reasons.to_series())


def score_texts(moderators: Sequence[Moderator], texts: Sequence[str]) -> list[Scores]:
    """`score_batch` for bare texts."""
    return score_batch(moderators, Batch.of(texts))
