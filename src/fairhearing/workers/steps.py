"""Places where long work can be paused, shared between cores, or given up.

A thread cannot be interrupted, so a model goes through a long text's windows with `in_steps`. That
is a plain loop, unless a server has taken charge of the steps on this thread.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Stepper = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_stepper: ContextVar[Stepper | None] = ContextVar("stepper", default=None)


def in_steps(step: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`step` of each item, in order. A step must be short, and safe on any thread."""
    stepper = _stepper.get()
    return stepper(step, items) if stepper else [step(item) for item in items]


@contextmanager
def stepping_by(stepper: Stepper | None) -> Iterator[None]:
    """Have `stepper` carry out this thread's calls of `in_steps`."""
    token = _stepper.set(stepper)
    try:
        yield
    finally:
        _stepper.reset(token)
