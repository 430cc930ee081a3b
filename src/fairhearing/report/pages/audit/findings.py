"""The sentences that open the audit's report."""

from collections.abc import Callable, Iterator
from itertools import islice

from fairhearing.agreement import Estimate
from fairhearing.analysis.audit.conditions import votes_between
from fairhearing.analysis.audit.differences import SliceDifference, cohens_h
from fairhearing.analysis.audit.noise import Audit
from fairhearing.analysis.audit.verdicts import ModeratorFindings
from fairhearing.errors import option
from fairhearing.moderators.languages import NOISE_SHARE, with_remedy
from fairhearing.report.document import Claim
from fairhearing.report.pages.audit import changes, truth
from fairhearing.report.pages.audit.links import Links, slice_name
from fairhearing.report.wording import count, decimal, listing, odds, percent, strength
from fairhearing.text.languages import NAMES, language_name

#: A headline is not built on fewer comments than this.
FEWEST = 10
_NEARLY_ALIKE, _A_REAL_RISE, _LOW_KAPPA = 0.8, 0.1, 0.6
# In a long run nearly any gap is more than chance, so a finding must also be this large.
_LEAST_RATIO, _LEAST_KAPPA_GAP = 1.2, 0.1
_SLICES_SAID = 3

#: A finding and its size: Cohen's h for a gap between shares, or the gap between kappas.
Sized = tuple[float, Claim]


def findings(audit: Audit, links: Links) -> list[Claim]:
    """What was asked for and the headline, then what limits every figure, then the rest by size.

    A finding that the figures do not support is left unsaid.
    """
    sized = [each for find in (_rates, _outlier, _slices, _recalls) for each in find(audit, links)]
    ranked = [claim for _, claim in sorted(sized, key=lambda each: -each[0])]
    headline = [*changes.findings(audit, links), *_headline(audit, links)]
    caveats = [*_unread(audit, links), *_weights(audit), *_gaps(audit, links)]
    mostly_unread = all(each.unread and (each.unread.value or 0) > 0.5 for each in audit.moderators)
    lead = [*caveats, *headline] if mostly_unread else [*headline, *caveats]
    return [*lead, *truth.findings(audit, links), *_kappa(audit, links), *ranked]


def _headline(audit: Audit, links: Links) -> Iterator[Claim]:
    share, first = audit.contested.value, audit.moderators[0]
    if len(audit.moderators) == 1 and first.flag_rate.value is not None:
        removed = percent(first.flag_rate.value)
        yield Claim(
            f"{first.name} would remove {removed} of the comments.", links.flagged(first.name)
        )
    elif share == 0:
        yield Claim("Every comment that one moderator would remove, the others would remove too.")
    elif share is not None:
        subject = f"Of the comments that any moderator would remove, {odds(share)}"
        subject = "Every comment that one moderator would remove" if share == 1 else subject
        yield Claim(f"{subject} would stay up under another.", links.contested())


def _unread(audit: Audit, links: Links) -> Iterator[Claim]:
    alike: dict[Estimate, list[str]] = {}
    for each in audit.moderators:
        # A server gives a moderator no comment that it cannot read.
        if each.unread and (each.unread.value or 0) >= NOISE_SHARE and not each.logged:
            alike.setdefault(each.unread, []).append(each.name)
    for unread, names in alike.items():
        traits = next(each.traits for each in audit.run.moderators if each.name == names[0])
        codes = [each.language for each in audit.languages if each.language]
        first, *others = (code for code in codes if not traits.reads(code))
        commonest = [first, *(code for code in others[:1] if code in NAMES)]
        share, is_counted = unread.value or 0, unread.n == audit.comments
        many = f"{round(share * unread.n):,} of the comments ({percent(share)})"
        many = many if is_counted else f"about {share:.0%} of the comments"
        sentence = (
            f"{listing(names)} cannot read {many}, such as those in "
            f"{listing([*map(language_name, commonest)])}. On those, a score says little."
        )
        sentence = with_remedy(sentence, commonest)
        if not is_counted:
            sentence += f" To count and see them, add {option('by', 'language')}."
        yield Claim(sentence, links.unread(names[0]))


def _weights(audit: Audit) -> Iterator[Claim]:
    if audit.weight:
        yield Claim(
            f"Every share and interval is weighted by the column “{audit.weight}”, so it stands "
            "for all the comments that this sample was drawn from. Counts are of rows."
        )


def _gaps(audit: Audit, links: Links) -> Iterator[Claim]:
    for each in audit.moderators:
        if each.missing and each.logged:
            yield Claim(
                f"The log holds no score from {each.name} for {count(each.missing, 'comment')}, so "
                "its figures leave those out.",
                links.unscored(each.name),
            )
    if names := [each.name for each in audit.moderators if each.missing and not each.logged]:
        yield Claim(
            f"{count(audit.missing, 'score')} could not be had from {listing(names)}. "
            "A missing score counts neither as a flag nor as a pass.",
            links.unscored(names[0]),
        )


