"""The queue in front of the moderators, which shares the cores by work and not by request.

Smaller jobs go first. A large one is done in steps (`workers.steps`), so it spreads over idle
cores, gives way to a smaller one between two steps, and stops once nobody waits for it.
"""

import asyncio
import heapq
import logging
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from threading import Condition, Thread
from time import monotonic
from typing import Any, TypeVar

from fairhearing.web.moderation.refusal import Refusal
from fairhearing.workers.steps import stepping_by

T = TypeVar("T")

# Scoring an empty text would take as long as this many characters add.
_CHARACTERS_A_TEXT = 50
_SECONDS_TO_STOP = 1

logger = logging.getLogger(__name__)


def work_of(texts: Iterable[str]) -> int:
    """The work of scoring some texts once, counted in characters."""
    return sum(len(text) + _CHARACTERS_A_TEXT for text in texts)


@dataclass(eq=False)
class _Job:
    #: Its class of size, when it is due, and its number. The lowest goes first.
    rank: tuple[int, float, int]
    work: int
    started: bool = False
    gave_way: bool = False
    abandoned: bool = False


@dataclass(order=True)
class _Turn:
    """A job, or a step of one. Steps have a lower level than the task that waits for them."""

    rank: tuple[int, float, int]
    level: int
    number: int
    job: _Job = field(compare=False)
    call: Callable[[], Any] = field(compare=False)
    future: "Future[Any]" = field(default_factory=Future, compare=False)


class Queue:
    """Runs jobs on `threads` threads, each of which takes `pace` seconds a character of work."""

    def __init__(self, threads: int, room: int, timeout: float, pace: float = 0.0) -> None:
        self.threads = threads
        self._room, self._timeout, self._pace = threads + room, timeout, pace
        self._jobs: set[_Job] = set()
        self._ready: list[_Turn] = []
        self._numbers = count()
        self._changed = Condition()
        self._closed = False
        # Daemons, since a moderator that hangs must not keep the process alive.
        self._workers = [Thread(target=self._work, daemon=True) for _ in range(threads)]
        for worker in self._workers:
            worker.start()

    @property
    def length(self) -> int:
        """Jobs that are waiting or running."""
        return len(self._jobs)

    async def run(
        self,
        call: Callable[[], T],
        work: int,
        *,
        part_of: int = 0,
        timeout: float | None = None,
        due_in: float | None = None,
    ) -> T:
        """What `call` returns, or else a refusal. Cancelling this stops the job.

        A job that is `part_of` more work waits as the whole would. Among jobs of a like size, the
        one due first goes first: `due_in` is the caller's patience, where that is known.
        """
        timeout = timeout or self._timeout
        # Sizes within a factor of four take turns, which also bounds how deeply `_help` nests.
        size = max(work, part_of).bit_length() // 2
        job = _Job((size, monotonic() + (due_in or timeout), next(self._numbers)), work)
        with self._changed:
            self._admit(job, timeout)
            (future,) = self._submit(job, 0, [call])
            # A job holds its place until it ends, even if its request has been given up.
            future.add_done_callback(lambda _: self._leave(job))
        waited = asyncio.wrap_future(future)
        try:
            await asyncio.wait([waited], timeout=timeout)
        finally:
            late = not waited.done()
            if late or waited.exception():
                waited.cancel()
                self._abandon(job)
        if late and (job.gave_way or not job.started):
            raise _busy()
        if late:
            raise Refusal(504, f"The moderator gave no score within {timeout:g} seconds.")
        try:
            outcome: T = waited.result()
        except Refusal:
            raise
        except Exception as error:
            # Only the type: a moderator's message may quote the comment.
            logger.warning("A moderator failed with %s.", type(error).__name__)
            raise Refusal(502, "The moderator failed, so there is no score.") from None
        return outcome

    def close(self) -> None:
        """Stop every job at its next step."""
        with self._changed:
            self._closed = True
            for job in list(self._jobs):
                self._abandon(job)
            self._changed.notify_all()
        deadline = monotonic() + _SECONDS_TO_STOP
        for worker in self._workers:
            worker.join(max(0, deadline - monotonic()))

    def _admit(self, job: _Job, timeout: float) -> None:
        """Refuse at once a job that cannot end in time. Only those ahead of it count."""
        seconds = self._pace / self.threads
        if job.work * seconds > timeout:
            raise Refusal(
                400,
                f"This would take about {job.work * seconds:.2g} seconds to score, and the limit "
                f"is {timeout:g}. Send less at a time.",
                "INVALID_REQUEST",
                reason="too_much_work",
            )
        ahead = [each for each in self._jobs if each.rank < job.rank]
        left = sum(each.work / 2 if each.started else each.work for each in ahead)
        if len(ahead) >= self._room or (left + job.work) * seconds > timeout:
            raise _busy()
        self._jobs.add(job)

    def _leave(self, job: _Job) -> None:
        with self._changed:
            self._jobs.discard(job)

    def _abandon(self, job: _Job) -> None:
        with self._changed:
            job.abandoned = True
            for task in self._ready:
                if task.job is job:
                    task.future.cancel()
            self._ready = sorted(task for task in self._ready if task.job is not job)

    def _submit(
        self, job: _Job, level: int, calls: Sequence[Callable[[], Any]]
    ) -> "list[Future[Any]]":
        tasks = [_Turn(job.rank, level, next(self._numbers), job, call) for call in calls]
        with self._changed:
            if job.abandoned:
                raise CancelledError
            for task in tasks:
                heapq.heappush(self._ready, task)
            self._changed.notify(len(tasks))
        return [task.future for task in tasks]

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._ready or self._closed)
                if self._closed:
                    return
                task = heapq.heappop(self._ready)
            self._execute(task)

    def _execute(self, task: _Turn) -> None:
        if not task.future.set_running_or_notify_cancel():
            return
        task.job.started = True
        try:
            with stepping_by(partial(self._steps, task.job, task.level - 1)):
                task.future.set_result(task.call())
        except Exception as error:
            task.future.set_exception(error)

    def _steps(
        self, job: _Job, level: int, step: Callable[[Any], T], items: Sequence[Any]
    ) -> list[T]:
        """Offer the steps to every thread, and work until none is left to take."""
        if len(items) == 1:  # Handing it to another thread would only cost time.
            self._help(job, level)
            return [step(items[0])]
        futures = self._submit(job, level, [partial(step, item) for item in items])
        self._help(job, level)
        return [future.result() for future in futures]

    def _help(self, job: _Job, level: int) -> None:
        """Do a job's steps, and whatever goes before them, on the thread that waits for them."""
        while True:
            with self._changed:
                if job.abandoned:
                    raise CancelledError
                task = self._ready[0] if self._ready else None
                if task is None or (task.rank, task.level) > (job.rank, level):
                    return
                heapq.heappop(self._ready)
            job.gave_way |= task.job is not job
            self._execute(task)


def _busy() -> Refusal:
    return Refusal(429, "The server's queue is full. Try again in a second.")
