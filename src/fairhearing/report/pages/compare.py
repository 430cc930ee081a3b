"""The report of a comparison of models."""

from collections import defaultdict
from collections.abc import Iterator

from fairhearing.report import charts
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Document,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.wording import coefficient, count, listing, percent
from fairhearing.training.compare import ComparedModel, Comparison

_DIGITS = 3


def comparison_document(comparison: Comparison) -> Document:
    """The table of models, the rows that could not run, and each class's F1."""
    ran = [model for model in comparison.models if not model.unavailable]
    subtitle = (
        f"{count(comparison.texts, 'text')} from {comparison.source} in "
        f"{count(comparison.groups, 'group')}, {comparison.folds} folds"
    )
    blocks: list[Block] = [
        Text(
            "Each text is labelled by a model that was trained on the other folds. Precision, "
            "recall and F1 are means over the classes."
        ),
        Grid(
            "Quality on unseen texts, with 95% intervals",
            ["Model", "Precision", "Recall", "F1", "Accuracy"],
            [[model.name, *_figures(model)] for model in comparison.models],
        ),
        *_absences(comparison),
        Chart(
            "Accuracy",
            "The accuracies of the table above, with their intervals.",
            lambda: charts.intervals({"Accuracy": {m.name: m.accuracy for m in ran}}, "Accuracy"),
        ),
        Note(
            "The intervals allow for which texts were drawn, not for the luck of training. A model "
            "can learn a corpus's quirks, so test it on posts from elsewhere too."
        ),
    ]
    by_class = Grid(
        "F1 for each label",
        ["Model", *(f"{label} ({size:,})" for label, size in comparison.labels.items())],
        [[m.name, *(coefficient(c.f1, _DIGITS) for c in m.classes.values())] for m in ran],
    )
    sections = [Section("Models", blocks), Section("Labels", [by_class], in_terminal=False)]
    findings = list(_findings(ran, comparison.baseline))
    if comparison.unused_weight:
        findings.append(
            f"The rows have a “{comparison.unused_weight}”, and each counts once here. If they are "
            "a weighted sample, these figures and this ranking describe the sample, and could be "
            "far from its corpus's. `train` uses the weights."
        )
    return Document(
        "Comparison of models",
        subtitle,
        findings,
        sections,
        comparison.written,
        _methods(comparison),
    )


def _methods(comparison: Comparison) -> str:
    tuning = comparison.tuning
    return (
        f"We cross-validated each model on {count(comparison.texts, 'text')} in {comparison.folds} "
        f"stratified folds (seed {comparison.seed}), keeping related texts in one fold. Any "
        f"encoder was fine-tuned for {count(tuning.epochs, 'epoch')} with AdamW at "
        f"{tuning.learning_rate:g}, in batches of {tuning.batch_size} windows of up to "
        f"{tuning.window} tokens. Precision, recall and F1 are means over the classes, and the 95% "
        "intervals resample whole groups of texts."
    )


def _findings(ran: list[ComparedModel], baseline: float) -> Iterator[str]:
    best = max(ran, key=lambda model: model.accuracy.value or 0)
    yield (
        f"{best.name} is right on {percent(best.accuracy.value or 0)} of the texts. Always giving "
        f"the commonest label would be right on {percent(baseline)}."
    )
    close = [m.name for m in ran if m is not best and (m.behind_best.low or 0) <= 0]
    if close:
        yield f"These texts do not show that it is better than {listing(close)}."
    elif len(ran) > 1:
        yield "It leads every other model by more than the choice of texts would explain."


def _figures(model: ComparedModel) -> list[Cell]:
    if model.unavailable:
        return [Figure("not run")] * 4
    figures = (model.precision, model.recall, model.f1, model.accuracy)
    return [coefficient(figure, _DIGITS) for figure in figures]


def _absences(comparison: Comparison) -> list[Note]:
    names = defaultdict(list)
    for model in comparison.models:
        if model.unavailable:
            names[model.unavailable].append(model.name)
    return [Note(f"Not run: {listing(absent)}. {why}") for why, absent in names.items()]
