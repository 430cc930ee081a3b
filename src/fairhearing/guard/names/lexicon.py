"""The shipped tables: what is known of each word, and a guess from spelling for any word."""

import re
import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from fairhearing.errors import ModelError
from fairhearing.guard.words import phrase
from fairhearing.storage import check_format

FORMAT = 1
#: Scores are stored as bytes, in steps of one part in `SCALE`.
SCALE = 8
GRAM_SCALE = 32
GRAM_BUCKETS = 1 << 16
_WORDS_REMEMBERED = 8192
_HEADINGS = {"feminine": "she", "masculine": "he", "thing": "thing"}

REGIONS = (
    *("english", "french", "germanic", "nordic", "iberian", "italian", "slavic", "greek"),
    *("westasian", "southasian", "japanese", "eastasian", "african"),
)

Floats = NDArray[np.float64]


class NameEntry(NamedTuple):
    """What the sources say of a word; all zero for a word that none has.

    Counts are logarithms. A lean is log odds of a feminine against a masculine reading.
    """

    feminine_births: float = 0
    masculine_births: float = 0
    feminine_lists: float = 0
    masculine_lists: float = 0
    surname_lists: float = 0
    #: How common it is as an ordinary English word.
    ordinary: float = 0
    #: 1 if it is mainly a noun for a person, such as "singer".
    role: float = 0
    place: float = 0
    #: 1 if a pretrained word vector gave the scores below; all but the lean are probabilities.
    has_vector: float = 0
    vector_lean: float = 0
    vector_given: float = 0
    vector_surname: float = 0
    vector_place: float = 0
    vector_brand: float = 0
    vector_ordinary: float = 0

    @property
    def births(self) -> float:
        """How common it is as a given name in the birth records."""
        return max(self.feminine_births, self.masculine_births)

    @property
    def is_given_name(self) -> bool:
        """Whether any source has it as a given name."""
        return self.births + self.feminine_lists + self.masculine_lists > 0


class Spelling(NamedTuple):
    """What a word's letters suggest."""

    lean: float
    #: The lean if it is a Chinese, Korean or Vietnamese given name.
    eastern_lean: float
    #: Its chances of being a given name, a surname, a place, a brand and an ordinary word.
    kinds: Floats
    #: Its chances of coming from each of `REGIONS`, if it is a surname.
    regions: Floats


class Lexicon:
    """The guard's tables and weights. `data/card.md` says where they come from."""

    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        known: Mapping[str, str],
        given_names: Mapping[str, str],
    ) -> None:
        self.arrays = arrays
        self.rows = {word: row for row, word in enumerate(lines(arrays["words"]))}
        #: Whole names that need no guess, each with "thing", "she" or "he".
        self.known = {
            name: kind for kind in ("thing", "she", "he") for name in lines(arrays[f"known_{kind}"])
        } | dict(known)
        #: Given names that are read one way nearly everywhere, each with "she" or "he".
        self.given_names = dict(given_names)
        self._scores = np.ascontiguousarray(arrays["scores"])
        self._grams = np.ascontiguousarray(arrays["grams"])
        self.entry = lru_cache(_WORDS_REMEMBERED)(self._entry)
        self.spelling = lru_cache(_WORDS_REMEMBERED)(self._spelling)

    def _entry(self, key: str) -> NameEntry:
        """What the sources say of a folded word."""
        row = self.rows.get(key)
        return NameEntry() if row is None else NameEntry(*(self._scores[row] / SCALE).tolist())

    def regions(self, key: str) -> NDArray[np.int64]:
        """Which regions list a word as a feminine name (first row) and a masculine one."""
        row = self.rows.get(key)
        masks = np.zeros(2, np.int64) if row is None else self.arrays["regions"][row]
        return np.asarray(masks[:, None] >> np.arange(len(REGIONS)) & 1)

    def _spelling(self, key: str) -> Spelling:
        """Apply the character model to a folded word."""
        odds = self._grams[grams(key)].sum(axis=0) / GRAM_SCALE
        kinds, regions = logistic(odds[2:7]), logistic(odds[7:])
        return Spelling(odds[0], odds[1], kinds / kinds.sum(), regions / regions.sum())


def grams(key: str) -> list[int]:
    """The hashed runs of up to five letters in a word. The empty run serves as the intercept."""
    marked = f"<{key[:40]}>"
    runs = {marked[at : at + size] for size in range(6) for at in range(len(marked) - size + 1)}
    return [zlib.crc32(run.encode(errors="replace")) % GRAM_BUCKETS for run in runs]


def logistic(odds: Floats) -> Floats:
    """Log odds as probabilities."""
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -30, 30))))


def lines(stored: NDArray[np.uint8]) -> list[str]:
    """A list of strings that was stored as UTF-8, one a line."""
    return stored.tobytes().decode().splitlines()


@cache
def shipped() -> Lexicon:
    """The tables that come with the package, read once."""
    return load(files("fairhearing.guard") / "data")


def load(folder: Traversable) -> Lexicon:
    """Read stored tables and lists, or say that they are damaged."""
    try:
        with (folder / "names.npz").open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        known, given_names = (read_list(folder / name) for name in ("known.txt", "given_names.txt"))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        raise ModelError(
            f"The guard's tables in {folder} are damaged. Reinstall fairhearing."
        ) from error
    check_format(int(arrays["format"]), FORMAT, "The guard's table of names")
    return Lexicon(arrays, known, given_names)


def read_list(path: Traversable) -> dict[str, str]:
    """The names of a list, parted by semicolons or line ends, with the reading that heads them."""
    _, *parts = re.split(r"^\[(\w+)\]$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {
        phrase(name): _HEADINGS[heading]
        for heading, names in zip(parts[::2], parts[1::2], strict=True)
        for name in re.findall(r"[^;\n]+", names)
    }
