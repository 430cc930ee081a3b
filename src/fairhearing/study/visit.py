"""What one rater can see and do. Every query here is confined to that rater's own rows."""

import enum
import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairhearing.study import dealing
from fairhearing.study.design import Ask, Design, KnownItem

MAX_FREE_TEXT = 2000


class Stage(enum.Enum):
    """Where a rater stands after consenting."""

    PROFILE = enum.auto()
    SCREENED_OUT = enum.auto()
    NOTHING_LEFT = enum.auto()
    RATING = enum.auto()
    DONE = enum.auto()


@dataclass(frozen=True)
class Task:
    """One page of a batch."""

    id: int
    kind: str
    state: str
    seen: bool
    text: str
    known: KnownItem | None


@dataclass(frozen=True)
class Reply:
    """A submitted form: the answers that fit, and what is wrong with the others, by column."""

    answers: dict[str, str]
    problems: dict[str, str]

    @classmethod
    def read(cls, asks: Sequence[Ask], form: Mapping[str, str]) -> "Reply":
        """Check a form against what was asked. Other fields are ignored."""
        answers, problems = {}, {}
        for ask in asks:
            # A browser counts a line break as one character, and sends it as two.
            answer = form.get(ask.column, "").replace("\r\n", "\n").replace("\0", "").strip()
            if ask.question.options and answer and answer not in ask.question.choices:
                problems[ask.column] = "Choose one of these answers."
            elif answer:
                answers[ask.column] = answer
                if len(answer) > MAX_FREE_TEXT:
                    problems[ask.column] = f"Keep this to {MAX_FREE_TEXT:,} characters."
            elif ask.question.required:
                problems[ask.column] = "This question needs an answer."
        return cls(answers, problems)


