"""What happens to a comment after its reply: the moderators in the shadow, and then the log."""

import logging
import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Condition, Thread
from time import monotonic

from fairhearing.moderators import Batch, Moderator, score_batch, traits_of
from fairhearing.runs import StoredModerator
from fairhearing.runs.log import LogEntry, LogWriter
from fairhearing.web.moderation.metrics import Metrics

# Beyond this many comments waiting, a new one is logged without its shadows' scores.
_LONGEST_BACKLOG = 500
_SECONDS_BETWEEN_SWEEPS = 600
_SECONDS_TO_STOP = 3

logger = logging.getLogger(__name__)


class Recorder:
    """Logs comments from a thread of its own, so a slow or failing shadow never delays a reply."""

    def __init__(
        self, folder: Path, days: int, moderators: Sequence[Moderator], metrics: Metrics
    ) -> None:
        self._log = LogWriter(folder, days, list(map(StoredModerator.of, moderators)))
        self._moderators, self._metrics = moderators, metrics
        self._waiting: deque[LogEntry] = deque()
        self._changed = Condition()
        self._closed = False
        self._failing: set[str] = set()
        self._sweep()
        Thread(target=self._work, daemon=True).start()

    def record(self, entry: LogEntry) -> None:
        """Log a comment soon, with the scores that it still lacks."""
        with self._changed:
            if self._closed or len(self._waiting) >= _LONGEST_BACKLOG:
                self._write(entry)
            else:
                self._waiting.append(entry)
                self._changed.notify_all()

    def close(self) -> None:
        """Give the shadows a moment to finish, then log what is left without them."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, _SECONDS_TO_STOP)
            self._closed = True
            while self._waiting:
                self._write(self._waiting.popleft())
            self._changed.notify_all()

    def _work(self) -> None:
        while not self._closed:
            if monotonic() >= self._next_sweep:
                self._sweep()
            with self._changed:
                self._changed.wait_for(
                    lambda: self._waiting or self._closed, _SECONDS_BETWEEN_SWEEPS
                )
                if not self._waiting:
                    continue
                entry = self._waiting[0]
            entry = self._with_shadows(entry)
            with self._changed:
                if not self._closed:
                    self._write(entry)
                    self._waiting.popleft()
                    self._changed.notify_all()

    def _with_shadows(self, entry: LogEntry) -> LogEntry:
        batch, scores = Batch.of([entry.text], [entry.parent_text]), dict(entry.scores)
        for moderator in self._moderators:
            if moderator.name in scores or not traits_of(moderator).reads(entry.language):
                continue
            with self._surviving(f"Scoring with {moderator.name} in the shadow"):
                if not math.isnan(score := float(score_batch([moderator], batch)[0].values[0])):
                    scores[moderator.name] = score
                    flagged = score >= moderator.threshold
                    self._metrics.scored(entry.source, moderator.name, flagged, live=False)
        return replace(entry, scores=scores)

    def _write(self, entry: LogEntry) -> None:
        with self._surviving("Writing the log"):
            self._log.write(entry)

    def _sweep(self) -> None:
        self._next_sweep = monotonic() + _SECONDS_BETWEEN_SWEEPS
        with self._surviving("Deleting the log's old days"):
            self._log.forget_old_days()

    @contextmanager
    def _surviving(self, doing: str) -> Iterator[None]:
        """Go on after a failure, and warn of it once until the same thing has worked again."""
        try:
            yield
        except Exception as error:
            if doing not in self._failing:
                # A moderator's own message may quote the comment.
                cause = getattr(error, "strerror", None) or type(error).__name__
                logger.warning("%s failed: %s.", doing, cause)
            self._failing.add(doing)
        else:
            self._failing.discard(doing)
