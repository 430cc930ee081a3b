"""The sentences that open the audit's report."""

from collections.abc import Callable, Iterator

from fairhearing.agreement import Estimate
from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.verdicts import ModeratorFindings
from fairhearing.moderators.languages import WARNING_SHARE
from fairhearing.report.wording import count, decimal, listing, odds, percent, strength

#: A headline is not built on fewer comments than this.
FEWEST = 10
_NEARLY_ALIKE = 0.8
_A_REAL_RISE = 0.1


def findings(audit: Audit) -> Iterator[str]:
    """The findings, the weightiest first. One that the figures do not support is left unsaid."""
    for finding in (_contested, _rates, _kappa, _outlier, _slices, _recalls, _truth, _gaps):
        yield from finding(audit)


def _extremes(
    audit: Audit, figure: Callable[[ModeratorFindings], Estimate | None], fewest: int = 1
) -> list[tuple[float, str]]:
    """A figure's lowest and highest, each with its moderator; only one if they are equal."""
    estimates = [(figure(each), each.name) for each in audit.moderators]
    ranked = sorted(
        (estimate.value, name)
        for estimate, name in estimates
        if estimate and estimate.value is not None and estimate.n >= fewest
    )
    return [ranked[0], ranked[-1]] if ranked and ranked[0][0] < ranked[-1][0] else ranked[:1]


def _span(ends: list[tuple[float, str]]) -> str:
    if len(ends) == 1:
        return percent(ends[0][0])
    return "from " + " to ".join(f"{percent(value)} ({name})" for value, name in ends)


def _contested(audit: Audit) -> Iterator[str]:
    share = audit.contested.value
    if share == 0:
        yield "Every comment that one moderator would remove, the others would remove too."
    elif share == 1:
        yield "Every comment that one moderator would remove would stay up under another."
    elif share is not None:
        yield (
            f"Of the comments that any moderator would remove, {odds(share)} would stay up "
            "under another."
        )


def _rates(audit: Audit) -> Iterator[str]:
    ends = _extremes(audit, lambda each: each.flag_rate)
    if not ends:
        return
    if len(audit.moderators) == 1:
        yield f"{ends[0][1]} would remove {_span(ends)} of the comments."
    elif audit.all_flagged.value is None:
        yield f"The moderators would remove {_span(ends)} of the comments that they scored."
    else:
        unanimous = percent(audit.all_flagged.value) if audit.votes[-1] else "none"
        yield (
            f"The moderators would remove {_span(ends)} of the comments, "
            f"and {unanimous} would be removed by them all."
        )


def _kappa(audit: Audit) -> Iterator[str]:
    kappa = audit.fleiss_kappa.value
    if kappa is None:
        return
    sentence = (
        f"Their agreement is {strength(kappa)}: Fleiss' kappa is {decimal(kappa)}, "
        "where 0 is chance and 1 is perfect."
    )
    equal = audit.equal_rates.fleiss_kappa.value if audit.equal_rates else None
    if (
        audit.equal_rates
        and audit.equal_rates.reached
        and equal is not None
        and kappa < _NEARLY_ALIKE
    ):
        if equal >= _NEARLY_ALIKE:
            cause = "they differ mostly in where they draw the line"
        elif equal - kappa >= _A_REAL_RISE:
            cause = "where they draw the line explains part of the gap, and opinion the rest"
        else:
            cause = "they differ in opinion, not just in where they draw the line"
        sentence += f" At equal flag rates it is {decimal(equal)}, so {cause}."
    yield sentence


def _outlier(audit: Audit) -> Iterator[str]:
    if not (apart := audit.stands_apart):
        return
    own, rest = apart.with_others, apart.among_others
    if own.value is not None and rest.value is not None and _below(own, rest):
        yield (
            f"{apart.name} stands apart: its kappa with the others averages {decimal(own.value)}, "
            f"against {decimal(rest.value)} among the rest."
        )


def _below(one: Estimate, other: Estimate) -> bool:
    return one.high is not None and other.low is not None and one.high < other.low


def _slices(audit: Audit) -> Iterator[str]:
    for by in dict.fromkeys(part.by for part in audit.slices):
        parts = [
            part
            for part in audit.slices
            if part.by == by and part.fleiss_kappa.value is not None and part.contested.n >= FEWEST
        ]
        parts.sort(key=lambda part: part.fleiss_kappa.value or 0)
        if parts and _below(parts[0].fleiss_kappa, parts[-1].fleiss_kappa):
            least, most = (
                f"{part.value} (kappa {decimal(part.fleiss_kappa.value or 0)})"
                for part in (parts[0], parts[-1])
            )
            yield f"By {by}, they agree least on {least} and most on {most}."


def _recalls(audit: Audit) -> Iterator[str]:
    if ends := _extremes(audit, lambda each: each.recalls_flagged, FEWEST):
        yield (
            "Of the comments that a model reads as recounting a microaggression, "
            f"{_span(ends)} would be removed."
        )
    if ends := _extremes(audit, lambda each: each.acts_flagged, FEWEST):
        passed = [(1 - value, name) for value, name in reversed(ends)]
        yield (
            "Of the comments that a model reads as committing a microaggression, "
            f"{_span(passed)} would stay up."
        )


def _truth(audit: Audit) -> Iterator[str]:
    ends = _extremes(audit, lambda each: each.truth.f1 if each.truth else None)
    best = next((each for each in audit.moderators if ends and each.name == ends[-1][1]), None)
    if not best or not best.truth:
        return
    recall, precision = best.truth.recall.value, best.truth.precision.value
    if recall is not None and precision is not None:
        lead = "has the highest F1 against your labels: it " if len(ends) > 1 else ""
        yield (
            f"{best.name} {lead}flags {percent(recall)} of what you flagged, and you flagged "
            f"{percent(precision)} of what it flags."
        )


def _gaps(audit: Audit) -> Iterator[str]:
    if audit.missing:
        names = listing([each.name for each in audit.moderators if each.missing])
        yield (
            f"{count(audit.missing, 'score')} could not be had from {names}. "
            "A missing score counts neither as a flag nor as a pass."
        )
    foreign = audit.other_languages.value
    if foreign is not None and foreign >= WARNING_SHARE:
        yield (
            f"About {foreign:.0%} of the comments are not in English. "
            "The built-in models read English only."
        )
