"""Options that mean the same in every command."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[
    str, Argument(metavar="FILE", help="CSV, Excel, Parquet, JSON or text; - is standard input.")
]
Files = Annotated[
    list[str],
    Argument(
        metavar="FILE...",
        help="Comments: tables, exports, a folder, a pattern or a zip; - is standard input.",
    ),
]
CleanText = Annotated[
    bool, Option("--clean-text", help="Turn HTML and garbled characters into plain text.")
]
TextColumn = Annotated[
    str | None,
    Option("--text", metavar="COL", help="The column of comments, if its name does not tell."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The file's encoding, such as cp1252, if it is misread."),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook to read.")]
Moderators = Annotated[
    list[str] | None,
    Option(
        "--moderator",
        "-m",
        metavar="SPEC",
        help="A moderator, such as panel:tcc or column:SCORE,threshold=0.8. Repeat for more.",
    ),
]
Topic = Annotated[
    list[str] | None,
    Option(metavar="NAME=WORDS", help="Also slice by a topic, as guns=gun,rifle. Repeatable."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML report.")]
Figures = Annotated[
    Path | None,
    Option(metavar="DIR", help="Also write each chart, table and the methods, for a paper."),
]
NoText = Annotated[
    bool, Option("--no-text", help="Leave the comments out of the report, for sharing.")
]
Seed = Annotated[int, Option(min=0, metavar="S", help="The same seed gives the same result.")]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Threads to use; one a core by default.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="Start a local Dask cluster of N workers.")
]
Host = Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[
    int, Option(min=0, max=65535, metavar="P", help="The port to listen on; 0 picks a free one.")
]
RecallModel = Annotated[
    str, Option(metavar="MODEL", help="What tells acts from recalls: acts:small, acts or a folder.")
]

#: The arguments of the Python API whose flag has another name.
_FLAGS = {
    "moderators": "moderator",
    "topics": "topic",
    "predictors": "predictor",
    "themes": "theme",
    "models": "model",
    "show_text": "text",
    "old": "from",
    "new": "to",
}


def as_flag(name: str, value: object) -> str:
    """An argument of the Python API as the command line spells it."""
    flag = _FLAGS.get(name, name).replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {shlex.quote(str(value))}"


def source(files: list[str]) -> str | list[Path]:
    """The files of a command line as the API takes them, where a list of strings is of texts."""
    return files[0] if len(files) == 1 else [Path(file) for file in files]
