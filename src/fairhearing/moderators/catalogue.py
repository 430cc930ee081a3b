"""The kinds of moderator that are installed, and the members of the built-in panel."""

import inspect
import logging
from dataclasses import dataclass

from fairhearing.agreement import Estimate
from fairhearing.errors import ModelError
from fairhearing.models.manifest import read_manifest
from fairhearing.moderators.loading import installed_kinds, is_built_in, load_kind
from fairhearing.moderators.local import panel
from fairhearing.results import Result

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kind(Result):
    """A kind of moderator, and the form of its SPEC."""

    name: str
    usage: str
    description: str
    built_in: bool


@dataclass(frozen=True)
class Member(Result):
    """A member of the built-in panel. `macro_f1` is on the test split of its own corpus."""

    name: str
    flags: str
    threshold: float
    macro_f1: Estimate


@dataclass(frozen=True)
class Catalogue(Result):
    """The installed kinds and the panel's members."""

    kinds: list[Kind]
    panel: list[Member]


def catalogue() -> Catalogue:
    """Describe each kind by the first line of its `build` docstring; a broken one is a warning."""
    kinds = []
    for name, entry in installed_kinds().items():
        try:
            summary = (inspect.getdoc(load_kind(name)) or "").partition("\n")[0]
        except ModelError as error:
            logger.warning("%s", error)
            continue
        usage, _, description = summary.partition(": ")
        if not (usage.startswith(name) and description):
            usage, description = name, summary
        kinds.append(Kind(name, usage, description, is_built_in(entry)))
    return Catalogue(kinds, [_member(name) for name in panel.MEMBERS])


def _member(name: str) -> Member:
    manifest = read_manifest(panel.FOLDER / name)
    macro_f1 = Estimate(**manifest["test"]["macro_f1"])
    return Member(name, panel.MEMBERS[name], manifest["threshold"], macro_f1)
