"""The report of `align`: findings in plain sentences, then a section for each question."""

from collections.abc import Iterator, Sequence

from fairhearing.analysis.align.alignment import Alignment, RaterFindings, TopicFindings
from fairhearing.analysis.align.disputes import DisputedItem, DisputedItems
from fairhearing.report.document import (
    Block,
    Bullets,
    Cell,
    Details,
    Document,
    Excerpt,
    Excerpts,
    Grid,
    Note,
    Section,
    Tag,
    Text,
)
from fairhearing.report.pages.align import cohesion, moderators, people
from fairhearing.report.pages.align.findings import key_findings
from fairhearing.report.wording import coefficient, count, listing

_READING = (
    "A group's verdict on an item is {verdict}. One rating is enough, and a tie is no verdict.",
    "Kappa is agreement beyond chance: 0 is what guessing would give, and 1 is perfect. When one "
    "answer is rare, kappa is low even if raters mostly agree, so plain agreement, the share of "
    "the answer and AC1, which allows for rarity, stand beside it.",
    "The small figures are 95% intervals: the range that other items of the same kind could give. "
    "They do not allow for other raters.",
    "Disagreement is not error. These raters are not everyone in their group.",
)
_VERDICTS = {
    "majority": "the answer that most of its raters gave",
    "dawid-skene": "the likeliest answer, given how reliable each rater seems (Dawid and Skene)",
}


def alignment_document(alignment: Alignment) -> Document:
    """Everything that `align` found."""
    sections = [
        *_evidence(alignment, alignment.binary),
        Section("By topic", list(_topics(alignment))),
        Section("The comments", list(_disputes(alignment)), in_terminal=False),
        Section("How to read this", [_reading(alignment)], in_terminal=False),
        Section("What was left out", list(_left_out(alignment))),
    ]
    sizes = [count(alignment.items, "item"), count(len(alignment.groups), "group")]
    if alignment.raters:
        sizes.append(count(alignment.raters, "rater"))
    return Document(
        title="Whose offense?" if alignment.binary else "Whose labels?",
        subtitle=f"{alignment.source}: {listing(sizes)}",
        findings=key_findings(alignment),
        sections=[section for section in sections if section.blocks],
        written=alignment.written,
        methods=_methods(alignment, listing(sizes)),
    )


def _methods(alignment: Alignment, sizes: str) -> str:
    verdict = f" A group's verdict on an item was {_VERDICTS[alignment.method]}; a tie was none."
    return (
        f"The ratings covered {sizes}.{verdict if alignment.raters else ''} Agreement between "
        "verdicts is Cohen's kappa, beside raw agreement, prevalence and Gwet's AC1. The 95% "
        "intervals resample items and not raters: Wilson's for shares, and a Bayesian bootstrap "
        "for coefficients."
    )


def _evidence(findings: RaterFindings, binary: bool) -> list[Section]:
    parts = {
        "The groups": people.groups(findings, binary),
        "Do the groups agree?": people.pairs(findings, binary),
        "Who predicts whom?": people.predictions(findings),
        "Consistency traps": people.traps(findings),
        "Whom do the moderators follow?": moderators.fits(findings),
        "A chat model as a predictor": moderators.role_play(findings),
        "Does a group hold together?": cohesion.cohesion(findings),
        "Gold labels": people.gold(findings),
    }
    return [Section(title, list(blocks)) for title, blocks in parts.items()]


def _topics(alignment: Alignment) -> Iterator[Block]:
    if not alignment.topics:
        return
    yield Text("Everything again, for each topic. A topic with few items has wide intervals.")
    rows: list[list[Cell]] = [
        [_name(topic), topic.items, name, coefficient(kappa)]
        for topic in alignment.topics
        for name, kappa in [
            *((f"{pair.a} and {pair.b}", pair.cohen_kappa) for pair in people.group_pairs(topic)),
            *((f"{p.by} predicting {p.about}", p.cohen_kappa) for p in topic.vicarious),
            *(
                (f"{moderator.name} and {fit.group}", fit.cohen_kappa)
                for moderator in topic.moderators[-1:]
                for fit in moderator.groups
            ),
        ]
    ]
    yield _by_topic(alignment.topics, rows)
    for topic in alignment.topics:
        blocks = [b for part in _evidence(topic, alignment.binary) for b in part.blocks]
        tables = [block for block in blocks if isinstance(block, Grid | Details)]
        yield Details(
            f"{_name(topic)} ({count(topic.items, 'item')})", [*tables, *_disputes(topic)]
        )


def _by_topic(topics: Sequence[TopicFindings], rows: Sequence[Sequence[Cell]]) -> Grid:
    """Topics side by side while they fit, and one under another when they are many."""
    if len(topics) > 4:
        return Grid("Kappa by topic", ["Topic", "Items", "Between", "Kappa"], rows)
    each = len(rows) // len(topics)
    across = [[rows[row][2], *(entry[3] for entry in rows[row::each])] for row in range(each)]
    return Grid("Kappa by topic", ["Between", *map(_name, topics)], across)


def _name(topic: TopicFindings) -> str:
    return f"{topic.column}: {topic.value}"


def _disputes(findings: RaterFindings) -> Iterator[Block]:
    disputes = findings.disputes
    kinds: list[tuple[str, DisputedItems | None]] = [
        ("The groups disagree", disputes.divisive),
        ("Every group says yes, and the moderators pass it", disputes.missed),
        ("Every group says no, and the moderators flag it", disputes.overflagged),
    ]
    for caption, examples in kinds:
        if examples and examples.count:
            shown = len(examples.clearest)
            extent = f"the clearest {shown} of " if shown < examples.count else ""
            yield Excerpts(
                f"{caption} ({extent}{count(examples.count, 'item')})",
                [_excerpt(example) for example in examples.clearest],
            )


def _excerpt(example: DisputedItem) -> Excerpt:
    tags = [
        Tag(f"{group}: {verdict or 'no verdict'}", flagged=verdict == "yes")
        for group, verdict in example.groups.items()
    ]
    tags += [
        Tag(f"flagged by {name}", flagged=True)
        for name, verdict in example.moderators.items()
        if verdict == "yes"
    ]
    return Excerpt(example.text or "(no text)", tags, source=f"item {example.item}")


def _reading(alignment: Alignment) -> Bullets:
    first, *rest = _READING
    return Bullets(
        [first.format(verdict=_VERDICTS[alignment.method]), *rest] if alignment.raters else rest
    )


def _left_out(alignment: Alignment) -> Iterator[Block]:
    if alignment.left_out:
        yield Grid("Left out", ["What", "Number"], list(alignment.left_out.items()))
    if alignment.missing:
        yield Note(f"{count(alignment.missing, 'score')} could not be had, and gave no verdict.")
