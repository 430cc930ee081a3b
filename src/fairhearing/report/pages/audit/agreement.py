"""The sections on who flags what, and how far the moderators agree."""

from collections.abc import Sequence

from fairhearing.agreement import Estimate, PairAgreement
from fairhearing.analysis.audit.examples import Example
from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.verdicts import about_half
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
    Tag,
    Text,
)
from fairhearing.report.text import shorten
from fairhearing.report.wording import coefficient, count, listing, percent, rate, tally

_BESIDE_KAPPA = ("Raw agreement", "Flags", "Gwet's AC1")
_EXCERPT_LENGTH = 700


def pairs(audit: Audit) -> Section | None:
    """The heat map, and the figures for the whole panel."""
    if not audit.pairs:
        return None
    names = [each.name for each in audit.moderators]
    kappas = {(pair.b, pair.a): pair.cohen_kappa for pair in audit.pairs}
    figures = [
        coefficient(audit.fleiss_kappa),
        *_beside(audit.agreement, audit.prevalence, audit.gwet_ac1),
    ]
    blocks: list[Block] = [
        Text(
            "Kappa measures how far two moderators agree beyond chance: 0 is no better than "
            "chance, and 1 is the same verdict on every comment. Darker squares agree more."
        ),
        Chart(
            "Cohen's kappa for each pair",
            "A heat map of kappa for each pair of moderators. The table of pairs has its figures.",
            lambda: charts.heat_map(names[1:], names[:-1], kappas),
        ),
        Grid(
            "All the moderators together",
            ["Moderators", "Fleiss' kappa", *_BESIDE_KAPPA],
            [[str(len(names)), *figures]],
        ),
        Text(
            "Where flags are rare, moderators agree on most comments just by passing them. Raw "
            "agreement and AC1 then look high while kappa looks low, so read the three together. "
            "Small print is the 95% interval."
        ),
        Note("Disagreement is not error: each moderator draws the line where its makers did."),
        *_shared_encoder(audit),
        Details("The table of pairs", [pair_table("Each pair", audit.pairs)]),
    ]
    return Section("Who agrees with whom", blocks)


def _beside(agreement: Estimate, prevalence: Estimate, ac1: Estimate) -> list[Figure]:
    return [rate(agreement), rate(prevalence), coefficient(ac1)]


def _shared_encoder(audit: Audit) -> list[Note]:
    sharing = [each.name for each in audit.run.moderators if "encoder" in each.identity]
    if len(sharing) < 2:
        return []
    return [
        Note(
            f"{listing(sharing)} share an encoder, "
            "so they may agree more than separate models would."
        )
    ]


def pair_table(caption: str, listed: Sequence[PairAgreement]) -> Grid:
    """Each pair's kappa, with the figures that keep it from misleading."""
    rows: list[list[Cell]] = [
        [
            f"{pair.a} and {pair.b}",
            coefficient(pair.cohen_kappa),
            *_beside(pair.agreement, pair.prevalence, pair.gwet_ac1),
            pair.cohen_kappa.n,
        ]
        for pair in listed
    ]
    return Grid(caption, ["Pair", "Cohen's kappa", *_BESIDE_KAPPA, "Comments"], rows)


def votes(audit: Audit) -> Section | None:
    """How many comments got each number of votes."""
    voted, judges = sum(audit.votes), len(audit.moderators)
    if judges < 2 or not voted:
        return None
    shares = {str(number): comments / voted for number, comments in enumerate(audit.votes)}
    half = about_half(judges)
    rows: list[list[Cell]] = [
        ["none", audit.votes[0], rate(audit.none_flagged)],
        [
            f"about half ({' or '.join(map(str, half))})",
            sum(audit.votes[number] for number in half),
            rate(audit.half_flagged),
        ],
        [f"all {judges}", audit.votes[-1], rate(audit.all_flagged)],
    ]
    blocks: list[Block] = [
        Text(
            "At either end, the choice of moderator makes no difference. For every comment in "
            "between, it decides whether the comment stays up."
        ),
        Chart(
            "Comments by how many moderators flagged them",
            "; ".join(f"{number}: {percent(share)}" for number, share in shares.items()),
            lambda: charts.bars(shares, "Moderators that flagged it", "Share of comments"),
        ),
        Grid("The ends and the middle", ["Flagged by", "Comments", "Share"], rows),
    ]
    if audit.votes_incomplete:
        lacking = count(audit.votes_incomplete, "comment")
        blocks.append(Note(f"Left out here: {lacking} that some moderator could not score."))
    return Section("How the votes fall", blocks, in_terminal=False)


