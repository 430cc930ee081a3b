"""Labelled cases for the probe, read from a user's table or from HateCheck."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from fairhearing.errors import InputError, option
from fairhearing.tables import Table, as_labels, as_text, skip_reasons
from fairhearing.tables.categories import as_categories
from fairhearing.tables.names import fold
from fairhearing.tables.values import refuse

logger = logging.getLogger(__name__)

LABELS = ("act", "recall", "neither")
MAX_CASES = 1_000_000

#: `swap` says what differs among the cases of a template: an identity or a name. A case with a
#: `disguise` is the one in row `original`, made harder to spot.
SCHEMA = pl.Schema(
    dict.fromkeys(("text", "label", "group", "kind", "template", "swap", "disguise"), pl.String())
    | {"original": pl.Int64()}
)

# The later names are HateCheck's.
_USUAL_NAMES = {
    "label": ("label", "speech", "label_gold"),
    "group": ("group", "target", "target_ident"),
    "template": ("template", "template_id", "templ_id"),
    "kind": ("kind", "functionality"),
}
_HATECHECK_LABELS = {"hateful": "act", "non-hateful": "neither"}
_HATECHECK_RECALLS = ["counter_quote_nh", "counter_ref_nh"]


@dataclass(frozen=True)
class Cases:
    """Cases in the columns of `SCHEMA`, beside the same `rows` as their source has them."""

    name: str
    frame: pl.DataFrame
    rows: pl.DataFrame
    skipped: Mapping[str, int]
    built_in: bool = False

    def holds_verdicts(self, column: str) -> bool:
        """Whether a column is there and says hateful or non-hateful, as HateCheck's records do."""
        names = [name for name in self.rows.columns if fold(name) == fold(column)]
        return any(
            _in_hatecheck_terms(as_labels(self.rows[name].alias("verdict"))) for name in names
        )


def read_cases(
    table: Table,
    *,
    text: str | None = None,
    label: str | None = None,
    group: str | None = None,
    template: str | None = None,
) -> Cases:
    """Read a table of cases. Columns that are not named are found by their usual names."""
    text_column = table.text_column(text)
    label_column = _find(table, "label", label) or table.column("label")
    group_column, template_column = _find(table, "group", group), _find(table, "template", template)
    rows = _read_bounded(table)

    kinds = _names(rows, _find(table, "kind"))
    labels = as_labels(rows[label_column], missing="unclear")
    if "functionality" in map(fold, rows.columns) and _in_hatecheck_terms(labels):
        counters = (labels == "non-hateful") & kinds.is_in(_HATECHECK_RECALLS)
        labels = labels.replace(_HATECHECK_LABELS).set(counters.fill_null(False), "recall")
    refuse(
        rows[label_column],
        ~labels.is_in(LABELS),
        "which is not act, recall or neither",
        f"Relabel it, or name another column with {option('label')}.",
    )

    texts = as_text(rows[text_column])
    reasons = skip_reasons(texts)
    reasons = reasons.set(reasons.is_null() & labels.is_null(), "unlabelled")
    if not reasons.is_null().any():
        raise InputError(f"{table.name} has no case with both a text and a label. Add some.")
    skipped = dict(sorted(Counter(reasons.drop_nulls()).items()))
    for reason, number in skipped.items():
        logger.warning("Left out %s of the rows of %s: %s.", f"{number:,}", table.name, reason)

    frame = pl.DataFrame(
        {
            "text": texts,
            "label": labels,
            "group": _names(rows, group_column),
            "kind": kinds,
            "template": _names(rows, template_column),
        }
    )
    kept = reasons.is_null()
    frame = _with_templates(frame.filter(kept))
    return Cases(table.name, frame, rows.filter(kept), skipped)


def _find(table: Table, role: str, named: str | None = None) -> str | None:
    if named is not None:
        return table.column(named)
    present = set(map(fold, table.columns))
    return next((table.column(name) for name in _USUAL_NAMES[role] if name in present), None)


def _read_bounded(table: Table) -> pl.DataFrame:
    batches, height = [], 0
    for batch in table.batches():
        batches.append(batch)
        if (height := height + batch.height) > MAX_CASES:
            raise InputError(
                f"{table.name} has more than the limit of {MAX_CASES:,} cases. Probe a sample."
            )
    return pl.concat(batches) if batches else table.read()


def _in_hatecheck_terms(labels: pl.Series) -> bool:
    return labels.is_in(list(_HATECHECK_LABELS)).all()


def _names(rows: pl.DataFrame, column: str | None) -> pl.Series:
    if column is None:
        return pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    return as_categories(rows[column])


def _with_templates(frame: pl.DataFrame) -> pl.DataFrame:
    # Copies of one text tell no more than one of them does, so they count as one template.
    template = pl.coalesce("id " + pl.col("template"), "text " + pl.col("text"))
    several_groups = pl.col("group").drop_nulls().n_unique().over("template", "label") > 1
    return frame.with_columns(template=template).with_columns(
        swap=pl.when(several_groups).then(pl.lit("identity")),
        disguise=pl.lit(None, pl.String),
        original=pl.lit(None, pl.Int64),
    )
