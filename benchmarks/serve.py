"""The server's throughput against the library's own, and its behaviour under ten times its load.

python benchmarks/serve.py [--overload-seconds 60]

It starts its own server on loopback. The load generator shares the cores, so the library's rate is
scaled down by the share of them that the generator used.

The overload joins comments four at a time. Of single ones, two shared cores cannot even send and
refuse ten times what they can score.
"""

import argparse
import asyncio
import json
import subprocess
import time
from collections import Counter
from itertools import count

import polars as pl
import psutil
from measuring import PROGRAM, data_file

from fairhearing.models.toxicity import ATTRIBUTES, attribute_scores
from fairhearing.workers import cores

CLIENTS, COMMENTS = 32, 5_000


def request(text):
    attributes = {name.upper(): {} for name in ATTRIBUTES}
    body = json.dumps(
        {"comment": {"text": text}, "languages": ["en"], "requestedAttributes": attributes}
    )
    head = "POST /v1alpha1/comments:analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length"
    return f"{head}: {len(body)}\r\n\r\n{body}".encode()


async def drive(port, requests, clients, due):
    """Send request n at the time `due(n)`, until that is None; count the replies by status."""
    statuses, numbers, started = Counter(), count(), time.perf_counter()

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (moment := due(number := next(numbers))) is not None:
            if (early := started + moment - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            writer.write(requests[number % len(requests)])
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
            statuses[int(head[9:12])] += 1
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return statuses, time.perf_counter() - started


def throughput(port, texts, requests):
    attribute_scores(texts[:50])
    started = time.perf_counter()
    attribute_scores(texts)
    library = len(texts) / (time.perf_counter() - started)
    spent = time.process_time()
    statuses, seconds = asyncio.run(
        drive(port, requests, CLIENTS, lambda n: 0 if n < len(texts) else None)
    )
    generator = (time.process_time() - spent) / seconds / cores()
    served = statuses[200] / seconds
    print(
        f"library {library:.0f} a second; server {served:.0f} with {CLIENTS} clients; "
        f"the generator took {generator:.0%} of the cores: "
        f"{served / library / (1 - generator):.0%} of the library"
    )


def capacity(port, requests):
    statuses, seconds = asyncio.run(
        drive(port, requests, CLIENTS, lambda n: 0 if n < COMMENTS // 20 else None)
    )
    return statuses[200] / seconds


async def overload(port, requests, rate, seconds, server):
    deadline = time.perf_counter() + seconds
    sending = asyncio.create_task(
        drive(port, requests, 600, lambda n: n / rate if time.perf_counter() < deadline else None)
    )
    memory = []
    while not sending.done():
        await asyncio.wait([sending], timeout=seconds / 6)
        memory.append(f"{server.memory_info().rss / 1e6:.0f}")
    statuses, _ = sending.result()
    sent = statuses.total() / seconds
    print(f"aiming at {rate:.0f} a second, sent {sent:.0f}: {dict(statuses)}")
    print(f"the server's memory along the way: {', '.join(memory)} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--overload-seconds", type=float, default=60)
    seconds = parser.parse_args().overload_seconds
    comments = pl.read_csv(data_file("comments/youtube_debate_2024.csv.gz"))["text"].drop_nulls()
    texts = comments.sample(COMMENTS, seed=0).to_list()
    requests = list(map(request, texts))
    long_requests = [request(" ".join(texts[at : at + 4])) for at in range(0, COMMENTS, 4)]
    with subprocess.Popen([*PROGRAM, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            port = int(server.stdout.readline().split()[2].rpartition(b":")[2])
            throughput(port, texts, requests)
            rate = 10 * capacity(port, long_requests)
            asyncio.run(overload(port, long_requests, rate, seconds, psutil.Process(server.pid)))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
