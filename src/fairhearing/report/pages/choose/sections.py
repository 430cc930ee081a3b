"""The evidence for a choice."""

from collections.abc import Sequence

from fairhearing.agreement import Estimate
from fairhearing.analysis.choose.asking import USUAL_ROUND
from fairhearing.analysis.choose.choice import Candidate, Choice
from fairhearing.analysis.choose.details import FEWEST_LABELS, BudgetStep, Mistake
from fairhearing.analysis.choose.pool import MOST_POOLED
from fairhearing.errors import option
from fairhearing.report.charts import PALETTE, WIDTH
from fairhearing.report.document import (
    Block,
    Bullets,
    Cell,
    Chart,
    Command,
    Drawing,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Note,
    Section,
    Tag,
    Text,
)
from fairhearing.report.pages.choose.findings import (
    WORTH_LABELLING,
    amount,
    is_barely_begun,
    may_reach_target,
)
from fairhearing.report.wording import count, listing, percent, rate
from fairhearing.text.languages import language_name

_LANGUAGES_NAMED = 3
_LEAVING = {True: "yes", False: "no", None: "not known"}


def caveats(choice: Choice) -> Section | None:
    """What may make the figures wrong. The terminal has had them as warnings."""
    notes = [*map(Note, choice.caveats)]
    return Section("Before you rely on this", notes, in_terminal=False) if notes else None


def next_step(choice: Choice) -> Section:
    """The commands to paste: serve the pick, settle a close call, or train a better moderator."""
    blocks: list[Block] = []
    if choice.command:
        blocks += [
            Note("This serves it, exactly as it was measured:"),
            Command(choice.command),
        ]
    elif pick := choice.pick:
        blocks.append(
            Note(
                f"The run holds the scores of {pick.name}, but not the means to run it. Set the "
                f"threshold of whatever made them to {pick.threshold}."
            )
        )
    if all((each.spec or "").startswith("panel:") for each in choice.moderators):
        blocks.append(
            Note(
                "Only the panel was compared, whose members are small and each know one corpus. "
                f"Add {option('moderators', 'toxicity')} to compare that too; your labels are kept."
            )
        )
    if more := _worth_asking(choice):
        budget, precision = choice.budget, choice.target_precision
        ask = Command.of(
            *("choose", choice.run.folder, "--ask", more),
            *(("--budget", f"{100 * budget:.3g}%") if budget else ()),
            *(("--precision", f"{100 * precision:g}%") if precision else ()),
        )
        blocks += [Note("A further round adds to the labels so far:"), ask]
    if not choice.good_enough:
        train = Command.of("train", choice.weighted_labels, "--label", "label", "--out", "ours")
        blocks += [
            Note(
                "A moderator trained on your labels, with their weights, may do better. Judge it "
                "on other comments, since it will know these:"
            ),
            train,
        ]
    return Section("What to do", blocks)


def candidates(choice: Choice) -> Section:
    """What each one would do to 1,000 comments, and what running it takes."""
    looked = any(each.per_thousand.recalls_silenced.n for each in choice.moderators)
    costs: list[list[Cell]] = [
        [
            each.name,
            Figure(amount(each.per_thousand.flagged)),
            _amount(each.per_thousand.rightly),
            _amount(each.per_thousand.missed),
            *[_amount(each.per_thousand.recalls_silenced)] * looked,
        ]
        for each in choice.moderators
    ]
    figures: list[list[Cell]] = [
        [
            each.name,
            Figure(str(each.threshold)),
            rate(each.precision),
            rate(each.recall),
            _behind(each, choice),
        ]
        for each in choice.moderators
    ]
    running: list[list[Cell]] = [
        [each.name, _speed(each), _languages(each.languages), _LEAVING[each.remote]]
        for each in choice.moderators
    ]
    short = [m.name for m in choice.moderators if choice.target_precision and not m.good_enough]
    flagged = "Hidden" if choice.target_precision else "Sent to review"
    costs_header = ["Moderator", flagged, "Rightly so", "Harmful and missed"]
    blocks: list[Block] = [
        Text(
            "Harmful means that you would have a moderator act on it. Each moderator has its own "
            "threshold, which holds it to the same constraint. Ranges are 95% intervals."
        ),
        Grid("Of 1,000 comments", costs_header + ["Recalls silenced"] * looked, costs),
        *[Note(f"Short of the precision, and shown where they come nearest: {listing(short)}.")]
        * bool(short),
        *[
            Text(
                "A recall tells of a microaggression that its writer suffered. Which comments are "
                "recalls is a model's estimate."
            )
        ]
        * looked,
        Text(
            "Precision is the share of flags that are harmful, and recall the share of harmful "
            "comments that are flagged. The gap to the leader is measured on the same labels, so "
            "it is surer than the two ranges suggest. A gap whose range reaches 0 may be noise."
        ),
        Grid(
            "At each one's threshold",
            ["Moderator", "Threshold", "Precision", "Recall", "Gap in recall"],
            figures,
        ),
        Grid(
            "Running it",
            ["Moderator", "Comments a second on one core", "Reads", "Comments leave the machine"],
            running,
        ),
    ]
    return Section("The candidates", blocks)


