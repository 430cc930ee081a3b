"""The study's TOML file: what raters read, what they are asked, and how items are shared out."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from fairhearing.errors import InputError
from fairhearing.storage import check_format

FORMAT = 1
EVERYONE = "everyone"
"""The one group of a study that has no ``[groups]`` table."""

_RESERVED_COLUMNS = (
    *("item", "text", "rater", "participant", "rater_status", "completion_code", "started"),
    *("seconds", "median_seconds", "answered", "skipped"),
    *("checks_passed", "checks_failed", "practice_right"),
)

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ColumnName = Annotated[str, StringConstraints(pattern=r"^[^\W\d]\w*$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Option(_Table):
    """One choice. ``label`` is what the export says for it; ``hint`` is shown beneath it."""

    text: Words
    label: Words | None = None
    hint: str = ""


def _bare_option(option: object) -> object:
    return option if isinstance(option, dict) else {"text": option}


class Question(_Table):
    """A choice among ``options``, or free text where there are none."""

    name: ColumnName
    prompt: Words
    options: tuple[Annotated[Option, BeforeValidator(_bare_option)], ...] = ()
    required: bool = True

    @property
    def choices(self) -> list[str]:
        """The wording of each option."""
        return [option.text for option in self.options]

    @property
    def labels(self) -> dict[str, str]:
        """The label of each option that has one, by its wording."""
        return {option.text: option.label for option in self.options if option.label}

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        _refuse_repeats(self.choices, f"option of {self.name!r}")
        return self


class ItemQuestion(Question):
    """A question about an item. With ``vicarious_prompt`` it is asked for the other groups too."""

    vicarious_prompt: Words | None = None


class Groups(_Table):
    """The rater question that decides the group, and what prompts call each group."""

    by: ColumnName
    names: dict[Words, Words] = Field(min_length=1)


class KnownItem(_Table):
    """An attention check or a practice item: a text whose answer is known."""

    text: Words
    expect: Words
    explanation: str = ""


class Recruiting(_Table):
    """How raters arrive from Prolific or a service like it, and how they are sent back."""

    participant_parameter: Words = "PROLIFIC_PID"
    session_parameter: Words = "SESSION_ID"
    require_participant: bool = False
    completion_code: Words | None = None
    screened_out_code: Words | None = None
    return_url: str = Field(
        default="https://app.prolific.com/submissions/complete?cc={code}",
        pattern=r"^(https?://\S+)?$",
    )


@dataclass(frozen=True)
class Ask:
    """A question as one rater meets it: for themselves, or ``about`` another group."""

    question: Question
    prompt: str
    about: str = ""

    @property
    def column(self) -> str:
        """Its name in the form and in the export."""
        return f"{self.question.name}_{self.about}" if self.about else self.question.name


class Design(_Table):
    """Everything that the researcher decides."""

    format: int
    title: Words
    warning: Words
    consent: Words
    instructions: Words
    contact: str = ""
    quota: int = Field(default=5, ge=1, le=10_000)
    batch_size: int = Field(default=20, ge=1, le=1000)
    checks_per_batch: int = Field(default=0, ge=0)
    allowed_failed_checks: int | None = Field(default=None, ge=0)
    abandon_after_minutes: float = Field(default=30, gt=0, allow_inf_nan=False)
    seed: int = 0
    recruiting: Recruiting = Recruiting()
    groups: Groups | None = None
    rater_questions: tuple[Question, ...] = ()
    questions: tuple[ItemQuestion, ...] = Field(min_length=1)
    checks: tuple[KnownItem, ...] = ()
    practice: tuple[KnownItem, ...] = ()

    @property
    def group_names(self) -> list[str]:
        """The groups that each have a quota."""
        return list(self.groups.names) if self.groups else [EVERYONE]

    @cached_property
    def rater_asks(self) -> list[Ask]:
        """What a rater is asked once, about themselves."""
        return [Ask(question, question.prompt) for question in self.rater_questions]

    def asks(self, group: str | None = None) -> list[Ask]:
        """What a rater of ``group`` is asked about each item; with no group, what anyone is."""
        others = self.groups.names if self.groups else {}
        asks = []
        for question in self.questions:
            asks.append(Ask(question, question.prompt))
            if question.vicarious_prompt:
                asks += [
                    Ask(question, question.vicarious_prompt.replace("{group}", called), other)
                    for other, called in others.items()
                    if other != group
                ]
        return asks

    def group_of(self, profile: dict[str, str]) -> str | None:
        """The group that these answers put a rater in, or None if it has no quota."""
        if self.groups is None:
            return EVERYONE
        group = profile.get(self.groups.by)
        return group if group in self.groups.names else None

    @model_validator(mode="after")
    def _groups_can_be_chosen(self) -> Self:
        for question in self.questions:
            if question.vicarious_prompt and not self.groups:
                raise ValueError(f"{question.name!r} has a vicarious_prompt, which needs [groups]")
            if question.vicarious_prompt and "{group}" not in question.vicarious_prompt:
                raise ValueError(f"the vicarious_prompt of {question.name!r} lacks {{group}}")
        if self.groups:
            by = self.groups.by
            deciding = next((each for each in self.rater_questions if each.name == by), None)
            if deciding is None:
                raise ValueError(f"groups.by is {by!r}, but no rater question has that name")
            _require_options(self.groups.names, deciding, "the group")
        return self

    @model_validator(mode="after")
    def _known_items_can_be_answered(self) -> Self:
        if self.checks_per_batch > len(self.checks):
            raise ValueError(
                f"checks_per_batch is {self.checks_per_batch}, "
                f"but there are {len(self.checks)} [[checks]]"
            )
        expected = [known.expect for known in self.checks + self.practice]
        _require_options(expected, self.questions[0], "the expected answer")
        return self

    @model_validator(mode="after")
    def _columns_can_be_exported(self) -> Self:
        for question in self.rater_questions:
            if question.labels:
                raise ValueError(f"the rater question {question.name!r} cannot have labels")
        columns = [ask.column for ask in self.rater_asks + self.asks()]
        columns += [f"{ask.column}_answer" for ask in self.asks() if ask.question.labels]
        _refuse_repeats([*_RESERVED_COLUMNS, *map(str.casefold, columns)], "column of the export")
        return self


def parse_design(toml: str, source: str) -> Design:
    """Read a design, or say what is wrong with it and where."""
    try:
        content = tomllib.loads(toml)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}.") from error
    check_format(content.get("format"), FORMAT, source)
    try:
        return Design.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(key + 1) if isinstance(key, int) else key for key in first["loc"])
        reason = {
            "extra_forbidden": "there is no such setting",
            "missing": "this setting is missing",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise InputError(": ".join(filter(None, (source, place, reason))) + ".") from error


def _refuse_repeats(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} names more than one {what}")


def _require_options(answers: Iterable[str], question: Question, what: str) -> None:
    for answer in answers:
        if answer not in question.choices:
            raise ValueError(f"{what} {answer!r} is not an option of {question.name!r}")
