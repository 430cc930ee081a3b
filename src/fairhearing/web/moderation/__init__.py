"""The moderation server: Perspective's and OpenAI's protocols, three forums, and a page."""

from fairhearing.web.moderation.app import serve
from fairhearing.web.moderation.checking import check

__all__ = ["check", "serve"]
