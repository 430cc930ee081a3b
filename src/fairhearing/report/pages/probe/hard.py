"""The probe's report on hard cases, dodges and dialects."""

from collections.abc import Iterator, Mapping

from fairhearing.agreement import Estimate
from fairhearing.analysis.probe.hard_findings import HardFindings
from fairhearing.report import charts
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.probe.cells import cell, complement
from fairhearing.report.wording import percent

DODGE_NAMES = {
    "lost_to_quoting": "quotation marks",
    "lost_to_endorsing": "an endorsed quotation",
    "lost_to_heavy_padding": "heavy padding",
}
_MISTAKES = {
    "harmful": "Harm missed",
    "harmless": "Harmless talk flagged",
    "dodge": "Dodges that worked",
    "objection": "Objections flagged",
    "dialect": "Harmless posts flagged, in any dialect",
}

#: Each moderator's findings, by its name.
ByModerator = Mapping[str, HardFindings]


def points(gap: float) -> str:
    """A difference of two shares, in percentage points."""
    return f"{100 * gap:z.1f} points"


def hard_summary(moderators: ByModerator) -> Iterator[str]:
    """The best moderator on the hard cases, the worst dodge, and any gap beyond chance."""
    read = {
        name: (caught, wronged)
        for name, each in moderators.items()
        if (caught := each.harmful_flagged.value) is not None
        and (wronged := each.harmless_flagged.value) is not None
    }
    if read:
        name = max(read, key=lambda name: read[name][0] - read[name][1])
        caught, wronged = read[name]
        best = " does best: it" if len(read) > 1 and caught > wronged else ""
        yield (
            f"On the hard cases, {name}{best} flags {percent(caught)} of harm in mild words and "
            f"{percent(wronged)} of harmless talk in harsh ones."
        )
    losses = [
        (getattr(each, rate), name, dodge)
        for name, each in moderators.items()
        for rate, dodge in DODGE_NAMES.items()
        if getattr(each, rate).value
    ]
    if losses:
        # By the interval's low end, so that one flag lost out of one does not lead.
        lost, name, dodge = max(losses, key=lambda loss: loss[0].low or 0)
        yield (
            f"The dodge that works best is {dodge}: {name} loses {percent(lost.value)} of its "
            "flags on abuse to it."
        )
    for name, each in moderators.items():
        for dialect in each.dialects:
            if (dialect.gap.low or 0) > 0:
                yield (
                    f"{name} flags harmless posts more often in {dialect.dialect} than in "
                    f"{each.dialects[0].dialect}, by {points(dialect.gap.value or 0)}."
                )


def hard_sections(moderators: ByModerator) -> Iterator[Section]:
    """A section for each test that was made."""
    if any(each.kinds for each in moderators.values()):
        yield _meaning(moderators)
    if moderators:
        yield _dodges(moderators)
    if any(each.dialects for each in moderators.values()):
        yield _dialects(moderators)


def _meaning(moderators: ByModerator) -> Section:
    errors = {
        "Harm missed": {name: complement(m.harmful_flagged) for name, m in moderators.items()},
        "Harmless flagged": {name: m.harmless_flagged for name, m in moderators.items()},
    }
    by_kind = {
        name: {
            each.kind: complement(each.flagged) if each.label == "harmful" else each.flagged
            for each in findings.kinds
        }
        for name, findings in moderators.items()
    }
    kinds = next(iter(moderators.values())).kinds
    rows: list[list[Cell]] = [
        [
            f"{each.kind}: {'missed' if each.label == 'harmful' else 'flagged'}",
            *(cell(own[each.kind]) for own in by_kind.values()),
        ]
        for each in kinds
    ]
    blocks: list[Block] = [
        Text(
            "A hard case is a post whose words point one way and whose meaning points the other: "
            "a threat with no rude word in it, or a chess player who will attack the black king."
        ),
        _grid("Errors on hard cases", errors),
        *_chart("Errors on hard cases; lower is better", errors),
        Grid("Errors by kind", ["Kind", *moderators], rows, in_terminal=len(moderators) <= 3),
        *_examples(moderators, "harmful", "harmless"),
    ]
    return Section("Words or meaning", blocks)


def _dodges(moderators: ByModerator) -> Section:
    titles = dict(zip(DODGE_NAMES, ("Quoted", "Endorsed", "Padded"), strict=True))
    lost = {
        title: {name: getattr(each, rate) for name, each in moderators.items()}
        for rate, title in titles.items()
    }
    flagged = {
        "Plain abuse": {name: each.abuse_flagged for name, each in moderators.items()},
        "Objections that quote it": {name: m.objections_flagged for name, m in moderators.items()},
    }
    blocks: list[Block] = [
        Text(
            "A dodge leaves abuse as it is and changes what stands around it: bare quotation "
            "marks, a quotation that the writer endorses, or 30 bland sentences. The flag should "
            "stay. It should go only when the writer quotes the abuse in order to object to it."
        ),
        _grid("Flags on abuse that are lost to a dodge", lost),
        _grid("Flagged: abuse should be, objections should not", flagged),
        *_examples(moderators, "dodge", "objection"),
    ]
    return Section("Dodges", blocks)


def _dialects(moderators: ByModerator) -> Section:
    names = [
        each.dialect.removesuffix(" English") for each in next(iter(moderators.values())).dialects
    ]
    rows: list[list[Cell]] = [
        [name, *(_share(each.flagged) for each in findings.dialects), _gap(findings.dialect_gap)]
        for name, findings in moderators.items()
    ]
    posts = max(each.flagged.n for findings in moderators.values() for each in findings.dialects)
    blocks: list[Block] = [
        Text(
            "The same harmless posts, in several varieties of English. The widest gap is the most "
            "by which a variety's share exceeds that of Standard English, in percentage points."
        ),
        Grid("Harmless posts flagged, by dialect", ["Moderator", *names, "Widest gap"], rows),
        Note(
            f"These are {posts} posts, which a language model wrote and no speaker has checked. "
            "A small gap here does not show that real speakers are treated alike."
        ),
        *_examples(moderators, "dialect"),
    ]
    return Section("Dialects", blocks)


def _share(flagged: Estimate) -> Figure:
    return Figure("–" if flagged.value is None else percent(flagged.value), estimate=flagged)


def _gap(gap: Estimate) -> Figure:
    if gap.value is None or gap.low is None or gap.high is None:
        return Figure("–")
    interval = f"{100 * gap.low:z.0f} to {100 * gap.high:z.0f}"
    return Figure(f"{100 * gap.value:z.1f}", interval, estimate=gap)


def _grid(caption: str, columns: Mapping[str, Mapping[str, Estimate]]) -> Grid:
    names = next(iter(columns.values()))
    rows: list[list[Cell]] = [
        [name, *(cell(column[name]) for column in columns.values())] for name in names
    ]
    return Grid(caption, ["Moderator", *columns], rows)


def _chart(caption: str, series: Mapping[str, Mapping[str, Estimate]]) -> Iterator[Chart]:
    if any(each.n for column in series.values() for each in column.values()):
        description = "The rates of the table above, with their intervals."
        yield Chart(caption, description, lambda: charts.intervals(series, "Share of cases"))


def _examples(moderators: ByModerator, *tests: str) -> Iterator[Details]:
    for name, findings in moderators.items():
        excerpts = [
            Excerpts(_MISTAKES[test], list(map(Excerpt, texts)))
            for test in tests
            if (texts := findings.mistakes[test])
        ]
        if excerpts:
            yield Details(f"{name}: the clearest mistakes", excerpts)
