"""Holding a SPEC to the weights that an earlier use of it ran."""

from collections.abc import Iterable

from fairhearing.errors import InputError
from fairhearing.moderators.protocol import Moderator
from fairhearing.moderators.spec import Spec, parse_spec


def pin_revision(spec: str | Moderator, used: Iterable[str]) -> str | Moderator:
    """`spec`, at the revision that its models have among the SPECs `used`, unless it names one."""
    if not isinstance(spec, str):
        return spec
    try:
        wanted = parse_spec(spec)
    except InputError:  # It may be a stored moderator's name, and otherwise loading will say so.
        return spec
    for earlier in map(parse_spec, used):
        revision = earlier.options.get("revision")
        if revision and "revision" not in wanted.options and _models(earlier) == _models(wanted):
            return f"{spec},revision={revision}"
    return spec


def _models(spec: Spec) -> list[str]:
    """What decides which weights a SPEC runs. A panel's member or an attribute does not."""
    sizes = {"toxicity": spec.options.get("model", "small"), "panel": ""}
    size = sizes.get(spec.kind, spec.argument or "")
    return [spec.kind, size.lower(), spec.options.get("spare", "").lower()]
