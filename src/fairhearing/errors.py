"""The errors that a user can mend. Each message names the cause, then the cure."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec

_EXTRA_MODULES = {"torch": ("torch", "transformers", "captum"), "cluster": ("distributed",)}


class FairhearingError(Exception):
    """Base of every error that is the situation's fault, not the program's."""


class InputError(FairhearingError, ValueError):
    """A file, column, option or value cannot be used as given."""


class ModelError(FairhearingError):
    """A model's files cannot be had, or are damaged."""


class RemoteError(FairhearingError):
    """A remote service refuses in a way that retrying cannot mend, such as a wrong key."""


def _as_argument(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


_spellings: list[Callable[[str, object], str]] = [_as_argument]


def option(name: str, value: object = None) -> str:
    """An argument of the Python API, with its value if given, as the user would write it."""
    return _spellings[-1](name, value)


@contextmanager
def spelling_options(spell: Callable[[str, object], str]) -> Iterator[None]:
    """Let a front end, such as the command line, spell the options that messages name."""
    _spellings.append(spell)
    try:
        yield
    finally:
        _spellings.remove(spell)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or nothing when none is near."""
    close = get_close_matches(word.lower()[:80], list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def require_counts(**counts: int | None) -> None:
    """Refuse a count below 1. None is a count that was left out."""
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} is {count}, and it must be 1 or more.")


def has_extra(extra: str) -> bool:
    """Whether an optional extra is installed."""
    return all(find_spec(module) for module in _EXTRA_MODULES[extra])


def require_extra(extra: str, purpose: str) -> None:
    """Stop with the command that installs an optional extra, unless it is installed."""
    if not has_extra(extra):
        raise InputError(
            f"{purpose} needs the {extra} extra. "
            f'In your clone of fairhearing, run: pip install ".[{extra}]"'
        )
