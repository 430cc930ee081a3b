"""What every route of the moderation server is given."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

from starlette.requests import Request

from fairhearing.analysis.transfer.calibration import Calibration, read_calibrations
from fairhearing.errors import ModelError
from fairhearing.models.toxicity import toxicity_release
from fairhearing.models.tuned import load_tuned
from fairhearing.moderators import Batch, traits_of
from fairhearing.moderators.loading import Specs, as_specs
from fairhearing.moderators.settings import ServerSettings
from fairhearing.runs.log import MARKER, LogEntry
from fairhearing.storage import claim_folder
from fairhearing.web.moderation.keys import Keys
from fairhearing.web.moderation.languages import CommentLanguages
from fairhearing.web.moderation.lineup import TOXICITY, Lineup, weights_of
from fairhearing.web.moderation.metrics import Metrics
from fairhearing.web.moderation.queue import Queue
from fairhearing.web.moderation.recorder import Recorder
from fairhearing.web.moderation.refusal import Refusal
from fairhearing.web.moderation.scales import Scales, calibrated_lineup
from fairhearing.workers import cores

T = TypeVar("T")

# These threads only wait for the network.
_THREADS_FOR_A_REMOTE = 32
_MULTILINGUAL = "multilingual"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Submission:
    """A comment, as a protocol or a forum brought it."""

    source: str
    text: str
    #: The text that it replies to, the language that its sender declares, and its id there.
    parent: str | None = None
    declared: str | None = None
    id: str | None = None
    #: False keeps it out of the log, and from the moderators in the shadow.
    store: bool = True

    def batch(self, texts: list[str] | None = None) -> Batch:
        """The comment, or parts of it, beside its parent."""
        texts = texts or [self.text]
        return Batch.of(texts, [self.parent] * len(texts))


@dataclass(frozen=True)
class Desk:
    """The moderators, the queue in front of them, who may join it, and what is kept."""

    settings: ServerSettings
    lineup: Lineup
    scales: Scales
    queue: Queue
    keys: Keys
    metrics: Metrics
    recorder: Recorder | None
    public_url: str | None

    def admit(self, request: Request) -> None:
        """Refuse a request that lacks a key, before its body is read."""
        self.keys.check(request.query_params, request.headers)

    def record(
        self, comment: Submission, languages: CommentLanguages, scores: Mapping[str, float]
    ) -> None:
        """Count the verdicts of the moderators that `scores` names, and log the comment."""
        flags = {
            each.name: scores[each.name] >= each.threshold
            for each in self.lineup.moderators
            if each.name in scores
        }
        live = self.lineup.behind(TOXICITY, languages)
        decided = live.name if live and live.name in flags else None
        for name, flagged in flags.items():
            self.metrics.scored(comment.source, name, flagged, live=name == decided)
        if self.recorder and comment.store:
            self.recorder.record(
                LogEntry(
                    source=comment.source,
                    id=comment.id,
                    text=comment.text,
                    parent_text=comment.parent,
                    language=languages.main,
                    moderator=decided,
                    flagged=flags[decided] if decided else None,
                    scores=dict(scores),
                )
            )

    def close(self) -> None:
        """Stop scoring, and finish the log."""
        self.queue.close()
        if self.recorder:
            self.recorder.close()


def open_desk(
    settings: ServerSettings,
    moderators: Specs | None = None,
    *,
    recall_model: str | PathLike[str] = "acts:small",
    public_url: str | None = None,
    threads: int | None = None,
    max_queue: int = 256,
    timeout: float = 10.0,
) -> Desk:
    """Load `moderators`, or else those of the settings, and start the threads."""
    calibrations = read_calibrations(settings.calibration) if settings.calibration else {}
    folder = claim_folder(settings.log, MARKER) if settings.log else None
    specs = as_specs(moderators) or settings.moderators or _default_specs(calibrations)
    lineup = calibrated_lineup(specs, recall_model, calibrations)
    scales = Scales(lineup, calibrations)
    usual = _THREADS_FOR_A_REMOTE if traits_of(lineup.moderators[0]).remote else cores()
    queue = Queue(threads or usual, max_queue, timeout, lineup.pace())
    metrics = Metrics(queue)
    recorder = Recorder(folder, settings.log_days, lineup.moderators, metrics) if folder else None
    return Desk(settings, lineup, scales, queue, Keys(), metrics, recorder, public_url)


def _default_specs(calibrations: Mapping[str, Calibration]) -> list[str]:
    """The English model, then the multilingual one if this machine has it or can get it."""
    if any(weights_of(c.identity).get("model") == _MULTILINGUAL for c in calibrations.values()):
        return [f"toxicity,model={_MULTILINGUAL}"]
    try:
        load_tuned(toxicity_release(_MULTILINGUAL))
    except ModelError as error:
        logger.warning("The multilingual model is missing, so only English is scored. %s", error)
        return ["toxicity"]
    return ["toxicity", f"toxicity,model={_MULTILINGUAL},name={_MULTILINGUAL}"]


async def while_connected(request: Request, answering: Coroutine[Any, Any, T]) -> T:
    """An answer, which is cancelled if the caller hangs up. The body must have been read."""
    answer = asyncio.ensure_future(answering)
    hang_up = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise Refusal(499, "The caller left before the score was ready.")
        return answer.result()
    finally:
        answer.cancel()
        hang_up.cancel()
