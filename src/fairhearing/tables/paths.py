"""Paths as people type them."""

import os
from pathlib import Path


def as_path(given: str | os.PathLike[str]) -> Path:
    """`given`, with `~` as the home folder. Unlike in pathlib, `~$book.xlsx` is no error."""
    return Path(os.path.expanduser(given))  # noqa: PTH111
