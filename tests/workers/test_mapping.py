import os
import socket
import threading
import time

import psutil
import pytest

from fairhearing.errors import InputError, RemoteError
from fairhearing.workers import cluster, map_tasks


@pytest.mark.parametrize("threads", [1, 3, None])
def test_results_keep_the_order_of_the_tasks(threads):
    def slower_first(number):
        time.sleep((10 - number) / 2000)
        return number**2

    assert list(map_tasks(slower_first, range(10), threads=threads)) == [n**2 for n in range(10)]


def test_threads_run_side_by_side():
    meeting = threading.Barrier(3, timeout=20)
    assert sorted(map_tasks(lambda _: meeting.wait(), range(3), threads=3)) == [0, 1, 2]


def test_only_a_few_tasks_are_taken_ahead():
    tasks = iter(range(1000))
    assert next(map_tasks(str, tasks, threads=2)) == "0"
    assert next(tasks) <= 4


def test_running_tasks_are_told_to_stop():
    stop, started, told = threading.Event(), threading.Event(), []

    def work(is_long):
        if is_long:
            started.set()
            told.append(stop.wait(20))

    results = map_tasks(work, [False, True], threads=2, stop=stop)
    next(results)
    started.wait(20)
    results.close()
    assert told == [True]


def test_results_before_a_failure_are_delivered():
    results = map_tasks(lambda number: 6 // number, [3, 2, 0, 1], threads=2)
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


@pytest.mark.parametrize(
    "options", [{"threads": 0}, {"workers": -1}, {"workers": 1, "scheduler": "tcp://127.0.0.1:1"}]
)
def test_impossible_options_are_refused_at_once(options):
    with pytest.raises(InputError, match=r"threads|workers"):
        map_tasks(str, [], **options)


def test_a_killed_worker_loses_no_result():
    def work(task):
        time.sleep(0.05)
        return task, os.getpid()

    tasks = [(str, number) for number in range(24)]  # what Dask would take for calls
    results = map_tasks(work, tasks, workers=2)
    first = next(results)
    psutil.Process(first[1]).kill()
    done = [first, *results]
    assert [task for task, _ in done] == tasks
    processes = {process for _, process in done}
    assert len(processes) > 1
    assert os.getpid() not in processes
    assert not any(map(psutil.pid_exists, processes))


def test_a_named_cluster_passes_on_errors_and_its_loss_is_explained():
    def refuse(_):
        raise InputError("no such column")

    with cluster._local(1) as running:
        address = running.scheduler_address
        assert list(map_tasks(abs, [-1, -2], scheduler=address)) == [1, 2]
        with pytest.raises(InputError, match="no such column"):
            list(map_tasks(refuse, [1], scheduler=address))
        results = map_tasks(time.sleep, [0.01] * 50, scheduler=address)
        next(results)
    with pytest.raises(RemoteError, match="connection to the Dask scheduler was lost"):
        list(results)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "odd://127.0.0.1", "127.0.0.1:x"])
def test_a_wrong_scheduler_address_gives_one_message(address, monkeypatch, capfd):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            list(map_tasks(abs, [1], scheduler=address.format(port=reserved.getsockname()[1])))
    assert capfd.readouterr().err == ""


def test_local_workers_keep_their_memory_between_calls(monkeypatch):
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)
    assert list(map_tasks(os.getenv, ["MALLOC_TRIM_THRESHOLD_"], workers=1)) == [None]
