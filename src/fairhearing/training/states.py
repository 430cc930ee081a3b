"""The encoder's reading of a training set, kept on disk so that memory stays flat."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.models.encoder import WIDTH
from fairhearing.models.head_encoders import HeadEncoder
from fairhearing.models.runner import map_texts

Indexes = NDArray[np.int64]

_TEXTS_AT_ONCE = 512


@dataclass(frozen=True)
class States:
    """Every token's id and state, window after window, text after text."""

    encoder: HeadEncoder
    ids: Indexes
    vectors: NDArray[np.float16]
    #: Where each window's tokens start, then their total.
    window_starts: Indexes
    #: Where each text's windows start, then their total.
    text_starts: Indexes

    def windows(self, texts: Indexes) -> tuple[Indexes, Indexes]:
        """The windows of some texts, and where each text's windows start among them."""
        return _ranges(self.text_starts, texts)

    def tokens(self, windows: Indexes) -> tuple[Indexes, Indexes]:
        """The tokens of some windows, and where each window's tokens start among them."""
        return _ranges(self.window_starts, windows)

    def ngram_rows(self, window: int) -> list[int]:
        """The rows of a head's n-gram table that one window falls in."""
        ids = self.ids[slice(*self.window_starts[window : window + 2])]
        return self.encoder.ngram_rows(ids.tolist())


def encode(encoder: HeadEncoder, texts: Sequence[str], file: Path, threads: int | None) -> States:
    """Run the encoder over `texts`, writing the states to `file` (768 bytes a token)."""
    run = encoder.runner.run

    def read(text: str) -> list[tuple[list[int], bytes]]:
        return [(ids, run(ids).astype(np.float16).tobytes()) for ids in encoder.windows(text)]

    ids, window_sizes, text_sizes = [], [0], [0]
    with file.open("wb") as store, progress.track("Reading", len(texts)) as advance:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = map_texts(read, texts[start : start + _TEXTS_AT_ONCE], threads)
            text_sizes += map(len, part)
            for window, states in chain.from_iterable(part):
                ids.append(np.array(window))
                window_sizes.append(len(window))
                store.write(states)
            advance(len(part))
    vectors = np.memmap(file, np.float16, "r").reshape(-1, WIDTH)
    return States(
        encoder, np.concatenate(ids), vectors, np.cumsum(window_sizes), np.cumsum(text_sizes)
    )


def _ranges(starts: Indexes, chosen: Indexes) -> tuple[Indexes, Indexes]:
    sizes = starts[chosen + 1] - starts[chosen]
    offsets = np.cumsum(sizes) - sizes
    return np.repeat(starts[chosen] - offsets, sizes) + np.arange(sizes.sum()), offsets
