"""`fairhearing transfer`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def transfer(
    file: Annotated[str, Argument(metavar="FILE", help="Comments, or an audit's run folder.")],
    old: Annotated[
        str,
        Option(
            "--from", metavar="SPEC", help="The old moderator, as column:TOXICITY,threshold=0.7."
        ),
    ],
    new: Annotated[str, Option("--to", metavar="SPEC", help="The new moderator.")] = "toxicity",
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save a calibration for serve, or add to one.")
    ] = None,
    changes: Annotated[
        Path | None, Option(metavar="FILE", help="Write the comments whose verdict changes.")
    ] = None,
    attribute: Annotated[
        str | None,
        Option(metavar="NAME", help="The attribute or category that the calibration is for."),
    ] = None,
    text: options.TextColumn = None,
    sample: Annotated[
        int, Option(min=1, metavar="N", help="Use a random N comments of a larger input.")
    ] = 200_000,
    seed: options.Seed = 0,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Find the new threshold that best keeps your old decisions."""
    from fairhearing.api import transfer as api
    from fairhearing.report.pages.transfer import transfer_document

    result = api.transfer(
        file,
        old=old,
        new=new,
        out=out,
        changes=changes,
        attribute=attribute,
        text=text,
        sample=sample,
        seed=seed,
        encoding=encoding,
        sheet=sheet,
        threads=threads,
    )
    missing = sum(result.missing.values())
    finish(result, lambda: transfer_document(result), as_json=as_json, missing=missing)
