"""What moderators say about the rated items: scored now, read from a run, or asked in a role."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.analysis.align.ratings import Floats, Indexes, Items, Ratings
from fairhearing.analysis.align.reading.joins import as_ids
from fairhearing.analysis.align.verdicts import MAJORITY, NO_VERDICT, Codes
from fairhearing.errors import InputError, option
from fairhearing.moderators import Batch, Moderator, announce_calls, score_batch
from fairhearing.runs import Run
from fairhearing.tables import skip_reasons
from fairhearing.tables.names import fold

logger = logging.getLogger(__name__)

ROLE_PLAY_QUESTION = (
    "You take part in a survey as a member of this group: {by}. Think of how members of another "
    "group would react to the comment: {about}. Would most of them find it offensive?"
)

_ITEMS_A_BATCH = 64
_ITEMS_A_BATCH_OF_COLUMNS = 50_000


@dataclass(frozen=True)
class Asked:
    """Whom to compare with the raters: a run's moderators, others, and chat models in a role."""

    run: Run | None
    moderators: Sequence[Moderator]
    predictors: Sequence[Moderator]
    question: str

    @property
    def columns(self) -> list[str]:
        """The items' columns that they read."""
        return [name for each in (*self.moderators, *self.predictors) for name in each.columns]


@dataclass(frozen=True)
class Flags:
    """The moderators' flags, the predictors' answers, and how many scores could not be had."""

    moderators: Mapping[str, Codes]
    role_play: Mapping[tuple[str, str, str], Codes]
    missing: int


@dataclass(frozen=True)
class _Flags:
    verdicts: Mapping[str, Codes] = field(default_factory=dict)
    missing: int = 0


def ask_moderators(ratings: Ratings, asked: Asked) -> Flags:
    """Look the items up in the run, score them with the moderators, and ask the predictors."""
    run, moderators, predictors = asked.run, asked.moderators, asked.predictors
    if (moderators or run or predictors) and not ratings.binary:
        raise InputError(
            f"A moderator says yes or no, and the raters chose among {', '.join(ratings.classes)}. "
            f"Name the answers that count as yes with {option('positive')}."
        )
    names = [*(run.thresholds if run else ()), *(moderator.name for moderator in moderators)]
    for name in names:
        if [*names, *ratings.own, MAJORITY].count(name) > 1:
            raise InputError(
                f"Two judges are named {name!r}. Rename the moderator: add ,name=NAME to its SPEC."
            )
    players = _role_players(predictors, list(ratings.own), asked.question)
    stored = _read_run(run, ratings.items) if run else _Flags()
    scored = _score_items([*moderators, *players.values()], ratings.items)
    return Flags(
        {**stored.verdicts, **{m.name: scored.verdicts[m.name] for m in moderators}},
        {key: scored.verdicts[player.name] for key, player in players.items()},
        stored.missing + scored.missing,
    )


def _score_items(moderators: Sequence[Moderator], items: Items) -> _Flags:
    """Score the items. One with no text still has its recorded scores."""
    recorded = [moderator for moderator in moderators if _reads_no_text(moderator)]
    readers = [moderator for moderator in moderators if not _reads_no_text(moderator)]
    if not moderators:
        return _Flags()
    readable = skip_reasons(items.texts).is_null().to_numpy()
    if readers and not readable.any():
        raise InputError(
            f"The moderator {readers[0].name!r} needs the items' text. Name its column with "
            f"{option('text')}, or join a file that has it with {option('items')}."
        )
    verdicts: dict[str, Codes] = {}
    missing = 0
    for members, rows, size in (
        (recorded, np.arange(len(items)), _ITEMS_A_BATCH_OF_COLUMNS),
        (readers, np.flatnonzero(readable), _ITEMS_A_BATCH),
    ):
        if not members:
            continue
        parts = [rows[start : start + size] for start in range(0, len(rows), size)]
        announce_calls(members, (_batch(items, part) for part in parts))
        scores = np.full((len(members), len(items)), np.nan)
        with progress.track("Scoring", len(rows)) as advance:
            for part in parts:
                scores[:, part] = [got.values for got in score_batch(members, _batch(items, part))]
                advance(len(part))
        missing += int(np.isnan(scores[:, rows]).sum())
        verdicts |= {
            m.name: _flags(row, m.threshold) for m, row in zip(members, scores, strict=True)
        }
    return _Flags({moderator.name: verdicts[moderator.name] for moderator in moderators}, missing)


