"""Which languages the comments are in, and so which moderators can read them."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from fairhearing.agreement import Estimate, proportion
from fairhearing.moderators import Traits
from fairhearing.moderators.languages import SAMPLE
from fairhearing.text.languages import ENGLISH, languages_of


@dataclass(frozen=True)
class LanguageMix:
    """Comments by language. None counts those that are too short or mixed to tell."""

    counts: Counter[str | None]

    @classmethod
    def of(cls, shuffled: pl.Series) -> "LanguageMix":
        """Judging by the first of some texts in random order."""
        return cls(Counter(languages_of(shuffled.head(SAMPLE))))

    @property
    def is_mostly_english(self) -> bool:
        """Whether English has half or more of the comments whose language can be told."""
        return 2 * self.counts[ENGLISH] >= self.counts.total() - self.counts[None]

    def beyond(self, traits: Traits) -> list[str]:
        """The languages that a moderator cannot read, the commonest first."""
        return [code for code, _ in self.counts.most_common() if code and not traits.reads(code)]

    def unread(self, traits: Traits) -> Estimate:
        """The share of the comments that are in those languages."""
        unread = sum(self.counts[code] for code in self.beyond(traits))
        return proportion(unread, self.counts.total())
