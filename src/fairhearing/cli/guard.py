"""`fairhearing guard`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fairhearing.cli import options
from fairhearing.cli.output import Exit, finish
from fairhearing.errors import InputError


def guard(
    old: Annotated[str | None, Argument(metavar="OLD", help="The subject to take out.")] = None,
    new: Annotated[str | None, Argument(metavar="NEW", help="The subject to put in.")] = None,
    headline: Annotated[
        str | None, Option(metavar="TEXT", help="The headline that holds OLD.")
    ] = None,
    sentence: Annotated[
        str | None, Option(metavar="TEXT", help="Check one sentence in which nothing is swapped.")
    ] = None,
    pairs: Annotated[
        str | None, Option(metavar="FILE", help="Check a table of old, new and headline.")
    ] = None,
    out: Annotated[
        str | None, Option(metavar="FILE", help="Where --pairs goes; standard output by default.")
    ] = None,
    filter_lines: Annotated[
        bool,
        Option("--filter", help="Pass on the safe lines of standard input, or answer JSON Lines."),
    ] = False,
    policy: Annotated[
        str, Option(metavar="NAME", help="careful, strict (blocks when unsure) or original.")
    ] = "careful",
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="Your own table of name and pronouns.")
    ] = None,
    moderators: options.Moderators = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Block generated jokes that would misgender someone.

    Exits 1 when the one swap or sentence is blocked. For example:

    \b
      fairhearing guard "Star Wars" "Sean Combs"
      fairhearing guard --pairs swaps.csv --out verdicts.csv
      my-bot | fairhearing guard --filter | post-it
    """
    one_swap, one_sentence, table = old is not None, sentence is not None, pairs is not None
    if one_swap + one_sentence + table + filter_lines != 1 or one_swap != (new is not None):
        raise InputError(
            "Give one of: OLD NEW (in quotes, if they hold spaces), --sentence, --pairs, --filter."
        )
    for option, given, fits, mode in (
        ("--headline", headline is not None, one_swap, "OLD NEW"),
        ("--out", out, table, "--pairs"),
        ("--encoding", encoding, table, "--pairs"),
        ("--sheet", sheet, table, "--pairs"),
        ("--moderator", moderators, one_sentence or filter_lines, "--sentence or --filter"),
        ("--json", as_json, one_swap or one_sentence or out, "OLD NEW, --sentence or --out"),
    ):
        if given and not fits:
            raise InputError(f"{option} goes with {mode}. Leave it out here.")

    from fairhearing.api import guard as api
    from fairhearing.report.pages.guard import pairs_document, verdict_document

    if filter_lines:
        lines = api.guard_lines(
            sys.stdin.buffer, sys.stdout, policy=policy, roster=roster, moderators=moderators
        )
        raise typer.Exit(Exit.BAD_INPUT if lines.unreadable else Exit.OK)
    if pairs is not None:
        out = out or "-"
        result = api.guard_pairs(
            pairs, out=out, policy=policy, roster=roster, encoding=encoding, sheet=sheet
        )
        if out == "-":
            raise typer.Exit
        finish(result, lambda: pairs_document(result), as_json=as_json)
    if sentence is not None:
        verdict = api.guard_sentence(sentence, policy=policy, roster=roster, moderators=moderators)
    else:
        verdict = api.guard_swap(old or "", new or "", headline, policy=policy, roster=roster)
    finish(verdict, lambda: verdict_document(verdict), as_json=as_json, blocked=verdict.block)
