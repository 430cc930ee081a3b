"""`fairhearing score`."""

from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def score(
    files: options.Files,
    out: Annotated[
        str,
        Option(metavar="FILE", help="A .csv, .parquet, .jsonl or .xlsx; - is standard output."),
    ],
    moderators: options.Moderators = None,
    text: options.TextColumn = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    clean_text: options.CleanText = False,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Add a column of scores for each moderator to your rows."""
    from fairhearing.api import score as api
    from fairhearing.report.pages.score import score_document

    result = api.score(
        options.source(files),
        moderators=moderators,
        out=out,
        text=text,
        encoding=encoding,
        sheet=sheet,
        clean_text=clean_text,
        threads=threads,
    )
    finish(
        result,
        lambda: score_document(result),
        as_json=as_json,
        missing=result.missing,
        quiet=out == "-",
    )
