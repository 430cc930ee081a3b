"""`check`: call a running server and its forums as they would call each other, and say what fails.

It sends harmless comments and pings, which are not logged, and it flags nothing.
"""

import asyncio
import json
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from typing import Any

import httpx
from prometheus_client.parser import text_string_to_metric_families

from fairhearing.errors import InputError, option
from fairhearing.moderators.settings import CoralSettings, ServerSettings, read_settings
from fairhearing.report.document import Bullets, Document, Section
from fairhearing.report.wording import count
from fairhearing.results import Result
from fairhearing.web.moderation import keys
from fairhearing.web.moderation.forums import coral
from fairhearing.web.moderation.forums.connections import WEBHOOK_FORUMS
from fairhearing.web.moderation.forums.shared import Signer, path_of, variable
from fairhearing.web.moderation.forums.webhook import WebhookForum
from fairhearing.web.moderation.protocols.google import CORAL

_SENTENCE = "Thank you for the article, which I read with great interest this morning. "
# Few comments are longer than this, so a server that is too slow for it fails real ones.
_LONG_COMMENT = (_SENTENCE * 50)[:3_000]
_SECONDS_FOR_A_CALL = 20
_LONGEST_OUTBOX, _SHARE_REFUSED = 20, 0.2
_TOO_SLOW = "for lack of time. Add cores, raise the timeout, or serve a faster moderator."
_CAUSES = {
    "signature": "for a wrong signature. The forum's secret must be the server's {secret}.",
    "key": "for a wrong key. Give the forum one of the server's keys.",
    "language": "for their language. Also serve toxicity,model=multilingual, if that reads it.",
    "unknown_attribute": "for an unknown attribute. Have the forum ask for TOXICITY.",
    "moderator_failed": "since the moderator failed. The server's warnings say how.",
    **dict.fromkeys(("timeout", "busy", "too_much_work", "caller_left"), _TOO_SLOW),
}
_FORUMS = (coral.NAME, *(kind.name for kind in WEBHOOK_FORUMS))


@dataclass(frozen=True)
class CheckedPoint(Result):
    """One thing that was tried. Where it is not `ok`, `detail` gives the cause and the cure."""

    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Checkup(Result):
    """What `check` found."""

    url: str
    ok: bool
    checks: list[CheckedPoint]


class _Fault(Exception):
    """What is wrong, and what to do about it."""


def check(
    url: str = "http://127.0.0.1:8000", *, settings: str | PathLike[str] | None = None
) -> Checkup:
    """Try the server at `url`, and the forums in its `settings` file.

    Run it with the server's environment variables, and give the address that the forum uses.
    """
    if not url.startswith(("http://", "https://")) or any(mark in url for mark in "@?# "):
        raise InputError("Give the server's plain address, as in https://moderation.example.")
    chosen = read_settings(settings) if settings else ServerSettings()
    key = os.environ.get(keys.VARIABLE, "").split(",")[0].strip()
    headers = {b"Authorization": f"Bearer {key}".encode()} if key else {}
    try:
        server = httpx.Client(base_url=url, headers=headers, timeout=_SECONDS_FOR_A_CALL)
    except httpx.InvalidURL as error:
        raise InputError(f"{url!r} is no address ({error}). Mend it.") from None
    with server:
        checks = list(_checks(server, chosen))
    return Checkup(url, all(each.ok for each in checks), checks)


def checkup_document(checkup: Checkup) -> Document:
    """What is wrong, then what works."""
    faults = [f"{each.name}: {each.detail}" for each in checkup.checks if not each.ok]
    working = [f"{each.name}: OK. {each.detail}" for each in checkup.checks if each.ok]
    return Document(
        f"{count(len(faults), 'fault')} at {checkup.url}" if faults else "Nothing is wrong",
        findings=faults,
        sections=[Section("What works", [Bullets(working)])] if working else [],
    )


