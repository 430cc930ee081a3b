"""`classify`: is each comment an act, a recall or neither?"""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from fairhearing import progress
from fairhearing.errors import InputError
from fairhearing.moderators import Traits
from fairhearing.moderators.languages import LanguageCensus, warn_of
from fairhearing.speech import SpeechClassifier, load_classifier
from fairhearing.speech.classifier import BUILT_IN
from fairhearing.speech.results import Classified
from fairhearing.storage import as_path
from fairhearing.tables import (
    Source,
    add_columns,
    as_text,
    check_table_output,
    open_table,
    skip_reasons,
    write_table,
)
from fairhearing.tables.names import shown
from fairhearing.text.languages import ENGLISH

_ROWS_A_BATCH = 256


def classify(
    source: Source,
    *,
    out: str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] = "acts",
    text: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    threads: int | None = None,
) -> Classified:
    """Give the input's rows the columns `speech`, `p_act`, `p_recall` and `p_neither`.

    `model` is `acts`, `acts:small`, or a fine-tuned folder from `train`, which gives a `p_` column
    for each of its own labels. With `out`, rows stream to that file; without, they are in `.rows`.
    """
    if isinstance(source, str) and " " in source and not os.path.lexists(as_path(source)):
        raise InputError(
            f"{shown(source, 200)} does not exist. Check the file's path, or for one comment, "
            "use `fairhearing explain`."
        )
    table = open_table(source, encoding=encoding, sheet=sheet)
    column = table.text_column(text)
    if out is not None:
        check_table_output(out, inputs=[table])
    if next(table.batches([column], rows=1), None) is None:
        raise InputError(f"{table.name} has a header but no comments. Export it again.")
    classifier = load_classifier(model, threads, any_labels=True)
    counts = Counter(dict.fromkeys(classifier.classes, 0))
    skipped: Counter[str] = Counter()
    census = LanguageCensus()

    def extended(batch: pl.DataFrame, advance: Callable[[float], None]) -> pl.DataFrame:
        texts = as_text(batch[column])
        reasons = skip_reasons(texts)
        columns = _verdict_columns(classifier, texts, reasons.is_null())
        census.add(texts.filter(reasons.is_null()))
        counts.update(columns["speech"].drop_nulls())
        skipped.update(reasons.drop_nulls())
        advance(len(batch))
        return add_columns(batch, columns)

    rows = None
    with progress.track("Classifying", table.estimated_rows) as advance:
        batches = (extended(batch, advance) for batch in table.batches(rows=_ROWS_A_BATCH))
        if out is None:
            rows = pl.concat(batches)
        else:
            write_table(batches, out, inputs=[table])
    if model in BUILT_IN:
        unread = census.unread(Traits(languages=(ENGLISH,)))
        warn_of({classifier.name: unread}, counts.total())
    return Classified(
        model=classifier.name,
        comments=counts.total(),
        counts=dict(counts),
        skipped=dict(skipped),
        measured=classifier.measured,
        out=None if out is None else Path(out),
        rows=rows,
    )


def _verdict_columns(
    classifier: SpeechClassifier, texts: pl.Series, wanted: pl.Series
) -> dict[str, pl.Series]:
    found = classifier.probabilities(texts.filter(wanted).to_list())
    probabilities = np.full((len(texts), len(classifier.classes)), np.nan)
    probabilities[wanted.to_numpy()] = found
    speech = pl.Series([None] * len(texts), dtype=pl.String)
    speech.scatter(wanted.arg_true(), pl.Series(classifier.verdicts(found), dtype=pl.String))
    return {"speech": speech} | {
        f"p_{name}": pl.Series(values, nan_to_null=True)
        for name, values in zip(classifier.classes, probabilities.T, strict=True)
    }
