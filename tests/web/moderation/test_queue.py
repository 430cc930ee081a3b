"""Who gets the cores. The jobs wait for events, so that no test depends on the machine's speed."""

import asyncio
import json
import socket
from contextlib import closing
from threading import Barrier, Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.web.moderation.queue import Queue
from fairhearing.web.moderation.refusal import Refusal
from fairhearing.workers.steps import in_steps

LONG, SHORT = 100_000, 100


class Stalled:
    """A job of 100 steps, the first of which waits to be released."""

    def __init__(self):
        self.begun, self.released, self.done = Event(), Event(), []

    def __call__(self):
        return in_steps(self._step, range(100))

    def _step(self, number):
        self.begun.set()
        self.released.wait()
        self.done.append(number)
        return number

    async def started(self, queue, work=LONG, **options):
        task = await queued(queue.run(self, work, **options))
        await asyncio.to_thread(self.begun.wait)
        return task


async def queued(job):
    task = asyncio.create_task(job)
    await asyncio.sleep(0)
    return task


async def status_of(job):
    with pytest.raises(Refusal) as raised:
        await job
    return raised.value.status


def run(scenario, threads=1, room=10, pace=0.0):
    with closing(Queue(threads, room, 600, pace)) as queue:
        asyncio.run(scenario(queue))


def test_a_short_job_and_then_a_hurried_one_overtake_a_long_one():
    async def scenario(queue):
        long = Stalled()
        jobs = [
            await long.started(queue),
            await queued(queue.run(lambda: long.done.append("later"), LONG)),
            await queued(queue.run(lambda: long.done.append("part"), SHORT, part_of=LONG * 10)),
            await queued(queue.run(lambda: long.done.append("hurried"), LONG, due_in=0.8)),
            await queued(queue.run(lambda: long.done.append("short"), SHORT)),
        ]
        long.released.set()

        assert (await asyncio.gather(*jobs))[0] == list(range(100))
        assert long.done == [0, "short", "hurried", *range(1, 100), "later", "part"]

    run(scenario)


def test_one_job_uses_every_idle_thread():
    async def scenario(queue):
        together = Barrier(3, timeout=60)
        places = await queue.run(lambda: in_steps(lambda _: together.wait(), "abc"), LONG)
        assert sorted(places) == [0, 1, 2]

    run(scenario, threads=3)


def test_work_that_nobody_waits_for_stops():
    async def scenario(queue):
        long = Stalled()
        task = await long.started(queue)
        task.cancel()
        await asyncio.wait([task])
        long.released.set()
        await queue.run(list, LONG * 10)

        assert long.done == [0]

    run(scenario)


def test_what_cannot_finish_in_time_is_refused_at_once():
    async def scenario(queue):
        long = Stalled()
        first = await long.started(queue, 500)

        assert await status_of(queue.run(list, 601)) == 400
        assert await status_of(queue.run(list, 500)) == 429
        short = await queued(queue.run(list, 10))
        long.released.set()
        assert (await asyncio.gather(first, short))[1] == []

    run(scenario, pace=1.0)


def test_overload_is_a_429_and_a_hang_a_504():
    async def scenario(queue):
        hung = Stalled()
        await queue.run(list, SHORT)
        first = await hung.started(queue, SHORT, timeout=1, due_in=0.001)
        waiting = await queued(queue.run(list, SHORT, timeout=0.1, due_in=1))

        assert await status_of(queue.run(list, SHORT)) == 429
        assert [await status_of(job) for job in (waiting, first)] == [429, 504]
        hung.released.set()

    run(scenario, room=1)


@given(st.lists(st.lists(st.lists(st.integers(), max_size=4), max_size=4), max_size=10))
def test_steps_within_steps_give_what_loops_would(jobs):
    def negated(rows):
        return lambda: in_steps(lambda row: in_steps(int.__neg__, row), rows)

    async def scenario(queue):
        done = await asyncio.gather(*(queue.run(negated(job), 10 ** len(job)) for job in jobs))
        assert done == [negated(job)() for job in jobs]

    run(scenario, threads=3)


def test_a_server_notices_that_its_caller_has_left(server, metric, eventually):
    body = json.dumps({"input": ["A remark on the new bus lane. " * 2_000]}).encode()
    head = (
        f"POST /v1/moderations HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    )

    def left():
        return metric(server, "refusals_total", reason="caller_left")

    before = left()  # Other tests share this server, and a page that closes leaves too.
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2]))) as connection:
        connection.sendall(head.encode() + body)
        eventually(lambda: metric(server, "queue_length"))

    assert eventually(lambda: left() - before) == 1
    eventually(lambda: metric(server, "queue_length") == 0)
