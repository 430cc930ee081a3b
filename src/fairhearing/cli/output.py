"""How a command ends: results on standard output, and an exit code that says what happened."""

from __future__ import annotations

import json
from enum import IntEnum
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from collections.abc import Callable

    from fairhearing.report.document import Document
    from fairhearing.results import Result


class Exit(IntEnum):
    """The exit codes of every command."""

    OK = 0
    BLOCKED = 1
    BAD_INPUT = 2
    SCORES_MISSING = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def finish(
    result: Result,
    document: Callable[[], Document],
    *,
    as_json: bool = False,
    missing: int = 0,
    blocked: bool = False,
    quiet: bool = False,
) -> NoReturn:
    """Print a result as JSON or as its document, and exit.

    `missing` counts the scores that could not be had; `blocked` is a check that failed.
    `quiet` prints nothing, for when standard output carried the rows.
    """
    if as_json and not quiet:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False), flush=True)
    elif not quiet:
        from fairhearing.report.render.terminal import show

        show(document())
    raise typer.Exit(Exit.BLOCKED if blocked else Exit.SCORES_MISSING if missing else Exit.OK)
