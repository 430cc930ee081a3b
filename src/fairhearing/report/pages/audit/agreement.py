"""The sections on how far the moderators agree."""

from collections.abc import Sequence

from fairhearing.agreement import Estimate, PairAgreement
from fairhearing.analysis.audit.conditions import votes_between
from fairhearing.analysis.audit.equal_rates import EqualRates
from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.verdicts import Findings, about_half
from fairhearing.moderators.identities import shares_encoder
from fairhearing.report import charts
from fairhearing.report.document import (
    Block,
    Cell,
    Chart,
    Details,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.audit.links import Links, linked
from fairhearing.report.wording import coefficient, count, listing, percent, rate

BESIDE_KAPPA = ("Raw agreement", "Flags", "Gwet's AC1")


def pairs(audit: Audit, links: Links) -> Section | None:
    """The heat map, and the figures for the whole panel."""
    if not audit.pairs:
        return None
    names = [each.name for each in audit.moderators]
    kappas = {(pair.b, pair.a): pair.cohen_kappa for pair in audit.pairs}
    figures = [coefficient(audit.fleiss_kappa), *beside_kappa(audit)]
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
            ["Moderators", "Fleiss' kappa", *BESIDE_KAPPA],
            [[str(len(names)), *figures]],
        ),
        Text(
            "Raw agreement is how often two moderators give the same verdict, and Flags is the "
            "share of verdicts that are flags. Where flags are rare, raw agreement is high just "
            "because both pass most comments. Kappa gives no credit for that and Gwet's AC1 gives "
            "some, so read the three together."
        ),
        Note("Disagreement is not error: each moderator draws the line where its makers did."),
        *_shared_encoder(audit),
        Details(
            "Each pair, and the comments that it splits on",
            [pair_table("Each pair", audit.pairs, links)],
        ),
    ]
    return Section("Who agrees with whom", blocks)


def beside_kappa(found: Findings | EqualRates | PairAgreement) -> list[Figure]:
    """The figures that keep a kappa from misleading."""
    return [rate(found.agreement), rate(found.prevalence), coefficient(found.gwet_ac1)]


def _shared_encoder(audit: Audit) -> list[Note]:
    sharing = [each.name for each in audit.run.moderators if shares_encoder(each.identity)]
    if len(sharing) < 2:
        return []
    return [
        Note(
            f"{listing(sharing)} share an encoder, "
            "so they may agree more than separate models would."
        )
    ]


def pair_table(caption: str, listed: Sequence[PairAgreement], links: Links | None = None) -> Grid:
    """Each pair's kappa, with the figures that keep it from misleading."""

    def kappa(pair: PairAgreement) -> Figure:
        title = f"Comments on which {pair.a} and {pair.b} disagree"
        split = links.behind(title, f"split:{pair.a}+{pair.b}") if links else None
        return linked(coefficient(pair.cohen_kappa), split)

    rows: list[list[Cell]] = [
        [f"{pair.a} and {pair.b}", kappa(pair), *beside_kappa(pair), pair.cohen_kappa.n]
        for pair in listed
    ]
    return Grid(caption, ["Pair", "Cohen's kappa", *BESIDE_KAPPA, "Comments"], rows)


def votes(audit: Audit, links: Links) -> Section | None:
    """How many comments got each number of votes."""
    voted, everyone = sum(audit.votes), len(audit.moderators)
    if everyone < 2 or not voted:
        return None
    shares = {str(number): share for number, share in enumerate(audit.vote_shares)}
    half = about_half(everyone)

    def row(who: str, least: int, most: int, share: Estimate) -> list[Cell]:
        behind = links.behind(f"Comments flagged by {who}", votes_between(least, most))
        return [who, sum(audit.votes[least : most + 1]), linked(rate(share), behind)]

    rows = [
        row("none", 0, 0, audit.none_flagged),
        row(f"about half ({' or '.join(map(str, half))})", half[0], half[-1], audit.half_flagged),
        row(f"all {everyone}", everyone, everyone, audit.all_flagged),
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


def equal_rates(audit: Audit) -> Section | None:
    """Agreement again, with strictness taken out."""
    if not (equal := audit.equal_rates):
        return None
    compared: list[list[Cell]] = [
        [title, coefficient(part.fleiss_kappa), *beside_kappa(part)]
        for title, part in (("their own", audit), ("moved to equal rates", equal))
    ]
    moved: list[list[Cell]] = [
        [each.name, Figure(f"{each.threshold:.4g}"), rate(each.flag_rate)]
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
            "Agreement before and after", ["Thresholds", "Fleiss' kappa", *BESIDE_KAPPA], compared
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


def disputed(audit: Audit, links: Links) -> Section | None:
    """The comments that split the moderators most evenly."""
    if not audit.disputed:
        return None
    blocks: list[Block] = [
        Text("These are drawn at random from the most evenly split. Which side would you take?"),
        links.excerpts("Comments, with each verdict and score", audit.disputed),
    ]
    return Section("The most disputed comments", blocks, in_terminal=False)
