"""Putting comments to several moderators at once."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.errors import InputError, ModelError
from fairhearing.moderators.protocol import Batch, Moderator, Scores

if TYPE_CHECKING:
    from fairhearing.moderators.remote.asking import RemoteModerator

_CHUNK = 1024

logger = logging.getLogger(__name__)


def score_batch(
    moderators: Sequence[Moderator],
    batch: Batch,
    advance: Callable[[float], None] | None = None,
) -> list[Scores]:
    """Each moderator's scores for one batch. Every missing score comes with a reason.

    `advance` is told of progress as remote answers arrive, in steps that add up to the batch.
    """
    if advance is None:
        return [_checked(each, each.score(batch), len(batch)) for each in moderators]
    remotes = max(sum(map(is_remote, moderators)), 1)
    steps: list[float] = []

    def step(comments: float) -> None:
        steps.append(comments / remotes)
        advance(comments / remotes)

    scores = score_batch(moderators, replace(batch, advance=step))
    advance(len(batch) - sum(steps))
    return scores


def score_texts(moderators: Sequence[Moderator], texts: Sequence[str]) -> list[Scores]:
    """Each moderator's scores for any number of bare texts, with a progress bar."""
    for moderator in moderators:
        if moderator.columns:
            raise InputError(
                f"The moderator {moderator.name!r} reads the column {moderator.columns[0]!r}, and "
                "here there are only texts. Use a moderator that reads the text alone."
            )
    starts = range(0, len(texts), _CHUNK)
    announce_calls(moderators, (Batch.of(texts[start : start + _CHUNK]) for start in starts))
    parts: list[list[Scores]] = [[] for _ in moderators]
    with progress.track("Scoring", len(texts)) as advance:
        for start in starts:
            batch = Batch.of(texts[start : start + _CHUNK])
            for own, scores in zip(parts, score_batch(moderators, batch, advance), strict=True):
                own.append(scores)
    return [_joined(own) for own in parts]


def is_remote(moderator: Moderator) -> bool:
    """Whether a moderator sends comments to a server."""
    return _remote(moderator) is not None


def announce_calls(moderators: Sequence[Moderator], batches: Iterable[Batch]) -> None:
    """Say how many calls the remote moderators will make for `batches`, and how long they take."""
    remotes = [remote for moderator in moderators if (remote := _remote(moderator))]
    if not remotes:
        return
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


def _remote(moderator: Moderator) -> "RemoteModerator | None":
    # Asked by attribute, so that a local audit never imports an HTTP client.
    inner = getattr(moderator, "inner", moderator)
    return inner if hasattr(inner, "unanswered") else None  # type: ignore[return-value]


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


def _joined(parts: Sequence[Scores]) -> Scores:
    if not parts:
        return Scores(np.empty(0))
    names = dict.fromkeys(name for part in parts for name in part.attributes)
    attributes = {
        name: np.concatenate(
            [part.attributes.get(name, np.full(len(part.values), np.nan)) for part in parts]
        )
        for name in names
    }
    reasons = None
    if any(part.reasons is not None for part in parts):
        reasons = pl.concat(
            pl.repeat(None, len(part.values), dtype=pl.String, eager=True)
            if part.reasons is None
            else part.reasons
            for part in parts
        )
    values = np.concatenate([part.values for part in parts])
    return Scores(values, reasons, attributes, any(part.retry for part in parts))