def _checks(server: httpx.Client, settings: ServerSettings) -> Iterator[CheckedPoint]:
    yield (reached := _tried("Server", _health, server))
    if reached.ok:
        yield (admitted := _tried("Key", _key, server))
        yield _tried("Address", _address, server)
    forums = [name for name in _FORUMS if getattr(settings, name)]
    # The filter speaks Perspective's protocol, so a Coral that uses only that needs no settings.
    if reached.ok and admitted.ok and (settings.coral or not forums):
        yield _tried("Coral's toxic comment filter", _coral_filter, server)
    if reached.ok and settings.coral:
        yield _tried("Coral's moderation phase", _coral_phase, server, settings.coral)
    for kind in WEBHOOK_FORUMS:
        if own := getattr(settings, kind.name):
            if reached.ok:
                yield _tried(f"{kind.name.title()}'s webhook", _webhook, server, kind, own)
            yield _tried(f"{kind.name.title()}'s API", _api, kind, own)
    if reached.ok and admitted.ok:
        for name in forums or [coral.NAME]:
            yield _tried(f"{name.title()}'s traffic", _traffic, server, name)


def _tried(name: str, attempt: Callable[..., str], *arguments: Any) -> CheckedPoint:
    try:
        return CheckedPoint(name, True, attempt(*arguments))
    except (_Fault, InputError) as fault:
        return CheckedPoint(name, False, str(fault))
    except httpx.HTTPError as error:
        host = error.request.url.netloc.decode()
        cause = f"{host} does not answer ({error or type(error).__name__})"
        return CheckedPoint(name, False, f"{cause}. Check the address, and that it is running.")


def _health(server: httpx.Client) -> str:
    reply = server.get("health")
    if reply.text == "Invalid host header":
        raise _Fault(f"It refuses this host name. Start it with {option('public_url')}.")
    if "attributes" not in (health := _json(reply)):
        raise _Fault(
            f"/health answers {reply.status_code}, and not as fairhearing does. Give the address "
            "without a path, and check what the proxy forwards."
        )
    dry_run = " This is a dry run, so no forum gets a flag." if health.get("dry_run") else ""
    return f"fairhearing {health['version']} answers.{dry_run}"


def _key(server: httpx.Client) -> str:
    reply, seconds = _analysis(server, _SENTENCE)
    if reply.status_code == 403 or "API key" in reply.text:
        raise _Fault(f"The server wants another key. Set {keys.VARIABLE} here as it is set there.")
    _require_success(reply)
    return f"A short comment is scored in {seconds * 1000:.0f} ms."


def _address(server: httpx.Client) -> str:
    root = str(_json(server.get("$discovery/rest")).get("rootUrl"))
    if root != str(server.base_url).rstrip("/") + "/":
        raise _Fault(
            f"The server sends Google's clients to {root}, which is not this address. Check that "
            f"one, or start the server with {option('public_url', str(server.base_url))}."
        )
    return "The server gives Google's clients this address."


def _coral_filter(server: httpx.Client) -> str:
    reply, seconds = _analysis(server, _LONG_COMMENT)
    _require_success(reply)
    return _in_time(seconds, CORAL.patience or 0, "PERSPECTIVE_TIMEOUT in Coral")


def _coral_phase(server: httpx.Client, settings: CoralSettings) -> str:
    body = json.dumps({"action": "CHECK", "comment": {"body": _LONG_COMMENT}}).encode()
    started = time.perf_counter()
    reply = _signed(server, coral.NAME, coral.phase_signature(), body)
    seconds, cure = time.perf_counter() - started, "the timeout, in Coral and in the settings"
    if unscored := reply.headers.get(coral.UNSCORED_HEADER):
        raise _Fault(
            f"A comment of {len(_LONG_COMMENT):,} characters gets no score ({unscored}). "
            f"Raise {cure}, or serve a faster moderator."
        )
    return _in_time(seconds, settings.timeout, cure)


