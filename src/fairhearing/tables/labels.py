"""The one decoder of labels: as they are spelt, as yes and no, or as categories on one scale."""

import logging
import operator
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing.errors import InputError, option, suggestion
from fairhearing.tables.names import quoted, shown
from fairhearing.tables.values import (
    NO,
    NOT_AVAILABLE,
    YES,
    as_numbers,
    as_text,
    is_number,
    label_of,
    refuse,
)

logger = logging.getLogger(__name__)

Labels = str | Iterable[str] | None
"""Labels that an option names, as a list or separated by commas."""

_COMPARISON = re.compile(r"\s*(>=|<=|>|<)\s*(.+)")
_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_BETWEEN_MEMBERS = re.compile(r"[#|;,+]")
_MOST_REMEMBERED = 1000
# A letter alone may abbreviate anything; beside one of these, it is a yes or a no.
_LETTERS = {
    "y": {"n", "yes", "no"},
    "n": {"y", "yes", "no"},
    "t": {"f", "true", "false"},
    "f": {"t", "true", "false"},
}


def as_labels(series: pl.Series, *, missing: Labels = None) -> pl.Series:
    """A column as labels, so that `Yes` is `yes ` and `1.0` is `1`. A blank is null.

    `missing` names further labels that mean no answer.
    """
    text = as_text(series)
    absent = _listed(missing)
    spellings = text.drop_nulls().unique()
    labels = [None if (label := label_of(each)) in absent else label for each in spellings]
    return text.replace_strict(
        spellings, pl.Series(labels, dtype=pl.String), default=None, return_dtype=pl.String
    )


def as_binary(series: pl.Series, *, positive: Labels = None, missing: Labels = None) -> pl.Series:
    """A column, or one batch of it, as true, false or null.

    It reads yes and no, true and false, 1 and 0, and 1 and -1. For other labels, `positive` says
    which count as true: `"toxic"`, `"4,5"` or `">=3"`. Blanks, `NA` and `missing` are null.
    A batch may rightly hold no such label, so `check_labels` is what finds a mistyped one.
    """
    labels = as_labels(series, missing=[*_listed(missing), *NOT_AVAILABLE])
    if isinstance(positive, str) and (comparison := _COMPARISON.fullmatch(positive)):
        bound = label_of(comparison[2]) or ""
        if not is_number(bound):
            raise InputError(f"{shown(positive)} does not compare with a number, as '>=3' does.")
        meets: pl.Series = _OPERATORS[comparison[1]](as_numbers(labels), float(bound))
        return meets
    if positive is None:
        cure = f"Name the labels that count as yes with {option('positive')}, such as toxic or >=3."
        refuse(series, ~labels.is_in(YES | NO), "which is neither yes nor no", cure)
        if (labels == "0").any():
            refuse(series, labels == "-1", "beside 0, so it has more than a yes and a no", cure)
        return labels.is_in(YES)
    present = set(labels.drop_nulls().unique())
    if _listed(positive) <= YES and present <= YES | NO:
        return labels.is_in(YES)
    wanted = set(map(_members, _listed(positive)))
    return labels.is_in([label for label in present if _members(label) in wanted])


def check_labels(
    columns: Iterable[pl.Series], *, positive: Labels = None, missing: Labels = None
) -> None:
    """Refuse a `positive` that no cell meets, or a mistyped `missing`, and list the labels.

    `columns` are whole columns, or a stream of their batches, which is read only until each
    label that the options name has been seen.
    """
    is_comparison = isinstance(positive, str) and _COMPARISON.fullmatch(positive)
    flags = set() if is_comparison else _listed(positive)
    unseen = flags | _listed(missing) - set(NOT_AVAILABLE)
    is_met = positive is None
    seen: set[str] = set()
    for column in columns if unseen or not is_met else ():
        labels = as_labels(column).drop_nulls().unique().sort()
        is_met = is_met or as_binary(labels, positive=positive, missing=missing).any()
        present = set(map(_members, labels))
        unseen = {label for label in unseen if _members(label) not in present}
        seen.update(labels.head(max(0, _MOST_REMEMBERED - len(seen))))
        if is_met and not unseen:
            return
    if flags and flags <= YES and seen - _listed(missing) <= YES | NO | set(NOT_AVAILABLE):
        is_met, unseen = True, unseen - flags  # any word for yes fits a column of yes and no
    if not seen:
        return
    listing = f"The labels are {quoted(sorted(seen))}."
    words = [label for label in seen if not is_number(label)]
    if not is_met:
        named = positive if isinstance(positive, str) else ",".join(sorted(flags))
        hint = suggestion(named, words)
        raise InputError(f"No label matches {option('positive', named)}.{hint} {listing}")
    for label in sorted(unseen):
        named = option("positive" if label in flags else "missing", label)
        # One file may lack a label that others have, so only a near miss is taken for a slip.
        if label not in flags and (hint := suggestion(label, set(words) - _listed(missing))):
            raise InputError(f"No label matches {named}.{hint} {listing}")
        logger.warning("No label matches %s. %s", named, listing)


