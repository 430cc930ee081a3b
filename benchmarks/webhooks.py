"""Does each flag arrive once? 1,000 webhooks, a tenth repeated, through an outage and a kill -9.

python benchmarks/webhooks.py

The forums are the tests' stand-ins on loopback. They send each webhook again until it is answered,
as real ones do, and record every flag, even one that they already have. The server is killed at
the worst moment: when a forum has stored a flag and not yet answered. Needs POSIX.
"""

import os
import random
import re
import runpy
import subprocess
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import median

import httpx
from measuring import PROGRAM

MOCKS = runpy.run_path(str(Path(__file__).parents[1] / "tests/web/moderation/mock_forums.py"))
POSTS, REPEATS, OUTAGE, KILLED_AT_FLAG = 900, 100, range(200, 500), 100


class Server:
    """Starts again whenever it has died, as it would under systemd."""

    def __init__(self, settings):
        self._command = [*PROGRAM, "serve", "--port", "0", "--settings", settings]
        self.process, self.starts = None, 0

    def address(self):
        if self.process is None or self.process.poll() is not None:
            environment = os.environ | MOCKS["ENVIRONMENT"]
            self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, env=environment)
            self._address = re.search(r"http://\S+", self.process.stdout.readline().decode())[0]
            self.starts += 1
        return self._address

    def answered(self, call):
        while True:
            try:
                return call(self.address()).raise_for_status()
            except httpx.TransportError:
                time.sleep(0.1)


def is_rude(post):
    return post % 3 == 0


def text_of(post):
    return f"On point {post}: " + ("you are a stupid idiot." if is_rude(post) else "well said.")


def trial(forum, folder):
    settings = Path(folder, "fairhearing.toml")
    settings.write_text(f'format = 1\n[{forum.name}]\nurl = "{forum.url}"\n')
    server, killed, times = Server(settings), threading.Event(), []

    def kill_once():
        if len(forum.flags) != KILLED_AT_FLAG or killed.is_set():
            return False
        killed.set()
        server.process.kill()
        return True

    forum.after_flag = kill_once
    shuffler = random.Random(0)
    posts = [*range(POSTS), *shuffler.sample(range(POSTS), REPEATS)]
    shuffler.shuffle(posts)
    try:
        for place, post in enumerate(posts):
            forum.down = place in OUTAGE
            reply = server.answered(lambda at, post=post: forum.announce(at, post, text_of(post)))
            times.append(reply.elapsed.total_seconds() * 1000)
            time.sleep(0.01)
        empty = f'fairhearing_outbox_length{{forum="{forum.name}"}} 0.0'
        while empty not in server.answered(lambda at: httpx.get(f"{at}/metrics")).text:
            time.sleep(0.5)
    finally:
        server.process.terminate()
        server.process.wait()
    arrived, due = Counter(post for post, *_ in forum.flags), set(filter(is_rude, posts))
    print(
        f"{forum.name}: {len(posts):,} webhooks, answered in a median of {median(times):.0f} ms; "
        f"{server.starts - 1} kill; of {len(due)} flags, {len(due - set(arrived))} lost, "
        f"{arrived.total() - len(arrived)} doubled; {len(set(arrived) - due)} other posts flagged"
    )


if __name__ == "__main__":
    for name in ("MockDiscourse", "MockMastodon"):
        with MOCKS[name]() as forum, tempfile.TemporaryDirectory() as folder:
            trial(forum, folder)