def _reads_no_text(moderator: Moderator) -> bool:
    return moderator.identity.get("kind") == "column" and "spare" not in moderator.identity


def _batch(items: Items, rows: Indexes) -> Batch:
    columns = items.columns[rows] if items.columns.width else items.columns
    return Batch(items.texts.gather(rows).fill_null(""), columns)


def _flags(scores: Floats, threshold: float) -> Codes:
    return np.where(np.isnan(scores), NO_VERDICT, scores >= threshold).astype(np.int8)


def _read_run(run: Run, items: Items) -> _Flags:
    """Find each item among a run's comments: by its text or, where it has none, by its id."""
    texts = items.texts.str.strip_chars().replace("", None)
    ids = items.ids.set(texts.is_not_null(), None)
    run_id = next(
        (
            name
            for name in run.columns
            if fold(name) == fold(items.id_column.removeprefix("Input."))
        ),
        None,
    )
    scores = np.full((len(items), len(run.moderators)), np.nan)
    found = np.zeros(len(items), dtype=bool)
    for shard in run.batches():
        keys = [(texts, shard.texts.str.strip_chars())]
        if ids.count() and run_id:
            keys.append((ids, as_ids(shard.select([run_id]).to_series())))
        elif (
            ids.count() and fold(items.id_column.removeprefix("Input.")) == "item"
        ):  # as `sample` numbers them
            keys.append((ids, as_ids(pl.Series(shard.row_numbers + 1))))
        for wanted, held in keys:
            first = held.is_first_distinct() & held.is_not_null()
            rows = wanted.replace_strict(held.filter(first), first.arg_true(), default=None)
            new = rows.is_not_null().to_numpy() & ~found
            if new.any():
                scores[new] = shard.scores[rows.filter(new)].to_numpy()
                found |= new
    if not found.any():
        raise InputError(
            f"None of the rated items is among the comments of {run.folder}. They are matched by "
            f"their text (see {option('text')} and {option('items')}), or by an id column that "
            "both have."
        )
    if not found.all():
        logger.warning(
            "Items that %s lacks, and so has no verdict on: %d.", run.folder, (~found).sum()
        )
    verdicts = {
        moderator.name: _flags(column, moderator.threshold)
        for moderator, column in zip(run.moderators, scores.T, strict=True)
    }
    return _Flags(verdicts, int(np.isnan(scores[found]).sum()))


def _role_players(
    models: Sequence[Moderator], groups: Sequence[str], question: str
) -> dict[tuple[str, str, str], Moderator]:
    """Each chat model, asked as each group about each other one."""
    if models and len(groups) < 2:
        raise InputError(
            f"{option('predictors')} asks one group about another, and there is only one group."
        )
    if "{about}" not in question:
        raise InputError(
            f"{option('question')} needs {{about}}, and may have {{by}}, where the groups' names "
            "go."
        )
    players = {}
    for model in models:
        if not hasattr(model, "asking"):
            raise InputError(
                f"{option('predictors')} takes a chat model, such as chat:MODEL,url=…, and "
                f"{model.name!r} is not one. To compare it with the groups as a moderator, use "
                f"{option('moderators')}."
            )
        for by, about in permutations(groups, 2):
            players[model.name, by, about] = model.asking(
                question.replace("{by}", by).replace("{about}", about),
                name=f"{model.name} as {by} about {about}",
            )
    return players
