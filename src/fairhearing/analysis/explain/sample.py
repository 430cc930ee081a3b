"""A file's sample: each comment gets a class, and the first of each class are explained."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.analysis.explain import corpus
from fairhearing.analysis.explain.corpus import ClassSummary, Explained, FileExplanation
from fairhearing.analysis.explain.deletion import Floats
from fairhearing.analysis.explain.verdicts import ClassExplainer, ModeratorExplainer
from fairhearing.moderators import Batch, Traits, traits_of
from fairhearing.moderators.languages import LanguageCensus
from fairhearing.runs import score_comments
from fairhearing.runs.replay import Replay
from fairhearing.runs.shards import ROW
from fairhearing.speech.kinds import tag_kind
from fairhearing.text.topics import Topic

FLAGGED, PASSED, NO_KIND = "flagged", "passed", "none"

_ROWS_A_STEP = 64


@dataclass(frozen=True)
class SampledComments:
    """Comments in a random order, so that any first few of them are a sample too."""

    source: str
    #: `row` and `text`, and `verdict` if the file has labels.
    rows: pl.DataFrame
    label: str | None
    comments: int
    skipped: dict[str, int]


@dataclass(frozen=True)
class Judged:
    """A sample's texts by class, and those of them that were explained."""

    model: str
    traits: Traits
    method: str
    measured: Mapping[str, Any]
    texts: dict[str, list[str]]
    explained: list[Explained]
    unscored: int = 0


def judge_by_class(sample: SampledComments, explainer: ClassExplainer, per_class: int) -> Judged:
    """Explain up to `per_class` comments of each class, by the file's labels or the model's."""
    classifier, rows = explainer.classifier, sample.rows
    if sample.label is None:
        verdicts = []
        with progress.track("Classifying", rows.height) as advance:
            for part in rows.iter_slices(_ROWS_A_STEP):
                verdicts += classifier.verdicts(classifier.probabilities(part["text"].to_list()))
                advance(part.height)
        rows = rows.with_columns(verdict=pl.Series(verdicts))
    chosen, explained = _first_of_each(rows, per_class), []
    with progress.track("Explaining", chosen.height) as advance:
        for row, text, verdict in chosen.select("row", "text", "verdict").iter_rows():
            probability = classifier.probabilities([text])[0, classifier.classes.index(verdict)]
            weighed = explainer.attribute(text, verdict)
            explained.append(Explained(row, text, verdict, float(probability), *weighed))
            advance(1)
    texts = _by_class(rows, classifier.classes)
    return Judged(
        classifier.name, explainer.traits, explainer.method, classifier.measured, texts, explained
    )


def judge_by_moderator(
    sample: SampledComments, explainer: ModeratorExplainer, stored: Replay | None, per_class: int
) -> Judged:
    """Explain up to `per_class` of the comments that a moderator flags, and of those it passes.

    `stored` has its scores of the sample, where a run holds them.
    """
    moderator = explainer.moderator
    scores = (
        _replayed(stored, sample.rows) if stored else explainer.score(sample.rows["text"].to_list())
    )
    verdicts = np.where(scores >= moderator.threshold, FLAGGED, PASSED)
    rows = sample.rows.with_columns(verdict=pl.Series(verdicts.tolist()))
    rows = rows.filter(~np.isnan(scores))
    chosen, explained = _first_of_each(rows, per_class), []
    weighed = explainer.verdicts(chosen["text"].to_list())
    listed = chosen.select("row", "text", "verdict").iter_rows()
    for (row, text, verdict), own in zip(listed, weighed, strict=True):
        sign = 1 if verdict == FLAGGED else -1
        words = [replace(word, weight=word.weight and sign * word.weight) for word in own.words]
        explained.append(Explained(row, text, verdict, None, words, own.completeness))
    texts = _by_class(rows, (FLAGGED, PASSED))
    traits, unscored = traits_of(moderator), sample.rows.height - rows.height
    return Judged(moderator.name, traits, explainer.method, {}, texts, explained, unscored)


def summarise(
    sample: SampledComments, judged: Judged, themes: Sequence[Topic], top: int
) -> FileExplanation:
    """Total the explained comments by word, theme, signature and kind."""
    occurrences = corpus.find_occurrences(judged.explained, themes)
    explained = Counter(comment.verdict for comment in judged.explained)
    classes = []
    for name, texts in judged.texts.items():
        own = occurrences.filter(pl.col("class") == name)
        words, totals = corpus.telling_words(own, top), corpus.theme_totals(own, themes)
        classes.append(ClassSummary(name, len(texts), explained[name], words, totals))
    acts = (comment.text for comment in judged.explained if comment.verdict == "act")
    unweighed = sum(word.weight is None for each in judged.explained for word in each.words)
    census = LanguageCensus()
    if judged.traits.languages:
        census.add(sample.rows["text"])
    return FileExplanation(
        source=sample.source,
        model=judged.model,
        method=judged.method,
        label=sample.label,
        comments=sample.comments,
        sampled=sample.rows.height,
        skipped=sample.skipped,
        unread=census.unread(judged.traits),
        missing=judged.unscored + unweighed,
        classes=classes,
        signatures=corpus.signature_rates(judged.texts),
        kinds=dict(Counter(tag_kind(text).name or NO_KIND for text in acts).most_common()),
        completeness=corpus.summarise_gaps(judged.explained),
        measured=judged.measured,
        occurrences=corpus.in_context(occurrences, classes, judged.explained),
        explained=judged.explained,
        themes=themes,
    )


def _replayed(stored: Replay, rows: pl.DataFrame) -> Floats:
    order = rows["row"].arg_sort()
    batch = Batch(rows["text"][order], pl.DataFrame({ROW: rows["row"][order] - 1}))
    return score_comments([stored], batch)[0].values[np.argsort(order)]


def _first_of_each(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    return rows.filter(pl.int_range(pl.len()).over("verdict") < most)


def _by_class(rows: pl.DataFrame, classes: Sequence[str]) -> dict[str, list[str]]:
    return {name: rows.filter(verdict=name)["text"].to_list() for name in classes}
