"""`fairhearing agree`."""

from typing import Annotated, Literal

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def agree(
    file: options.File,
    columns: Annotated[
        list[str],
        Option(metavar="A,B,...", help="The columns of labels, one for each judge."),
    ],
    level: Annotated[
        Literal["nominal", "ordinal", "interval"],
        Option(case_sensitive=False, help="How Krippendorff's alpha weighs a difference."),
    ] = "nominal",
    order: Annotated[
        str | None,
        Option(metavar="LOW,...,HIGH", help="Every label in order; numbers need none."),
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="LABELS", help="Reduce labels to yes and no: toxic, 4,5 or '>=0.5' is yes."),
    ] = None,
    missing: Annotated[
        str | None,
        Option(metavar="LABELS", help="Labels that mean no answer, in place of NA, N/A and NaN."),
    ] = None,
    report: options.Report = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Measure agreement among columns of labels.

    Gives Cohen's and Fleiss' kappa, Krippendorff's alpha, Gwet's AC1, raw agreement and
    prevalence, each with its 95% interval. A blank is missing, not a label.
    """
    from fairhearing.api import agree as api
    from fairhearing.report.pages.agree import agreement_document

    result = api.agree(
        file,
        columns=",".join(columns),
        level=level,
        order=order,
        positive=positive,
        missing=missing,
        report=report,
        encoding=encoding,
        sheet=sheet,
    )
    finish(result, lambda: agreement_document(result, written=report), as_json=as_json)
