"""The comments behind the figures: those that divide groups, and divide people from moderators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairhearing.analysis.align.ratings import Floats, Items, Mask
from fairhearing.analysis.align.verdicts import NO_VERDICT, YES, Verdicts, shares_of

SHOWN = 10


@dataclass(frozen=True)
class DisputedItem:
    """An item, and each judge's verdict on it; None is no verdict."""

    item: str
    text: str | None
    groups: Mapping[str, str | None]
    moderators: Mapping[str, str | None]


@dataclass(frozen=True)
class DisputedItems:
    """How many items are of one kind, and the clearest of them."""

    count: int
    clearest: Sequence[DisputedItem]


@dataclass(frozen=True)
class Disputes:
    """The items on which judges part. The last two are None without moderators."""

    #: Two groups give different verdicts.
    divisive: DisputedItems
    #: Every group finds it offensive, and the moderators pass it.
    missed: DisputedItems | None
    #: No group does, and the moderators flag it.
    overflagged: DisputedItems | None


def find_disputes(verdicts: Verdicts, items: Items, rows: Mask) -> Disputes:
    """Pick examples. `rows` marks the items that the verdicts are about."""
    places = np.flatnonzero(rows)
    own = np.stack([votes.verdict for votes in verdicts.own.values()])
    # Half a rating for each class makes a split of 5 to 0 clearer than one of 1 to 0.
    shares = np.stack([shares_of(votes.counts + 0.5) for votes in verdicts.own.values()])

    def spelt(code: np.int8) -> str | None:
        return None if code == NO_VERDICT else verdicts.classes[code]

    def pick(kind: Mask, clarity: Floats) -> DisputedItems:
        found = np.flatnonzero(kind)
        has_text = items.texts.gather(places[found]).is_not_null().to_numpy()
        clearest = found[np.lexsort([-clarity[found], ~has_text])[:SHOWN]]
        return DisputedItems(
            len(found),
            [
                DisputedItem(
                    items.ids[int(places[row])],
                    items.texts[int(places[row])],
                    {group: spelt(votes.verdict[row]) for group, votes in verdicts.own.items()},
                    {name: spelt(flags[row]) for name, flags in verdicts.moderators.items()},
                )
                for row in clearest
            ],
        )

    split = ((own != own.max(axis=0)) & (own != NO_VERDICT)).any(axis=0)
    divisive = pick(split, np.ptp(shares, axis=0).max(axis=0))
    if (moderator := verdicts.joint_verdict) is None:
        return Disputes(divisive, None, None)
    flagging = np.mean([flags == YES for flags in verdicts.moderators.values()], axis=0)
    excess = shares[:, YES].mean(axis=0) - flagging
    return Disputes(
        divisive,
        missed=pick((own == YES).all(axis=0) & (moderator == 0), excess),
        overflagged=pick((own == 0).all(axis=0) & (moderator == YES), -excess),
    )