class Visit:
    """One request by one rater, inside one transaction."""

    def __init__(self, db: sqlite3.Connection, design: Design, rater: int, now: float) -> None:
        self._db, self._design, self.rater, self._now = db, design, rater, now
        db.execute("UPDATE raters SET seen_at = ? WHERE id = ?", (now, rater))
        self._load()
        # Until they finish, even someone who was excluded in their absence may go on.
        returning = self._row["state"] in ("abandoned", "excluded") and not self.code
        if returning:
            dealing.reclaim(db, design, rater)
        if returning or self.stage is Stage.NOTHING_LEFT:
            self._deal()

    @property
    def stage(self) -> Stage:
        """Which page the rater belongs on."""
        if self.code:
            return Stage.DONE
        if self._row["state"] == "screened_out":
            return Stage.SCREENED_OUT
        if self._row["profile"] is None:
            return Stage.PROFILE
        has_items = any(task.kind == "item" for task in self.tasks)
        return Stage.RATING if has_items else Stage.NOTHING_LEFT

    @property
    def participant(self) -> str | None:
        """The recruiting service's id for this rater."""
        participant: str | None = self._row["participant"]
        return participant

    @property
    def code(self) -> str | None:
        """The completion code, once the rater has finished."""
        code: str | None = self._row["shown_code"]
        return code

    @property
    def has_no_place(self) -> bool:
        """Whether the rater's group has no quota, or no item left."""
        return self.stage in (Stage.SCREENED_OUT, Stage.NOTHING_LEFT)

    @property
    def has_started(self) -> bool:
        """Whether the rater has gone past the instructions, to a task."""
        return any(task.seen for task in self.tasks)

    @property
    def has_rated(self) -> bool:
        """Whether any item is answered. Checks and practice do not count."""
        return any(task.kind == "item" and task.state == "answered" for task in self.tasks)

    @property
    def asks(self) -> list[Ask]:
        """What this rater is asked about each item."""
        return self._design.asks(self._row["group_name"])

    @property
    def next_task(self) -> Task | None:
        """The first task that is neither answered nor skipped."""
        return next((task for task in self.tasks if task.state == "open"), None)

    def task(self, task_id: int) -> Task | None:
        """One of this rater's tasks. Another rater's is None, like one that does not exist."""
        return next((task for task in self.tasks if task.id == task_id), None)

    def answers(self, task: Task) -> dict[str, str]:
        """What the rater has said on a task, by column."""
        rows = self._db.execute(
            "SELECT question, about, answer FROM answers WHERE task = ?", (task.id,)
        )
        given = {(question, about): answer for question, about, answer in rows}
        return {
            ask.column: given[ask.question.name, ask.about]
            for ask in self.asks
            if (ask.question.name, ask.about) in given
        }

    def describe(self, profile: dict[str, str]) -> None:
        """Record the answers to the rater questions, and deal a batch."""
        group = self._design.group_of(profile)
        self._db.execute(
            "UPDATE raters SET profile = ?, group_name = ?, state = ? WHERE id = ?",
            (json.dumps(profile), group, "active" if group else "screened_out", self.rater),
        )
        self._load()
        self._deal()

    def show(self, task: Task) -> None:
        """Run this task's clock and no other. A reload leaves it running."""
        self.stop_clocks(but=task.id)
        self._db.execute(
            "UPDATE tasks SET shown_at = coalesce(shown_at, ?) WHERE id = ?", (self._now, task.id)
        )

    def stop_clocks(self, but: int | None = None) -> None:
        """The rater has turned to another page. A look back that changed nothing is not counted."""
        self._db.execute(
            "UPDATE tasks SET shown_at = NULL, "
            "seconds = seconds + max(? - shown_at, 0) * (state != 'answered') "
            "WHERE rater = ? AND shown_at IS NOT NULL AND id IS NOT ?",
            (self._now, self.rater, but),
        )

    def answer(self, task: Task, answers: dict[str, str]) -> None:
        """Store a task's answers in place of any before. A practice item keeps its first."""
        if task.kind == "practice" and task.state == "answered":
            return
        self._db.execute("DELETE FROM answers WHERE task = ?", (task.id,))
        self._db.executemany(
            "INSERT INTO answers VALUES (?, ?, ?, ?)",
            (
                (task.id, ask.question.name, ask.about, answers[ask.column])
                for ask in self.asks
                if ask.column in answers
            ),
        )
        own_answer = answers.get(self._design.questions[0].name)
        self._close(task, "answered", own_answer == task.known.expect if task.known else None)

    def skip(self, task: Task) -> None:
        """Pass over a task, which the rater can still answer later. A skipped check is failed."""
        if task.state != "answered":
            self._close(task, "skipped", False if task.known else None)

    def finish(self) -> None:
        """End the batch and fix its code. Its answers can no longer be changed, only withdrawn."""
        self._db.execute(
            "UPDATE raters SET shown_code = coalesce(?, code) WHERE id = ?",
            (self._design.recruiting.completion_code, self.rater),
        )
        dealing.release(self._db, self._design, self.rater, "finished")
        self._load()

    def _close(self, task: Task, state: str, passed: bool | None) -> None:
        self._db.execute(
            "UPDATE tasks SET state = ?, passed = ?, shown_at = NULL, "
            "seconds = seconds + max(coalesce(? - shown_at, 0), 0) WHERE id = ?",
            (state, passed, self._now, task.id),
        )
        self._load()

    def _deal(self) -> None:
        if group := self._row["group_name"]:
            dealing.deal(self._db, self._design, self.rater, group, self._now)
        self._load()

    def _load(self) -> None:
        self._row = self._db.execute("SELECT * FROM raters WHERE id = ?", (self.rater,)).fetchone()
        rows = self._db.execute(
            "SELECT tasks.id, kind, state, text, known, "
            "state != 'open' OR seconds > 0 OR shown_at IS NOT NULL FROM tasks "
            "LEFT JOIN items ON items.id = item WHERE rater = ? AND held ORDER BY tasks.id",
            (self.rater,),
        )
        self.tasks = [_task(*row) for row in rows]


def _task(
    task_id: int, kind: str, state: str, text: str, known_json: str | None, seen: int
) -> Task:
    known = KnownItem.model_validate_json(known_json) if known_json else None
    return Task(task_id, kind, state, bool(seen), known.text if known else text, known)
