"""The section, and the findings, on what changed since an earlier run."""

from collections.abc import Iterator

from fairhearing.agreement import Estimate
from fairhearing.analysis.audit.changes import Changes, ModeratorChange, RateChange
from fairhearing.analysis.audit.differences import cohens_h
from fairhearing.analysis.audit.noise import Audit
from fairhearing.report.document import (
    Behind,
    Block,
    Cell,
    Claim,
    Figure,
    Grid,
    Note,
    Section,
    Text,
)
from fairhearing.report.pages.audit.links import Links, linked, slice_name
from fairhearing.report.wording import chance, count, figure, listing, percent, rate

_SAID, _LISTED = 3, 20
_CAUSES = {
    "comments": "the comments",
    "moderator": "the moderator",
    "both": "both",
    "unknown": "cannot be told",
    None: "no clear change",
}


def findings(audit: Audit, links: Links) -> Iterator[Claim]:
    """The limit, then the largest changes, each with its cause."""
    if not (changes := audit.changes):
        return
    if changes.over_limit:
        yield Claim(
            f"Over the limit: a flag rate of {listing(changes.over_limit)} moved by more than "
            f"{100 * (changes.limit or 0):g} points since the earlier run."
        )
    moved = [(each, _telling(changes, each.name)) for each in changes.moderators if each.cause]
    moved.sort(key=lambda pair: -_size(pair[1]))
    if not moved:
        yield Claim("Since the earlier run, no flag rate has moved by more than chance.")
    for moderator, change in moved[:_SAID]:
        sentence = _cause(moderator, audit)
        if change:
            where = f" in {slice_name(change.by, change.value or '')}" if change.by else ""
            now, then = (percent(each.value or 0) for each in (change.after, change.before))
            sentence = f"{moderator.name} now flags {now}{where}, against {then} before. {sentence}"
        yield Claim(sentence, _comments(audit, links, change) if change else None)
    if rest := [moderator.name for moderator, _ in moved[_SAID:]]:
        yield Claim(f"The flag rates of {listing(rest)} changed too.")


def _size(change: RateChange | None) -> float:
    return cohens_h(change.before.value or 0, change.after.value or 0) if change else 0


def _telling(changes: Changes, name: str) -> RateChange | None:
    """A moderator's overall change, unless only a slice's is more than chance."""
    own = [each for each in changes.rates if each.moderator == name]
    overall = next((each for each in own if not each.by), None)
    if overall and overall.is_real:
        return overall
    return max((each for each in own if each.is_real), key=_size, default=overall)


def _cause(moderator: ModeratorChange, audit: Audit) -> str:
    own, threshold = moderator.from_moderator, audit.run.thresholds[moderator.name]
    altered = ["its model is not the same"] * (not moderator.same_model)
    if threshold != moderator.threshold_before:
        altered.append(f"its threshold went from {moderator.threshold_before:g} to {threshold:g}")
    how = listing(altered)
    if moderator.cause == "comments":
        return "The comments changed: it judges the earlier ones as it did."
    if moderator.cause == "unknown":
        why = own.why or "its verdicts on the earlier comments moved both ways"
        if how:
            return f"The moderator changed: {how}. How much that explains cannot be told, as {why}."
        return f"Whether it or the comments changed cannot be told, as {why}."
    lead = (
        "The moderator changed"
        if moderator.cause == "moderator"
        else "Both it and the comments changed"
    )
    effect = (
        f"{abs(100 * (own.value or 0)):.1f} points {'more' if (own.value or 0) > 0 else 'less'}"
    )
    return f"{lead}{how and f': {how}'}. It flags {effect} of the earlier comments than it did."


def _comments(audit: Audit, links: Links, change: RateChange) -> Behind | None:
    parts = (part for part in audit.slices if (part.by, part.value) == (change.by, change.value))
    since = audit.changes.where if audit.changes else ()
    return links.newly_flagged(change.moderator, next(parts, None), since)


def section(audit: Audit, links: Links) -> Section | None:
    """Each flag rate then and now, the causes, and the slices that changed."""
    if not (changes := audit.changes):
        return None

    def figures(change: RateChange) -> list[Cell]:
        after = linked(rate(change.after), _comments(audit, links, change))
        return [
            change.moderator,
            rate(change.before),
            after,
            _points(change.change),
            chance(change.p),
        ]

    header = ["Moderator", "Before", "Now", "Change in points", "p"]
    causes: list[list[Cell]] = [
        [each.name, _points(each.from_moderator), _points(each.from_comments), _CAUSES[each.cause]]
        for each in changes.moderators
    ]
    sliced = sorted((each for each in changes.rates if each.by and each.is_real), key=_size)[::-1]
    blocks: list[Block] = [
        Text(
            f"The earlier run holds {count(changes.comments, 'comment')} from {changes.input}. "
            "p is how often chance alone would make such a change, allowing for "
            f"{count(len(changes.rates), 'test')}; under 0.05, the change counts as real."
        ),
        *_only_new(changes),
        Grid("Flag rates then and now", header, [figures(r) for r in changes.rates if not r.by]),
        Text(
            "To find the cause, the earlier comments are judged again as today's are. What moves "
            "then is the moderator's doing, and the rest of the change comes from the comments."
        ),
        Grid(
            "What changed them, in points",
            ["Moderator", "The moderator", "The comments", "Cause"],
            causes,
        ),
        Grid(
            "Slices that changed" if len(sliced) <= _LISTED else "The slices that changed most",
            ["Slice", *header],
            [[f"{each.by}: {each.value}", *figures(each)] for each in sliced[:_LISTED]],
        ),
    ]
    if swapped := [each.name for each in changes.moderators if not each.same_model]:
        blocks.append(Note(f"Not the same model as before: {listing(swapped)}."))
    if changes.unmatched:
        blocks.append(
            Note(f"Not compared, as only one run has them: {listing(changes.unmatched)}.")
        )
    return Section("Since the earlier run", blocks)


def _only_new(changes: Changes) -> Iterator[Note]:
    if changes.since:
        yield Note(
            f"Here, “now” is the {count(changes.comments_now, 'comment')} logged since the earlier "
            "run. The other sections cover the whole log."
        )


def _points(change: Estimate) -> Figure:
    return figure(change, lambda share: f"{100 * share:+z.1f}")
