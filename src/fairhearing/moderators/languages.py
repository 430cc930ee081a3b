"""How many comments are in a language that a moderator cannot read."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, proportion
from fairhearing.moderators.protocol import Moderator, Traits, traits_of
from fairhearing.text.languages import ENGLISH, language_name, languages_of

SAMPLE = 2000
WARNING_SHARE = 0.05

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


def warn_of_unread(moderators: Sequence[Moderator], texts: Sequence[str] | pl.Series) -> None:
    """Warn of the moderators that meet much which they cannot read."""
    limited: dict[tuple[str, ...], list[str]] = {}
    for moderator in moderators:
        if languages := traits_of(moderator).languages:
            limited.setdefault(languages, []).append(moderator.name)
    counts = count_languages(texts) if limited else Counter()
    for languages, names in limited.items():
        traits = Traits(languages=languages)
        if (share := unread_share(traits, counts).value or 0) >= WARNING_SHARE:
            commonest = next(code for code, _ in counts.most_common() if not traits.reads(code))
            logger.warning(
                "About %.0f%% of the comments, judging by %s of them, are in a language such as "
                "%s. On those, these scores say little: %s.",
                100 * share,
                f"{counts.total():,}",
                language_name(commonest),
                ", ".join(names),
            )


def reads_english_only(moderator: Moderator) -> bool:
    old = hasattr(moderator, "inner") or moderator.identity.get("kind") in ("acts", "toxicity")
    return old or traits_of(moderator).languages == (ENGLISH,)


def other_language_share(texts: Sequence[str] | pl.Series, *, seed: int = 0) -> Estimate:
    return unread_share(Traits(languages=(ENGLISH,)), count_languages(texts, seed=seed))


def warn_of_other_languages(moderators: Sequence[Moderator], share: Estimate) -> None:
    names = [moderator.name for moderator in moderators if reads_english_only(moderator)]
    if names and (share.value or 0) >= WARNING_SHARE:
        logger.warning("About %.0f%% is a language other than English", 100 * (share.value or 0))
