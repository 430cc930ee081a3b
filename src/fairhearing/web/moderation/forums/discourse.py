"""Discourse: its post webhooks, and the flag that notifies moderators."""

from collections.abc import Mapping
from typing import Any

import httpx
from pydantic import BaseModel

from fairhearing.moderators.settings import DiscourseSettings
from fairhearing.text.markup import visible_text
from fairhearing.web.moderation.forums.webhook import Flag, Post, WebhookForum
from fairhearing.web.moderation.refusal import parse_body

# The one kind of flag that carries a note and can hide nothing by itself.
_NOTIFY_MODERATORS = 7
_WHISPER = 4
_MOST_PENDING = 2_000


class _DiscoursePost(BaseModel):
    id: int
    topic_id: int | None = None
    post_number: int | None = None
    post_type: int | None = None
    username: str | None = None
    cooked: str | None = None
    raw: str | None = None
    topic_title: str | None = None
    topic_archetype: str | None = None
    deleted_at: str | None = None


class _PostEvent(BaseModel):
    post: _DiscoursePost | None = None


class Discourse(WebhookForum):
    """Flags a post as "Something else", with a note to the moderators."""

    name = "discourse"
    signature_header = "X-Discourse-Event-Signature"
    ping = b'{"ping": "OK"}'
    key_needs = "an API key of the moderator or admin that `username` names"
    private_addresses = "the site setting allowed_internal_hosts"
    settings: DiscourseSettings

    def credentials(self, key: str) -> dict[str, Any]:
        return {"Api-Key": key, "Api-Username": self.settings.username.encode()}

    def read(self, headers: Mapping[str, str], body: bytes) -> Post | None:
        if headers.get("x-discourse-event") not in ("post_created", "post_edited"):
            return None
        post = parse_body(body, _PostEvent).post
        if post is None or post.deleted_at:
            return None
        private = post.topic_archetype == "private_message" or post.post_type == _WHISPER
        # Each note is itself a private message, which quotes the abuse and must not be flagged.
        if private and (post.username or "").lower() == self.settings.username.lower():
            return None
        title = post.topic_title if post.post_number == 1 else None
        text = visible_text(post.cooked) if post.cooked else post.raw
        whole = "\n\n".join(filter(None, [title, text]))
        return Post(str(post.id), whole, str(post.topic_id or ""), private)

    async def send(self, client: httpx.AsyncClient, flag: Flag) -> httpx.Response:
        # As a block of code, the quotation can mention nobody, and embed nothing.
        note = f"{flag.why}\n\n    {flag.quote}" if flag.quote else flag.why
        action = {"id": int(flag.post), "post_action_type_id": _NOTIFY_MODERATORS, "message": note}
        return await client.post("post_actions.json", json=action)

    def took(self, reply: httpx.Response) -> bool:
        # A user cannot flag a post again while their first flag is pending.
        return reply.is_success or (reply.status_code in (403, 422) and "already" in reply.text)

    async def holds(self, client: httpx.AsyncClient, flag: Flag) -> bool:
        query = {"status": "pending"} | ({"topic_id": flag.within} if flag.within else {})
        seen = 0
        while seen < _MOST_PENDING:
            reply = await client.get("review.json", params={**query, "offset": seen})
            page = reply.raise_for_status().json()
            if any(str(each.get("post_id")) == flag.post for each in page["reviewables"]):
                return True
            if not (page["reviewables"] and page.get("meta", {}).get("load_more_reviewables")):
                break
            seen += len(page["reviewables"])
        return False

    async def try_key(self, client: httpx.AsyncClient) -> httpx.Response:
        return await client.get("review.json", params={"status": "pending"})
