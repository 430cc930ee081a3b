"""From a forum's webhook to its review queue, through the outbox: receive, score, deliver."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import asdict
from functools import partial

import httpx
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairhearing.web.moderation.desk import Desk, Submission
from fairhearing.web.moderation.forums.notes import FlagNote, full_note, plain_note, unscored_note
from fairhearing.web.moderation.forums.outbox import ItemKind, Outbox, Waiting
from fairhearing.web.moderation.forums.shared import path_of, refused, report_unscored, rule_on
from fairhearing.web.moderation.forums.webhook import UNAVAILABLE, Flag, Post, WebhookForum
from fairhearing.web.moderation.queue import work_of
from fairhearing.web.moderation.refusal import Refusal

_LONGEST_PAUSE, _LONGEST_POSTPONEMENT = 30, 600
_SECONDS_TO_STOP = 5
# Nobody waits for a webhook's score, so it may take far longer than a caller's.
_SECONDS_FOR_A_JOB = 300
# A moderator that fails gets an hour to recover. A forum gets a week to accept a flag that it
# refuses, and all the time that it needs if it is down or refuses the key.
_SECONDS_TO_SCORE, _SECONDS_TO_ACCEPT = 3_600, 7 * 86_400
# From a forum that has just accepted the key, these are about the post: it is gone, say.
_ABOUT_THE_POST = (404, 410)

logger = logging.getLogger(__name__)


class Courier:
    """Serves one forum. Whatever stops it, each post is still scored and each flag sent."""

    def __init__(self, desk: Desk, forum: WebhookForum, outbox: Outbox) -> None:
        self._desk, self._forum, self._outbox = desk, forum, outbox
        self._client = None if desk.settings.dry_run else forum.client()
        self._added = {"post": asyncio.Event(), "flag": asyncio.Event()}
        self._stopping = asyncio.Event()
        self._failures = 0
        self.route = Route(path_of(forum.name), self._receive, methods=["POST"])
        desk.metrics.outbox.labels(forum.name).set_function(lambda: outbox.length(forum.name))

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Work through the outbox. At the end, a flag that is on its way may still arrive."""
        loops = [asyncio.create_task(self._work("post", self._score))]
        if self._client:
            loops.append(asyncio.create_task(self._work("flag", self._deliver)))
        try:
            yield
        finally:
            for event in (self._stopping, *self._added.values()):
                event.set()
            _, unfinished = await asyncio.wait(loops, timeout=_SECONDS_TO_STOP)
            for loop in unfinished:
                loop.cancel()
            if self._client:
                await self._client.aclose()

    async def _receive(self, request: Request) -> Response:
        try:
            body = await self._forum.signature.signed_body(request)
            post = await asyncio.to_thread(self._forum.read, request.headers, body)
        except Refusal as refusal:
            return refused(self._desk, self._forum.name, refusal)
        if post and post.text.strip() and (self._forum.settings.private or not post.private):
            await self._add("post", (post.id, post.text, self._desk.settings.dry_run), post)
        return Response()

    async def _add(self, kind: ItemKind, same: object, item: Post | Flag) -> None:
        if await asyncio.to_thread(self._outbox.add, self._forum.name, kind, same, asdict(item)):
            self._added[kind].set()

    async def _work(self, kind: ItemKind, handle: Callable[[Waiting], Awaitable[bool]]) -> None:
        """Hand each item to `handle`, which says whether it is finished."""
        while not self._stopping.is_set():
            try:
                self._added[kind].clear()
                item = await asyncio.to_thread(self._outbox.take, self._forum.name, kind)
                if item is None:
                    await _wait(self._added[kind], 1)
                    continue
                finished = False
                try:
                    finished = await handle(item)
                finally:
                    if finished:
                        await asyncio.to_thread(self._outbox.finish, item)
                    else:
                        seconds = _doubling(item.tries, _LONGEST_POSTPONEMENT)
                        await asyncio.to_thread(self._outbox.postpone, item, seconds)
            except Exception as error:  # A full disk, say, must not end the deliveries for good.
                cause = getattr(error, "sqlite_errorname", type(error).__name__)
                logger.warning("The outbox of %s failed with %s.", self._title, cause)
                await _wait(self._stopping, 1)

    async def _score(self, item: Waiting) -> bool:
        desk, post = self._desk, Post(**item.content)
        comment = Submission(
            self._forum.name, post.text, declared=post.language, id=post.id, store=not post.private
        )
        try:
            note = await self._note_on(comment)
        except Refusal as refusal:
            if refusal.status != 400 and time.time() < item.added + _SECONDS_TO_SCORE:
                if not item.tries:
                    logger.warning("Post %s from %s must wait. %s", post.id, self._title, refusal)
                return False
            report_unscored(desk, comment, refusal)
            note = unscored_note(refusal) if self._forum.settings.flag_unscored else None
        if note and desk.settings.dry_run:
            logger.info("Dry run: post %s from %s would be flagged.", post.id, self._title)
        elif note:
            # An edit that keeps the sentence adds no flag, nor does scoring again after a crash.
            await self._add(
                "flag", (post.id, note.quote or post.text), Flag(post.id, post.within, *note)
            )
        return True

    async def _note_on(self, comment: Submission) -> FlagNote | None:
        desk = self._desk
        work = work_of([comment.text])
        scoring = partial(rule_on, desk, self._forum.settings, comment)
        ruling = await desk.queue.run(scoring, work, timeout=_SECONDS_FOR_A_JOB)
        if ruling.flagged:
            # Failing to find the sentence must not cost the post its flag.
            with contextlib.suppress(Refusal):
                noting = partial(full_note, desk.lineup, comment, ruling)
                return await desk.queue.run(noting, work, timeout=_SECONDS_FOR_A_JOB)
        return plain_note(ruling)

    async def _deliver(self, item: Waiting) -> bool:
        flag = Flag(**item.content)
        assert self._client
        try:
            # An earlier try may have arrived, with its answer lost to a crash or a timeout.
            held = await self._held(self._client, flag) if item.tries else None
            reply = None if held else await self._forum.send(self._client, flag)
        except httpx.HTTPError as error:
            return await self._pause(f"cannot be reached ({type(error).__name__})")
        if reply is None or self._forum.took(reply):
            self._failures = 0
            return self._count("delivered", finished=True)
        status = reply.status_code
        if status in UNAVAILABLE or status == 401 or reply.is_redirect:
            return await self._pause(f"answers {status}")
        gone = held is False and status in _ABOUT_THE_POST
        may_be_the_key = held is None and status == 403
        if gone or (time.time() > item.added + _SECONDS_TO_ACCEPT and not may_be_the_key):
            logger.warning("%s answers %d for post %s: no flag.", self._title, status, flag.post)
            return self._count("given_up", finished=True)
        if not item.tries:
            logger.warning("%s answers %d for post %s, so far.", self._title, status, flag.post)
        return self._count("postponed", finished=False)

    async def _held(self, client: httpx.AsyncClient, flag: Flag) -> bool | None:
        """None where the forum will not tell. The flag then goes again: better twice than never."""
        try:
            return await self._forum.holds(client, flag)
        except httpx.HTTPStatusError as error:
            if error.response.status_code in UNAVAILABLE:
                raise
        except (ValueError, LookupError, TypeError, AttributeError):  # It is not the API's JSON.
            pass
        return None

    async def _pause(self, cause: str) -> bool:
        """Leave the whole forum in peace for a while."""
        if not self._failures:
            logger.warning("%s %s. Its flags wait in the outbox.", self._title, cause)
        await _wait(self._stopping, _doubling(self._failures, _LONGEST_PAUSE))
        self._failures += 1
        return self._count("postponed", finished=False)

    def _count(self, outcome: str, *, finished: bool) -> bool:
        self._desk.metrics.deliveries.labels(self._forum.name, outcome).inc()
        return finished

    @property
    def _title(self) -> str:
        return self._forum.name.title()


def _doubling(times: int, longest: float) -> float:
    return min(0.5 * 2.0 ** min(times, 20), longest)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
