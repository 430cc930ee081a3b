"""`fairhearing sample`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def sample(
    source: Annotated[
        str, Argument(metavar="DIR|FILE", help="An audit's folder, or a file of posts to search.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the comments drawn.")],
    size: Annotated[
        int | None,
        Option(min=1, metavar="N", help="How many to draw: 200, or all that match."),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(
            metavar="CONDITION", help="The comments behind a figure, as flagged:tcc. Repeatable."
        ),
    ] = None,
    by: Annotated[
        list[str] | None, Option(metavar="COL", help="Draw evenly over this column's values.")
    ] = None,
    topic: options.Topic = None,
    strata: Annotated[
        str, Option(metavar="NAMES", help="Draw only from some of none, few, half and most.")
    ] = "",
    keywords: Annotated[
        list[str] | None,
        Option(metavar="WORDS", help="Search a file for these words or phrases, with commas."),
    ] = None,
    keywords_file: Annotated[
        Path | None, Option(metavar="FILE", help="More search terms, one a line.")
    ] = None,
    community: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Search only these communities.")
    ] = None,
    community_column: Annotated[
        str | None,
        Option(metavar="COL", help="The column of communities, if its name does not tell."),
    ] = None,
    text: options.TextColumn = None,
    seed: options.Seed = 0,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Pick comments for people to rate, by how moderators judged them or by keyword."""
    from fairhearing.api import sample as api
    from fairhearing.report.pages.sample import sample_document

    result = api.sample(
        source,
        out=out,
        size=size,
        where=where or (),
        by=by or (),
        strata=strata,
        topics=topic or (),
        keywords=keywords or (),
        keywords_file=keywords_file,
        community=community or (),
        community_column=community_column,
        text=text,
        seed=seed,
        encoding=encoding,
        sheet=sheet,
    )
    finish(result, lambda: sample_document(result), as_json=as_json, quiet=str(out) == "-")