def _webhook(server: httpx.Client, kind: type[WebhookForum], settings: Any) -> str:
    _signed(server, kind.name, kind(settings).signature, kind.ping)
    return (
        f"The server takes a signed ping at {server.base_url.join(path_of(kind.name)[1:])}. If "
        f"that is a private address, list it in {kind.private_addresses}."
    )


def _api(kind: type[WebhookForum], settings: Any) -> str:
    forum = kind(settings)

    async def ask() -> httpx.Response:
        async with forum.client() as client:
            return await forum.try_key(client)

    # On a thread of its own, since a notebook already runs a loop on this one.
    with ThreadPoolExecutor(1) as thread:
        reply = thread.submit(asyncio.run, ask()).result()
    if reply.status_code in (401, 403):
        raise _Fault(f"It refuses {variable(kind.name, 'KEY')}, which must be {kind.key_needs}.")
    if not reply.is_success or "json" not in reply.headers.get("content-type", ""):
        moved = f", and points to {reply.headers.get('location')}" if reply.is_redirect else ""
        raise _Fault(
            f"{reply.url.path} answers {reply.status_code} without the review queue{moved}. "
            "Check url in the settings."
        )
    return "It takes the key, and shows the review queue."


def _traffic(server: httpx.Client, forum: str) -> str:
    """What only the server's counters know: how the forum's own requests have fared."""
    reply = _require_success(server.get("metrics"))
    samples = [
        sample
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
        if forum in (sample.labels.get("source"), sample.labels.get("forum"))
        and sample.labels.get("role") != "shadow"
    ]

    def total(name: str, reason: str | None = None) -> int:
        named = (each for each in samples if each.name == f"fairhearing_{name}")
        return int(sum(s.value for s in named if reason in (None, s.labels.get("reason"))))

    scored = total("comments_total")
    for reason, cause in _CAUSES.items():
        if (refused := total("refusals_total", reason)) > _SHARE_REFUSED * max(scored, 10):
            raise _Fault(
                f"{scored:,} were scored, and {refused:,} were not, "
                + cause.format(secret=variable(forum, "SECRET"))
            )
    if (waiting := total("outbox_length")) > _LONGEST_OUTBOX:
        raise _Fault(f"{waiting:,} items wait in the outbox. The server's warnings say why.")
    return (
        f"Since the server started: {count(scored, 'score')}, {count(total('flags_total'), 'flag')}"
        f", {total('refusals_total'):,} refused and {waiting:,} in the outbox."
    )


def _analysis(server: httpx.Client, text: str) -> tuple[httpx.Response, float]:
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}, "doNotStore": True}
    reply = server.post("v1alpha1/comments:analyze", json=body)
    return reply, reply.elapsed.total_seconds()


def _signed(server: httpx.Client, forum: str, signature: Signer, body: bytes) -> httpx.Response:
    headers = {"Content-Type": "application/json"} | signature.headers(body)
    reply = server.post(path_of(forum), content=body, headers=headers)
    if reply.status_code == 404:
        raise _Fault(
            f"The server has no {path_of(forum)}. Start it with these settings, and check that "
            "the proxy forwards that path."
        )
    if reply.status_code == 401:
        raise _Fault(
            f"The server refuses the signature: its {signature.variable} is not the one here, or "
            "a proxy changes the body."
        )
    return _require_success(reply)


def _in_time(seconds: float, allowed: float, setting: str) -> str:
    took = f"A comment of {len(_LONG_COMMENT):,} characters takes {seconds * 1000:.0f} ms"
    if seconds > allowed:
        raise _Fault(
            f"{took}, and after {allowed * 1000:.0f} Coral lets it pass unchecked. "
            f"Raise {setting}, or serve a faster moderator."
        )
    return f"{took}, of the {allowed * 1000:.0f} that Coral waits."


def _require_success(reply: httpx.Response) -> httpx.Response:
    if not reply.is_success:
        raise _Fault(f"{reply.url.path} answers {reply.status_code}: {reply.text[:200]}")
    return reply


def _json(reply: httpx.Response) -> dict[str, Any]:
    try:
        found = reply.json()
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
