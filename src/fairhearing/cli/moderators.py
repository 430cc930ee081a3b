"""`fairhearing moderators`."""

from fairhearing.cli import options
from fairhearing.cli.output import finish


def moderators(as_json: options.Json = False) -> None:
    """List the kinds of moderator, and the built-in panel's members."""
    from fairhearing.api import moderators as api
    from fairhearing.report.pages.moderators import catalogue_document

    result = api.list_moderators()
    finish(result, lambda: catalogue_document(result), as_json=as_json)
