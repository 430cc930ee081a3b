"""Word vectors in GloVe's text format, from the hub or the user's file."""

import gzip
import logging
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import InputError, ModelError, option
from fairhearing.models.hub import hub_file
from fairhearing.text.words import letters_pattern

logger = logging.getLogger(__name__)

MAX_LINE_BYTES = 100_000
MAX_WORDS = 5_000_000

WORD = re.compile(rf"{letters_pattern()}|[^\w\s]")
_WORD2VEC_HEADER = re.compile(rb"\d+ \d+\s*")
_CURE = "Give a text file with a word and its numbers on each line, such as glove.6B.300d.txt."


def hub_glove() -> Path:
    """GloVe as trained on Wikipedia and Gigaword, from its authors' repository on the hub."""
    logger.info("Getting GloVe, a download of about 860 MB the first time.")
    try:
        return hub_file("stanfordnlp/glove", "glove.6B.zip")
    except ModelError as error:
        raise ModelError(
            "GloVe could not be had from the Hugging Face hub. Name a file with "
            f"{option('vectors')}."
        ) from error


def mean_vectors(texts: Sequence[str], path: Path) -> NDArray[np.float32]:
    """Each text as the mean vector of its words; zeros where the file has none of them."""
    tokens = [[word.encode() for word in WORD.findall(text.lower())] for text in texts]
    vectors = read_vectors(path, {word for words in tokens for word in words})
    if not vectors:
        raise InputError(f"{path} has a vector for no word of these texts. {_CURE}")
    means = np.zeros((len(texts), len(next(iter(vectors.values())))), np.float32)
    for row, words in enumerate(tokens):
        if known := [vectors[word] for word in words if word in vectors]:
            means[row] = np.mean(known, axis=0)
    return means


def read_vectors(path: Path, wanted: Collection[bytes]) -> dict[bytes, NDArray[np.float32]]:
    """The vectors of the `wanted` words alone, so that memory does not grow with the file."""
    try:
        with _opened(path) as file:
            return _parse(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), wanted, path)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged or cut short. Download it again.") from error


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    with path.open("rb") as file:
        signature = file.peek(4)
        if signature.startswith(b"PK\x03\x04"):
            # GloVe's archives hold one file for each width; the largest is the widest.
            with zipfile.ZipFile(file) as archive:
                yield archive.open(max(archive.infolist(), key=lambda each: each.file_size))
        else:
            yield gzip.GzipFile(fileobj=file) if signature.startswith(b"\x1f\x8b") else file


def _parse(
    lines: Iterable[bytes], wanted: Collection[bytes], path: Path
) -> dict[bytes, NDArray[np.float32]]:
    vectors: dict[bytes, NDArray[np.float32]] = {}
    width = 0
    for number, line in zip(count(1), lines):
        if len(line) > MAX_LINE_BYTES or number > MAX_WORDS:
            raise InputError(
                f"{path} is past the limit of {MAX_WORDS:,} lines of {MAX_LINE_BYTES:,} bytes. "
                f"{_CURE}"
            )
        line = line.removeprefix(b"\xef\xbb\xbf")
        if not line.strip() or (number == 1 and _WORD2VEC_HEADER.fullmatch(line)):
            continue
        word = line.split(maxsplit=1)[0]
        if width and (word not in wanted or word in vectors):
            continue
        fields = line.split()[1:]
        width = width or len(fields)
        # A few of GloVe's words hold spaces, as in ". . .". No token of ours is one of them.
        if len(fields) > width:
            continue
        vector = _numbers(fields)
        if vector is None or len(vector) < max(width, 1):
            raise InputError(f"{path}, line {number:,}, is not a word and its vector. {_CURE}")
        if word in wanted:
            vectors[word] = vector
    return vectors


def _numbers(fields: list[bytes]) -> NDArray[np.float32] | None:
    try:
        vector = np.array(list(map(float, fields)))
    except ValueError:
        return None
    return vector.astype(np.float32) if (abs(vector) < 1e30).all() else None
