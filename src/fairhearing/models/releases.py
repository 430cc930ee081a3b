"""Every built-in model's weights, by revision. Weights that were released never change."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fairhearing.errors import InputError
from fairhearing.models.hub import file_hash

WEIGHTS = Path(__file__).parent / "weights"

# Part of every fingerprint. Code that would change a released model's scores needs a new revision.
_CODE_VERSION = 2


@dataclass(frozen=True)
class Release:
    """One model's weights, as they stand from `revision` until a later release of that model."""

    model: str
    revision: int
    file_name: str
    languages: tuple[str, ...] = ("en",)
    #: Whether the file holds changes to a published encoder, and not a whole model.
    is_adapter: bool = True
    #: Those of `languages` in which no real labelled text tested it.
    untested: tuple[str, ...] = ()

    @property
    def file(self) -> Path:
        """Where the weights are."""
        return WEIGHTS / f"revision-{self.revision}" / f"{self.file_name}.safetensors"

    @cached_property
    def fingerprint(self) -> str:
        """The name under which these weights stand in a moderator's identity."""
        return fingerprint(self.file)


_TESTED = ("ar", "de", "en", "es", "fr", "hi", "id", "ja", "ko", "pt", "ru", "tr", "zh")
_UNTESTED = ("cs", "it", "nl", "pl", "sv", "uk")

#: Oldest first. A new model, or new weights for an old one, is one more line.
RELEASES = (
    Release("acts", 1, "acts"),
    Release("acts:small", 1, "acts-small"),
    Release("toxicity:small", 1, "toxicity"),
    Release("acts", 2, "acts"),
    Release("acts:small", 2, "acts-small"),
    Release("toxicity:small", 2, "toxicity-small"),
    Release("toxicity:large", 2, "toxicity-large"),
    Release("toxicity:fast", 2, "toxicity-fast", is_adapter=False),
    Release(
        "toxicity:multilingual",
        2,
        "toxicity-multilingual",
        languages=tuple(sorted(_TESTED + _UNTESTED)),
        untested=_UNTESTED,
    ),
)
LATEST = max(each.revision for each in RELEASES)


def release_of(model: str, revision: int | None = None) -> Release:
    """The weights that `model` had at `revision`; by default, its newest."""
    own = [each for each in RELEASES if each.model == model]
    revision = LATEST if revision is None else revision
    if not own[0].revision <= revision <= LATEST:
        known = " or ".join(map(str, range(own[0].revision, LATEST + 1)))
        raise InputError(f"The model {model} has no revision {revision}. Choose {known}.")
    return [each for each in own if each.revision <= revision][-1]


def releases_named(fingerprints: Iterable[object]) -> list[Release]:
    """The releases that have one of these fingerprints."""
    named = list(fingerprints)
    return [each for each in RELEASES if each.fingerprint in named]


def fingerprint(file: Path) -> str:
    """A name that changes whenever the scores of the model in `file` would."""
    return f"{file_hash(file)[:16]}-{_CODE_VERSION}"
