"""Compare ways of learning a corpus's labels."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from fairhearing.errors import InputError, option
from fairhearing.report.pages.compare import comparison_document
from fairhearing.report.render.figures import claim_figures, write_figures
from fairhearing.report.render.html import write_report
from fairhearing.storage import as_path
from fairhearing.tables import Source, check_outputs, open_table
from fairhearing.tables.weights import weight_column
from fairhearing.training.compare import Comparison, chosen_models, compare_models
from fairhearing.training.compare_corpus import read_corpus
from fairhearing.training.tuning import Tuning


def compare(
    source: Source,
    *,
    text: str | None = None,
    label: str = "label",
    group: str | None = None,
    models: Sequence[str] | None = None,
    vectors: str | PathLike[str] | None = None,
    folds: int = 5,
    sample: int | None = None,
    epochs: int = 8,
    batch_size: int = 16,
    learning_rate: float = 2e-5,
    window: int = 256,
    seed: int = 0,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Comparison:
    """Cross-validate simple classifiers and fine-tuned encoders on the same folds.

    `models` picks from ngrams, tfidf and glove (three classifiers each), bert, xlnet, roberta, and
    any hub encoder or folder; by default, the first six. Rows with one value of `group`, and
    copies of a text, share a fold. `vectors` is a file of word vectors to use in place of the
    hub's GloVe. A model whose weights cannot be had keeps its row, which says so.
    """
    chosen = chosen_models([models] if isinstance(models, str) else models)
    tuning = Tuning(epochs, batch_size, learning_rate, window)
    vector_file = as_path(vectors) if vectors else None
    if vector_file and not vector_file.is_file():
        raise InputError(f"There is no file of word vectors at {vector_file}. Check the path.")
    table = open_table(source, encoding=encoding, sheet=sheet)
    inputs = (table, vector_file)
    check_outputs(others={option("report"): report}, inputs=inputs)
    if figures:
        claim_figures(figures)
    corpus = read_corpus(
        table, text=text, label=label, group=group, folds=folds, sample=sample, seed=seed
    )
    result = compare_models(
        table.name, corpus, chosen, vectors=vector_file, tuning=tuning, seed=seed
    )
    result = replace(result, unused_weight=weight_column(table.columns))
    if report:
        write_report(comparison_document(result), report, inputs=inputs)
    if figures:
        write_figures(comparison_document(result), figures)
    return replace(result, written=tuple(Path(path) for path in (report, figures) if path))
