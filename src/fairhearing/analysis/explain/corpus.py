"""What many explained comments have in common: telling words, themes, signatures and kinds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fairhearing.agreement import Estimate, proportion
from fairhearing.analysis.explain.deletion import Attribution, joined
from fairhearing.analysis.explain.gradients import Completeness
from fairhearing.results import UNLISTED, Result
from fairhearing.speech.measured import signature_frequency
from fairhearing.speech.signatures import SIGNATURES
from fairhearing.text.topics import Topic
from fairhearing.text.words import word_spans

#: A word's score counts this many further occurrences that weigh nothing, so that a word seen once
#: does not outrank one that tells every time.
DOUBT = 2

_CONTEXT = 60
_WORDS_A_THEME = 8
# Links and people's handles are not vocabulary, and do not belong in a published table.
_NO_WORD = re.compile(r"https?://\S+|@\w+|\bu/[\w-]+|\[(?:USER|URL|NAME|EMAIL|PHONE|PLACE)\]")
_OCCURRENCE = pl.Schema(
    {
        "class": pl.String(),
        "word": pl.String(),
        "row": pl.Int64(),
        "start": pl.Int64(),
        "end": pl.Int64(),
        "weight": pl.Float64(),
        "themes": pl.List(pl.String),
    }
)


@dataclass(frozen=True)
class Explained:
    """A comment of a file. Its words are weighed towards its `verdict`."""

    #: Its place among the file's rows, from 1.
    row: int
    text: str
    verdict: str
    #: The model's probability of the verdict; None for a moderator's.
    probability: float | None
    words: list[Attribution]
    completeness: Completeness | None = None


@dataclass(frozen=True)
class TellingWord:
    """A word that speaks for a class. `frequency` counts its occurrences in explained comments."""

    word: str
    score: float
    frequency: int
    comments: int
    themes: list[str]


@dataclass(frozen=True)
class ThemeTotal:
    """All occurrences of a theme's words in a class's explained comments."""

    name: str
    typical_of: str | None
    #: The sum of their weights.
    total: float
    frequency: int
    comments: int
    #: The words that add most to the total.
    words: list[str]


@dataclass(frozen=True)
class ClassSummary:
    """One class: how many comments fell in it, how many were explained, and what they share."""

    name: str
    comments: int
    explained: int
    words: list[TellingWord]
    themes: list[ThemeTotal]


@dataclass(frozen=True)
class SignatureRate:
    """The share of each class here that has a signature, beside that of real acts and recalls."""

    name: str
    typical_of: str
    here: dict[str, Estimate]
    in_acts: Estimate
    in_recalls: Estimate


@dataclass(frozen=True)
class Gaps:
    """The completeness gaps of the explained comments, in log-odds."""

    median: float
    largest: float
    past_tolerance: int


@dataclass(frozen=True)
class FileExplanation(Result):
    """The words, themes, signatures and kinds of each class of a file's comments."""

    source: str
    #: The classifier or the moderator that was explained.
    model: str
    method: str
    #: The column whose labels gave the classes, if the model did not.
    label: str | None
    #: How many comments the file has, and how many of them were sampled and given a class.
    comments: int
    sampled: int
    skipped: dict[str, int]
    #: The sampled comments that the model cannot read, by language.
    unread: dict[str, int]
    #: Scores and weights that could not be had.
    missing: int
    classes: list[ClassSummary]
    signatures: list[SignatureRate]
    #: The explained acts by kind, with `none` where the tagger abstained.
    kinds: dict[str, int]
    completeness: Gaps | None
    #: The classifier's figures on its test data; empty for a moderator.
    measured: Mapping[str, Any]
    #: Each occurrence of a telling word, in its context.
    occurrences: pl.DataFrame = field(metadata=UNLISTED)
    explained: Sequence[Explained] = field(metadata=UNLISTED)
    themes: Sequence[Topic] = field(metadata=UNLISTED)
    #: For guidelines, the explained acts and recalls that are fit to show.
    examples: Sequence[Explained] = field(default=(), metadata=UNLISTED)
    written: tuple[Path, ...] = ()


