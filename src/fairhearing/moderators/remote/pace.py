"""Spacing calls to a service, so that they stay under its rate limit."""

import math
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from threading import Event, Lock
from time import monotonic

#: The share of the limit that is used. Calls that leave evenly spaced do not arrive so.
HEADROOM = 0.95
_MOST_REMEMBERED = 1000


class Pace:
    """One gate for all the threads that call a service."""

    def __init__(self, rate: float) -> None:
        self.interval = 1 / (rate * HEADROOM)
        self._least_gap = 1 / rate
        self._last_second: deque[float] = deque(maxlen=max(int(min(rate, _MOST_REMEMBERED)), 1))
        self._next = 0.0
        self._queue = Lock()
        self._changing = Lock()

    def wait(self, stop: Event) -> bool:
        """Wait for a turn. False if `stop` was set first."""
        with self._queue:
            while (delay := self._next - monotonic()) > 0:
                if stop.wait(delay):
                    return False
            # Counted from the real starts, so that a late call never bunches with the next. The
            # headroom is kept over a second's calls and not after each, so it absorbs delays.
            starts, now = self._last_second, monotonic()
            starts.append(now)
            self.hold(max(self._least_gap, starts[0] + len(starts) * self.interval - now))
        return not stop.is_set()

    def hold(self, seconds: float) -> None:
        """Let no call start for this long."""
        with self._changing:
            self._next = max(self._next, monotonic() + seconds)


@cache
def shared_pace(_host: str, rate: float) -> Pace:
    """The gate of one host, whichever moderator calls it."""
    return Pace(rate)


def asked_delay(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply asks us to wait: `retry-after-ms`, or `Retry-After` in any form."""
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[header]) * unit):
                return max(seconds, 0.0)
    with suppress(KeyError, ValueError, OverflowError):
        moment = parsedate_to_datetime(headers["retry-after"])
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return max((moment - datetime.now(UTC)).total_seconds(), 0.0)
    return None
