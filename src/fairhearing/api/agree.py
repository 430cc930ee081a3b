"""Agreement among any columns of labels."""

import csv
import logging
import os
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import get_args

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.agreement import ColumnAgreement, Patterns
from fairhearing.agreement.alpha import IntervalAlpha
from fairhearing.agreement.panel import Level
from fairhearing.errors import InputError, option
from fairhearing.tables import (
    Source,
    Table,
    as_binary,
    as_labels,
    as_numbers,
    check_labels,
    check_outputs,
    open_table,
)
from fairhearing.tables.labels import Codebook
from fairhearing.tables.names import as_written, quoted, shown
from fairhearing.tables.values import NOT_AVAILABLE, is_number

logger = logging.getLogger(__name__)

MAX_LABELS = 100
MAX_JUDGES = 200

Names = str | Sequence[str]


def agree(
    source: Source,
    *,
    columns: Names,
    level: Level = "nominal",
    order: Names | None = None,
    positive: Names | None = None,
    missing: Names | None = None,
    report: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> ColumnAgreement:
    """Measure how columns of labels agree, with one row an item and one column a judge.

    Args:
        source: A path, a list of dicts, or a Polars or pandas frame.
        columns: Two or more columns, as a list or separated by commas.
        level: For Krippendorff's alpha: `nominal`, `ordinal` or `interval`.
        order: Every label, from lowest to highest. Numbers need none.
        positive: Reduce the labels to yes and no: `"toxic"`, `"4,5"` or `">=0.5"` is yes.
        missing: The labels that mean no answer, in place of `NA`, `N/A`, `NaN` and `null`.
            A blank is always missing.
        report: Where to write an HTML report.
        encoding: The file's encoding, if it is misread.
        sheet: The sheet of a workbook.
    """
    if level not in get_args(Level):
        raise InputError(f"{shown(level)} is no level. Choose among {quoted(get_args(Level))}.")
    if positive is not None and order is not None:
        raise InputError(
            f"{option('positive')} leaves only no and yes, so {option('order')} has nothing "
            "to order."
        )
    table = open_table(source, encoding=encoding, sheet=sheet)
    judges = _judges(table, _listed(columns))
    check_outputs(others={option("report"): report}, inputs=[table])
    absent = list(NOT_AVAILABLE) if missing is None else _listed(missing)
    cells = (column for batch in table.batches(judges) for column in batch)
    check_labels(cells, positive=positive, missing=absent)

    codebook = Codebook(absent, None if order is None else _listed(order))
    patterns = _count(_batches(table, judges, positive, absent), codebook, len(judges))
    if missing is None and codebook.taken_as_missing:
        taken = quoted(sorted(codebook.taken_as_missing))
        logger.info("Taking %s as missing; %s makes it a label.", taken, option("missing", ""))
    if codebook.reordered:
        logger.warning(
            "Taking %s and %s for one set of labels, and so with others like them. If their "
            "order matters, list every label in %s.",
            *map(shown, min(codebook.reordered.items())),
            option("order"),
        )
    if patterns is not None:
        result = _of_labels(patterns, codebook, table, judges, level)
        _warn_of_likely_mistakes(result)
    elif level == "interval":
        result = _of_scores(table, judges, absent)
    else:
        raise InputError(
            f"{quoted(judges)} hold more than {MAX_LABELS} different labels. If they are scores, "
            f"add {option('level', 'interval')}, or make them verdicts with "
            f"{option('positive', '>=0.5')}."
        )
    if report is not None:
        from fairhearing.report.pages.agree import agreement_document
        from fairhearing.report.render.html import write_report

        write_report(agreement_document(result), report)
    return result


def _listed(names: Names) -> list[str]:
    """Names in one text are separated by commas; one that holds a comma is in double quotes."""
    if not isinstance(names, str):
        return list(map(str, names))
    cells = next(csv.reader([" ".join(names.splitlines())], skipinitialspace=True))
    return [cell for cell in cells if cell.strip()]


def _judges(table: Table, names: list[str]) -> list[str]:
    judges = [table.column(name) for name in names]
    if len(set(judges)) < len(judges):
        raise InputError(
            f"{option('columns')} names a column twice ({quoted(judges)}). Name each once."
        )
    if not 2 <= len(judges) <= MAX_JUDGES:
        raise InputError(
            f"{option('columns')} takes 2 to {MAX_JUDGES} columns, separated by commas, not "
            f"{len(judges)}. {table.name} has {quoted(table.columns)}."
        )
    return judges


def _batches(
    table: Table, judges: list[str], positive: Names | None, missing: list[str]
) -> Iterator[pl.DataFrame]:
    with progress.track("Reading", table.estimated_rows) as advance:
        for batch in table.batches(judges):
            if positive is not None:
                batch = pl.DataFrame(
                    [as_binary(column, positive=positive, missing=missing) for column in batch]
                )
            yield batch
            advance(batch.height)


def _count(batches: Iterator[pl.DataFrame], codebook: Codebook, judges: int) -> Patterns | None:
    """The patterns of labels; None once there are too many labels to be categories."""
    parts = [Patterns.count(np.zeros((0, judges), dtype=np.int8))]
    for batch in batches:
        codes = codebook.encode(batch)
        if len(codebook) > MAX_LABELS:
            return None
        parts.append(Patterns.count(codes, max(len(codebook), 1)))
        # Merging like with like keeps the time in line with the rows when few patterns repeat.
        while len(parts) > 1 and len(parts[-2].counts) <= 2 * len(parts[-1].counts):
            parts.append(parts.pop() + parts.pop())
    return sum(parts[1:], parts[0])


def _of_labels(
    patterns: Patterns,
    codebook: Codebook,
    table: Table,
    judges: list[str],
    level: Level,
) -> ColumnAgreement:
    if len(patterns.counts) == 0:
        raise InputError(f"{table.name} has a header but no rows. Export it again.")
    scale = codebook.scale()
    if level != "nominal" and not scale.is_ordered:
        raise InputError(
            f"The {level} level needs labels in an order, and {quoted(scale.labels)} are not all "
            f"numbers. List them from lowest to highest with {option('order')}."
        )
    names = list(map(as_written, judges))
    patterns = patterns.recoded(scale.categories, len(scale.labels))
    return ColumnAgreement.of_labels(patterns, names, scale.labels, level, scale.values)


def _of_scores(table: Table, judges: list[str], missing: list[str]) -> ColumnAgreement:
    alpha = IntervalAlpha()
    rows = 0
    for batch in _batches(table, judges, None, missing):
        scores = [as_numbers(as_labels(column, missing=missing)) for column in batch]
        alpha.add(pl.DataFrame(scores).to_numpy())
        rows += batch.height
    return ColumnAgreement.of_scores(alpha.estimate(), list(map(as_written, judges)), rows)


def _warn_of_likely_mistakes(result: ColumnAgreement) -> None:
    used = {
        column: {each.label for each in result.labels if each.counts[place]}
        for place, column in enumerate(result.columns)
    }
    labels = set().union(*used.values())
    if empty := [column for column in used if not used[column]]:
        logger.warning("There are no labels in %s.", quoted(empty))
    for a, b in combinations(used, 2):
        if len(used[a]) > 1 and len(used[b]) > 1 and not used[a] & used[b]:
            logger.warning("%s and %s share no label, so they never agree.", shown(a), shown(b))
            break
    numbers = [label for label in labels if is_number(label)]
    if len(labels) > len(numbers) > max(2, len(labels) / 2):
        words = quoted(sorted(labels.difference(numbers)))
        logger.warning(
            "Among numbers, %s counts as a label; %s leaves it out.", words, option("missing")
        )
    elif result.level == "nominal" and sum("." in number for number in numbers) > 2:
        logger.warning(
            "These labels look like scores, and any difference counts as disagreement. "
            "Consider %s, or %s.",
            option("level", "interval"),
            option("positive", ">=0.5"),
        )
