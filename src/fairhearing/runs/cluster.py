"""Scoring on a Dask cluster.

Comments go out and scores come back, and only the audit's own process touches the run folder. So
workers share no storage with it, and one that dies can damage nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

from fairhearing.errors import ModelError
from fairhearing.moderators import Batch, Moderator, Scores, load_moderators, score_batch
from fairhearing.runs.manifest import identity_key
from fairhearing.workers import map_tasks

_loading = Lock()


@dataclass(frozen=True)
class Cluster:
    """A scheduler's address or a number of local workers, and the SPECs that workers build."""

    specs: Sequence[str | Moderator]
    scheduler: str | None = None
    workers: int | None = None

    def can_build(self, moderator: Moderator) -> bool:
        """Whether a worker can make this moderator: one passed as an object has no SPEC."""
        objects = (spec for spec in self.specs if not isinstance(spec, str))
        return all(spec.identity != moderator.identity for spec in objects)

    def score(
        self,
        moderators: Sequence[Moderator],
        batches: Iterable[Batch],
        advance: Callable[[float], None],
    ) -> Iterator[list[Scores]]:
        """Score each batch on a worker, and yield the results in order."""
        specs = tuple(spec for spec in self.specs if isinstance(spec, str))
        wanted = [(each.name, identity_key(each.identity)) for each in moderators]
        tasks = (_Task(specs, wanted, batch) for batch in batches)
        for scores in map_tasks(_score, tasks, scheduler=self.scheduler, workers=self.workers):
            advance(len(scores[0].values))
            yield scores


@dataclass(frozen=True)
class _Task:
    specs: tuple[str, ...]
    wanted: list[tuple[str, str]]
    batch: Batch


def _score(task: _Task) -> list[Scores]:
    with _loading:
        built = _build(task.specs, task.wanted[0][1])
    for name, key in task.wanted:
        if key not in built:
            _build.cache_clear()
            raise ModelError(
                f"A worker's {name} is not the same as this machine's. Give every worker the same "
                "version of fairhearing, and the same model files and word lists."
            )
    moderators = [built[key] for _, key in task.wanted]
    return score_batch(moderators, task.batch)


@lru_cache(maxsize=2)
def _build(specs: tuple[str, ...], _key: str) -> dict[str, Moderator]:
    # Cached by identity too, since a worker outlives edits to a word list. One thread a task:
    # Dask already runs a task on each of a worker's threads.
    return {identity_key(each.identity): each for each in load_moderators(specs, threads=1)}
