"""`fairhearing compare`: simple classifiers against fine-tuned encoders, on the user's labels."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def compare(
    file: options.File,
    text: options.TextColumn = None,
    label: Annotated[str, Option(metavar="COL", help="The column of labels.")] = "label",
    group: Annotated[
        str | None,
        Option(metavar="COL", help="Rows with one value here, such as a post's id, share a fold."),
    ] = None,
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="NAME",
            help="ngrams, tfidf, glove, bert, xlnet or roberta (all six by default), or any hub "
            "encoder or folder. Repeat for more.",
        ),
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="Word vectors to use in place of the hub's GloVe.")
    ] = None,
    folds: Annotated[int, Option(min=2, metavar="K", help="Folds of cross-validation.")] = 5,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Use about N rows, in whole groups.")
    ] = None,
    epochs: Annotated[int, Option(min=1, metavar="N", help="Passes of fine-tuning.")] = 8,
    batch_size: Annotated[int, Option(min=1, metavar="N", help="Texts in a training step.")] = 16,
    learning_rate: Annotated[float, Option(metavar="RATE", help="AdamW's peak rate.")] = 2e-5,
    window: Annotated[
        int, Option(min=16, metavar="N", help="Tokens that an encoder reads at a time.")
    ] = 256,
    seed: options.Seed = 0,
    report: options.Report = None,
    figures: options.Figures = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Cross-validate twelve models on your labels, from naive Bayes to RoBERTa."""
    from fairhearing.api import compare as api
    from fairhearing.report.pages.compare import comparison_document

    result = api.compare(
        file,
        text=text,
        label=label,
        group=group,
        models=models,
        vectors=vectors,
        folds=folds,
        sample=sample,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        window=window,
        seed=seed,
        report=report,
        figures=figures,
        encoding=encoding,
        sheet=sheet,
    )
    finish(result, lambda: comparison_document(result), as_json=as_json)
