"""What a forum must do that announces posts by webhook, and takes flags through its API."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx

from fairhearing import __version__
from fairhearing.errors import InputError
from fairhearing.moderators.settings import WebhookSettings
from fairhearing.web.moderation.forums.shared import Signer, from_environment, variable

#: The replies of a forum that is down or overloaded, whatever it is asked.
UNAVAILABLE = (429, 502, 503, 504)

_SECONDS_FOR_A_CALL = 20


@dataclass(frozen=True)
class Post:
    """A post, as a webhook announces it."""

    id: str
    text: str
    #: What else the forum needs to flag it: its topic, or its author.
    within: str
    private: bool
    language: str | None = None


@dataclass(frozen=True)
class Flag:
    """A post for the moderators to look at, with why, and the words to quote."""

    post: str
    within: str
    why: str
    quote: str


class WebhookForum(ABC):
    """One forum's dialect. Its address comes from the settings alone, never from a request."""

    name: ClassVar[str]
    signature_header: ClassVar[str]
    #: A webhook's body that asks for nothing to be done.
    ping: ClassVar[bytes]
    #: Who must own the key, and where the forum allows webhooks to a private address.
    key_needs: ClassVar[str]
    private_addresses: ClassVar[str]

    def __init__(self, settings: WebhookSettings) -> None:
        self.settings = settings
        self.signature = Signer(self.name, self.signature_header)

    def key(self) -> str:
        """The key of the forum's API."""
        name = variable(self.name, "KEY")
        key = from_environment(name, self.key_needs)
        if not key.isascii():
            raise InputError(f"{name} holds a character that no key has. Copy the key again.")
        return key

    def client(self) -> httpx.AsyncClient:
        """A client of the forum's API. It follows no redirect, so the key goes nowhere else."""
        headers = {"User-Agent": f"fairhearing/{__version__}", "Accept": "application/json"}
        return httpx.AsyncClient(
            base_url=str(self.settings.url),
            headers=headers | self.credentials(self.key()),
            timeout=_SECONDS_FOR_A_CALL,
        )

    @abstractmethod
    def credentials(self, key: str) -> dict[str, Any]:
        """The headers that carry the key."""

    @abstractmethod
    def read(self, headers: Mapping[str, str], body: bytes) -> Post | None:
        """The new or edited post that a webhook announces; None for any other event."""

    @abstractmethod
    async def send(self, client: httpx.AsyncClient, flag: Flag) -> httpx.Response:
        """Put a flag in the forum's review queue."""

    def took(self, reply: httpx.Response) -> bool:
        """Whether the reply to `send` means that the moderators have the flag."""
        return reply.is_success

    @abstractmethod
    async def holds(self, client: httpx.AsyncClient, flag: Flag) -> bool:
        """Whether the review queue already has a flag. Raises if the forum will not tell."""

    @abstractmethod
    async def try_key(self, client: httpx.AsyncClient) -> httpx.Response:
        """Ask to see the review queue, which changes nothing."""
