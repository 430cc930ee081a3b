"""What `train` says of the model that it made."""

from collections.abc import Iterator

from fairhearing.report.document import Block, Cell, Command, Document, Grid, Note, Section
from fairhearing.report.wording import coefficient, count, decimal, rate
from fairhearing.training.finetune import Finetuned
from fairhearing.training.trained import Trained

_FEW = 30
_CAVEAT = (
    "The figures say how well the model repeats these labels, on comments like these. "
    "It repeats their biases too."
)


def training_document(result: Trained | Finetuned) -> Document:
    """The held-out figures beside those of simpler choices, and how to use the model."""
    details = _head(result) if isinstance(result, Trained) else _finetuned(result)
    return Document(
        "A model trained on your decisions",
        findings=list(_findings(result)),
        sections=[
            Section("On held-out comments", [*_beside(result), *details, Note(_CAVEAT)]),
            Section("Using it", list(_use(result))),
        ],
        written=[result.folder],
    )


def _findings(result: Trained | Finetuned) -> Iterator[str]:
    test, rival, always = result.test, result.built_in, result.majority
    others = f"Always answering “{always.name}” gets {rate(always.accuracy).value}"
    if rival:
        others += f", and the best built-in model, {rival.name}, {rate(rival.accuracy).value}"
    yield (
        f"Of {count(test.accuracy.n, 'comment')} that it never saw, it decides "
        f"{rate(test.accuracy).value} as the labels do. {others}."
    )
    best = max(filter(None, [rival, always]), key=lambda each: each.macro_f1.value or 0)
    ours, least, theirs = test.macro_f1.value or 0, test.macro_f1.low or 0, best.macro_f1.value or 0
    if least <= theirs:
        name = best.name if best is rival else "always giving one answer"
        yield (
            f"These comments do not show that it is better than {name}: its macro F1 is "
            f"{decimal(ours)} and could be as low as {decimal(least)}, against {decimal(theirs)}. "
            "More labels may change that."
        )
    if result.weight:
        yield (
            f"Each row counts by its “{result.weight}”, in the fit and in every figure, so the "
            "figures are estimates for all the comments that the rows stand for."
        )


def _beside(result: Trained | Finetuned) -> Iterator[Block]:
    rival = result.built_in
    ways = [("Your model", result.test), (f"Always “{result.majority.name}”", result.majority)]
    if rival:
        at = "" if rival.threshold is None else f",threshold={rival.threshold:g}"
        ways.append((rival.name + at, rival))
    rows: list[list[Cell]] = [
        [name, rate(way.accuracy), coefficient(way.macro_f1, 3)] for name, way in ways
    ]
    yield Grid("The test part, with 95% intervals", ["Who decides", "Accuracy", "Macro F1"], rows)
    yield Note(
        "Macro F1 gives each label an equal say, so a rare one cannot be ignored."
        + (
            " The built-in model and its threshold were chosen without the test part."
            if rival and rival.threshold
            else ""
        )
    )


def _head(result: Trained) -> Iterator[Block]:
    test, part = result.test, result.parts["test"]
    figures: list[list[Cell]] = [
        ["Precision", rate(test.precision)],
        ["Recall", rate(test.recall)],
        ["F1", coefficient(test.f1, 3)],
        ["AUC", coefficient(test.auc, 3)],
        ["Calibration error", coefficient(test.calibration_error, 3)],
    ]
    yield Grid(f"Your model, flagging from {result.threshold:g}", ["Measure", "Value"], figures)
    parts: list[list[Cell]] = [[name, p.comments, p.flagged] for name, p in result.parts.items()]
    yield Grid("The parts", ["Part", "Comments", "To flag"], parts)
    if min(part.flagged, part.comments - part.flagged) < _FEW:
        yield Note("So few test comments give rough figures. Label some hundreds more.")


def _finetuned(result: Finetuned) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [name, rate(each.precision), rate(each.recall), coefficient(each.f1, 3)]
        for name, each in result.test.classes.items()
    ]
    yield Grid("Each class in the test part", ["Class", "Precision", "Recall", "F1"], rows)
    rows = [
        [number, rate(fold.accuracy), coefficient(fold.macro_f1, 3)]
        for number, fold in enumerate(result.folds, start=1)
    ]
    yield Grid("Each fold of the training part", ["Fold", "Accuracy", "Macro F1"], rows)
    yield Note(f"{result.model} was fine-tuned on {count(result.train_size, 'comment')}.")


def _use(result: Trained | Finetuned) -> Iterator[Block]:
    if isinstance(result, Finetuned) and result.measured_as == "classifier":
        yield Command.of("classify", "FILE", "--model", result.folder, "--out", "classified.csv")
        yield Note(
            "The figures are for that use. As a moderator, the model judges a long comment by "
            "its worst part, which they do not measure."
        )
    else:
        spec = "model:" + str(result.folder).replace(",", ",,")
        yield Command.of("score", "FILE", "-m", spec, "--out", "scored.csv")
