"""The languages of a run's comments, each told once."""

from collections import Counter

import polars as pl

from fairhearing import __version__
from fairhearing.moderators import Traits
from fairhearing.runs import Run, Shard
from fairhearing.text.languages import languages_of

#: Telling a language costs about as much as the panel's score, so a longer run gives a sample.
LANGUAGE_SAMPLE = 2_000


def shard_languages(shard: Shard) -> pl.Series:
    """Each comment's language; null where it is too short or mixed to tell."""
    return _remembered(shard.run, shard.texts, shard=shard.index)


def count_languages(run: Run, sample: pl.Series, seed: int, *, whole: bool) -> Counter[str | None]:
    """The languages of the `whole` run, or else of a seeded sample of its comments."""
    if whole:
        return sum((Counter(shard_languages(shard)) for shard in run.batches()), Counter())
    return Counter(_remembered(run, sample, sample=len(sample), seed=seed))


def is_unread(traits: Traits, language: str | None) -> bool:
    """Whether a comment is surely in a language that a moderator does not read."""
    return language is not None and not traits.reads(language)


def _remembered(run: Run, texts: pl.Series, **which: int) -> pl.Series:
    def tell() -> pl.DataFrame:
        return pl.DataFrame({"language": languages_of(texts)}, {"language": pl.String})

    return run.remember({"languages": __version__} | which, tell).to_series()
