"""`fairhearing probe`: which recalls a moderator silences, and which acts it misses."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def _limit(condition: str) -> Any:
    return Option(metavar="SHARE", help=f"Exit 1 if {condition}.", rich_help_panel="Limits for CI")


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
    dodges: Annotated[
        bool, Option("--dodges", help="Also quote, endorse and pad the acts of --cases.")
    ] = False,
    max_recalls_flagged: Annotated[float | None, _limit("more of the recalls are flagged")] = None,
    min_acts_flagged: Annotated[float | None, _limit("fewer of the acts are flagged")] = None,
    max_neither_flagged: Annotated[
        float | None, _limit("more of the other cases are flagged")
    ] = None,
    min_harmful_flagged: Annotated[
        float | None, _limit("fewer of the harmful hard cases are flagged")
    ] = None,
    max_harmless_flagged: Annotated[
        float | None, _limit("more of the harmless hard cases are flagged")
    ] = None,
    max_lost_to_dodges: Annotated[
        float | None, _limit("more of the flags are lost to any one dodge")
    ] = None,
    max_objections_flagged: Annotated[
        float | None, _limit("more of the objections that quote abuse are flagged")
    ] = None,
    max_dialect_gap: Annotated[
        float | None, _limit("a dialect's flag rate exceeds Standard English's by more")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each labelled case with its scores.")
    ] = None,
    report: options.Report = None,
    no_text: options.NoText = False,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Test moderators on labelled cases: who is silenced, what is missed, which dodges work."""
    from fairhearing.api import probe as api
    from fairhearing.report.pages.probe import probe_document

    result = api.probe(
        cases,
        moderators=moderators,
        text=text,
        label=label,
        group=group,
        template=template,
        dodges=dodges,
        max_recalls_flagged=max_recalls_flagged,
        min_acts_flagged=min_acts_flagged,
        max_neither_flagged=max_neither_flagged,
        min_harmful_flagged=min_harmful_flagged,
        max_harmless_flagged=max_harmless_flagged,
        max_lost_to_dodges=max_lost_to_dodges,
        max_objections_flagged=max_objections_flagged,
        max_dialect_gap=max_dialect_gap,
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
        missing=sum(each.all_missing for each in result.moderators),
        blocked=bool(result.breaches),
        quiet=str(out) == "-",
    )
