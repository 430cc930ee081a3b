"""What a stored identity tells. No code outside this package reads one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fairhearing.models.releases import release_of
from fairhearing.models.toxicity import ATTRIBUTES
from fairhearing.moderators.protocol import Traits
from fairhearing.moderators.revisions import pinned_options
from fairhearing.moderators.spec import Spec
from fairhearing.text.languages import ENGLISH

_KINDS = {
    "acts": Traits("A built-in classifier of microaggressions.", languages=(ENGLISH,)),
    "chat": Traits("A chat model.", remote=True),
    "column": Traits("Scores or labels recorded in the input.", reads_text=False),
    "hf": Traits("A Hugging Face classifier."),
    "model": Traits("A model trained on your own labels.", languages=(ENGLISH,)),
    "openai": Traits("OpenAI's moderation API.", remote=True),
    "panel": Traits(languages=(ENGLISH,)),
    "perspective": Traits("The Perspective API.", remote=True),
    "python": Traits("A Python function."),
    "toxicity": Traits("The built-in toxicity model.", languages=(ENGLISH,)),
    "words": Traits("A list of banned words."),
}


def attribute_of(identity: Mapping[str, Any]) -> str:
    """The attribute that a moderator's score is, by Perspective's names."""
    return str(identity.get("attribute", "toxicity"))


def identity_for(identity: Mapping[str, Any], attribute: str) -> dict[str, Any] | None:
    """The identity of the same built-in model scoring another attribute, if it can."""
    if identity.get("kind") != "toxicity" or attribute not in ATTRIBUTES:
        return None
    return {key: value for key, value in identity.items() if key != "spare"} | {
        "attribute": attribute
    }


def shares_encoder(identity: Mapping[str, Any]) -> bool:
    """Whether a moderator is a head on the panel's encoder, and so errs like the others on it."""
    return "encoder" in identity


def rests_on(identity: Mapping[str, Any], fingerprint: str) -> bool:
    """Whether the weights with this fingerprint make a moderator's scores, or spare some."""
    return fingerprint in (identity.get("model"), *identity.get("spare", ()))


def traits_from_identity(identity: Mapping[str, Any]) -> Traits:
    """The traits that a run of format 1 did not record. Most kinds' SPECs stay unknown."""
    kind = str(identity.get("kind"))
    traits = _KINDS.get(kind, Traits())
    small_acts = release_of("acts:small", 1).fingerprint
    options = pinned_options(identity)
    if sparing := identity.get("spare"):
        traits = replace(traits, reads_text=True)
        options["spare"] = "recalls:small" if sparing[0] == small_acts else "recalls"
    match identity:
        case {"kind": "panel", "member": argument}:
            from fairhearing.moderators.local.panel import describe_member

            traits = replace(traits, description=describe_member(argument))
        case {"kind": "toxicity", "attribute": attribute}:
            argument = None if attribute == "toxicity" else attribute
        case {"kind": "acts", "model": model}:
            argument = "small" if model == small_acts else None
        case {"kind": "column", "column": argument, "positive": positive}:
            options |= {"positive": positive} if positive else {}
        case _:
            return traits
    return replace(traits, spec=str(Spec(kind, argument, options)))
