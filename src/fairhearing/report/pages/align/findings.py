"""The findings at the head of `align`'s report, in sentences that need no statistics."""

from collections import defaultdict
from collections.abc import Iterator

from fairhearing.agreement import Estimate
from fairhearing.analysis.align.alignment import Alignment, RaterFindings
from fairhearing.analysis.align.traps import MIN_ITEMS
from fairhearing.report.pages.align.people import group_pairs
from fairhearing.report.wording import count, decimal, listing, percent, strength

_SCALE = "A kappa of 0 is chance, and 1 is perfect agreement."
_MOST_LISTED = 4
_ENOUGH_TO_RANK = 50


def key_findings(alignment: Alignment) -> list[str]:
    """What a reader should know if they read nothing else."""
    return [
        *_traps(alignment),
        *(_rates(alignment) if alignment.binary else ()),
        *_sampling(alignment),
        *_agreement(alignment),
        *_predictions(alignment),
        *_no_traps(alignment),
        *_moderators(alignment),
        *_cohesion(alignment),
    ]


def _kappa(estimate: Estimate) -> str:
    value = estimate.value or 0
    return f"kappa {decimal(value)}, {strength(value)}"


def _traps(alignment: Alignment) -> Iterator[str]:
    found = [(trap, "") for trap in alignment.traps] + [
        (trap, f" where {topic.column} is {topic.value}")
        for topic in alignment.topics
        for trap in topic.traps
    ]
    for trap, place in found:
        yield (
            f"A consistency trap about {trap.about}{place}: {listing(trap.by)} agree with each "
            f"other about what {trap.about} would say, more than either agrees with {trap.about}."
        )


def _no_traps(alignment: Alignment) -> Iterator[str]:
    checked = any(check.gap.n >= MIN_ITEMS for check in alignment.trap_checks)
    if checked and not any(part.traps for part in (alignment, *alignment.topics)):
        yield "No consistency trap was found: no two groups clearly share a wrong idea of a third."


def _rates(alignment: Alignment) -> Iterator[str]:
    groups = alignment.groups
    if spelt := _range({g.name: g.corpus_rates["yes"].value for g in groups if g.corpus_rates}):
        yield f"In the whole corpus, the share of “offensive” verdicts would be about {spelt}."
    # A share of verdicts depends on how many raters make each one, and a share of ratings does not.
    elif spelt := _range(
        {g.name: (g.within.prevalence if g.within else g.rates["yes"]).value for g in groups}
    ):
        answers = "single ratings" if alignment.raters else "verdicts"
        yield f"The share of {answers} that are “offensive” is {spelt}."


def _sampling(alignment: Alignment) -> Iterator[str]:
    if alignment.groups[0].corpus_rates:
        yield (
            "The items are a weighted sample. Only the figures marked “whole corpus” allow for "
            "that. The kappas and every other share describe the sample, and could be far from the "
            "corpus's."
        )


def _range(shares: dict[str, float | None]) -> str:
    known = sorted((share, name) for name, share in shares.items() if share is not None)
    spelt = [f"{percent(share)} for {name}" for share, name in known]
    return listing(spelt) if len(spelt) <= _MOST_LISTED else f"between {spelt[0]} and {spelt[-1]}"


def _agreement(findings: RaterFindings) -> Iterator[str]:
    pairs = [pair for pair in group_pairs(findings) if pair.cohen_kappa.value is not None]
    if not pairs:
        if len(findings.groups) > 1:
            yield "The groups' agreement cannot be measured: they share too few varied verdicts."
        return
    pairs = [pair for pair in pairs if pair.cohen_kappa.n >= _ENOUGH_TO_RANK] or pairs
    pairs.sort(key=lambda pair: pair.cohen_kappa.value or 0)
    least, most = pairs[0], pairs[-1]
    same = f"give the same verdict on {percent(least.agreement.value or 0)} of items"
    if len(pairs) == 1:
        yield f"{least.a} and {least.b} {same} ({_kappa(least.cohen_kappa)}). {_SCALE}"
    elif _kappa(least.cohen_kappa) == _kappa(most.cohen_kappa):
        yield f"Every two groups agree equally well ({_kappa(least.cohen_kappa)})."
    else:
        yield (
            f"Beyond chance, {most.a} and {most.b} agree most ({_kappa(most.cohen_kappa)}). "
            f"{least.a} and {least.b} agree least ({_kappa(least.cohen_kappa)}), and {same}. "
            f"{_SCALE}"
        )


def _predictions(findings: RaterFindings) -> Iterator[str]:
    known = [p for p in findings.vicarious if p.cohen_kappa.value is not None and not p.rates]
    known.sort(key=lambda prediction: prediction.cohen_kappa.value or 0)
    if len(known) > 1:
        worst, best = known[0], known[-1]
        yield (
            f"The best prediction is {best.by} about {best.about} ({_kappa(best.cohen_kappa)}), "
            f"and the worst is {worst.by} about {worst.about} ({_kappa(worst.cohen_kappa)})."
        )
    for direction, word in (("overestimates", "more"), ("underestimates", "less")):
        biases = [
            (abs(p.bias.value or 0), f"{p.by} about {p.about}")
            for p in findings.vicarious
            if p.bias and p.direction == direction
        ]
        if biases:
            named = [f"{who} (by {100 * size:.0f} points)" for size, who in sorted(biases)[::-1]]
            rest = [count(len(named) - _MOST_LISTED, "other")] * (len(named) > _MOST_LISTED)
            yield f"Expecting {word} offense than there is: {listing(named[:_MOST_LISTED] + rest)}."


def _moderators(findings: RaterFindings) -> Iterator[str]:
    if not findings.moderators:
        return
    joint = findings.moderators[-1]
    who = (
        "the moderators' majority"
        if len(findings.moderators) > 1
        else f"the moderator {joint.name}"
    )
    caught = {
        f.group: (f.corpus_offensive_flagged or f.offensive_flagged).value for f in joint.groups
    }
    if spelt := _range(caught):
        items = "comments of the whole corpus" if findings.groups[0].corpus_rates else "items"
        yield f"Of the {items} that offend a group, {who} flags {spelt}."
    followers = defaultdict(list)
    for moderator in findings.moderators:
        for leaning in moderator.leanings:
            if leaning.follows:
                other = leaning.b if leaning.follows == leaning.a else leaning.a
                followers[leaning.follows, other].append(moderator.name)
    if followers:
        for (group, other), names in list(followers.items())[:_MOST_LISTED]:
            yield f"Closer to {group} than to {other}, by more than noise: {listing(names)}."
    elif joint.leanings:
        yield "No moderator follows one group more than another, beyond what noise could explain."


def _cohesion(findings: RaterFindings) -> Iterator[str]:
    distinct = [
        cohesion.group
        for cohesion in findings.cohesion
        if "gai" in cohesion.tests
        and cohesion.tests["gai"].p_adjusted < 0.05
        and (cohesion.gai.value or 0) > 1
    ]
    if distinct:
        yield (
            "These raters agree among themselves more than with other raters, beyond what a random "
            f"grouping would show: {listing(distinct)}."
        )
