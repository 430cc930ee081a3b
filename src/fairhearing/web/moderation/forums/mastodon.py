"""Mastodon: its status webhooks, and reports."""

from collections.abc import Mapping
from typing import Any

import httpx
from pydantic import BaseModel

from fairhearing.text.markup import visible_text
from fairhearing.web.moderation.forums.webhook import Flag, Post, WebhookForum
from fairhearing.web.moderation.refusal import parse_body

_LONGEST_COMMENT = 1_000
_REPORTS = "api/v1/admin/reports"


class _Account(BaseModel, coerce_numbers_to_str=True):
    id: str


class _MastodonStatus(BaseModel, coerce_numbers_to_str=True):
    id: str
    account: _Account
    content: str | None = None
    spoiler_text: str | None = None
    visibility: str | None = None
    language: str | None = None


class _AnyEvent(BaseModel):
    event: str


class _StatusEvent(BaseModel):
    object: _MastodonStatus


class Mastodon(WebhookForum):
    """Reports a status to the server's own moderators, and forwards nothing."""

    name = "mastodon"
    signature_header = "X-Hub-Signature"
    ping = b'{"event": "ping"}'
    key_needs = "a moderator's access token with the scopes write:reports and admin:read:reports"
    private_addresses = "ALLOWED_PRIVATE_ADDRESSES"

    def credentials(self, key: str) -> dict[str, Any]:
        return {"Authorization": f"Bearer {key}"}

    def read(self, headers: Mapping[str, str], body: bytes) -> Post | None:
        if parse_body(body, _AnyEvent).event not in ("status.created", "status.updated"):
            return None
        status = parse_body(body, _StatusEvent).object
        text = "\n\n".join(filter(None, [status.spoiler_text, visible_text(status.content or "")]))
        private = status.visibility not in ("public", "unlisted")
        return Post(status.id, text, status.account.id, private, status.language)

    async def send(self, client: httpx.AsyncClient, flag: Flag) -> httpx.Response:
        report = {
            "account_id": flag.within,
            "status_ids": [flag.post],
            "comment": _comment(flag),
            "category": "other",
            "forward": False,
        }
        return await client.post("api/v1/reports", json=report)

    async def holds(self, client: httpx.AsyncClient, flag: Flag) -> bool:
        reply = await client.get(_REPORTS, params={"target_account_id": flag.within, "limit": 200})
        return any(
            report["comment"] == _comment(flag)
            and flag.post in (status["id"] for status in report["statuses"])
            for report in reply.raise_for_status().json()
        )

    async def try_key(self, client: httpx.AsyncClient) -> httpx.Response:
        return await client.get(_REPORTS, params={"limit": 1})


def _comment(flag: Flag) -> str:
    return (f"{flag.why} “{flag.quote}”" if flag.quote else flag.why)[:_LONGEST_COMMENT]
