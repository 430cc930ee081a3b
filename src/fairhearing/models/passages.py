"""Long texts as short passages, so that harmless sentences cannot drown an abusive one."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise
from pathlib import Path

from fairhearing.models.windows import Windows

# The tokens that a passage shares with the next, where a sentence had to be cut.
_OVERLAP = 16
# Anything shorter, in tokens, is a word in scare quotes.
_SHORTEST_QUOTATION = 3
_SENTENCE_END = re.compile(r"""[.!?…]["')\]]*$""")


class Passages(Windows):
    """Cuts texts between sentences, into passages of about `aim` tokens and at most `size`.

    A quotation stays with the sentence before it and the one after, since they tell whether the
    writer means it. A text of up to one and a half times `aim` is read whole.
    """

    def __init__(self, tokenizer_file: Path, size: int, aim: int) -> None:
        super().__init__(tokenizer_file, size)
        self._aim = aim
        pieces = self.tokenizer.get_vocab()
        self._stops = {token for piece, token in pieces.items() if _SENTENCE_END.search(piece)}
        self._marks = {token for piece, token in pieces.items() if piece.count('"') % 2}

    def __call__(self, text: str) -> list[list[int]]:
        """The token ids of each passage, in order; never empty."""
        ids = self.ids(text)
        if len(ids) <= self._aim * 3 // 2:
            return [self.wrap(ids)]
        passages = [ids[start:end] for start, end in self._spans(ids)]
        return [self.wrap(part) for passage in passages for part in self._within_bounds(passage)]

    def _spans(self, ids: list[int]) -> list[tuple[int, int]]:
        """Runs of whole sentences, each as near to `aim` as it can be without passing it."""
        cuts = [0]
        for earlier, place in pairwise([0, *self._possible_cuts(ids), len(ids)]):
            if place - cuts[-1] > self._aim and earlier > cuts[-1]:
                cuts.append(earlier)
        return list(pairwise([*cuts, len(ids)]))

    def _possible_cuts(self, ids: list[int]) -> list[int]:
        """The ends of sentences, less those inside or beside a sentence with a quotation."""
        ends = [
            place + 1
            for place, (token, following) in enumerate(pairwise(ids))
            if token in self._stops and following not in self._stops
        ]
        marks = [place for place, token in enumerate(ids) if token in self._marks]
        held: set[int] = set()
        for opening, closing in zip(marks[::2], marks[1::2], strict=False):
            if _SHORTEST_QUOTATION < closing - opening <= self._aim * 3 // 2:
                held.update(
                    ends[max(bisect_right(ends, opening) - 1, 0) : bisect_left(ends, closing) + 1]
                )
        return [end for end in ends if end not in held]

    def _within_bounds(self, passage: list[int]) -> list[list[int]]:
        """`passage`, or overlapping parts of it if it has found no end in good time."""
        quotes = not self._marks.isdisjoint(passage)
        if len(passage) <= (self._room if quotes else self._aim * 3 // 2):
            return [passage]
        last = len(passage) - self._aim
        starts = [*range(0, last, self._aim - _OVERLAP), last]
        return [passage[start : start + self._aim] for start in starts]