def find_occurrences(comments: Sequence[Explained], themes: Sequence[Topic]) -> pl.DataFrame:
    """Each word of each comment, with its weight.

    A comment's weights are scaled to length 1, so that each comment has the same say.
    """
    rows = []
    for comment in comments:
        weighed = _single_words(comment)
        length = float(np.linalg.norm([each.weight or 0 for each in weighed])) or 1.0
        touched = [(theme.name, theme.spans(comment.text)) for theme in themes]
        for each in weighed:
            start, end, weight = each.start, each.end, each.weight or 0
            word = each.word.lower().replace("’", "'")
            names = [
                name
                for name, spans in touched
                if any(span.start < end and start < span.end for span in spans)
            ]
            rows.append((comment.verdict, word, comment.row, start, end, weight / length, names))
    return pl.DataFrame(rows, schema=_OCCURRENCE, orient="row")


def _single_words(comment: Explained) -> list[Attribution]:
    """The weighed words. The words of a run that was deleted together share its weight."""
    passed_over = [match.span() for match in _NO_WORD.finditer(comment.text)]
    weighed = []
    for run in comment.words:
        spans = [(run.start + start, run.start + end) for start, end in word_spans(run.word)]
        if run.weight is not None:
            weighed += [
                Attribution(comment.text[start:end], start, end, run.weight / len(spans))
                for start, end in spans
                if not any(first < end and start < last for first, last in passed_over)
            ]
    return joined(weighed)


def telling_words(occurrences: pl.DataFrame, most: int) -> list[TellingWord]:
    """The words of one class's occurrences with the highest scores, of those above 0."""
    words = occurrences.group_by("word").agg(
        # Rounding keeps ties in one order, whatever order the weights were added in.
        score=(pl.col("weight").sum() / (pl.len() + DOUBT)).round(6),
        frequency=pl.len(),
        comments=pl.col("row").n_unique(),
        themes=pl.col("themes").explode().drop_nulls().unique().sort(),
    )
    ranked = words.filter(pl.col("score") > 0).sort("score", "word", descending=[True, False])
    return [TellingWord(**row) for row in ranked.head(most).iter_rows(named=True)]


def theme_totals(occurrences: pl.DataFrame, themes: Sequence[Topic]) -> list[ThemeTotal]:
    """Each theme's total in one class's occurrences, the highest first."""
    totals = []
    for theme in themes:
        own = occurrences.filter(pl.col("themes").list.contains(theme.name))
        weights: Counter[str] = Counter()
        for word, weight in own.select("word", "weight").iter_rows():
            weights[word] += weight
        words = [word for word, weight in weights.most_common(_WORDS_A_THEME) if weight > 0]
        total, comments = float(weights.total()), own["row"].n_unique()
        totals.append(ThemeTotal(theme.name, theme.typical_of, total, own.height, comments, words))
    return sorted(totals, key=lambda each: -each.total)


def signature_rates(texts: Mapping[str, Sequence[str]]) -> list[SignatureRate]:
    """How often the texts of each class have each signature."""
    return [
        SignatureRate(
            each.name,
            each.typical_of,
            {
                name: proportion(sum(bool(each.spans(text)) for text in own), len(own))
                for name, own in texts.items()
            },
            *signature_frequency(each.name),
        )
        for each in SIGNATURES
    ]


def summarise_gaps(comments: Sequence[Explained]) -> Gaps | None:
    """The completeness gaps, where the method has any."""
    found = [comment.completeness for comment in comments if comment.completeness]
    if not found:
        return None
    sizes = [abs(each.gap) for each in found]
    return Gaps(float(np.median(sizes)), max(sizes), sum(not e.within_tolerance for e in found))


def in_context(
    occurrences: pl.DataFrame, classes: Sequence[ClassSummary], comments: Sequence[Explained]
) -> pl.DataFrame:
    """The occurrences of the telling words, in their order, each with the text around it."""
    telling = pl.DataFrame(
        [(each.name, word.word, word.score) for each in classes for word in each.words],
        schema={"class": pl.String, "word": pl.String, "score": pl.Float64},
        orient="row",
    )
    texts = pl.DataFrame(
        [(comment.row, comment.text) for comment in comments],
        schema={"row": pl.Int64, "text": pl.String},
        orient="row",
    )
    text, start, end = pl.col("text").str, pl.col("start"), pl.col("end")
    opening = (start - _CONTEXT).clip(0)
    return (
        telling.join(
            occurrences.sort("row", "start"), ["class", "word"], maintain_order="left_right"
        )
        .join(texts, "row", maintain_order="left")
        .select(
            *("class", "word", "score", "weight"),
            pl.col("themes").list.join("|"),
            *("row", "start", "end"),
            text.slice(opening, start - opening).alias("before"),
            text.slice(start, end - start).alias("match"),
            text.slice(end, _CONTEXT).alias("after"),
            "text",
        )
    )
