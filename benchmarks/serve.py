"""The server's speed beside a plain one, alone, among heavy callers, and under overload.

python benchmarks/serve.py [--seconds 30] [latency] [throughput] [crowd] [overload]

It starts its own servers on loopback, and the load generator shares their cores. `latency` needs
the torch extra for the peer.

- latency: one-sentence comments, one at a time, to this server and the peer in turns.
- throughput: 32 clients, against the library's own rate.
- crowd: one-sentence comments arrive at random, at half of the server's capacity for them. Four
  callers meanwhile send the longest texts, lists and explanations allowed, and Coral sends a
  comment of 20,000 characters every two seconds.
- overload: ten times the capacity, with comments joined four at a time. Of single ones, two shared
  cores cannot even send and refuse that many.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from measuring import PROGRAM, data_file

from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores
from fairhearing.text.languages import languages_of
from fairhearing.text.sentences import sentence_spans

CLIENTS, COMMENTS = 32, 3_000
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


def post(path, message):
    body = json.dumps(message).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


def analysis(text, path="/v1alpha1/comments:analyze", **fields):
    attributes = {name.upper(): {} for name in ATTRIBUTES}
    return post(path, {"comment": {"text": text}, "requestedAttributes": attributes, **fields})


@contextmanager
def started(*command):
    """A server's port and process."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r":(\d+)", server.stdout.readline())[1]), server
        finally:
            server.terminate()


class Client:
    """Bare HTTP on kept connections, since a real client would take a third of the cores."""

    def __init__(self, port):
        self._port, self._idle = port, []

    async def call(self, request):
        """A request's status and seconds."""
        begun = time.perf_counter()
        connection = self._idle.pop() if self._idle else None
        reader, writer = connection or await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        self._idle.append((reader, writer))
        return int(head[9:12]), time.perf_counter() - begun

    async def drive(self, requests, clients, due):
        """Send request n at the time `due(n)`, until that is None.

        A reply's time counts from when its request was due, however late that was sent.
        """
        replies, numbers, begun = [], count(), time.perf_counter()

        async def client():
            while (moment := due(number := next(numbers))) is not None:
                await asyncio.sleep(begun + moment - time.perf_counter())
                status, _ = await self.call(requests[number % len(requests)])
                replies.append((status, time.perf_counter() - begun - moment))

        await asyncio.gather(*(client() for _ in range(clients)))
        return replies

    async def capacity(self, requests):
        """Scores a second, with `CLIENTS` callers that never pause."""
        begun = time.perf_counter()
        replies = await self.drive(requests, CLIENTS, lambda n: 0 if n < len(requests) else None)
        return statuses(replies)[200] / (time.perf_counter() - begun)


def statuses(replies):
    return Counter(status for status, _ in replies)


def report(name, replies, limit):
    times = np.array([seconds for _, seconds in replies]) * 1000
    in_time = np.mean([status == 200 and seconds <= limit for status, seconds in replies])
    print(
        f"  {name}: {in_time:.1%} of {len(replies):,} within {limit * 1000:.0f} ms; median "
        f"{np.median(times):.0f} ms, 99% {np.quantile(times, 0.99):.0f}, longest {times.max():.0f}"
    )


async def latency(client, texts, server, **_):
    with started(sys.executable, Path(__file__).with_name("serve_peer.py")) as (port, peer):
        processes = [psutil.Process(each.pid) for each in (server, peer)]
        before = np.array([sum(each.cpu_times()[:2]) for each in processes])
        clients, times = {"fairhearing": client, "peer": Client(port)}, {}
        requests = list(map(analysis, one_sentence(texts)[:200]))
        for start in range(0, len(requests), 50):
            for name, each in clients.items():
                await asyncio.sleep(0.5)  # PyTorch's threads spin for a while after a call.
                for request in requests[start : start + 50]:
                    status, seconds = await each.call(request)
                    assert status == 200
                    times.setdefault(name, []).append(seconds * 1000)
        cpu = (np.array([sum(each.cpu_times()[:2]) for each in processes]) - before) / len(requests)
    ours, theirs = (np.median(each) for each in times.values())
    print(f"latency: median {ours:.1f} ms; the peer's {theirs:.1f} ms, {theirs / ours:.1f} times")
    print(f"  CPU for each: {cpu[0] * 1000:.1f} ms; the peer's {cpu[1] * 1000:.1f} ms")


