"""The frozen encoders that heads read, and how each cuts a text.

A stored head depends on all that is here, so an encoder never changes: a better one is added.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from fairhearing.models.encoder import load_encoder, load_multilingual_encoder
from fairhearing.models.hub import MINILM_INT8, MULTILINGUAL, Base
from fairhearing.models.runner import Runner
from fairhearing.models.windows import Windows, tidy

_WINDOW, _NARROW_WINDOW = 128, 48
_MOST_WIDE_WINDOWS = 2
_PAIR_BUCKETS = 262_139


@dataclass(frozen=True, eq=False)
class HeadEncoder:
    """The first `layers` layers of a published encoder."""

    base: Base
    weights: str
    layers: int
    vocabulary: int
    #: The codes of the languages that it reads; None for those of a head's own labels.
    languages: tuple[str, ...] | None
    load: Callable[[int, int], Runner]
    #: Not `text.sentences`, which may improve.
    sentence: re.Pattern[str]

    @property
    def record(self) -> dict[str, Any]:
        """What a head's manifest says of its encoder."""
        sha256 = self.base.hashes[self.weights]
        return {"repository": self.base.repository, "sha256": sha256, "layers": self.layers}

    @property
    def runner(self) -> Runner:
        """The loaded encoder; `run(ids)` gives a window's token states."""
        return self.load(self.layers, _WINDOW)

    @property
    def ngrams(self) -> int:
        """The length of a head's n-gram table."""
        return self.vocabulary + _PAIR_BUCKETS

    def ngram_rows(self, ids: Sequence[int]) -> list[int]:
        """The rows of the n-gram table that a window's pieces and pairs fall in, once each."""
        first = self.vocabulary
        pairs = (first + (a * 1_000_003 + b) % _PAIR_BUCKETS for a, b in pairwise(ids))
        return list({*ids, *pairs})

    def windows(self, text: str) -> list[list[int]]:
        """The token ids of each window of a text.

        A long text is read sentence by sentence, in narrower windows. In wide ones, the harmless
        words around an insult would outweigh it.
        """
        windows = self.runner.windows(tidy(text))
        if len(windows) <= _MOST_WIDE_WINDOWS:
            return windows
        sentences = dict.fromkeys(tidy(sentence) for sentence in self.sentence.findall(text))
        return [ids for sentence in sentences if sentence for ids in self._narrow(sentence)]

    @cached_property
    def _narrow(self) -> Windows:
        return self.runner.windows.resized(_NARROW_WINDOW)


# The later layers serve a sentence's topic: detectors do as well on the second, at a third of the
# cost. Ten characters keep "Mr." and "1." with what follows.
ENGLISH_ENCODER = HeadEncoder(
    MINILM_INT8,
    "onnx/model_quantized.onnx",
    layers=2,
    vocabulary=30_522,
    languages=("en",),
    load=load_encoder,
    sentence=re.compile(r"(?s).{10,}?(?:[.!?](?=\s)|\n|\Z)|.+"),
)
# On German, Chinese and Korean, heads did better on the eighth layer than on the fourth or last.
MULTILINGUAL_ENCODER = HeadEncoder(
    MULTILINGUAL,
    "model.safetensors",
    layers=8,
    vocabulary=250_037,
    languages=None,
    load=load_multilingual_encoder,
    sentence=re.compile(r"(?s).{10,}?(?:[.!?](?=\s)|[。！？।؟۔\n]|\Z)|.+"),
)
ENCODERS = {"english": ENGLISH_ENCODER, "multilingual": MULTILINGUAL_ENCODER}
