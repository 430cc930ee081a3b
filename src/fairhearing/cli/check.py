"""`fairhearing check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def check(
    url: Annotated[
        str, Argument(metavar="[URL]", help="The server, at the address that the forum uses.")
    ] = "http://127.0.0.1:8000",
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="The server's settings, to try its forums too.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Try a running server and its forums, and say what is wrong.

    Run it with the server's environment variables. It flags nothing, and exits 1 on a fault.
    """
    from fairhearing.web.moderation import checking

    result = checking.check(url, settings=settings)
    finish(
        result, lambda: checking.checkup_document(result), as_json=as_json, blocked=not result.ok
    )
