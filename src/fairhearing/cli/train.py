"""`fairhearing train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fairhearing.cli import options
from fairhearing.cli.output import finish


def train(
    file: options.File,
    label: Annotated[str, Option(metavar="COL", help="The column of decisions.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to store the model.")],
    text: options.TextColumn = None,
    positive: Annotated[
        str | None,
        Option(metavar="LABELS", help="The labels to flag, such as removed, 4,5 or '>=0.5'."),
    ] = None,
    split: Annotated[
        str | None,
        Option(metavar="COL", help="A column of train, dev and test; random by default."),
    ] = None,
    group: Annotated[
        str | None,
        Option(metavar="COL", help="Hold out whole groups, such as threads or authors."),
    ] = None,
    weight: Annotated[
        str | None,
        Option(metavar="COL", help="How many comments each row stands for; weight, if present."),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="english or multilingual; by default, as most comments need."),
    ] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Borrow nothing from the built-in panel.")
    ] = False,
    finetune: Annotated[
        str | None,
        Option(metavar="MODEL", help="Fine-tune this encoder, on any classes (torch extra)."),
    ] = None,
    epochs: Annotated[
        int | None, Option(min=1, metavar="N", help="With --finetune; 8 by default.")
    ] = None,
    batch_size: Annotated[
        int | None, Option(min=1, metavar="N", help="With --finetune; 16 by default.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(min=0, metavar="R", help="With --finetune; 2e-5 by default.")
    ] = None,
    folds: Annotated[
        int | None,
        Option(min=0, metavar="K", help="With --finetune; 5 by default, and 0 skips them."),
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> None:
    """Turn your own decisions into a moderator.

    Takes minutes on a CPU, and prints the model's figures on comments that it never saw.
    Use it with -m model:FOLDER.
    """
    from fairhearing.api import train as api
    from fairhearing.report.pages.train import training_document

    result = api.train(
        file,
        label=label,
        out=out,
        text=text,
        positive=positive,
        split=split,
        group=group,
        weight=weight,
        encoder=encoder,
        from_scratch=from_scratch,
        finetune=finetune,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        folds=folds,
        seed=seed,
        threads=threads,
        encoding=encoding,
        sheet=sheet,
    )
    finish(result, lambda: training_document(result), as_json=as_json)
