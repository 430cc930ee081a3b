"""`fairhearing classify`."""

from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def classify(
    file: options.File,
    out: Annotated[
        str,
        Option(metavar="FILE", help="Where to write the rows; - is CSV on standard output."),
    ],
    model: Annotated[
        str,
        Option(
            metavar="NAME",
            help="acts, the faster acts:small, or a folder from train --finetune.",
        ),
    ] = "acts",
    text: options.TextColumn = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Tell acts of microaggression from recalls of them, and from neither."""
    from fairhearing.api import classify as api
    from fairhearing.report.pages.classify import classification_document

    result = api.classify(
        file, out=out, model=model, text=text, encoding=encoding, sheet=sheet, threads=threads
    )
    finish(result, lambda: classification_document(result), as_json=as_json, quiet=out == "-")
