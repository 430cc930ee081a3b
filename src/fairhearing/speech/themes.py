"""The topics that Gunturi et al. found in acts and in recalls."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from fairhearing.text.topics import Topic


@cache
def built_in_themes() -> Sequence[Topic]:
    """The paper's twelve themes, with this project's words for each."""
    listed = files("fairhearing.speech").joinpath("data/themes.toml").read_text("utf-8")
    return [
        Topic(name, tuple(word.strip() for word in words.split(",")), typical_of)
        for typical_of, themes in tomllib.loads(listed).items()
        for name, words in themes.items()
    ]
