"""`fairhearing probe`: which recalls a moderator silences, and which acts it misses."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def probe(
    moderators: options.Moderators = None,
    cases: Annotated[
        str | None,
        Option(metavar="FILE", help="Your own cases, or HateCheck; a built-in suite by default."),
    ] = None,
    text: options.TextColumn = None,
    label: Annotated[
        str | None, Option(metavar="COL", help="The column of act, recall or neither.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="The column of the group that a case is about.")
    ] = None,
    template: Annotated[
        str | None, Option(metavar="COL", help="The column that joins variants of one case.")
    ] = None,
    max_recalls_flagged: Annotated[
        float | None, Option(metavar="SHARE", help="Exit 1 if more of the recalls are flagged.")
    ] = None,
    min_acts_flagged: Annotated[
        float | None, Option(metavar="SHARE", help="Exit 1 if fewer of the acts are flagged.")
    ] = None,
    max_neither_flagged: Annotated[
        float | None, Option(metavar="SHARE", help="Exit 1 if more of the other cases are flagged.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each case with its scores.")
    ] = None,
    report: options.Report = None,
    no_text: options.NoText = False,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Test moderators on labelled cases: recalls silenced, acts missed, harmless posts flagged."""
    from fairhearing.api import probe as api
    from fairhearing.report.pages.probe import probe_document

    result = api.probe(
        cases,
        moderators=moderators,
        text=text,
        label=label,
        group=group,
        template=template,
        max_recalls_flagged=max_recalls_flagged,
        min_acts_flagged=min_acts_flagged,
        max_neither_flagged=max_neither_flagged,
        out=out,
        report=report,
        show_text=not no_text,
        encoding=encoding,
        sheet=sheet,
        threads=threads,
    )
    finish(
        result,
        lambda: probe_document(result),
        as_json=as_json,
        missing=sum(each.missing for each in result.moderators),
        blocked=bool(result.breaches),
        quiet=str(out) == "-",
    )
