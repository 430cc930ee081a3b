"""Scripted raters all at once against `study serve`, which is killed when half the work is in.

The raters use the forms that a browser would, with no pause for thought, and click one button in
ten twice. Each remembers what the server acknowledged. That is compared with the files as the kill
left them, and with the final export. Exits 1 if an answer is lost or doubled, or a quota missed.

    python benchmarks/study.py [--raters 200] [--batch 20]
"""

import argparse
import asyncio
import html
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import httpx

import fairhearing

GROUPS = ["North", "South", "East", "West"]
OPTIONS = ["Not at all", "Slightly", "Very"]
QUOTA = 5
PATIENCE_SECONDS = 120
DESIGN = """
format = 1
title = "Load test"
warning = "None."
consent = "None."
instructions = "None."
quota = {quota}
batch_size = {batch}
groups = {{ by = "region", names = {{ {names} }} }}
rater_questions = [{{ name = "region", prompt = "Where?", options = {groups} }}]

[[questions]]
name = "offensive"
prompt = "For you?"
vicarious_prompt = "For the {{group}}?"
options = {options}
"""


@dataclass
class Ledger:
    """What the raters saw happen."""

    halfway_at: int
    acknowledged: dict = field(default_factory=dict)  # (participant, text) -> answers
    asked_again: int = 0
    double_clicks: int = 0
    retries: int = 0
    waits: list = field(default_factory=list)
    halfway: asyncio.Event = field(default_factory=asyncio.Event)


class Server:
    """`fairhearing study serve`, which comes back on the same port."""

    def __init__(self, folder):
        self.folder, self.port = folder, "0"

    def start(self):
        command = ["-m", "fairhearing", "study", "serve", self.folder, "--port", self.port]
        self.process = subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE)
        self.address = self.process.stdout.readline().decode().split()[-1]
        self.port = self.address.rpartition(":")[2]

    def kill(self):
        self.process.kill()
        self.process.communicate()


async def send(client, ledger, path, form=None):
    """One request, repeated while the server is down, as a person would reload."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        started = time.monotonic()
        try:
            reply = await client.request("GET" if form is None else "POST", path, data=form)
        except httpx.TransportError:
            if started > deadline:
                raise
            ledger.retries += 1
            await asyncio.sleep(1)
            continue
        if reply.is_error:
            reply.raise_for_status()
        ledger.waits.append(time.monotonic() - started)
        return reply


async def rate(address, number, ledger):
    """One rater, from the link to the completion code."""
    chance, participant = random.Random(number), f"{number:024x}"
    # The server speaks plain HTTP; loading certificates for each rater would take seconds.
    async with httpx.AsyncClient(
        base_url=address, timeout=PATIENCE_SECONDS, verify=False, trust_env=False
    ) as client:

        async def click(path, form):
            clicks = 2 if chance.random() < 0.1 else 1
            ledger.double_clicks += clicks - 1
            replies = await asyncio.gather(
                *(send(client, ledger, path, form) for _ in range(clicks))
            )
            return replies[-1].headers["location"]

        await send(client, ledger, f"/?PROLIFIC_PID={participant}")
        await click("/consent", {"consent": "yes", "PROLIFIC_PID": participant})
        instructions = await click("/about-you", {"region": GROUPS[number % len(GROUPS)]})
        path = re.search(r'href="(.*?)">Start', (await send(client, ledger, instructions)).text)[1]
        while path.startswith("/task/"):
            page = (await send(client, ledger, path)).text
            text = html.unescape(re.search(r"<blockquote.*?>(.*?)</blockquote>", page)[1])
            questions = sorted(set(re.findall(r'type="radio" name="(.*?)"', page)))
            answers = {question: chance.choice(OPTIONS) for question in questions}
            ledger.asked_again += (participant, text) in ledger.acknowledged
            path = await click(path, answers)
            ledger.acknowledged[participant, text] = answers
            if len(ledger.acknowledged) >= ledger.halfway_at:
                ledger.halfway.set()
        await send(client, ledger, await click("/finish", {}))


async def kill_halfway(server, ledger, wreck):
    """Kill the server, copy the files as they lie, and restart. Returns what was acknowledged."""
    await ledger.halfway.wait()
    server.kill()
    shutil.copytree(server.folder, wreck)
    await asyncio.sleep(0.5)  # Replies already on their way are acknowledgements too.
    acknowledged = dict(ledger.acknowledged)
    await asyncio.to_thread(server.start)
    return acknowledged


def stored(folder):
    """The export's rows, each with its participant."""
    export = fairhearing.export_study(folder, participant_ids=True)
    return export.ratings.join(export.raters.select("rater", "participant"), on="rater").to_dicts()


def lost(acknowledged, rows):
    """How many acknowledged ratings are absent or altered."""
    kept = {(row["participant"], row["text"]): row for row in rows}
    return sum(not said.items() <= kept.get(key, {}).items() for key, said in acknowledged.items())


async def measure(scratch, raters, batch):
    folder = scratch / "study"
    items = raters // len(GROUPS) * batch // QUOTA
    fairhearing.init_study([f"Invented comment {number}" for number in range(items)], out=folder)
    names = ", ".join(f'{group} = "{group}"' for group in GROUPS)
    design = DESIGN.format(quota=QUOTA, batch=batch, names=names, groups=GROUPS, options=OPTIONS)
    (folder / "study.toml").write_text(design, encoding="utf-8")

    ledger, server = Ledger(halfway_at=raters * batch // 2), Server(folder)
    server.start()
    started = time.monotonic()
    try:
        before_kill, *_ = await asyncio.gather(
            kill_halfway(server, ledger, scratch / "wreck"),
            *(rate(server.address, number, ledger) for number in range(raters)),
        )
    finally:
        server.kill()
    seconds = time.monotonic() - started

    rows = stored(folder)
    per_item = Counter((row["text"], row["region"]) for row in rows)
    waits = statistics.quantiles(ledger.waits, n=100)
    return {
        "raters_finished": fairhearing.study_status(folder).raters["finished"],
        "acknowledged": len(ledger.acknowledged),
        "acknowledged_before_kill": len(before_kill),
        "double_clicks": ledger.double_clicks,
        "retries": ledger.retries,
        "faults": {
            "lost_at_kill": lost(before_kill, stored(scratch / "wreck")),
            "asked_again": ledger.asked_again,
            "lost": lost(ledger.acknowledged, rows),
            "doubled": len(rows) - len({(row["participant"], row["text"]) for row in rows}),
            "off_quota": items * len(GROUPS) - list(per_item.values()).count(QUOTA),
        },
        "seconds": round(seconds, 1),
        "requests_a_second": round(len(ledger.waits) / seconds),
        "median_wait_ms": round(1000 * waits[49]),
        "p99_wait_ms": round(1000 * waits[98]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--raters", type=int, default=200)
    parser.add_argument("--batch", type=int, default=20)
    options = parser.parse_args()
    step = len(GROUPS) * QUOTA
    if options.raters < step or options.raters % step:
        parser.error(f"--raters must be a multiple of {step}, so that the quotas come out even")
    with tempfile.TemporaryDirectory() as scratch:
        figures = asyncio.run(measure(Path(scratch), options.raters, options.batch))
    print(json.dumps(figures, indent=2))
    sys.exit(any(figures["faults"].values()))


if __name__ == "__main__":
    main()
