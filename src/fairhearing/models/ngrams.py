"""A model with no transformer, for whole archives.

A word's vector is a sum of hashed vectors: its own, and those of its runs of letters. Each detector
reads three neighbouring words and keeps its strongest match in a sentence. A text has the logits of
its worst sentences, so no sentence added to it can lower its score.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from fairhearing.errors import ModelError
from fairhearing.models.unmasking import all_unmasked
from fairhearing.workers import map_tasks

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])

BUCKETS = 1 << 16
_SHORTEST_RUN, _LONGEST_RUN = 3, 5
_TEXTS_A_TASK = 512
_PUNCTUATION = {
    mark: plain
    for marks, plain in (("'‘’", ""), ("“”«»„…", "."), ("–—\xa0", " "))
    for mark in marks
}

_SPACE, _LETTER, _STOP = range(3)
_BYTE_KINDS = np.full(256, _SPACE, np.uint8)
_BYTE_KINDS[[*b"abcdefghijklmnopqrstuvwxyz0123456789*", *range(128, 256)]] = _LETTER
_BYTE_KINDS[[*b'.!?"']] = _STOP


class HashedWords(NamedTuple):
    """Some texts' words. Each `ends` array says where its items end in the one before."""

    rows: Integers
    word_ends: Integers
    text_ends: Integers
    #: Whether each word goes on from the one before it, in one sentence.
    follows: NDArray[np.bool_]


@dataclass(frozen=True)
class NgramModel:
    """The weights. Safe to share between threads."""

    #: [BUCKETS x width], in steps whose size is folded into `detectors`.
    table: NDArray[np.int8]
    #: [3 x width x detectors], for the word before, the word itself and the word after.
    detectors: Floats
    detector_bias: Floats
    #: [detectors x labels], none of it negative.
    readout: Floats
    bias: Floats

    def logits(self, texts: Sequence[str], threads: int | None = None) -> Floats:
        """Each text's logits, as [texts x labels]."""
        if len(texts) <= _TEXTS_A_TASK:
            return self._logits(texts)
        parts = (texts[at : at + _TEXTS_A_TASK] for at in range(0, len(texts), _TEXTS_A_TASK))
        return np.concatenate(list(map_tasks(self._logits, parts, threads=threads)))

    def _logits(self, texts: Sequence[str]) -> Floats:
        weights = self.table, self.detectors, self.detector_bias, self.readout
        return self.bias + _detect(*hashed_words(texts), *weights)


@cache
def load_ngrams(file: Path) -> NgramModel:
    """The model in a file, loaded once a process."""
    try:
        return NgramModel(**load_file(file))
    except (SafetensorError, OSError, TypeError) as error:
        raise ModelError(
            f"The model file {file} is missing or damaged. Install fairhearing again."
        ) from error


def hashed_words(texts: Sequence[str]) -> HashedWords:
    """The table's rows for each word of each text."""
    # A stop ends each text, so that its last word ends as every other does.
    plain = all_unmasked(texts).str.to_lowercase().str.replace_many(_PUNCTUATION) + "."
    letters = np.frombuffer(plain.str.join().item().encode(), np.uint8)
    return HashedWords(*_hash(letters, plain.str.len_bytes().to_numpy().cumsum(dtype=np.int64)))


def _compiled(function: Function) -> Function:
    return cast(Function, njit(function, cache=True, nogil=True))


@_compiled
def _hash(
    letters: NDArray[np.uint8], ends: Integers
) -> tuple[Integers, Integers, Integers, NDArray[np.bool_]]:
    rows = np.empty(len(letters) * (_LONGEST_RUN - _SHORTEST_RUN + 1), np.int64)
    word_ends = np.empty(len(letters) // 2 + 1, np.int64)
    follows = np.empty(len(word_ends), np.bool_)
    text_ends = np.empty(len(ends), np.int64)
    used = words = texts = start = 0
    in_sentence = False
    for place in range(len(letters)):
        kind = _BYTE_KINDS[letters[place]]
        if kind == _LETTER:
            continue
        if place > start:
            used = _hash_word(letters[start:place], rows, used)
            word_ends[words], follows[words] = used, in_sentence
            words += 1
            in_sentence = True
        if kind == _STOP:
            in_sentence = False
        start = place + 1
        if start == ends[texts]:
            text_ends[texts] = words
            texts += 1
    return rows[:used], word_ends[:words], text_ends, follows[:words]


@_compiled
def _hash_word(word: NDArray[np.uint8], rows: Integers, used: int) -> int:
    """Append the rows of the whole word with its two edges, and of each short run within that."""
    whole = len(word) + 2
    for first in range(whole - _SHORTEST_RUN + 1):
        state = 0x811C9DC5  # FNV-1a.
        for place in range(first, min(first + _LONGEST_RUN, whole) if first else whole):
            letter = int(word[place - 1]) if 0 < place <= len(word) else 0
            state = ((state ^ letter) * 0x01000193) & 0xFFFFFFFF
            length = place - first + 1
            if _SHORTEST_RUN <= length <= _LONGEST_RUN or length == whole:
                rows[used] = (state ^ (state >> 17)) & (BUCKETS - 1)
                used += 1
    return used


@_compiled
def _detect(
    rows: Integers,
    word_ends: Integers,
    text_ends: Integers,
    follows: NDArray[np.bool_],
    table: NDArray[np.int8],
    detectors: Floats,
    detector_bias: Floats,
    readout: Floats,
) -> Floats:
    """The most that any sentence of each text adds to each logit."""
    vectors = _word_vectors(rows, word_ends, table)
    most = np.zeros((len(text_ends), readout.shape[1]), np.float32)
    match, strongest = np.empty_like(detector_bias), np.zeros_like(detector_bias)
    first = 0
    for text, end in enumerate(text_ends):
        for word in range(first, end):
            goes_on = word + 1 < end and follows[word + 1]
            match[:] = detector_bias
            _add_product(match, vectors[word], detectors[1])
            if follows[word]:
                _add_product(match, vectors[word - 1], detectors[0])
            if goes_on:
                _add_product(match, vectors[word + 1], detectors[2])
            np.maximum(strongest, match, strongest)
            if not goes_on:
                added = np.zeros(readout.shape[1], np.float32)
                _add_product(added, strongest, readout)
                np.maximum(most[text], added, most[text])
                strongest[:] = 0
        first = end
    return most


@_compiled
def _word_vectors(rows: Integers, word_ends: Integers, table: NDArray[np.int8]) -> Floats:
    vectors = np.zeros((len(word_ends), table.shape[1]), np.float32)
    first = 0
    for word, end in enumerate(word_ends):
        share = np.float32(1 / np.sqrt(end - first))
        for row in rows[first:end]:
            for column in range(table.shape[1]):
                vectors[word, column] += share * table[row, column]
        first = end
    return vectors


@_compiled
def _add_product(total: Floats, vector: Floats, matrix: Floats) -> None:
    """`total += vector @ matrix`, summed in one order on every machine, as BLAS would not."""
    for row in range(len(vector)):
        factor = vector[row]
        for column in range(len(total)):
            total[column] += factor * matrix[row, column]
