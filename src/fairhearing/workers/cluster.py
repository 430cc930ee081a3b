"""Running tasks on Dask's worker processes."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack
from functools import partial
from typing import Any
from uuid import uuid4

import dask
from distributed import Client, KilledWorker, LocalCluster

from fairhearing.errors import InputError, RemoteError, option
from fairhearing.workers.ordering import Outcome, Task, in_order

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 5
_SETTINGS = {
    # A task's data is a shard of comments, which is large by design.
    "distributed.admin.large-graph-warning-threshold": "1GB",
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask has glibc return memory at once, and faulting it in again slows a model by half.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
}


def on_cluster(
    function: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    scheduler: str | None,
    workers: int | None,
) -> Iterator[Outcome]:
    """Map over the cluster at `scheduler`, or over a new one of `workers` local processes."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        client = stack.enter_context(_connect(scheduler or stack.enter_context(_local(workers))))

        def start(task: Task) -> Any:
            # Bound in a partial, a task is opaque: Dask would search a list or a tuple for keys.
            return client.submit(partial(function, task), key=f"fairhearing-{uuid4().hex}")

        def slots() -> int:
            return max(1, int(sum(client.nthreads().values())))

        try:
            yield from in_order(start, partial(_result, client), tasks, slots)
        except KilledWorker:
            raise RemoteError(
                "One task brought down several Dask workers in turn, most likely for lack of "
                "memory. Give each worker more memory, then run the same command again."
            ) from None
        except (CancelledError, OSError) as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise RemoteError(
                "The connection to the Dask scheduler was lost. Start it again, then run the same "
                "command again."
            ) from None


def _local(workers: int | None) -> Any:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _connect(cluster: Any) -> Any:
    try:
        return Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, OverflowError):
        raise InputError(
            f"No Dask scheduler answers at {cluster!r}. Give the address that `dask scheduler` "
            f"prints, such as tcp://127.0.0.1:8786, or use {option('workers')} to start one."
        ) from None


def _result(client: Any, future: Any) -> Any:
    is_waiting = False
    while not future.done():
        try:
            future.exception(timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            if not is_waiting and not client.nthreads():
                is_waiting = True
                logger.warning("The cluster has no workers. Waiting for a `dask worker` to join.")
    return future.result()
