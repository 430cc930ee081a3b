"""The models behind the server's attributes."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike

from fairhearing.analysis.transfer.calibration import Calibration, Floats
from fairhearing.errors import InputError
from fairhearing.models.toxicity import ATTRIBUTES
from fairhearing.moderators import (
    Batch,
    Moderator,
    is_remote,
    load_moderators,
    parse_spec,
    reads_english_only,
    score_batch,
)
from fairhearing.moderators.spare import SparingModerator
from fairhearing.results import plain
from fairhearing.speech import CLASSES, load_classifier
from fairhearing.web.moderation.refusal import Refusal

TOXICITY = "TOXICITY"
SPEECH_ATTRIBUTES = {"MICROAGGRESSION": "act", "RECALL": "recall"}

_REMOTE_KINDS = ("perspective", "openai", "chat")

logger = logging.getLogger(__name__)


class Backend:
    """The chosen moderators, the first of them behind TOXICITY, and the built-in models.

    Each call computes on the caller's thread alone, since the server runs one call a thread.
    """

    def __init__(
        self,
        specs: Sequence[str | Moderator],
        recall_model: str | PathLike[str],
        calibrations: Mapping[str, Calibration],
    ) -> None:
        self.moderators = load_moderators(list(map(_without_retries, specs)), threads=1)
        for moderator in self.moderators:
            if moderator.columns:
                raise InputError(
                    f"{moderator.name} reads the column {moderator.columns[0]!r}, and a request "
                    "has only a text. Serve a moderator that reads the text alone."
                )
        built_in = load_moderators([f"toxicity:{name}" for name in ATTRIBUTES], threads=1)
        #: The moderator behind each of Perspective's main attributes.
        self.behind = {each.name.upper(): each for each in built_in} | {
            TOXICITY: self.moderators[0]
        }
        self.classifier = load_classifier(recall_model, 1)
        self._calibrations = calibrations
        self._warm_up([*built_in, *self.moderators])

    @property
    def attributes(self) -> list[str]:
        """Every attribute that a model backs."""
        return [*self.behind, *SPEECH_ATTRIBUTES]

    def reads_english_only(self, attribute: str) -> bool:
        """Whether an attribute's model is one of the built-in ones."""
        return attribute not in self.behind or reads_english_only(self.behind[attribute])

    def score(self, texts: Sequence[str], attributes: Iterable[str]) -> dict[str, Floats]:
        """Each attribute's own scores. One that cannot be had refuses the request."""
        batch, scores = Batch.of(texts), {}
        for name in attributes:
            if name in SPEECH_ATTRIBUTES:
                chances = batch.shared("speech", lambda: self.classifier.probabilities(texts))
                scores[name] = chances[:, CLASSES.index(SPEECH_ATTRIBUTES[name])]
                continue
            (found,) = score_batch([self.behind[name]], batch)
            if found.reasons is not None and found.reasons.count():
                raise Refusal(502, f"The moderator gave no score: {found.reasons.drop_nulls()[0]}.")
            scores[name] = found.values
        return scores

    def published(self, name: str, scores: Floats) -> list[float]:
        """Scores as callers of the attribute or category `name` get them: calibrated, if it is."""
        if calibration := self._calibrations.get(name.upper()):
            scores = calibration(scores)
        if scores.min() < 0 or scores.max() > 1:
            raise Refusal(
                502, "The moderator's score is not from 0 to 1. Serve it with a calibration."
            )
        return [float(score) for score in scores]

    def check_calibrations(self, categories: Mapping[str, Sequence[str]]) -> None:
        """Refuse a calibration of nothing that is served, and warn of one for another model."""
        sources = {name: (name,) for name in self.attributes} | {
            name.upper(): tuple(attributes) for name, attributes in categories.items()
        }
        for name, calibration in self._calibrations.items():
            if name not in sources:
                raise InputError(
                    f"The calibration is for {name}, which is not served. Run transfer again "
                    f"with --attribute, naming one of {', '.join(sources)}."
                )
            serving = self.behind.get(sources[name][0])
            if serving and plain(serving.identity) != calibration.identity:
                logger.warning(
                    "The calibration of %s was not fitted for %s as it is served now, so old "
                    "thresholds may not keep their meaning. Run transfer again with this SPEC.",
                    name,
                    serving.name,
                )

    def _warm_up(self, moderators: Sequence[Moderator]) -> None:
        """Load every model now, so that no request waits for a download or meets a bad file."""
        score_batch([each for each in moderators if not is_remote(each)], Batch.of(["Hello."]))
        self.classifier.probabilities(["Hello."])
        for moderator in moderators:
            if isinstance(moderator, SparingModerator):
                load_classifier(moderator.classifier)


def _without_retries(spec: str | Moderator) -> str | Moderator:
    """A caller is waiting and has retries of its own, so a remote failure is passed on at once."""
    if not isinstance(spec, str):
        return spec
    parsed = parse_spec(spec)
    retries = parsed.kind in _REMOTE_KINDS and "retries" not in parsed.options
    return f"{spec},retries=0" if retries else spec