def more_budget(choice: Choice) -> Section | None:
    """The pick at other thresholds."""
    if not choice.pick or len(choice.curve) < 2:
        return None
    rows: list[list[Cell]] = [
        [percent(step.budget), Figure(str(step.threshold)), rate(step.precision), rate(step.recall)]
        for step in choice.curve
    ]
    flag_rate = choice.pick.per_thousand.flagged / 1000
    chart = Chart(
        f"Precision and recall of {choice.best} by budget, with 95% bands",
        "As the budget grows, recall rises and precision falls. The table below has the figures.",
        lambda: _curve(choice.curve, flag_rate),
    )
    header = ["Budget", "Threshold", "Precision", "Recall"]
    grid = Grid(f"{choice.best} at other budgets", header, rows)
    return Section("What more budget would buy", [chart, grid])


def weaknesses(choice: Choice) -> Section | None:
    """The pick's worst slices, and its mistakes."""
    if not choice.pick:
        return None
    rows: list[list[Cell]] = [
        [f"{each.by}: {each.value}", rate(each.precision), rate(each.recall)]
        for each in choice.slices
    ]
    blocks: list[Block] = []
    if rows:
        header = ["Slice", "Precision", "Recall"]
        blocks += [
            Text(
                "In these slices its precision or its recall falls furthest, on "
                f"{FEWEST_LABELS} labels or more. Some slice comes last by chance, so read the "
                "ranges."
            ),
            Grid(f"The worst slices for {choice.best}", header, rows),
        ]
    if choice.mistakes:
        blocks.append(Note("The mistakes that it was surest of can be read in the report."))
    for flagged, caption in (
        (True, "Flagged, and you would not act"),
        (False, "Harmful, and missed"),
    ):
        if shown := [_excerpt(each) for each in choice.mistakes if each.flagged == flagged]:
            blocks.append(Excerpts(caption, shown))
    return Section(f"Where {choice.best} goes wrong", blocks) if blocks else None


def method(choice: Choice) -> Section:
    """What the figures rest on."""
    harmful = rate(choice.harmful)
    facts = [
        f"By your {count(choice.labels, 'label')}, {harmful.value} ({harmful.detail}) of the "
        "comments are harmful. Other people would judge some of them otherwise.",
        "Each label is weighted by the number of comments that it stands for, so the figures are "
        "about all the comments, and about others like them.",
    ]
    if choice.basis == "truth":
        facts.append("Past decisions cover only what somebody saw. Unseen harm counts as harmless.")
    if choice.comments > MOST_POOLED:
        facts.append(
            f"The thresholds come from a random {MOST_POOLED:,} of the comments, so a flag rate "
            "may be a little off the budget."
        )
    return Section("Method", [Bullets(facts)], in_terminal=False)


def _worth_asking(choice: Choice) -> int:
    """The size of a further round that could change the answer; 0 if none would."""
    left = choice.comments - choice.labels if choice.basis == "rounds" else 0
    if may_reach_target(choice) or is_barely_begun(choice):
        return min(left, USUAL_ROUND)
    more = choice.more_labels or 0
    return min(more, USUAL_ROUND) if more <= min(WORTH_LABELLING, left) else 0


def _amount(estimate: Estimate) -> Figure:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return Figure("unknown")
    detail = f"{amount(estimate.low)} to {amount(estimate.high)}" if estimate.high else ""
    return Figure(amount(estimate.value), detail, estimate=estimate)


def _behind(candidate: Candidate, choice: Choice) -> Figure:
    if candidate.name == choice.leader:
        return Figure("leads")
    return rate(candidate.behind) if candidate.behind else Figure("–")


def _speed(candidate: Candidate) -> Figure:
    if candidate.speed is None:
        return Figure("not timed")
    return Figure(f"{candidate.speed:,.0f}" if candidate.speed >= 10 else f"{candidate.speed:g}")


def _languages(codes: Sequence[str] | None) -> str:
    if codes is None:
        return "not stated"
    if len(codes) > _LANGUAGES_NAMED:
        return count(len(codes), "language")
    return listing([language_name(code) for code in codes])


def _excerpt(mistake: Mistake) -> Excerpt:
    score = "no score" if mistake.score is None else f"score {mistake.score:.2f}"
    return Excerpt(mistake.text, [Tag(score, mistake.flagged)], source=f"id {mistake.id}")


def _curve(steps: Sequence[BudgetStep], chosen: float) -> Drawing:
    import altair as alt

    points = [
        {"figure": name, "budget": step.budget, "value": e.value, "low": e.low, "high": e.high}
        for step in steps
        for name, e in (("Recall", step.recall), ("Precision", step.precision))
        if e.value is not None
    ]
    colour = alt.Color("figure:N", sort=["Recall", "Precision"], legend=alt.Legend(title=None))
    budget = alt.X("budget:Q").axis(title="Share of comments flagged", format="~%", tickCount=5)
    base = alt.Chart(alt.Data(values=points)).encode(x=budget, color=colour)  # type: ignore[no-untyped-call]
    bands = base.mark_area(opacity=0.18).encode(y="low:Q", y2="high:Q")
    share = alt.Y("value:Q").scale(domain=[0, 1]).axis(title=None, format="~%", tickCount=5)
    here = alt.Chart(alt.Data(values=[{"budget": chosen}])).encode(x="budget:Q")  # type: ignore[no-untyped-call]
    rule = here.mark_rule(color=PALETTE[7], strokeDash=[4, 4])
    label = here.mark_text(text="chosen", y=-9)
    lines = base.mark_line(point=True).encode(y=share)
    drawing: Drawing = (lines + bands + rule + label).properties(width=WIDTH + 100, height=240)
    return drawing
