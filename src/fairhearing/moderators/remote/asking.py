"""What the remote kinds share: from comments to questions, and from answers to scores."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from threading import Event, Lock
from typing import Any

import numpy as np
import polars as pl

from fairhearing.moderators.protocol import Batch, Moderator, Scores, Traits
from fairhearing.moderators.remote.ledger import Answer, Ledger
from fairhearing.moderators.remote.service import Endpoint, Service
from fairhearing.moderators.spec import Spec

#: The JSON body of one call.
Question = Mapping[str, Any]

_OVERLAP_BYTES = 400


class RemoteModerator(ABC):
    """A moderator behind an HTTP API. Each distinct question is asked once."""

    columns: tuple[str, ...] = ()
    identity: Mapping[str, Any]
    traits: Traits

    def __init__(self, spec: Spec, endpoint: Endpoint) -> None:
        self.name = spec.name
        self.threshold = spec.threshold()
        self.service = Service(spec, endpoint)
        self._temporary_ledger = cache(lambda: Ledger(None))

    @abstractmethod
    def questions(self, batch: Batch) -> list[list[Question]]:
        """The calls that each comment needs: one, or one a window of a long text."""

    @abstractmethod
    def read(self, status: int, reply: Any) -> Answer | None:
        """The answer in a reply, or None if the reply is of no known sort."""

    @abstractmethod
    def choose(self, scores: Mapping[str, float]) -> float | None:
        """This moderator's score among all that a reply gave."""

    def ask(self, question: Question, stop: Event) -> Answer:
        """Put one question to the service."""
        return self.service.ask(question, self.read, stop)

    def join(self, moderators: Sequence[Moderator]) -> None:
        """Share answers with the other remote moderators, even where no folder keeps them."""
        first = next(other for other in moderators if isinstance(other, RemoteModerator))
        self._temporary_ledger = first._temporary_ledger

    def unanswered(self, batch: Batch) -> list[bytes]:
        """The hashes of the questions that scoring `batch` would ask."""
        keys = list({self._key(each): None for own in self.questions(batch) for each in own})
        stored = self._ledger(batch.ledger).look_up(keys)
        return [key for key in keys if key not in stored]

    def score(self, batch: Batch) -> Scores:
        """Score each comment. `attributes` has every score that the replies gave."""
        keyed = [{self._key(each): each for each in own} for own in self.questions(batch)]
        distinct = {key: question for own in keyed for key, question in own.items()}
        ledger = self._ledger(batch.ledger)
        answers = ledger.look_up(list(distinct))
        open_questions = {key: each for key, each in distinct.items() if key not in answers}

        def answered() -> None:
            if batch.advance:
                batch.advance(len(batch) / len(open_questions))

        answers |= self._ask_all(open_questions, ledger, answered)
        return self._scores([_highest([answers[key] for key in own]) for own in keyed])

    def _ask_all(
        self, questions: dict[bytes, Question], ledger: Ledger, answered: Callable[[], None]
    ) -> dict[bytes, Answer]:
        answers: dict[bytes, Answer] = {}
        waiting, taking, stop = iter(questions.items()), Lock(), Event()

        def ask_next() -> bool:
            with taking:
                entry = next(waiting, None)
            if entry is None:
                return False
            answer = answers[entry[0]] = self.ask(entry[1], stop)
            if not answer.transient:
                ledger.store(entry[0], answer)
            answered()
            return True

        def work() -> None:
            try:
                while not stop.is_set() and ask_next():
                    pass
            except BaseException:
                stop.set()
                raise

        # The first call goes alone, so that a wrong key or address costs one call.
        if not self.service.reached:
            ask_next()
        threads = min(self.service.concurrency, len(questions) - len(answers))
        with ThreadPoolExecutor(max(threads, 1)) as pool:
            try:
                workers = [pool.submit(work) for _ in range(threads)]
                # Ctrl-C does not end a wait that has no timeout, on Windows or beside Polars.
                while wait(workers, timeout=1).not_done:
                    pass
                for worker in workers:
                    worker.result()
            finally:
                # After Ctrl-C no call starts, and those under way are stored as they come in.
                stop.set()
        return answers

    def _scores(self, answers: Sequence[Answer]) -> Scores:
        values = [None if answer.reason else self.choose(answer.scores) for answer in answers]
        reasons = [
            (answer.reason or "not in the reply") if value is None else None
            for answer, value in zip(answers, values, strict=True)
        ]
        names = sorted({name for answer in answers for name in answer.scores})
        return Scores(
            np.array(values, dtype=np.float64),
            pl.Series("reason", reasons, pl.String),
            {name: np.array([a.scores.get(name, np.nan) for a in answers]) for name in names},
            retry=any(answer.transient for answer in answers),
        )

    def _key(self, question: Question) -> bytes:
        asked = json.dumps([str(self.service.url), question], sort_keys=True)
        return hashlib.sha256(asked.encode()).digest()[:16]

    def _ledger(self, folder: Path | None) -> Ledger:
        return Ledger(folder) if folder else self._temporary_ledger()


def windows(text: str, size: int) -> list[str]:
    """A text as overlapping pieces of at most `size` bytes of UTF-8."""
    encoded = text.encode()
    if len(encoded) <= size:
        return [text]
    last = len(encoded) - size
    starts = [*range(0, last, size - min(_OVERLAP_BYTES, size // 4)), last]
    pieces = (encoded[start : start + size].decode(errors="ignore") for start in starts)
    return [piece for piece in pieces if piece.strip()] or [text.strip()]


def _highest(answers: Sequence[Answer]) -> Answer:
    """A text's answer from those of its windows. With a window unread, it has none."""
    if failed := [answer for answer in answers if answer.reason]:
        return max(failed, key=lambda answer: answer.transient)
    names = {name for answer in answers for name in answer.scores}
    return Answer({n: max(a.scores[n] for a in answers if n in a.scores) for n in names})
