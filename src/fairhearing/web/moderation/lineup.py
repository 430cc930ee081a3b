"""The moderators that a server runs, and which of them answers for each attribute and language."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from typing import Any

from fairhearing.analysis.transfer.calibration import Floats
from fairhearing.errors import InputError
from fairhearing.models.toxicity import ATTRIBUTES
from fairhearing.moderators import (
    Batch,
    Moderator,
    Scores,
    Spec,
    Traits,
    load_moderators,
    parse_spec,
    score_batch,
    traits_of,
)
from fairhearing.moderators.revisions import pinned_options
from fairhearing.moderators.spare import SparingModerator
from fairhearing.speech import CLASSES, SpeechClassifier, load_classifier
from fairhearing.speech.quoting import quotes_abuse
from fairhearing.text.languages import ENGLISH
from fairhearing.web.moderation.languages import CommentLanguages, find_languages
from fairhearing.web.moderation.queue import work_of
from fairhearing.web.moderation.refusal import Refusal

TOXICITY = "TOXICITY"
#: Perspective's other main attributes, for each of which the built-in model has a head.
HEADS = tuple(name.upper() for name in ATTRIBUTES if name.upper() != TOXICITY)

_SPEECH_ATTRIBUTES = {"MICROAGGRESSION": "act", "RECALL": "recall"}
_REMOTE_KINDS = ("perspective", "openai", "chat")
_SAMPLE = "The council met on Tuesday, and most of us thought that the new plan was a good one. "


class Lineup:
    """The chosen moderators, and the built-in models behind the other attributes.

    Each call computes on the caller's thread alone, since the queue decides who gets a core.
    `calibrated` has the options of the weights that each calibrated attribute needs. Any other
    attribute comes from the weights of the moderators.
    """

    def __init__(
        self,
        specs: Sequence[str | Moderator],
        recall_model: str | PathLike[str],
        calibrated: Mapping[str, Mapping[str, str]],
    ) -> None:
        self.moderators = load_moderators(list(map(_without_retries, specs)), threads=1)
        for moderator in self.moderators:
            if moderator.columns:
                raise InputError(
                    f"{moderator.name} reads the column {moderator.columns[0]!r}, and a request "
                    "has only a text. Serve a moderator that reads the text alone."
                )
        self.classifier = load_classifier(recall_model, 1)
        first, *further = (weights_of(each.identity) for each in self.moderators)
        #: For each attribute, the moderators that may answer for it, in order of preference.
        self.candidates: dict[str, Sequence[Moderator]] = {
            TOXICITY: self.moderators,
            **{name: _heads(name, calibrated.get(name) or first, further) for name in HEADS},
            **{
                name: [_SpeechModerator(label, self.classifier)]
                for name, label in _SPEECH_ATTRIBUTES.items()
            },
        }
        listed = [traits_of(each).languages or () for each in self.moderators]
        #: The languages that get a score; empty if the first moderator takes any.
        self.languages = listed[0] and tuple(dict.fromkeys(chain(*listed)))
        self._is_calibrated = bool(calibrated)
        self._warm_up()

    def languages_of(self, text: str, declared: str | None = None) -> CommentLanguages:
        """What a comment is written in."""
        languages = find_languages(text, declared, self.languages)
        # Callers rely on a calibrated scale, so a mere doubt takes no English comment off it.
        if self._is_calibrated and languages.main == ENGLISH:
            return replace(languages, doubted=())
        return languages

    def behind(self, attribute: str, languages: CommentLanguages) -> Moderator | None:
        """The first moderator that reads all that a comment may be in, or else the likeliest.

        A further one takes over only in languages that it names, so that a candidate which says
        nothing of languages stays in the shadow.
        """
        first, *further = self.candidates[attribute]
        willing = [first, *(each for each in further if traits_of(each).languages)]
        possible = (*languages.found, *languages.doubted)
        for needed in (possible, *([code] for code in possible)):
            for moderator in willing:
                if all(map(traits_of(moderator).reads, needed)):
                    return moderator
        return None

    def score(
        self, batch: Batch, attributes: Iterable[str], languages: CommentLanguages
    ) -> dict[str, Floats]:
        """The scores of each attribute that can be had in `languages`. A failure is refused."""
        behind = {name: self.behind(name, languages) for name in attributes}
        return {name: sure_scores(each, batch).values for name, each in behind.items() if each}

    def quotes_abuse(self, text: str, languages: CommentLanguages, live: Scores) -> bool:
        """Whether a comment quotes or recounts abuse, which an abuser can do to slip past."""
        if "quotes_abuse" in live.attributes:
            return bool(live.attributes["quotes_abuse"][0])
        if languages.main != ENGLISH:
            return False
        (speech,) = self.classifier.verdicts(self.classifier.probabilities([text]))
        return bool(quotes_abuse([text], [speech == "recall"], threads=1)[0])

    def pace(self) -> float:
        """The seconds of CPU that the first moderator takes for a character of a long text."""
        first, texts = self.moderators[0], [_SAMPLE * 50]
        if traits_of(first).remote:
            return 0.0
        started = time.thread_time()
        score_batch([first], Batch.of(texts))
        return (time.thread_time() - started) / work_of(texts)

    def _warm_up(self) -> None:
        """Load every model now, so that no request waits for a download or meets a bad file."""
        every = [moderator for each in self.candidates.values() for moderator in each]
        score_batch([each for each in every if not traits_of(each).remote], Batch.of(["Hello."]))
        self.languages_of(_SAMPLE)
        quotes_abuse([_SAMPLE], [True], threads=1)
        for moderator in every:
            if isinstance(moderator, SparingModerator):
                load_classifier(moderator.classifier, revision=moderator.revision)


def sure_scores(moderator: Moderator, batch: Batch) -> Scores:
    """A moderator's scores. One that cannot be had refuses the request."""
    (found,) = score_batch([moderator], batch)
    if found.reasons is not None and found.reasons.count():
        raise Refusal(502, f"The moderator gave no score: {found.reasons.drop_nulls()[0]}.")
    return found


def weights_of(identity: Mapping[str, Any]) -> dict[str, str]:
    """The options that choose the built-in toxicity model behind an identity, if there is one."""
    options = pinned_options(identity)
    return options if "model" in options else {}


@dataclass
class _SpeechModerator:
    """The chance of one class of speech."""

    name: str
    classifier: SpeechClassifier
    threshold: float = 0.5
    columns: tuple[str, ...] = ()
    traits = Traits(languages=(ENGLISH,))

    def __post_init__(self) -> None:
        self.identity: Mapping[str, Any] = {"kind": "acts", "model": self.classifier.fingerprint}

    def score(self, batch: Batch) -> Scores:
        chances = batch.shared("speech", lambda: self.classifier.probabilities(batch.texts))
        return Scores(chances[:, CLASSES.index(self.name)])


def _heads(
    attribute: str, first: Mapping[str, str], further: Sequence[Mapping[str, str]]
) -> list[Moderator]:
    """An attribute by each served built-in model; by the default one, if the first is another."""
    specs = (Spec("toxicity", attribute.lower(), each) for each in (first, *filter(None, further)))
    return [load_moderators(str(spec), threads=1)[0] for spec in specs]


def _without_retries(spec: str | Moderator) -> str | Moderator:
    """A caller is waiting and has retries of its own, so a remote failure is passed on at once."""
    if not isinstance(spec, str):
        return spec
    parsed = parse_spec(spec)
    retries = parsed.kind in _REMOTE_KINDS and "retries" not in parsed.options
    return f"{spec},retries=0" if retries else spec
