"""What `train` says of the model that it made."""

from fairhearing.errors import option
from fairhearing.report.document import Block, Cell, Document, Grid, Note, Section
from fairhearing.report.wording import coefficient, count, percent, rate
from fairhearing.training.finetune import Finetuned
from fairhearing.training.trained import Trained

_FEW = 30
_CAVEAT = (
    "The figures say how well the model repeats these labels, on comments like these. "
    "It repeats their biases too."
)


def training_document(result: Trained | Finetuned) -> Document:
    """The held-out figures, and how to use the model."""
    findings, blocks = _head(result) if isinstance(result, Trained) else _finetuned(result)
    return Document(
        "A moderator trained on your decisions",
        findings=[*findings, f"Use it with: {option('moderators', f'model:{result.folder}')}"],
        sections=[Section("On held-out comments", [*blocks, Note(_CAVEAT)])],
        written=[result.folder],
    )


def _head(result: Trained) -> tuple[list[str], list[Block]]:
    test, part = result.test, result.parts["test"]
    findings = [
        f"Of {count(part.comments, 'comment')} that it never saw, it decides "
        f"{percent(test.accuracy.value or 0)} as the labels do, flagging from a score of "
        f"{result.threshold:g}."
    ]
    figures: list[list[Cell]] = [
        ["Precision", rate(test.precision)],
        ["Recall", rate(test.recall)],
        ["F1", coefficient(test.f1, 3)],
        ["Macro F1", coefficient(test.macro_f1, 3)],
        ["AUC", coefficient(test.auc, 3)],
        ["Calibration error", coefficient(test.calibration_error, 3)],
    ]
    parts: list[list[Cell]] = [
        [name, each.comments, each.flagged] for name, each in result.parts.items()
    ]
    blocks: list[Block] = [
        Grid("Figures on the test part, with 95% intervals", ["Measure", "Value"], figures),
        Grid("The parts", ["Part", "Comments", "To flag"], parts),
    ]
    if min(part.flagged, part.comments - part.flagged) < _FEW:
        blocks.append(Note("So few test comments give rough figures. Label some hundreds more."))
    return findings, blocks


def _finetuned(result: Finetuned) -> tuple[list[str], list[Block]]:
    test = result.test
    findings = [
        f"{result.model}, fine-tuned on {count(result.train_size, 'comment')}, gives the right "
        f"label to {percent(test.accuracy.value or 0)} of {result.test_size:,} that it never saw."
    ]
    trials = {f"Fold {number}": fold for number, fold in enumerate(result.folds, start=1)}
    overall: list[list[Cell]] = [
        [name, rate(trial.accuracy), coefficient(trial.macro_f1, 3)]
        for name, trial in ({"Test part": test} | trials).items()
    ]
    classes: list[list[Cell]] = [
        [name, rate(each.precision), rate(each.recall), coefficient(each.f1, 3)]
        for name, each in test.classes.items()
    ]
    return findings, [
        Grid("Overall, with 95% intervals", ["Trial", "Accuracy", "Macro F1"], overall),
        Grid("Each class in the test part", ["Class", "Precision", "Recall", "F1"], classes),
    ]
