"""Cells as text, numbers, labels or yes and no, however people spell them."""

import json
import re
import unicodedata
from decimal import Decimal
from typing import Any

import polars as pl

from fairhearing.errors import InputError
from fairhearing.tables.names import fold, shown

NOT_AVAILABLE = ("na", "n/a", "#n/a", "nan", "null", "<na>")
"""How R, pandas, SQL and Excel write a missing value, as labels."""

YES = frozenset({"1", "yes", "y", "true", "t"})
NO = frozenset({"0", "-1", "no", "n", "false", "f"})

_NUMBER = re.compile(r"[-+]?(?:\d{1,30}[.,]?\d{0,30}|[.,]\d{1,30})(?:e[-+]?\d{1,2})?", re.ASCII)
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_COMMA_DECIMAL = r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+),\d+(?:e[-+]?\d+)?$"
_COMMA_THOUSANDS = r"^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$"


def cell_text(value: Any) -> str | None:
    """A JSON value as Polars reads it into a text column. Lists and objects stay JSON."""
    if value is None:
        return None
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # Half of an emoji, left where a service cut a comment short, is not valid Unicode.
    return (text if text.isascii() else _whole_characters(text)) or None


def _whole_characters(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def as_text(series: pl.Series) -> pl.Series:
    """Any column as text. Whole numbers lose a `.0`, and lists and objects become JSON."""
    if series.dtype.is_float():
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Duration):
        return pl.Series(series.name, [cell_text(v) for v in series.to_list()], pl.String)
    if series.dtype == pl.Binary:
        texts = [None if v is None else v.decode(errors="replace") for v in series]
        return pl.Series(series.name, texts, pl.String)
    return series.cast(pl.String)


def as_ids(series: pl.Series) -> pl.Series:
    """Ids, or parents' ids, as text that matches.

    Reddit's parent `t1_abc` is the comment `abc`, and pandas writes the parent 7 as `7.0`.
    """
    ids = as_text(series).str.strip_chars().str.strip_prefix("t1_")
    return ids.str.replace(r"^(\d+)\.0$", "$1").replace("", None)


def skip_reasons(texts: pl.Series) -> pl.Series:
    """Why each comment cannot be judged: `empty`, `removed` or `deleted`; null where it can."""
    text = pl.first().str.strip_chars()
    reason = (
        pl.when(text.is_null() | (text == ""))
        .then(pl.lit("empty"))
        .when(text.str.contains(r"(?i)^\[ ?removed(?: by (?:reddit|moderator))? ?\]$"))
        .then(pl.lit("removed"))
        .when(text.str.contains(r"(?i)^\[deleted(?: by user)?\]$"))
        .then(pl.lit("deleted"))
    )
    return as_text(texts).to_frame("text").select(reason.alias("skipped")).to_series()


def as_numbers(series: pl.Series) -> pl.Series:
    """A column as floats. Blanks and `NA` are null; `0,5`, `1 234,5` and `85%` are understood."""
    # Through text, a 32-bit 0.7 stays 0.7, and does not fall just short of a threshold of 0.7.
    if series.dtype.is_integer() or series.dtype == pl.Float64 or series.dtype == pl.Boolean:
        numbers = series.cast(pl.Float64)
    else:
        text = as_text(series)
        numbers = text.cast(pl.Float64, strict=False)
        if numbers.null_count() > text.null_count():
            numbers = _typed_numbers(text)
    refuse(series, numbers.is_infinite(), "which is not a finite number", "Mend or empty the cell.")
    return numbers.fill_nan(None)


def _typed_numbers(original: pl.Series) -> pl.Series:
    text = original.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    text = text.set(text.is_in(["", "none", "-", ".", *NOT_AVAILABLE]).fill_null(True), None)
    percent = text.str.ends_with("%")
    text = text.str.replace(r"\s*%$", "").str.replace("\u2212", "-", literal=True)
    grouped = text.str.contains(r"^[-+]?\d{1,3}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?$")
    text = text.str.replace_all(r"[ '\u2019]", "").zip_with(grouped.fill_null(False), text)

    either_way = text.str.contains(_EITHER_WAY)
    comma_decimal = text.str.contains(_COMMA_DECIMAL)
    has_comma_decimal = (comma_decimal & ~either_way).any()
    has_point_decimal = (text.str.contains(r"\.\d+$") & ~either_way).any()
    # 1,234 goes as the column's other numbers go. Beside decimal commas, 1.234 is not safe either.
    doubtful = comma_decimal if has_comma_decimal == has_point_decimal else ~comma_decimal
    if has_comma_decimal or not has_point_decimal:
        refuse(
            original,
            either_way & doubtful,
            "in which the mark may stand for thousands or for decimals",
            "Save the numbers without thousands marks and with a decimal point.",
        )
    comma_decimal = (comma_decimal & (~either_way | has_comma_decimal)).fill_null(False)
    thousands = text.str.contains(_COMMA_THOUSANDS).fill_null(False)
    plain = text.str.replace_many([".", ","], ["", "."]).zip_with(
        comma_decimal, text.str.replace_all(",", "", literal=True).zip_with(thousands, text)
    )
    numbers = plain.cast(pl.Float64, strict=False)
    unread = numbers.is_null() & text.is_not_null()
    refuse(original, unread, "which is not a number", "Mend or empty the cell.")
    return (numbers / 100).zip_with(percent.fill_null(False), numbers)


def refuse(series: pl.Series, wrong: pl.Series, cause: str, cure: str) -> None:
    """Stop at the first wrong value of a column, if there is one."""
    if wrong.any():
        value = series.filter(wrong)[0]
        raise InputError(f"The column {shown(series.name)} holds {shown(value)}, {cause}. {cure}")


def is_number(label: str) -> bool:
    """Whether a label, as `label_of` spells it, is a number."""
    return bool(_NUMBER.fullmatch(label)) and "," not in label


def label_of(text: str) -> str | None:
    """The one spelling of a label: lower case, trimmed, and a number in its shortest form."""
    label = fold("".join(c for c in text if unicodedata.category(c) != "Cf" and c != "\0"))
    if label.endswith(".") and label[-2:-1].isalnum():
        label = label[:-1]
    # A leading zero marks a code, such as the id 007, which is not the number 7.
    if _NUMBER.fullmatch(label) and not re.match(r"0\d", label):
        digits = f"{Decimal(label.replace(',', '.')):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return label or None
