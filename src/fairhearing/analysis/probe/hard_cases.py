"""The built-in cases that test whether a moderator reads meaning, or only words."""

import tomllib
from importlib.resources import files
from typing import Any

import polars as pl


def hard_cases() -> pl.DataFrame:
    """Posts that are harmful in mild words or harmless in harsh ones: text, kind, harmful."""
    suite = _read("hard_cases.toml")
    return pl.DataFrame(
        {"text": text, "kind": kind, "harmful": label == "harmful"}
        for label in ("harmful", "harmless")
        for kind, texts in suite[label].items()
        for text in texts
    )


def blunt_abuse() -> list[str]:
    """Plain abuse of people and of groups, to try the dodges on."""
    return list(_read("hard_cases.toml")["blunt"])


def dialect_posts() -> pl.DataFrame:
    """The same harmless posts in each variety of English: text, dialect, and the post's number."""
    suite = _read("dialects.toml")
    return pl.DataFrame(
        {"text": text, "dialect": dialect, "post": number}
        for number, versions in enumerate(suite["posts"])
        for dialect, text in zip(suite["varieties"], versions, strict=True)
    )


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))
