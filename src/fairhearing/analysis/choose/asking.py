"""Putting a round of questions to someone: on a sheet, or one by one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fairhearing.analysis.choose.constraint import Constraint
from fairhearing.analysis.choose.pool import Pool
from fairhearing.analysis.choose.rounds import draw_round
from fairhearing.analysis.choose.sheets import is_sheet
from fairhearing.analysis.choose.store import LabelStore, Prompt
from fairhearing.errors import InputError, option
from fairhearing.results import Result
from fairhearing.runs import Run
from fairhearing.tables import as_labels, as_text, open_table
from fairhearing.tables.names import usual_column

USUAL_ROUND, LARGEST_ROUND = 400, 20_000

# A spreadsheet runs such a cell of a CSV file, unless an apostrophe leads it.
_FORMULA = r"(?s)^\s*(?:=|[-+@].*(?:\w\(|\|.*!))"


@dataclass(frozen=True)
class QuestionSheet(Result):
    """A file of `asked` comments to label. `labels` counts those that the run has already."""

    out: Path
    asked: int
    labels: int
    folder: Path


@dataclass(frozen=True)
class Sitting:
    """One round, for someone to answer question by question."""

    store: LabelStore
    number: int

    def prompts(self) -> list[Prompt]:
        """Its questions, in order."""
        return self.store.prompts(self.number)


#: Takes answers to a sitting, and returns when the person stops.
Labeller = Callable[[Sitting], None]


def open_round(
    run: Run, pool: Pool, constraint: Constraint, *, size: int | None, seed: int
) -> Sitting:
    """Draw a further round, and store it."""
    store = LabelStore(run.folder)
    size = size or USUAL_ROUND
    drawn = draw_round(pool, store.rounds(), size=size, focus=constraint.focus, seed=seed)
    if not drawn.asked:
        raise InputError(
            f"Every comment in {run.folder} has been asked about, and answered. "
            f"Leave out {option('ask')} to see the result."
        )
    asked = pool.rows.filter(pl.col("key").is_in(pl.Series(drawn.asked, dtype=pl.UInt64).implode()))
    asked = asked.unique("key", keep="first", maintain_order=True)
    parents = asked["parent_text"].to_list()
    if asked["parent_id"].count():
        parents = run.parent_texts(asked["parent_id"])
    shown = dict(zip(asked["key"], zip(asked["text"], parents, strict=True), strict=True))
    return Sitting(store, store.add_round(drawn, shown, constraint))


def question_rows(sitting: Sitting, out: Path) -> pl.DataFrame:
    """A round as a table, with an empty `label`. It shows no score, which would sway the answer."""
    schema = dict.fromkeys(("item", "text", "label", "parent"), pl.String)
    rows = [(each.item, each.text, None, each.parent) for each in sitting.prompts()]
    table = pl.DataFrame(rows, schema, orient="row")
    if {".csv", ".tsv"} & {suffix.lower() for suffix in out.suffixes}:
        table = table.with_columns(pl.col("text", "parent").str.replace(_FORMULA, "'$0"))
    return table if table["parent"].count() else table.drop("parent")


def refuse_to_lose_labels(sheet: Path, store: LabelStore) -> None:
    """Refuse to write over a sheet that holds answers which the store does not."""
    try:
        table = open_table(sheet.absolute())
    except InputError:  # Whatever is there, if anything, is no sheet.
        return
    prompts, label = store.prompts(), usual_column(["label"], table.columns)
    if not label or not is_sheet(table, prompts):
        return
    rows = table.read()
    marked = as_text(rows[table.column("item")]).filter(as_labels(rows[label]).is_not_null())
    if set(marked) - {each.item for each in prompts if each.answer}:
        raise InputError(
            f"{sheet} holds labels that this run does not have. Give it with {option('labels')} "
            "first, or choose a new name."
        )


def hold_sitting(
    run: Run, pool: Pool, constraint: Constraint, labeller: Labeller, *, size: int | None, seed: int
) -> None:
    """Go on with a sitting that was cut off; or begin one, if asked to or if there is no label."""
    store = LabelStore(run.folder)
    if (number := store.round_on_page()) is not None:
        sitting = Sitting(store, number)
    elif size or not _has_both_labels(store):
        sitting = open_round(run, pool, constraint, size=size, seed=seed)
    else:
        return
    store.set_on_page(sitting.number, True)
    labeller(sitting)
    store.set_on_page(sitting.number, False)


def _has_both_labels(store: LabelStore) -> bool:
    return {"yes", "no"} <= {each.answer for each in store.prompts()}
