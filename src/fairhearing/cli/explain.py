"""`fairhearing explain`: which words drove a verdict."""

from typing import Annotated

from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def explain(
    source: Annotated[
        str,
        Argument(
            metavar="TEXT|FILE",
            help="A comment in quotation marks, a file of them or a run; - is standard input.",
        ),
    ],
    moderators: options.Moderators = None,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="acts, acts:small or a folder. Default: acts for a TEXT without -m, else small.",
        ),
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="NAME", help="deletion, or gradients (the default with torch and no -m)."),
    ] = None,
    literal: Annotated[
        bool,
        Option("--literal", help="Take TEXT as a comment, even if it looks like a file's name."),
    ] = False,
    notice: Annotated[
        bool, Option("--notice", help="Print a draft of a note to the comment's author.")
    ] = False,
    action: Annotated[
        str, Option(metavar="TEXT", help="With --notice: what you did, where and for how long.")
    ] = "",
    rule: Annotated[
        str, Option(metavar="TEXT", help="With --action: the rule or law that was broken.")
    ] = "",
    appeal: Annotated[
        str, Option(metavar="TEXT", help="With --action: how to ask you to think again.")
    ] = "",
    reported: Annotated[
        bool, Option("--reported", help="With --action: somebody reported the comment.")
    ] = False,
    automatic: Annotated[
        bool, Option("--automatic", help="With --action: no person took part in the decision.")
    ] = False,
    guidelines: Annotated[
        bool, Option("--guidelines", help="Draft a community's rules, with the file's examples.")
    ] = False,
    theme: Annotated[
        list[str] | None,
        Option(metavar="NAME=WORDS", help="Your own theme, as food=rice,curry. Repeatable."),
    ] = None,
    theme_file: Annotated[
        str | None, Option(metavar="FILE", help="Your own themes: a table of theme and word.")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="COL", help="Your column of act, recall or neither.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Words to list for each class.")] = 40,
    sample: Annotated[
        int, Option(min=1, metavar="N", help="Comments of the file to classify.")
    ] = 2000,
    per_class: Annotated[
        int, Option(min=1, metavar="N", help="Comments of each class to explain.")
    ] = 100,
    seed: options.Seed = 0,
    out: Annotated[
        str | None, Option(metavar="FILE", help="Also write each telling word's occurrences.")
    ] = None,
    report: options.Report = None,
    no_text: options.NoText = False,
    text: options.TextColumn = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Show which words drove the verdict on a comment, or which tell each class of a file."""
    from fairhearing.api import explain as api
    from fairhearing.report.pages.explain import explanation_document

    result = api.explain(
        source,
        moderators=moderators,
        model=model,
        method=method,
        literal=literal,
        notice=notice,
        action=action,
        rule=rule,
        appeal=appeal,
        reported=reported,
        automatic=automatic,
        guidelines=guidelines,
        themes=theme,
        theme_file=theme_file,
        label=label,
        top=top,
        sample=sample,
        per_class=per_class,
        seed=seed,
        out=out,
        report=report,
        show_text=not no_text,
        text=text,
        encoding=encoding,
        sheet=sheet,
        threads=threads,
    )
    # A notice stands alone and unwrapped, ready to be pasted or piped.
    if not as_json and (draft := getattr(result, "notice", None)):
        print(draft, flush=True)
    finish(
        result,
        lambda: explanation_document(result, guidelines=guidelines),
        as_json=as_json,
        missing=result.missing,
        quiet=out == "-" or (notice and not as_json),
    )
