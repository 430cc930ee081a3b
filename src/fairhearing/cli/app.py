"""The `fairhearing` program: its commands, and one message for each way in which it can stop."""

import errno
import io
import logging
import os
import sys
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from fairhearing import __version__
from fairhearing.cli.options import as_flag
from fairhearing.cli.output import Exit
from fairhearing.errors import FairhearingError, spelling_options
from fairhearing.report.text import printable

#: Each has a module of its name here, which defines it under that name.
COMMANDS = (
    *("audit", "choose", "score", "agree", "moderators", "train", "compare"),
    *("classify", "probe", "explain", "sample", "study", "align"),
    *("transfer", "serve", "check", "guard", "simulate", "fetch"),
)

_CURES = {
    errno.ENOSPC: "Free some space, then run the same command again.",
    errno.EDQUOT: "Free some space, then run the same command again.",
    errno.EROFS: "Choose a folder that you can write to.",
    errno.EACCES: "Choose another path, or change its permissions.",
    errno.ENOENT: "Check the path.",
}


class _Commands(TyperGroup):
    """Ends each fault that a user can mend with one message, and no traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            with spelling_options(as_flag):
                return super().invoke(ctx)
        except FairhearingError as error:
            _stop(f"Error: {error}", Exit.BAD_INPUT)
        except KeyboardInterrupt:
            _stop("Interrupted. Finished work is kept.", Exit.INTERRUPTED)
        except BrokenPipeError:
            # Python flushes standard output once more on the way out, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            _stop("Stopped: the program reading the output closed it.", Exit.PIPE_CLOSED)
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            cure = _CURES.get(error.errno or 0, "")
            _stop(f"Error: {error.strerror or error}{place}. {cure}".strip(), Exit.BAD_INPUT)


class _Notices(logging.Handler):
    """Prints to the standard error of the moment, which a progress bar takes over."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def _stop(message: str, code: Exit) -> NoReturn:
    print(printable(message), file=sys.stderr)
    raise typer.Exit(code)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fairhearing {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Give content moderators a fair hearing, on your own community's comments.

    Start with: fairhearing audit comments.csv --out run
    """
    logger = logging.getLogger("fairhearing")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Notices()]


def build_app() -> typer.Typer:
    """The Typer application, with every command."""
    app = typer.Typer(
        name="fairhearing",
        cls=_Commands,
        callback=_root,
        no_args_is_help=True,
        # Rich's help is slow to import, and its tracebacks would print keys held in variables.
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in COMMANDS:
        command = getattr(import_module(f"fairhearing.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def main() -> None:
    """Run the program."""
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a redirected stream a code page that cannot hold most comments.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    build_app()(prog_name="fairhearing")
