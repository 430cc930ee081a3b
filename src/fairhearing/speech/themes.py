"""Themes: named lists of words. The built-in ones follow Gunturi et al."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from fairhearing.text.spans import Span, find_spans


@dataclass(frozen=True)
class Theme:
    """Words or phrases, found whole, in any case, singular or with a plural -s."""

    name: str
    words: tuple[str, ...]
    #: Where the paper found it: in an `act`, in a `recall`, or in `both`. None for a user's own.
    typical_of: str | None = None

    def spans(self, text: str) -> list[Span]:
        """Where the text touches this theme."""
        return find_spans(self._pattern, text)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self.words, key=len, reverse=True)
        phrases = (
            r"\s+".join(map(re.escape, word.replace("’", "'").split())) for word in longest_first
        )
        return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?:e?s)?(?!\w)", re.IGNORECASE)


@cache
def built_in_themes() -> Sequence[Theme]:
    """The paper's twelve themes, with this project's words for each."""
    listed = files("fairhearing.speech").joinpath("data/themes.toml").read_text("utf-8")
    return [
        Theme(name, tuple(word.strip() for word in words.split(",")), typical_of)
        for typical_of, themes in tomllib.loads(listed).items()
        for name, words in themes.items()
    ]
