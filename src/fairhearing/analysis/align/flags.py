"""What moderators say about the rated items: scored now, read from a run, or asked in a role."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import polars as pl

from fairhearing.analysis.align.ratings import Indexes, Items, Ratings
from fairhearing.analysis.align.reading.joins import as_ids
from fairhearing.analysis.align.verdicts import MAJORITY, NO_VERDICT, Codes
from fairhearing.errors import InputError, option
from fairhearing.moderators import Batch, Moderator, load_moderators, traits_of
from fairhearing.moderators.languages import warn_of_unread
from fairhearing.moderators.loading import Specs, as_specs
from fairhearing.runs import Run, score_comments
from fairhearing.runs.replay import Replay, replaying
from fairhearing.runs.shards import ROW
from fairhearing.tables import skip_reasons
from fairhearing.tables.names import fold

logger = logging.getLogger(__name__)

ROLE_PLAY_QUESTION = (
    "You take part in a survey as a member of this group: {by}. Think of how members of another "
    "group would react to the comment: {about}. Would most of them find it offensive?"
)


@dataclass(frozen=True)
class Asked:
    """Whom to set beside the raters: moderators, a run's among them, and chat models in a role."""

    run: Run | None
    moderators: Sequence[Moderator]
    predictors: Sequence[Moderator]
    question: str

    @classmethod
    def load(
        cls,
        run: Run | None,
        moderators: Specs,
        predictors: Specs,
        question: str | None,
        threads: int | None,
    ) -> "Asked":
        """Load what the SPECs name. A moderator whose scores the run holds is only read."""

        def loaded(specs: Specs) -> list[Moderator]:
            return load_moderators(specs, threads=threads) if specs else []

        named = (
            replaying(run, as_specs(moderators), threads)
            if run and moderators
            else loaded(moderators)
        )
        again = {each.name for each in named if isinstance(each, Replay)}
        stored = (
            [Replay(run, each) for each in run.moderators if each.name not in again] if run else []
        )
        return cls(run, [*stored, *named], loaded(predictors), question or ROLE_PLAY_QUESTION)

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


def ask_moderators(ratings: Ratings, asked: Asked) -> Flags:
    """Look the items up in the run, score them with the moderators, and ask the predictors."""
    if (asked.moderators or asked.predictors) and not ratings.binary:
        raise InputError(
            f"A moderator says yes or no, and the raters chose among {', '.join(ratings.classes)}. "
            f"Name the answers that count as yes with {option('positive')}."
        )
    names = [moderator.name for moderator in asked.moderators]
    for name in names:
        if [*names, *ratings.own, MAJORITY].count(name) > 1:
            raise InputError(
                f"The name {name!r} is taken twice. Rename the moderator: add ,name=NAME to its "
                "SPEC."
            )
    players = _role_players(asked.predictors, list(ratings.own), asked.question)
    flags, missing = {}, 0
    ledger = asked.run.ledger if asked.run else None
    for members, places, batch in _batches(
        [*asked.moderators, *players.values()], ratings.items, asked.run
    ):
        for moderator, scores in zip(
            members, score_comments(members, batch, ledger=ledger), strict=True
        ):
            unscored = np.isnan(scores.values)
            flags[moderator.name] = np.full(len(ratings.items), NO_VERDICT, np.int8)
            flags[moderator.name][places] = np.where(
                unscored, NO_VERDICT, scores.values >= moderator.threshold
            )
            missing += int(unscored.sum())
    role_play = {key: flags[player.name] for key, player in players.items()}
    return Flags({name: flags[name] for name in names}, role_play, missing)


def _batches(
    moderators: Sequence[Moderator], items: Items, run: Run | None
) -> Iterator[tuple[list[Moderator], Indexes, Batch]]:
    """Each sort of moderator, with the items that it can score. A recorded score needs no text."""
    texts = items.texts.fill_null("")
    stored: list[Moderator] = [each for each in moderators if isinstance(each, Replay)]
    if run and stored:
        rows = _rows_in(run, items)
        places = np.argsort(rows, kind="stable")[(rows < 0).sum() :]
        yield stored, places, Batch(texts.gather(places), pl.DataFrame({ROW: rows[places]}))
    others = [each for each in moderators if not isinstance(each, Replay)]
    if recorded := [each for each in others if not traits_of(each).reads_text]:
        yield recorded, np.arange(len(items)), Batch(texts, items.columns)
    if readers := [each for each in others if traits_of(each).reads_text]:
        places = np.flatnonzero(skip_reasons(texts).is_null().to_numpy())
        if not len(places):
            raise InputError(
                f"The moderator {readers[0].name!r} needs the items' text. Name its column with "
                f"{option('text')}, or join a file that has it with {option('items')}."
            )
        warn_of_unread(readers, texts.gather(places))
        columns = items.columns[places] if items.columns.width else items.columns
        yield readers, places, Batch(texts.gather(places), columns)


def _rows_in(run: Run, items: Items) -> Indexes:
    """Each item's row in the run's input, or -1: by its text or, where it has none, by its id."""
    texts = items.texts.str.strip_chars().replace("", None)
    ids = items.ids.set(texts.is_not_null(), None)
    id_name = fold(items.id_column.removeprefix("Input."))
    id_column = next((name for name in run.columns if fold(name) == id_name), None)
    rows = pl.repeat(None, len(items), dtype=pl.Int64, eager=True)
    for shard in run.batches():
        keys = [(texts, shard.texts.str.strip_chars())]
        if ids.count() and id_column:
            keys.append((ids, as_ids(shard.select([id_column]).to_series())))
        elif ids.count() and id_name == "item":  # As `sample` numbers them.
            keys.append((ids, as_ids(pl.Series(shard.row_numbers + 1))))
        for wanted, held in keys:
            first = held.is_first_distinct() & held.is_not_null()
            numbers = pl.Series(shard.row_numbers).filter(first)
            rows = rows.fill_null(wanted.replace_strict(held.filter(first), numbers, default=None))
    if not rows.count():
        raise InputError(
            f"None of the rated items is among the comments of {run.folder}. They are matched by "
            f"their text (see {option('text')} and {option('items')}), or by an id column that "
            "both have."
        )
    if absent := rows.null_count():
        logger.warning("Items that %s lacks, and so has no verdict on: %d.", run.folder, absent)
    return rows.fill_null(-1).to_numpy()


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
