"""The choice in plain sentences."""

from collections.abc import Iterator

from fairhearing.agreement import Estimate
from fairhearing.analysis.choose.asking import USUAL_ROUND
from fairhearing.analysis.choose.choice import Candidate, Choice
from fairhearing.analysis.choose.details import FEWEST_LABELS
from fairhearing.moderators.languages import NOISE_SHARE, with_remedy
from fairhearing.report.wording import count, listing, percent
from fairhearing.text.languages import language_name

#: Beyond this many further labels, a lead is not worth settling.
WORTH_LABELLING = 5_000


def constraint(choice: Choice) -> str:
    """What the moderators were held to."""
    parts = [f"a budget of {_brief(choice.budget)}"] if choice.budget else []
    if choice.target_precision:
        parts.append(f"a precision of {_brief(choice.target_precision)}")
    return listing(parts)


def findings(choice: Choice) -> Iterator[str]:
    """The pick and how sure it is, what it does, and what the moderators could not judge."""
    yield from _pick(choice, choice.pick) if choice.pick else _no_pick(choice)
    yield from _unread(choice)
    if choice.missing:
        names = listing([each.name for each in choice.moderators if each.missing])
        yield f"Some scores of {names} could not be had. Those comments count as not flagged."


def amount(number: float) -> str:
    """A number of comments in a thousand, with a decimal only while it is small."""
    return f"{number:,.0f}" if number >= 10 or number == 0 else f"{number:.1f}"


def is_barely_begun(choice: Choice) -> bool:
    """Whether a tie may come from a lack of labels, and says little of the moderators."""
    return not choice.decided and choice.labels < min(USUAL_ROUND, choice.comments) / 2


def may_reach_target(choice: Choice) -> bool:
    """Whether a moderator looks precise enough, though none is shown to be."""
    nearest = None if choice.pick else _nearest_to_target(choice)
    return bool(nearest and (nearest.precision.value or 0) >= (choice.target_precision or 1))


def _nearest_to_target(choice: Choice) -> Candidate | None:
    judged = [each for each in choice.moderators if choice.target_precision and each.precision.n]
    return max(judged, key=lambda each: each.precision.low or 0, default=None)


def _pick(choice: Choice, pick: Candidate) -> Iterator[str]:
    at = f"{pick.name} at a threshold of {pick.threshold}"
    if pick.precision.n < FEWEST_LABELS and not choice.decided:
        flags = count(pick.precision.n, "labelled flag")
        yield f"This is too little to go by. So far the pick is {at}, on {flags}."
    elif not choice.good_enough:
        yield (
            "None of these moderators looks good enough: the best catches under a third of what a "
            f"perfect one would within the budget. If you must run one, take {at}."
        )
    elif choice.decided:
        alone = len(choice.moderators) == 1
        yield f"Run {at}." + ("" if alone else " It is clearly ahead of the others.")
    else:
        yield f"Run {at}, though it is no clear winner."
    yield (
        f"Of 1,000 comments it flags {amount(pick.per_thousand.flagged)}. You would act on "
        f"{_about(pick.precision)} of its flags, and it catches {_about(pick.recall)} of what you "
        "would act on."
    )
    if not choice.decided:
        yield _too_close(choice, pick)


def _unread(choice: Choice) -> Iterator[str]:
    alike: dict[Estimate, list[Candidate]] = {}
    for each in choice.moderators:
        if (each.unread.value or 0) >= NOISE_SHARE:
            alike.setdefault(each.unread, []).append(each)
    for unread, group in alike.items():
        commonest = group[0].unread_languages[:2]
        said = (
            f"{listing([each.name for each in group])} cannot read about {unread.value:.0%} of the "
            f"comments, such as those in {listing([*map(language_name, commonest)])}."
        )
        if choice.command and choice.pick in group:
            said += f" A server that runs only {choice.best} refuses them."
        yield with_remedy(said, commonest)
    if not choice.mostly_english:
        yield (
            "Most of the comments are not in English, so the English models, the panel and the "
            "count of recalls do not apply."
        )


def _no_pick(choice: Choice) -> Iterator[str]:
    yield f"None of these moderators is shown to be good enough for {constraint(choice)}."
    nearest = _nearest_to_target(choice)
    if nearest is None:
        yield (
            "None of them flags a labelled comment within the budget. Raise the budget, or label "
            "more comments."
        )
        return
    hope = (
        "The whole range must reach the target, and more labels may show that it does."
        if may_reach_target(choice)
        else "Send flags to a person, and give a budget in place of a precision."
    )
    yield (
        f"The nearest is {nearest.name} at a threshold of {nearest.threshold}, where you would act "
        f"on {_about(nearest.precision)} of its flags. {hope}"
    )


def _too_close(choice: Choice, pick: Candidate) -> str:
    leader = next(each for each in choice.moderators if each.name == choice.leader)
    said = f"It is too close to call between {listing([leader.name, *choice.too_close])}."
    if pick is not leader:
        why = "keeps comments on your machine" if leader.remote else "is much faster"
        said += f" {leader.name} leads, and {pick.name} is preferred because it {why}."
    if choice.more_labels is None or choice.more_labels > WORTH_LABELLING:
        if is_barely_begun(choice):
            return f"{said} More labels may part them; {USUAL_ROUND} is usual."
        return f"{said} The nearest are so alike that a few more labels are unlikely to part them."
    lacking = choice.labels + choice.more_labels > choice.comments
    return f"{said} About {choice.more_labels:,} more labels would settle it" + (
        ", which takes more comments than these." if lacking else "."
    )


def _about(share: Estimate) -> str:
    if share.value is None or share.low is None or share.high is None:
        return "an unknown share"
    return f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%})"


def _brief(share: float) -> str:
    return percent(share).replace(".0%", "%")
