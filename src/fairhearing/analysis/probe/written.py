"""The model-written cases that ship with the probe."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def read_written(name: str) -> dict[str, Any]:
    """One of the files in the folder `data`."""
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text(encoding="utf-8"))