async def throughput(client, texts, **_):
    attribute_scores(texts[:50])
    begun = time.perf_counter()
    attribute_scores(texts)
    library = len(texts) / (time.perf_counter() - begun)
    served = await client.capacity(list(map(analysis, texts)))
    print(f"throughput: {served:.0f} a second, {served / library:.0%} of the library's")


async def crowd(client, texts, seconds, **_):
    short, prose = list(map(analysis, one_sentence(texts))), " ".join(filter(str.isascii, texts))
    rate = await client.capacity(short) / 2
    arrivals = np.random.default_rng(0).exponential(1 / rate, int(rate * seconds)).cumsum()
    lists = [texts[:1_000], [prose[:100_000]] * 19]
    heavy = {
        "Perspective's longest, with spans": [analysis(prose[:20_480], spanAnnotations=True)],
        "OpenAI's longest": [post("/v1/moderations", {"input": prose[:100_000]})],
        "lists of 1,000, and of 19 longest": [post("/v1/moderations", {"input": e}) for e in lists],
        "explanations": [post("/v1/hearing", {"text": prose[:10_000], "explain": True})],
    }
    deadline = time.perf_counter() + seconds

    async def insist(requests):
        replies, turns = [], cycle(requests)
        while time.perf_counter() < deadline:
            replies.append(await client.call(next(turns)))
            if replies[-1][0] != 200:
                await asyncio.sleep(1)  # As Retry-After asks.
        return replies

    def every(period):
        return lambda n: (n + 0.5) * period if (n + 1) * period <= seconds else None

    corals = [
        analysis(prose[at : at + 20_000], "/comments:analyze") for at in range(0, 99_999, 9_999)
    ]
    shorts, long, health, *others = await asyncio.gather(
        client.drive(short, 100, lambda n: arrivals[n] if n < len(arrivals) else None),
        client.drive(corals, 4, every(2)),
        client.drive([HEALTH], 4, every(0.25)),
        *map(insist, heavy.values()),
    )
    print(f"crowd: {rate:.0f} short comments a second, which is half of the capacity")
    report("short comments", shorts, 0.2)
    report("Coral's 20,000 characters", long, 0.8)
    report("/health", health, 1)
    for name, replies in zip(heavy, others, strict=True):
        print(f"  {name}: {dict(statuses(replies))}")
    report("Coral's 20,000 characters, alone", [await client.call(each) for each in corals], 0.8)


async def overload(client, texts, seconds, server):
    requests = [analysis(" ".join(texts[at : at + 4])) for at in range(0, len(texts), 4)]
    rate = 10 * await client.capacity(requests[:250])
    deadline = time.perf_counter() + seconds
    sending = asyncio.create_task(
        client.drive(requests, 600, lambda n: n / rate if time.perf_counter() < deadline else None)
    )
    memory = []
    while not sending.done():
        await asyncio.wait([sending], timeout=seconds / 6)
        memory.append(f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}")
    replies = sending.result()
    print(f"overload: aiming at {rate:.0f} a second, sent {len(replies) / seconds:.0f}")
    print(f"  {dict(statuses(replies))}; memory along the way: {', '.join(memory)} MB")


def one_sentence(texts):
    return [text for text in texts if len(sentence_spans(text)) == 1]


def main():
    parts = {part.__name__: part for part in (latency, throughput, crowd, overload)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    comments = pl.read_csv(data_file("comments/youtube_debate_2024.csv.gz"))["text"].drop_nulls()
    drawn = comments.sample(COMMENTS, seed=0).to_list()
    texts = [text for text, found in zip(drawn, languages_of(drawn), strict=True) if found == "en"]
    with started(*PROGRAM, "serve", "--port", "0") as (port, server):
        for name in arguments.parts or parts:
            asyncio.run(parts[name](Client(port), texts, seconds=arguments.seconds, server=server))


if __name__ == "__main__":
    main()
