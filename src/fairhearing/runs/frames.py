"""Scores as a table: the form in which they are stored and written out."""

from collections.abc import Mapping

import polars as pl

from fairhearing.moderators import Scores

_ATTRIBUTE = "attribute:"


def to_frame(scores: Scores) -> pl.DataFrame:
    """The `score`, with null for NaN; a column for each attribute; and a missing one's `reason`."""
    columns = {"score": scores.values} | {
        _ATTRIBUTE + name: values for name, values in scores.attributes.items()
    }
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.Float64), nan_to_null=True)
    reasons = pl.lit(None) if scores.reasons is None else pl.lit(scores.reasons)
    return frame.with_columns(reason=reasons.cast(pl.String))


def from_frame(frame: pl.DataFrame, retry: bool = False) -> Scores:
    """The reverse of `to_frame`."""
    reasons = frame["reason"] if frame["score"].has_nulls() else None
    attributes = {name: each.to_numpy(writable=True) for name, each in _attributes(frame).items()}
    return Scores(frame["score"].to_numpy(writable=True), reasons, attributes, retry)


def score_columns(frames: Mapping[str, pl.DataFrame], *, attributes: bool) -> dict[str, pl.Series]:
    """Scores under their moderators' names, then any attributes as `NAME.ATTRIBUTE`."""
    columns = {name: frame["score"] for name, frame in frames.items()}
    if attributes:
        for name, frame in frames.items():
            columns |= {f"{name}.{own}": each for own, each in _attributes(frame).items()}
    return columns


def _attributes(frame: pl.DataFrame) -> dict[str, pl.Series]:
    return {each.name.removeprefix(_ATTRIBUTE): each for each in frame.drop("score", "reason")}
