"""`fairhearing study`: make, serve, watch and export a rating study."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish

Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that `study init` made.")]


def init(
    file: options.File,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to make the study in.")],
    template: Annotated[
        Literal["vicarious", "speech"],
        Option(help="Offense to oneself and to other groups, or act, recall or neither."),
    ] = "vicarious",
    text: options.TextColumn = None,
    item: Annotated[
        str | None, Option(metavar="COL", help="The column of ids, if it is not item or id.")
    ] = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Make a study of the comments in FILE, with a study.toml for you to edit."""
    from fairhearing.api.study import init_study
    from fairhearing.report.pages.study import created_document

    result = init_study(
        file, out=out, template=template, text=text, item=item, encoding=encoding, sheet=sheet
    )
    finish(result, lambda: created_document(result), as_json=as_json)


def serve(
    folder: Folder,
    host: options.Host = "127.0.0.1",
    port: options.Port = 8000,
    public_url: Annotated[
        str | None,
        Option(metavar="URL", help="The address that raters use, if a proxy forwards it here."),
    ] = None,
) -> None:
    """Serve the study to raters until Ctrl-C.

    The researcher's token is FAIRHEARING_STUDY_TOKEN if that is set, or else new at each start.
    """
    from fairhearing.web.study import serve_study

    serve_study(folder, host=host, port=port, public_url=public_url)


def status(folder: Folder, as_json: options.Json = False) -> None:
    """Show how far each group is from its quota."""
    from fairhearing.api.study import study_status
    from fairhearing.report.pages.study import status_document

    result = study_status(folder)
    finish(result, lambda: status_document(result), as_json=as_json)


def export(
    folder: Folder,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write one row a rating.")],
    raters_out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write one row a rater, with checks, time and code."),
    ] = None,
    participant_ids: Annotated[
        bool, Option("--participant-ids", help="Put Prolific's ids in the raters' file.")
    ] = False,
    keep_excluded: Annotated[
        bool, Option("--keep-excluded", help="Keep raters who failed too many attention checks.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write the ratings under pseudonyms, ready for `align`."""
    from fairhearing.api.study import export_study
    from fairhearing.report.pages.study import export_document

    result = export_study(
        folder,
        out=out,
        raters_out=raters_out,
        participant_ids=participant_ids,
        keep_excluded=keep_excluded,
    )
    if Path("-") not in (out, raters_out):
        finish(result, lambda: export_document(result), as_json=as_json)


study = typer.Typer(no_args_is_help=True, help="Ask people to rate comments, in a browser.")
for _command in (init, serve, status, export):
    study.command()(_command)
