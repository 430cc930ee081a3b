"""The forums that a server's settings connect."""

from starlette.routing import Route

from fairhearing.moderators.settings import ServerSettings
from fairhearing.web.moderation.desk import Desk
from fairhearing.web.moderation.forums import coral
from fairhearing.web.moderation.forums.courier import Courier
from fairhearing.web.moderation.forums.discourse import Discourse
from fairhearing.web.moderation.forums.mastodon import Mastodon
from fairhearing.web.moderation.forums.outbox import Outbox
from fairhearing.web.moderation.forums.shared import path_of
from fairhearing.web.moderation.forums.webhook import WebhookForum

#: Each has the section of its name in the settings.
WEBHOOK_FORUMS: tuple[type[WebhookForum], ...] = (Discourse, Mastodon)


class Connections:
    """Reads the secrets and opens the outbox, so that a fault there stops a server at once."""

    def __init__(self, settings: ServerSettings) -> None:
        self._coral = settings.coral and (settings.coral, coral.phase_signature())
        self._forums = [
            forum(own) for forum in WEBHOOK_FORUMS if (own := getattr(settings, forum.name))
        ]
        if not settings.dry_run:
            for forum in self._forums:
                forum.key()
        self._outbox = Outbox(settings.outbox) if self._forums else None
        names = [coral.NAME] * bool(self._coral) + [forum.name for forum in self._forums]
        #: Where each forum sends its requests.
        self.paths = {name: path_of(name) for name in names}

    def attach(self, desk: Desk) -> tuple[list[Route], list[Courier]]:
        """The forums' routes, and the couriers that must run beside them."""
        couriers = [Courier(desk, forum, self._outbox) for forum in self._forums if self._outbox]
        phases = [coral.route(desk, *self._coral)] if self._coral else []
        return [*phases, *(courier.route for courier in couriers)], couriers

    def close(self) -> None:
        """Release the outbox."""
        if self._outbox:
            self._outbox.close()