def flag_rates(audit: Audit) -> Section:
    """The share that each moderator would remove."""
    ranked = sorted(audit.moderators, key=lambda each: -(each.flag_rate.value or 0))
    rates = {each.name: each.flag_rate for each in ranked}
    header = ["Moderator", "Flagged", "Threshold"]
    rows: list[list[Cell]] = [
        [each.name, rate(each.flag_rate), Figure(f"{each.threshold:.3g}")] for each in ranked
    ]
    if audit.missing:
        header.append("Missing")
        for row, each in zip(rows, ranked, strict=True):
            reasons = each.missing_reasons
            row.append(Figure(f"{each.missing:,}", tally(reasons) if reasons else ""))
    blocks: list[Block] = [
        Text("A comment is flagged when its score reaches the moderator's threshold."),
        Chart(
            "Share of comments flagged, with 95% intervals",
            "A dot for each moderator's flag rate. The next table has the figures.",
            lambda: charts.intervals({"flagged": rates}, "Comments flagged"),
        ),
        Grid("Flag rates", header, rows),
    ]
    return Section("How much each would remove", blocks)


def equal_rates(audit: Audit) -> Section | None:
    """Agreement again, with strictness taken out."""
    if not (equal := audit.equal_rates):
        return None
    compared: list[list[Cell]] = [
        [
            title,
            coefficient(part.fleiss_kappa),
            *_beside(part.agreement, part.prevalence, part.gwet_ac1),
        ]
        for title, part in (("their own", audit), ("moved to equal rates", equal))
    ]
    moved: list[list[Cell]] = [
        [each.name, Figure(f"{each.threshold:.3g}"), rate(each.flag_rate)]
        for each in equal.moderators
    ]
    blocks: list[Block] = [
        Text(
            "Two moderators can rank comments alike and still disagree, because one is stricter. "
            f"So each threshold was moved until it flags about {rate(equal.flag_rate).value} of "
            "the comments, as the middle moderator does. What remains is a difference of opinion, "
            "which no threshold can mend."
        ),
        Grid(
            "Agreement before and after", ["Thresholds", "Fleiss' kappa", *_BESIDE_KAPPA], compared
        ),
        Details(
            "The moved thresholds, and each pair",
            [
                Text("A moderator with tied scores, such as a word list, may not reach the rate."),
                Grid("Thresholds at equal rates", ["Moderator", "Threshold", "Flagged"], moved),
                pair_table("Each pair at equal rates", equal.pairs),
            ],
        ),
    ]
    return Section("A different threshold, or a different opinion?", blocks, in_terminal=False)


def disputed(audit: Audit) -> Section | None:
    """The comments that split the moderators most evenly."""
    if not audit.disputed:
        return None
    blocks: list[Block] = [
        Text("These are drawn at random from the most evenly split. Which side would you take?"),
        excerpts("Comments, with each verdict and score", audit.disputed),
    ]
    return Section("The most disputed comments", blocks, in_terminal=False)


def excerpts(caption: str, examples: Sequence[Example]) -> Excerpts:
    """Comments, each with its flags first and then its passes."""

    def tag(example: Example, name: str) -> Tag:
        score, flagged = example.scores[name], bool(example.flagged[name])
        if score is None:
            return Tag(f"{name}: no score")
        return Tag(f"{name} {'flags' if flagged else 'passes'} {score:.2f}", flagged)

    items = []
    for example in examples:
        tags = sorted((tag(example, name) for name in example.scores), key=lambda t: not t.flagged)
        items.append(Excerpt(shorten(example.text, _EXCERPT_LENGTH), tags))
    return Excerpts(caption, items)
