"""A run's stored scores, as moderators that need no model, key or call."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.moderators import Batch, Moderator, Scores, load_moderators, parse_spec
from fairhearing.moderators.loading import installed_kinds
from fairhearing.runs import shards
from fairhearing.runs.folder import Run, Shard
from fairhearing.runs.frames import from_frame
from fairhearing.runs.manifest import StoredModerator, identity_key
from fairhearing.tables.names import fold


class Replay:
    """Gives the stored scores of a run's own rows, which it knows by their places in the input."""

    columns: tuple[str, ...] = ()

    def __init__(self, run: Run, stored: StoredModerator) -> None:
        self.name, self.threshold, self.identity = stored.name, stored.threshold, stored.identity
        self.traits = replace(stored.traits, remote=False, reads_parent=False)
        self._run, self._key = run, stored.key

    def score(self, batch: Batch) -> Scores:
        """The scores of these rows, which come in the input's order."""
        rows = batch.rows[shards.ROW].to_numpy()
        homes = np.searchsorted(self._first_rows, rows, side="right") - 1
        frames = []
        for index in np.unique(homes):
            shard = Shard(self._run, int(index))
            places = np.searchsorted(shard.row_numbers, rows[homes == index])
            frames.append(shard.scores_under(self._key)[places])
        return from_frame(pl.concat(frames, how="diagonal"))

    @cached_property
    def _first_rows(self) -> NDArray[np.int64]:
        return np.array([shard.row_numbers[0] for shard in self._run.batches()])


def replaying(run: Run, specs: Sequence[str | Moderator], threads: int | None) -> list[Moderator]:
    """Moderators for the rows of `run`. A SPEC may also be the name of one of the run's own."""
    named = [_by_name(run, spec) or spec for spec in run.pinned(specs)]
    stored = {each.key: each for each in (*run.manifest.earlier, *run.moderators)}
    moderators = load_moderators(named, threads=threads)
    for place, each in enumerate(moderators):
        if (key := identity_key(each.identity)) in stored:
            same = replace(stored[key], name=each.name, threshold=each.threshold)
            moderators[place] = Replay(run, same)
    return moderators


def _by_name(run: Run, spec: str | Moderator) -> Replay | None:
    """The run's moderator that `NAME` or `NAME,threshold=0.8` means."""
    if not isinstance(spec, str):
        return None
    for stored in run.moderators:
        name, rest = spec[: len(stored.name)], spec[len(stored.name) :]
        # `toxicity` is the model even beside a column of that name, but `perspective` needs no key.
        is_kind = fold(name) in installed_kinds() and not stored.traits.remote
        if fold(name) == fold(stored.name) and rest[:1] in ("", ",") and not is_kind:
            given = parse_spec(f"stored{rest}")
            if not given.options.keys() - {"name", "threshold"}:
                name = given.options.get("name", stored.name)
                threshold = given.threshold(stored.threshold)
                return Replay(run, replace(stored, name=name, threshold=threshold))
    return None
