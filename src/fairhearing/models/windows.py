"""Texts as overlapping windows of tokens, so that no part of a long text goes unread."""

import copy
import html
import re
import unicodedata
from pathlib import Path

from tokenizers import Tokenizer

from fairhearing.errors import ModelError

_SURROGATE = re.compile("[\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_LINK = re.compile(r"https?://\S+|<url>|\[URL\]")
_HANDLE = re.compile(r"(?<![\w@])(?:@\w+|/?u/[\w-]+)|<user>|\[USER\]")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def tidy(text: str) -> str:
    """A text as the built-in models were trained to see it.

    Styled letters, invisible characters, HTML entities, links and handles are evened out, since
    they tell which site a text came from and nothing of what it says.
    """
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", html.unescape(text)))
    text = _HANDLE.sub("@user", _LINK.sub("URL", text))
    return " ".join(text.translate(_PLAIN_QUOTES).split())


class Windows:
    """Cuts texts into windows of at most `size` tokens, each with the model's special tokens."""

    def __init__(self, tokenizer_file: Path, size: int) -> None:
        try:
            self.tokenizer = Tokenizer.from_file(str(tokenizer_file))
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(
                f"The tokenizer {tokenizer_file} is missing or damaged ({error}). "
                "Fetch or train the model again."
            ) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        marked = self.tokenizer.encode("a")
        own = [index for index, part in enumerate(marked.sequence_ids) if part is not None]
        self._opening: list[int] = marked.ids[: own[0]]
        self._closing: list[int] = marked.ids[own[-1] + 1 :]
        self._room = size - len(self._opening) - len(self._closing)
        # A comment that spells out "</s>" or "[SEP]" is text, and must not steer the model.
        self.tokenizer.encode_special_tokens = True

    def __call__(self, text: str) -> list[list[int]]:
        """The token ids of each window. Neighbours share a quarter or more; never empty."""
        ids = self.ids(text)
        last = max(len(ids) - self._room, 0)
        starts = [*range(0, last, self._room - self._room // 4), last]
        return [self.wrap(ids[start : start + self._room]) for start in starts]

    def resized(self, size: int) -> "Windows":
        """Windows of another size, without loading the tokenizer again."""
        other = copy.copy(self)
        other._room = size - len(self._opening) - len(self._closing)
        return other

    def ids(self, text: str) -> list[int]:
        """The token ids of the whole text."""
        # Unlike `encode`, this lets other threads run.
        [tokens] = self.tokenizer.encode_batch_fast(
            [_SURROGATE.sub("\ufffd", text)], add_special_tokens=False
        )
        return list(tokens.ids)

    def wrap(self, ids: list[int]) -> list[int]:
        """`ids` between the model's opening and closing tokens."""
        return self._opening + ids + self._closing