def _listed(labels: Labels) -> set[str]:
    parts = labels.split(",") if isinstance(labels, str) else labels or ()
    return {label for part in parts if (label := label_of(str(part)))}


def _members(label: str) -> frozenset[str]:
    """The set that a label such as `insult#threat` or `["insult", "threat"]` lists."""
    members = [member.strip(" []{}\"'") for member in _BETWEEN_MEMBERS.split(label)]
    return frozenset(members if len(members) > 1 and all(members) else [label])


@dataclass(frozen=True)
class Scale:
    """The categories in their order, and the category of each code that a `Codebook` gave."""

    labels: list[str]
    categories: list[int]
    is_ordered: bool
    values: list[float] | None = None


class Codebook:
    """Gives each label a code as it first appears, so that a file is read only once.

    Labels that list one set in different orders share a code, unless `order` ranks the labels.
    """

    def __init__(self, missing: Labels = None, order: Sequence[str] | None = None) -> None:
        self._missing = _listed(missing)
        self._order = order
        self._first_of_set: dict[frozenset[str], str] = {}
        self._codes: dict[str, int] = {}
        self._spellings: list[str] = []
        self.taken_as_missing: set[str] = set()
        self.reordered: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._codes)

    def encode(self, frame: pl.DataFrame) -> NDArray[np.int32]:
        """[rows x columns] codes, with -1 where a label is missing."""
        columns = []
        for text in map(as_text, frame):
            cells = text.drop_nulls().unique().sort()
            codes = pl.Series([self._code(cell) for cell in cells], dtype=pl.Int32)
            coded = text.replace_strict(cells, codes, default=-1, return_dtype=pl.Int32)
            columns.append(coded.to_numpy())
        return np.stack(columns).T

    def _code(self, cell: str) -> int:
        label = label_of(cell)
        if label is None:
            return -1
        if label in self._missing:
            self.taken_as_missing.add(cell.strip())
            return -1
        first = self._first_of_set.setdefault(_members(label), label)
        if first != label and self._order is None:
            self.reordered[label] = first
            label = first
        if label not in self._codes:
            self._codes[label] = len(self._codes)
            spelling = unicodedata.normalize("NFC", cell.strip())
            self._spellings.append(label if is_number(label) else spelling)
        return self._codes[label]

    def scale(self) -> Scale:
        """Arrange the labels: as `order` says, as no and yes, by number, or by alphabet."""
        labels = list(self._codes)
        if self._order is not None:
            return self._declared(self._order)
        if _are_yes_and_no(set(labels)):
            names = ["0", "1"] if set(labels) <= {"0", "1"} else ["no", "yes"]
            names = ["-1", "1"] if set(labels) == {"-1", "1"} else names
            return Scale(names, [int(label in YES) for label in labels], is_ordered=True)
        is_numeric = all(map(is_number, labels))
        ranked = sorted(labels, key=float if is_numeric else str)
        return Scale(
            [self._spellings[self._codes[label]] for label in ranked],
            [ranked.index(label) for label in labels],
            is_ordered=is_numeric or len(labels) <= 2,
            values=list(map(float, ranked)) if is_numeric else None,
        )

    def _declared(self, order: Sequence[str]) -> Scale:
        ranked = [label_of(label) for label in order]
        if None in ranked or len(set(ranked)) < len(ranked):
            raise InputError(f"{option('order')} must name each label once, not {quoted(order)}.")
        if unknown := [
            self._spellings[c] for label, c in self._codes.items() if label not in ranked
        ]:
            raise InputError(
                f"The columns hold {quoted(unknown)}, which {option('order')} leaves out. Add "
                f"each label to it, or to {option('missing')} if it means no answer."
            )
        numbers = [float(label) for label in ranked if label and is_number(label)]
        return Scale(
            [label.strip() for label in order],
            [ranked.index(label) for label in self._codes],
            is_ordered=True,
            values=numbers if len(numbers) == len(ranked) else None,
        )


def as_classes(
    columns: Sequence[pl.Series], *, missing: Labels = None
) -> tuple[Scale, list[pl.Series]]:
    """Whole columns on one scale: its labels, and each cell's place among them, or null."""
    codebook = Codebook(missing)
    codes = [pl.Series(each.name, codebook.encode(each.to_frame())[:, 0]) for each in columns]
    scale = codebook.scale()
    places = dict(enumerate(scale.categories))
    return scale, [c.replace_strict(places, default=None, return_dtype=pl.Int64) for c in codes]


def _are_yes_and_no(labels: set[str]) -> bool:
    return (
        labels <= YES | NO
        and not {"0", "-1"} <= labels
        and all(labels & _LETTERS[letter] for letter in labels & _LETTERS.keys())
    )
