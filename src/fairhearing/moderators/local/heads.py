"""A head on a shared encoder as a moderator: a panel member, or a model that a user trained."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairhearing.models.heads import Head, head_scores
from fairhearing.moderators.protocol import Batch, Moderator, Scores, Traits


class HeadModerator:
    """Scores with one head, in the same encoder pass as the heads that it was loaded with."""

    columns: tuple[str, ...] = ()
    identity: Mapping[str, Any]

    def __init__(
        self, kind: str, name: str, threshold: float, head: Head, threads: int | None
    ) -> None:
        self.name = name
        self.threshold = threshold
        self.identity = {"kind": kind, "sha256": head.sha256, "encoder": head.encoder.record}
        self.traits = Traits(
            "A classifier trained on your own labels.", languages=head.encoder.languages
        )
        self._head = head
        self._company: tuple[Head, ...] = (head,)
        self._threads = threads

    def join(self, moderators: Sequence[Moderator]) -> None:
        """Share each pass with the heads of the same encoder among `moderators`."""
        heads = dict.fromkeys(each._head for each in moderators if isinstance(each, HeadModerator))
        self._company = tuple(head for head in heads if head.encoder is self._head.encoder)

    def score(self, batch: Batch) -> Scores:
        """The calibrated probability that each comment is what the head was trained to flag."""
        scores = batch.shared(
            self._company, lambda: head_scores(self._company, batch.texts, self._threads)
        )
        return Scores(scores[:, self._company.index(self._head)].copy())