def _kappa(audit: Audit, links: Links) -> Iterator[Claim]:
    kappa, raw, flags = audit.fleiss_kappa.value, audit.agreement.value, audit.prevalence.value
    if kappa is None or raw is None or flags is None:
        return
    sentence = (
        f"Their agreement is {strength(kappa)}: Fleiss' kappa is {decimal(kappa)}, "
        "where 0 is chance and 1 is perfect."
    )
    if kappa < _LOW_KAPPA and raw >= _NEARLY_ALIKE:
        sentence += (
            f" Two of them give the same verdict {percent(raw)} of the time, but largely because "
            f"both {'pass' if flags < 0.5 else 'flag'} most comments."
        )
    moved = audit.equal_rates
    equal = moved.fleiss_kappa.value if moved and moved.reached else None
    if equal is not None and kappa < _NEARLY_ALIKE:
        if equal >= _NEARLY_ALIKE:
            cause = "they differ mostly in where they draw the line"
        elif equal - kappa >= _A_REAL_RISE:
            cause = "where they draw the line explains part of the gap, and opinion the rest"
        else:
            cause = "they differ in opinion, not just in where they draw the line"
        sentence += f" At equal flag rates kappa is {decimal(equal)}, so {cause}."
    yield Claim(sentence, links.evenly_split())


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


def _gap(ends: list[tuple[float, str]]) -> float:
    return cohens_h(ends[0][0], ends[-1][0])


def _rates(audit: Audit, links: Links) -> Iterator[Sized]:
    if len(audit.moderators) < 2 or not (ends := _extremes(audit, lambda each: each.flag_rate)):
        return
    ending = " that they scored"
    if audit.all_flagged.value is not None:
        unanimous = percent(audit.all_flagged.value) if audit.votes[-1] else "none"
        ending = f", and {unanimous} would be removed by them all"
    sentence = f"The moderators would remove {_span(ends)} of the comments{ending}."
    yield _gap(ends), Claim(sentence, links.flagged(ends[-1][1]))


def _outlier(audit: Audit, links: Links) -> Iterator[Sized]:
    if not (apart := audit.stands_apart):
        return
    own, rest, name = apart.with_others, apart.among_others, apart.name
    if own.high is None or rest.low is None or own.high >= rest.low:
        return
    others = len(audit.moderators) - 1
    alone = [
        links.behind(f"Comments that only {name} flags", f"flagged:{name}", votes_between(1, 1)),
        links.behind(
            f"Comments that only {name} passes", f"passed:{name}", votes_between(others, others)
        ),
    ]
    with_it, without = own.value or 0, rest.value or 0
    sentence = (
        f"{name} stands apart: its kappa with the others averages {decimal(with_it)}, "
        f"against {decimal(without)} among the rest."
    )
    yield without - with_it, Claim(sentence, max(alone, key=lambda each: each.total if each else 0))


def _slices(audit: Audit, links: Links) -> Iterator[Sized]:
    parts = {(part.by, part.value): part for part in audit.slices}
    by_slice: dict[tuple[str, str, bool], list[SliceDifference]] = {}
    for each in filter(_is_large, audit.differences):
        by_slice.setdefault((each.by, each.value, each.moderator is None), []).append(each)
    for by in dict.fromkeys(part.by for part in audit.slices):
        own = (found for found in by_slice.values() if found[0].by == by)
        for first, *more in islice(own, _SLICES_SAID):
            part = parts[by, first.value]
            behind = (
                links.flagged(first.moderator, part) if first.moderator else links.contested(part)
            )
            yield (
                first.size,
                Claim(_in_slice(first, [each.moderator or "" for each in more]), behind),
            )


def _is_large(found: SliceDifference) -> bool:
    less, more = sorted([found.inside.value or 0, found.outside.value or 0])
    return more >= _LEAST_RATIO * less if found.moderator else found.size >= _LEAST_KAPPA_GAP


def _in_slice(found: SliceDifference, others: list[str]) -> str:
    inside, outside = found.inside.value or 0, found.outside.value or 0
    where = f"In {slice_name(found.by, found.value)}"
    if not found.moderator:
        return (
            f"{where}, they agree {'more' if inside > outside else 'less'}: kappa is "
            f"{decimal(inside)}, against {decimal(outside)} elsewhere."
        )
    against = f"{inside / outside:.1f} times its" if inside > outside > 0 else "against"
    here, elsewhere = percent(inside), percent(outside)
    sentence = f"{where}, {found.moderator} flags {here}, {against} {elsewhere} elsewhere."
    if others:
        named = listing(others) if len(others) <= _SLICES_SAID else f"{len(others)} more moderators"
        sentence += f" {named} {'differs' if len(others) == 1 else 'differ'} there too."
    return sentence


def _recalls(audit: Audit, links: Links) -> Iterator[Sized]:
    if (audit.other_languages.value or 0) > 0.5:
        return
    read_as = "Of the comments that a model reads as"
    if ends := _extremes(audit, lambda each: each.recalls_flagged, FEWEST):
        sentence = f"{read_as} recounting a microaggression, {_span(ends)} would be removed."
        yield _gap(ends), Claim(sentence, links.recalls_flagged(ends[-1][1]))
    if ends := _extremes(audit, lambda each: each.acts_flagged, FEWEST):
        passed = [(1 - value, name) for value, name in reversed(ends)]
        sentence = f"{read_as} committing a microaggression, {_span(passed)} would stay up."
        yield _gap(ends), Claim(sentence, links.acts_passed(ends[0][1]))
