"""Serving with a calibration: the weights that it was made with, its scale and its threshold."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike

from fairhearing.analysis.transfer.calibration import Calibration, Floats
from fairhearing.errors import InputError, option
from fairhearing.moderators import Moderator, Spec, parse_spec
from fairhearing.moderators.revisions import pinned_options
from fairhearing.results import plain
from fairhearing.web.moderation.lineup import TOXICITY, Lineup, weights_of
from fairhearing.web.moderation.refusal import Refusal

#: The attributes behind each of OpenAI's categories. One with two has the lower of their scores.
CATEGORIES = {
    "harassment": (TOXICITY,),
    "harassment/threatening": ("THREAT",),
    "hate": ("IDENTITY_ATTACK",),
    "hate/threatening": ("IDENTITY_ATTACK", "THREAT"),
    "violence": ("THREAT",),
}

logger = logging.getLogger(__name__)


def calibrated_lineup(
    specs: Sequence[str | Moderator],
    recall_model: str | PathLike[str],
    calibrations: Mapping[str, Calibration],
) -> Lineup:
    """The moderators, each built-in one with the weights that its calibration was made with."""
    identities = {_attribute(name): each.identity for name, each in calibrations.items()}
    pins, served = pinned_options(identities.get(TOXICITY, {})), list(specs)
    # The weights go to the SPEC that names their model, if one does, and else to the first.
    models = [parse_spec(s).options.get("model", "") if isinstance(s, str) else "" for s in specs]
    place = models.index(pins["model"]) if pins.get("model") in models else 0
    if pins and isinstance(spec := specs[place], str):
        served[place] = _pinned(spec, pins)
    weights = {attribute: weights_of(identity) for attribute, identity in identities.items()}
    return Lineup(served, recall_model, weights)


class Scales:
    """Puts scores on the scale that callers know. A calibration applies to one moderator only."""

    def __init__(self, lineup: Lineup, calibrations: Mapping[str, Calibration]) -> None:
        self._fitted = {
            name: (_fitted_for(name, calibration, lineup), calibration)
            for name, calibration in calibrations.items()
        }
        # Every route and forum then flags from the threshold that was carried over.
        for name in ("HARASSMENT", *lineup.candidates):
            if name in self._fitted:
                moderator, calibration = self._fitted[name]
                if calibration.threshold is not None:
                    moderator.threshold = calibration.threshold

    def published(self, name: str, moderator: Moderator, scores: Floats) -> list[float]:
        """A moderator's scores as callers of the attribute or category `name` get them."""
        if calibration := self._of(name, moderator):
            scores = calibration(scores)
        if scores.min() < 0 or scores.max() > 1:
            raise Refusal(
                502, "The moderator's score is not from 0 to 1. Serve it with a calibration."
            )
        return [float(score) for score in scores]

    def threshold(self, category: str, moderator: Moderator) -> float | None:
        """The threshold that was carried over for a category, on the moderator's own scale."""
        calibration = self._of(category, moderator)
        return calibration.threshold if calibration else None

    def covers(self, moderator: Moderator) -> bool:
        """Whether any calibration was made for a moderator."""
        return any(fitted_for is moderator for fitted_for, _ in self._fitted.values())

    def _of(self, name: str, moderator: Moderator) -> Calibration | None:
        fitted_for, calibration = self._fitted.get(name.upper(), (None, None))
        return calibration if fitted_for is moderator else None


def _attribute(name: str) -> str:
    return CATEGORIES.get(name.lower(), (name,))[0]


def _pinned(spec: str, pins: Mapping[str, str]) -> str:
    """A SPEC with `pins`, if it runs such weights and asks for no others."""
    parsed = parse_spec(spec)
    if "model" in pins:
        fits = parsed.kind == "toxicity"
    else:
        fits = parsed.kind == "acts" or "spare" in parsed.options
    agrees = all(parsed.options.get(name, value).lower() == value for name, value in pins.items())
    return str(parsed.changed(**pins)) if fits and agrees else spec


def _fitted_for(name: str, calibration: Calibration, lineup: Lineup) -> Moderator:
    candidates: Sequence[Moderator] | None = lineup.candidates.get(_attribute(name))
    if candidates is None:
        served = ", ".join([*lineup.candidates, *map(str.upper, CATEGORIES)])
        raise InputError(
            f"The calibration is for {name}, which is not served. Run transfer again with "
            f"{option('attribute')}, naming one of {served}."
        )
    for moderator in candidates:
        if plain(moderator.identity) == calibration.identity:
            return moderator
    made_with, served_with = weights_of(calibration.identity), weights_of(candidates[0].identity)
    if made_with and served_with and made_with != served_with:
        raise InputError(
            f"The calibration of {name} is for {Spec('toxicity', None, made_with)}, and fits no "
            "other weights. Serve those, or run transfer again with the SPEC that you serve."
        )
    logger.warning(
        "The calibration of %s was not fitted for %s as it is served now, so old thresholds may "
        "not keep their meaning. Run transfer again with this SPEC.",
        name,
        candidates[0].name,
    )
    return candidates[0]
