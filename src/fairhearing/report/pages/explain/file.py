"""The report on a file: each class's telling words, and their themes."""

from collections.abc import Iterator

from fairhearing.analysis.explain.corpus import DOUBT, ClassSummary, FileExplanation
from fairhearing.report.document import (
    Block,
    Cell,
    Document,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.explain import parts
from fairhearing.report.text import shorten
from fairhearing.report.wording import count, decimal, listing, percent, rate, tally
from fairhearing.text.languages import language_name

_EXAMPLES = 5
# Below this many comments, a class's words say more about those comments than about the class.
_FEW = 30


def file_document(result: FileExplanation) -> Document:
    """A section for each class, then signatures, kinds and the method."""
    filled = [each for each in result.classes if each.explained]
    sections = [Section(each.name.capitalize(), list(_class(each, result))) for each in filled]
    sections.append(Section("Signatures", [_signatures(result, filled), parts.SIGNATURES_NOTE]))
    if acts := sum(result.kinds.values()):
        rows = [(name, n, Figure(percent(n / acts))) for name, n in result.kinds.items()]
        kinds = Grid("Kinds of act", ["Kind", "Acts", "Share"], rows)
        sections.append(Section("Kinds", [kinds, parts.kinds_note()]))
    sections.append(Section("Method", list(_method(result))))
    return Document(
        "The most telling words",
        subtitle=f"{result.source}, as {result.model} reads it, by "
        f"{parts.METHOD_NAMES[result.method]}",
        findings=list(_findings(result)),
        sections=sections,
        written=result.written,
    )


def _findings(result: FileExplanation) -> Iterator[str]:
    read = count(result.comments, "comment")
    if result.sampled < result.comments:
        read = f"a random {result.sampled:,} of {read}"
    judge = f"the column {result.label}" if result.label else result.model
    sizes = listing([f"{each.comments:,} as “{each.name}”" for each in result.classes])
    yield f"Of {read}, {judge} marks {sizes}."
    if result.unread:
        yield (
            f"{result.model} cannot read {sum(result.unread.values()):,} of them, such as those in "
            f"{language_name(next(iter(result.unread)))}. Their classes and words say little."
        )
    for each in result.classes:
        if each.words:
            words = listing([f"“{shorten(word.word, 30)}”" for word in each.words[:5]])
            themes = [theme.name for theme in each.themes if theme.total > 0]
            theme = f" Its heaviest theme is {themes[0]}." if themes else ""
            yield f"“{each.name.capitalize()}” is told most by {words}.{theme}"


def _class(summary: ClassSummary, result: FileExplanation) -> Iterator[Block]:
    explained = count(summary.explained, "comment")
    yield Grid(
        f"Most telling words of “{summary.name}”, from {explained}",
        ["Word", "Score", "Frequency", "Themes"],
        [
            (
                shorten(each.word, 40),
                Figure(decimal(each.score, 3)),
                each.frequency,
                ", ".join(each.themes),
            )
            for each in summary.words
        ],
    )
    if not summary.words:
        yield Note(f"No single word speaks for “{summary.name}” in its {explained}.")
    elif summary.explained < _FEW:
        yield Note(f"With only {explained}, another sample would give other words.")
    yield Grid(
        f"Themes of “{summary.name}”",
        ["Theme", "Total weight", "Frequency", "Comments", "Words that add most"],
        [
            (
                each.name,
                Figure(decimal(each.total)),
                each.frequency,
                each.comments,
                ", ".join(each.words),
            )
            for each in summary.themes
            if each.frequency
        ],
    )
    own = [comment for comment in result.explained if comment.verdict == summary.name]
    yield Excerpts(
        "Random examples: orange words speak for the class, and blue ones against",
        [
            Excerpt(comment.text, (), parts.highlights(comment.words), f"row {comment.row:,}")
            for comment in own[:_EXAMPLES]
        ],
    )


def _signatures(result: FileExplanation, classes: list[ClassSummary]) -> Grid:
    rows: list[list[Cell]] = [
        [
            each.name,
            *(rate(each.here[summary.name]) for summary in classes),
            parts.TYPICAL_OF[each.typical_of],
            Figure(rate(each.in_acts).value),
            Figure(rate(each.in_recalls).value),
        ]
        for each in result.signatures
    ]
    here = [f"“{summary.name}” here" for summary in classes]
    header = ["Signature", *here, "The paper", "Real acts", "Real recalls"]
    return Grid("Share of comments with each signature", header, rows)


def _method(result: FileExplanation) -> Iterator[Block]:
    yield Text(
        "Each comment's weights are scaled to length 1. A word's score is the sum of its weights, "
        f"divided by its frequency plus {DOUBT}, so that a word seen once counts for less. A "
        "theme's total sums every occurrence of its words."
    )
    if gaps := result.completeness:
        yield Note(
            f"The median completeness gap is {decimal(gaps.median, 3)} in log-odds, and the "
            f"largest {decimal(gaps.largest, 3)}; it is wide in "
            f"{count(gaps.past_tolerance, 'comment')}."
        )
    if result.skipped:
        yield Note(f"Rows left out: {tally(result.skipped)}.")
    if result.missing:
        yield Note(f"{count(result.missing, 'score')} could not be had, and count for nothing.")
    if result.measured:
        yield parts.estimate_note(result.model, result.measured)
