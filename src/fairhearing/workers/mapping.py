"""Running tasks side by side while their results come back in order."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Event

from fairhearing.errors import InputError, option, require_counts, require_extra
from fairhearing.workers.ordering import Outcome, Task, in_order


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_tasks(
    function: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    *,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    stop: Event | None = None,
) -> Iterator[Outcome]:
    """Yield `function(task)` for each task, in order, taking only a few tasks ahead.

    By default the tasks run on `threads` threads, one for each core. With `scheduler` they run on
    that Dask cluster, and with `workers` on that many local processes, one task in each at a time.
    A cluster must be able to serialise the function and the tasks, and may run a task twice.
    Threads cannot be killed, so `stop` is set when the map ends, for long tasks to look at.
    """
    require_counts(threads=threads, workers=workers)
    if scheduler is not None and workers is not None:
        raise InputError(
            f"Give {option('scheduler')} to join a cluster or {option('workers')} to start one, "
            "not both."
        )
    if scheduler is None and workers is None:
        return _on_threads(function, tasks, threads or cores(), stop or Event())
    require_extra("cluster", "Running on a Dask cluster")
    from fairhearing.workers.cluster import on_cluster

    return on_cluster(function, tasks, scheduler, workers)


def _on_threads(
    function: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int, stop: Event
) -> Iterator[Outcome]:
    if threads == 1:
        yield from map(function, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order(
            lambda task: pool.submit(function, task), _result, tasks, lambda: threads
        )
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _result(future: Future[Outcome]) -> Outcome:
    # Ctrl-C cannot break a wait that has no timeout, on Windows or once Polars is imported.
    while not future.done():
        wait([future], timeout=1)
    return future.result()
