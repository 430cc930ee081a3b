"""What the answers in a file mean: yes and no, a scale with a cut, classes, or predicted rates."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from fairhearing.analysis.align.reading.layout import Layout
from fairhearing.errors import InputError, option
from fairhearing.tables import as_binary, as_classes, as_labels, as_numbers, as_text, check_labels
from fairhearing.tables.values import NOT_AVAILABLE, label_of

logger = logging.getLogger(__name__)

MAX_CLASSES = 50

_NOT_ANSWERS = ("", *NOT_AVAILABLE, "consent_revoked", "data_expired")
_ON_A_SCALE = re.compile(
    r"^[-+]?[\d.,]+$|\b(?:slightly|somewhat|mildly|moderately|very|extremely|strongly)\b", re.I
)


@dataclass(frozen=True)
class Decoded:
    """Columns of answers as numbers, null where there is no answer."""

    classes: tuple[str, ...]
    binary: bool
    own: Mapping[str, pl.Series]
    predicted: Mapping[str, pl.Series]
    #: True when the predictions are shares of yes, and not classes.
    rates: bool


def blank_non_answers(values: pl.Series) -> pl.Series:
    """The values as trimmed text, with null for blanks and for the likes of `na`."""
    text = as_text(values).str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(_NOT_ANSWERS).fill_null(False), None)


def decode(own: Sequence[pl.Series], predicted: Sequence[pl.Series], layout: Layout) -> Decoded:
    """Read first-person and vicarious answers on one scale."""
    check_labels(map(blank_non_answers, [*own, *predicted]), missing=layout.missing)
    own = [_answered(column, layout.missing) for column in own]
    predicted = [_answered(column, layout.missing) for column in predicted]
    if not any(column.count() for column in own):
        raise InputError(f"The column {own[0].name!r} holds no answers. Name the one that does.")
    rates = _are_rates(predicted) and not _are_rates(own)
    labelled = [*own, *([] if rates else predicted)]
    positive = layout.positive or (None if layout.nominal else _affirmed(labelled))
    check_labels(labelled, positive=positive)
    if positive is None and (layout.nominal or _are_classes(own)):
        classes, columns = _as_classes(labelled)
    else:
        for column in labelled if positive is None else ():
            # In a small file, predictions may hold only 1 and -1, and so pass for yes and no.
            _refuse_ambiguous_minus_one([column] if layout.groups else [column, *own], column)
        classes = None
        columns = [as_binary(column, positive=positive).cast(pl.Int64) for column in labelled]
    if rates and classes:
        raise InputError(
            f"The predictions are rates, but of which answer? Name it with {option('positive')}: "
            f"{', '.join(classes)}."
        )
    if rates:
        columns += map(as_numbers, predicted)
    return Decoded(
        classes or ("no", "yes"),
        classes is None,
        {old.name: new for old, new in zip(own, columns, strict=False)},
        {old.name: new for old, new in zip(predicted, columns[len(own) :], strict=True)},
        rates,
    )


def _answered(column: pl.Series, missing: str | None) -> pl.Series:
    text = blank_non_answers(column)
    return text.set(as_labels(text, missing=missing).is_null(), None)


def _distinct(columns: Sequence[pl.Series]) -> pl.Series:
    values = pl.concat([column.unique(maintain_order=True) for column in columns])
    return values.drop_nulls().unique(maintain_order=True)


def _are_rates(columns: Sequence[pl.Series]) -> bool:
    try:
        numbers = [n for column in columns for n in as_numbers(_distinct([column])).drop_nulls()]
    except InputError:
        return False
    return any(0 < number < 1 for number in numbers) and all(0 <= n <= 1 for n in numbers)


def _affirmed(columns: Sequence[pl.Series]) -> str | None:
    """`toxic`, when the only other answer is `not toxic` or its like."""
    labels = sorted(set(as_labels(_distinct(columns)).drop_nulls()), key=len)
    if len(labels) == 2 and re.fullmatch(rf"no[tn][ _-]?{re.escape(labels[0])}", labels[1]):
        return None if "," in labels[0] else str(labels[0])
    return None


def _are_classes(columns: Sequence[pl.Series]) -> bool:
    """Whether the answers are names of classes. A scale is left for `as_binary` to refuse."""
    for values in (_distinct([column]) for column in columns):
        try:
            as_binary(values)
        except InputError:
            return not any(map(_ON_A_SCALE.search, _distinct(columns)))
    return False


def _as_classes(columns: Sequence[pl.Series]) -> tuple[tuple[str, ...], list[pl.Series]]:
    if (answers := as_labels(_distinct(columns)).n_unique()) > MAX_CLASSES:
        raise InputError(
            f"The column {columns[0].name!r} holds {answers:,} different answers, and the limit is "
            f"{MAX_CLASSES} classes. Name the column of labels, or cut it with "
            f"{option('positive')}."
        )
    scale, codes = as_classes(columns)
    first = {label_of(answer): answer for answer in _distinct(columns).reverse()}
    classes = tuple(first.get(label_of(label), label) for label in scale.labels)
    logger.info(
        "Reading the answers as unordered classes: %s. %s turns them into yes and no.",
        ", ".join(classes),
        option("positive"),
    )
    return classes, codes


def _refuse_ambiguous_minus_one(labels: Sequence[pl.Series], column: pl.Series) -> None:
    if "0" in as_labels(_distinct(labels)) and set(as_labels(_distinct([column]))) - {"0", "1"} == {
        "-1"
    }:
        raise InputError(
            f"The column {column.name!r} holds -1 where the labels are 1 and 0. If -1 means not "
            f"asked, add {option('missing', '-1')}. If it means no, add {option('positive', '1')}."
        )
