"""`fairhearing fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def fetch(
    models: Annotated[
        list[str] | None,
        Argument(
            metavar="[MODEL]...", help="As panel, acts:small or toxicity:large; all by default."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Copy the files here, to carry to another machine."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Download the built-in models, for a machine with no network."""
    from fairhearing.api import fetch as api
    from fairhearing.report.pages.fetch import fetch_document

    result = api.fetch(models or (), out=out)
    finish(result, lambda: fetch_document(result.models, result.out), as_json=as_json)
