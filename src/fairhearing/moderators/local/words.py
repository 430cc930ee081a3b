"""The `words` kind: a list of banned words and phrases."""

import hashlib

import polars as pl

from fairhearing.errors import InputError
from fairhearing.moderators.protocol import Batch, Scores, Traits
from fairhearing.moderators.spec import Spec
from fairhearing.tables import read_text
from fairhearing.text.words import HANGUL, UNSPACED

# Marks and symbols stand alone, and so does each letter of a script that has no spaces.
_STANDS_ALONE = rf"([^\w\s]|_|[{UNSPACED}])"
# With Arabic's optional vowels and stretching, and Hebrew's points.
_IGNORED = r"[\p{Cf}\p{Variation_Selector}\u0640\u064b-\u0652\u05b0-\u05bc]"


def build(spec: Spec) -> "WordsModerator":
    """words:FILE: flags a comment that holds a listed word or phrase, whole and in any case."""
    spec.allow()
    path = spec.require_argument("a file with one word or phrase a line", "words:list.txt")
    lines = [line.strip() for line in read_text(path).splitlines()]
    # "#tag" is an entry; "# tag" is a remark.
    entries = [line for line in lines if line and line.split()[0].strip("#")]
    if len(entries) == 1:
        entries = entries[0].split(",")
    # A Korean word may go on with any particle.
    spaced = _spaced(pl.Series(entries, dtype=pl.String)).str.replace(f"([{HANGUL}]) $", "$1")
    phrases = sorted({phrase for phrase in spaced if phrase.strip()})
    if not phrases:
        raise InputError(f"The word list {path} is empty. Write one word or phrase a line.")
    return WordsModerator(spec.name, spec.threshold(), phrases)


class WordsModerator:
    """Scores 1 where a phrase occurs, else 0."""

    columns: tuple[str, ...] = ()

    def __init__(self, name: str, threshold: float, phrases: list[str]) -> None:
        self.name = name
        self.threshold = threshold
        self._phrases = phrases
        self.traits = Traits(f"A list of {len(phrases):,} banned words and phrases.")
        digest = hashlib.sha256("\n".join(phrases).encode()).hexdigest()
        self.identity = {"kind": "words", "entries": len(phrases), "sha256": digest}

    def score(self, batch: Batch) -> Scores:
        """One pass over each text, however long the list is."""
        found = _spaced(batch.text).str.contains_any(self._phrases)
        return Scores(found.cast(pl.Float64).to_numpy())


def _spaced(texts: pl.Series) -> pl.Series:
    """Texts in one case, with a space around every word, so a plain search finds whole ones."""
    folded = (
        texts.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many(["ß", "ς", "’", "i\u0307"], ["ss", "σ", "'", "i"])
        .str.replace_all(_IGNORED, "")
    )
    return (" " + folded.str.replace_all(_STANDS_ALONE, " $1 ") + " ").str.replace_all(r"\s+", " ")
