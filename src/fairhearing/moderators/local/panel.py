"""The `panel` kind: seven classifiers, each trained on one public corpus."""

from dataclasses import replace
from pathlib import Path

from fairhearing.errors import InputError, suggestion
from fairhearing.models.head_folder import read_head
from fairhearing.moderators.local.heads import HeadModerator
from fairhearing.moderators.protocol import Moderator
from fairhearing.moderators.revisions import revision_of
from fairhearing.moderators.spec import Spec

#: Each member, and what its corpus taught it to flag.
MEMBERS = {
    "ahsd": "hate speech and offensive language in tweets",
    "hatexplain": "hateful and offensive posts on Twitter and Gab",
    "tcc": "toxic comments on Wikipedia's talk pages",
    "civil": "toxic comments on news sites",
    "cad": "abuse of people and groups on Reddit",
    "mhs": "hate speech on YouTube, Reddit and Twitter",
    "edos": "sexism on Reddit and Gab",
}
FOLDER = Path(__file__).parents[2] / "models" / "weights" / "panel"


def build(spec: Spec) -> list[Moderator]:
    """panel[:MEMBER]: seven built-in classifiers, each trained on one corpus, or one of them."""
    spec.allow("revision")
    revision_of(spec)  # Every revision has the same panel, but it must exist.
    if spec.argument is None:
        if "name" in spec.options:
            raise InputError(
                "One name cannot serve the panel's seven members. Name one of them, as in "
                "panel:tcc,name=wikipedia."
            )
        return [_member(member, member, spec) for member in MEMBERS]
    if spec.argument.lower() not in MEMBERS:
        raise InputError(
            f"The panel has no member {spec.argument!r}.{suggestion(spec.argument, MEMBERS)} "
            f"Its members are {', '.join(MEMBERS)}."
        )
    return [_member(spec.argument.lower(), spec.name, spec)]


def _member(member: str, name: str, spec: Spec) -> Moderator:
    head, settings = read_head(FOLDER / member)
    threshold = spec.threshold(settings["threshold"])
    moderator = HeadModerator("panel", name, threshold, head, spec.threads)
    moderator.identity = {**moderator.identity, "member": member}
    moderator.traits = replace(
        moderator.traits,
        description=describe_member(member),
        spec=f"panel:{member}",
    )
    return moderator


def describe_member(member: str) -> str:
    """What a member is, in one sentence."""
    return f"A small built-in classifier that learned to flag {MEMBERS[member]}."
