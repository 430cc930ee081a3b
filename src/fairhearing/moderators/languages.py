"""How many comments are in a language that a moderator cannot read."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, proportion
from fairhearing.moderators.protocol import Moderator, Traits, traits_of
from fairhearing.text.languages import NAMES, language_name, languages_of

SAMPLE = 2000
WARNING_SHARE = 0.05
#: The detector takes about 1 in 300 English comments for another language.
NOISE_SHARE = 0.01
_THINNING = 200

logger = logging.getLogger(__name__)


def count_languages(texts: Sequence[str] | pl.Series, *, seed: int = 0) -> Counter[str]:
    """The languages in a sample of the texts, among those whose language can be told."""
    series = pl.Series(texts, dtype=pl.String).drop_nulls()
    chosen = np.random.default_rng(seed).choice(len(series), min(len(series), SAMPLE), False)
    return Counter(filter(None, languages_of(series.gather(chosen))))


def unread_share(traits: Traits, languages: Mapping[str, int]) -> Estimate:
    """The share of counted comments that a moderator with these traits cannot read."""
    if not languages:
        return Estimate.undefined("no comment is long enough to tell its language")
    unread = sum(count for language, count in languages.items() if not traits.reads(language))
    return proportion(unread, sum(languages.values()))


class LanguageCensus:
    """The languages of comments that stream past: the first ones all, the rest by a sample."""

    def __init__(self) -> None:
        self._comments = 0
        self._told: defaultdict[str, float] = defaultdict(float)

    def add(self, texts: pl.Series) -> None:
        """Count a batch. Telling every language would take longer than the fastest model does."""
        size = min(len(texts), max(SAMPLE - self._comments, math.ceil(len(texts) / _THINNING)))
        for language, count in count_languages(texts.sample(size, seed=self._comments)).items():
            self._told[language] += count * len(texts) / size
        self._comments += len(texts)

    def unread(self, traits: Traits) -> dict[str, int]:
        """The comments that a moderator cannot read, by language, the commonest first.

        Empty where they are so few that the detector's own mistakes could explain them.
        """
        counts = Counter({k: round(n) for k, n in self._told.items() if not traits.reads(k)})
        return dict(counts.most_common()) if counts.total() >= NOISE_SHARE * self._comments else {}


def with_remedy(sentence: str, languages: Sequence[str]) -> str:
    """`sentence`, and then the moderator to use instead, if it reads any of these languages."""
    readable = " and ".join(NAMES[code] for code in languages if code in NAMES)
    remedy = f"The moderator toxicity,model=multilingual reads {readable}."
    return f"{sentence} {remedy}" if readable else sentence


def _sentence(names: Sequence[str], unread: Mapping[str, int], comments: int) -> str:
    """Says how many of the `comments` these moderators cannot read, and which model can."""
    commonest, count = list(unread)[:2], sum(unread.values())
    many = f"{count:,}" if comments <= SAMPLE else f"about {float(f'{count:.2g}'):,.0f}"
    sentence = (
        f"{', '.join(names)} cannot read {many} of {comments:,} comments, such as those in "
        f"{' and '.join(map(language_name, commonest))}. On those, a score says little."
    )
    return with_remedy(sentence, commonest)


def warn_of(unread: Mapping[str, Mapping[str, int]], comments: int) -> None:
    """Warn once for each set of moderators that cannot read the same comments."""
    alike: dict[tuple[tuple[str, int], ...], list[str]] = {}
    for name, counts in unread.items():
        if counts:
            alike.setdefault(tuple(counts.items()), []).append(name)
    for shared, names in alike.items():
        logger.warning("%s", _sentence(names, dict(shared), comments))


def warn_of_unread(moderators: Sequence[Moderator], texts: Sequence[str] | pl.Series) -> None:
    """Warn of the moderators that meet comments which they cannot read."""
    census = LanguageCensus()
    if any(traits_of(each).languages for each in moderators):
        census.add(pl.Series(texts, dtype=pl.String))
    warn_of({each.name: census.unread(traits_of(each)) for each in moderators}, len(texts))
