"""Which weights a SPEC asks for, and which a stored identity was made with."""

from collections.abc import Mapping
from typing import Any

from fairhearing.errors import InputError
from fairhearing.models.releases import LATEST, releases_named
from fairhearing.models.toxicity import size_of
from fairhearing.moderators.spec import Spec


def revision_of(spec: Spec) -> int:
    """The revision of every built-in model that a SPEC runs, its `spare` included."""
    revision = spec.count("revision", LATEST)
    if revision > LATEST:
        raise InputError(
            f"There is no revision {revision}: the newest is {LATEST}. Choose an earlier one, or "
            "upgrade fairhearing."
        )
    return revision


def pinned_options(identity: Mapping[str, Any]) -> dict[str, str]:
    """The options that give a SPEC the built-in weights behind a stored identity.

    They are `revision`, and for `toxicity` also `model`. An identity that names no built-in
    weights, or none that this version has, gives no options.
    """
    own = releases_named([identity.get("model")])
    used = own + releases_named(identity.get("spare") or ())
    options = {"revision": str(max(each.revision for each in used))} if used else {}
    size = size_of(own[0]) if own else None
    return {"model": size} | options if size else options
