"""Starting tasks ahead of time while their results come back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def in_order(
    start: Callable[[Task], Any],
    finish: Callable[[Any], Outcome],
    tasks: Iterable[Task],
    slots: Callable[[], int],
) -> Iterator[Outcome]:
    """Keep two tasks started for each slot, and finish the oldest first."""
    started: deque[Any] = deque()
    for task in tasks:
        started.append(start(task))
        for _ in range(len(started) + 1 - 2 * slots()):
            yield finish(started.popleft())
    while started:
        yield finish(started.popleft())
