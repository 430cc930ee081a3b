"""`fairhearing score`."""

from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def score(
    file: options.File,
    out: Annotated[
        str,
        Option(metavar="FILE", help="A .csv, .parquet, .jsonl or .xlsx; - is standard output."),
    ],
    moderators: options.Moderators = None,
    text: options.TextColumn = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Add a column of scores for each moderator to your rows."""
    from fairhearing.api import score as api
    from fairhearing.report.pages.score import score_document

    result = api.score(
        file,
        moderators=moderators,
        out=out,
        text=text,
        encoding=encoding,
        sheet=sheet,
        threads=threads,
    )
    finish(
        result,
        lambda: score_document(result),
        as_json=as_json,
        missing=result.missing,
        quiet=out == "-",
    )
