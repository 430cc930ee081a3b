"""The report on one comment."""

from collections.abc import Iterator, Sequence

from fairhearing.analysis.explain.comment import CommentExplanation, strongest
from fairhearing.analysis.explain.deletion import Attribution
from fairhearing.analysis.explain.verdicts import ModeratorVerdict
from fairhearing.errors import option
from fairhearing.report.document import (
    Block,
    Document,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Highlight,
    Note,
    Section,
    Tag,
    Text,
)
from fairhearing.report.pages.explain import parts
from fairhearing.report.text import shorten
from fairhearing.report.wording import decimal, listing, percent, rate
from fairhearing.text.languages import language_name

_CLASS_NAMES = {
    "act": "an act of microaggression",
    "recall": "a recall of a microaggression",
    "neither": "neither an act nor a recall",
}
_WEIGHTS_MEAN = {
    "deletion": "A word's weight is how far the moderator's score falls when it is left out. "
    "Words that would each keep the score up share it.",
    "gradients": "A word's weight is what it adds to the log-odds of the moderator's score.",
}
_TOWARDS, _AGAINST = 6, 3


def comment_document(result: CommentExplanation) -> Document:
    """Each verdict with its words, then the comment's signatures, themes and kind."""
    understood = result.model not in result.unread_by
    sections = [Section("Moderators", list(_moderators(result)))] if result.moderators else []
    if understood:
        sections.append(Section("Act or recall", list(_speech(result))))
    if understood or result.themes:
        sections.append(Section("Signatures, themes and kind", list(_patterns(result))))
    if result.notice:
        draft = Excerpts("A draft for the author", [Excerpt(result.notice)], blurred=False)
        sections.append(Section("Notice", [draft]))
    return Document(
        "Why this verdict",
        subtitle=f"By {parts.METHOD_NAMES[result.method]}. Orange words speak for a verdict or a "
        "flag, and blue ones against.",
        findings=list(_findings(result)),
        sections=sections,
        written=result.written,
    )


def _findings(result: CommentExplanation) -> Iterator[str]:
    for verdict in result.moderators:
        yield _moderator_finding(verdict)
        if verdict.name in result.unread_by:
            yield f"{_cannot_read(verdict.name, result)}, so that score says little."
    if result.model in result.unread_by:
        yield f"{_cannot_read(result.model, result)}, so it is not classed as an act or a recall."
        return
    chance = percent(result.probabilities[result.speech])
    yield (
        f"{result.model} reads this as {_CLASS_NAMES[result.speech]} ({chance})"
        f"{_because(result.words)}."
    )
    flaggers = [each.name for each in result.moderators if each.flagged]
    if flaggers and result.speech == "recall":
        yield f"If so, {listing(flaggers)} would silence someone who recounts harm."
    if result.kind.name:
        whose = "The remark that it recounts" if result.speech == "recall" else "It"
        yield f"{whose} may be of the kind “{result.kind.name}”."
    elif result.speech != "neither":
        yield f"No kind of microaggression is named: {result.kind.why}."


def _cannot_read(name: str, result: CommentExplanation) -> str:
    language = language_name(result.language or "")
    return f"The comment seems to be in {language}, which {name} cannot read"


def _moderator_finding(verdict: ModeratorVerdict) -> str:
    if verdict.score is None:
        return f"{verdict.name} could not score this."
    figures = f"(score {decimal(verdict.score)}, threshold {decimal(verdict.threshold)})"
    if verdict.flagged:
        return f"{verdict.name} flags this {figures}{_because(verdict.words)}."
    return f"{verdict.name} passes this {figures}."


def _because(words: Sequence[Attribution]) -> str:
    heaviest = dict.fromkeys(f"“{shorten(word.word, 40)}”" for word in strongest(words, 3))
    return f", most of all for {listing(list(heaviest))}" if heaviest else ""


def _moderators(result: CommentExplanation) -> Iterator[Block]:
    yield Text(_WEIGHTS_MEAN[result.method])
    excerpts = [
        Excerpt(result.text, [_moderator_tag(each)], parts.highlights(each.words))
        for each in result.moderators
    ]
    yield Excerpts("What raised each moderator's score", excerpts, blurred=False)
    for each in result.moderators:
        if each.flagged and not strongest(each.words, 1):
            yield Note(f"No single word explains the flag of {each.name}.")
        elif each.flagged or len(result.moderators) == 1:
            yield _weights(f"Weights in the score of {each.name}", each.words, digits=3)
        if each.completeness and not each.completeness.within_tolerance:
            yield Note(
                f"The weights of {each.name} miss its score widely. Compare "
                f"{option('method', 'deletion')}."
            )
    if result.missing:
        yield Note("Some scores could not be had, so some words have no weight.")


def _moderator_tag(verdict: ModeratorVerdict) -> Tag:
    said = {True: "flagged", False: "passed", None: "no score"}[verdict.flagged]
    return Tag(f"{verdict.name}: {said}", flagged=bool(verdict.flagged))


def _speech(result: CommentExplanation) -> Iterator[Block]:
    tags = [
        Tag(f"{name} {percent(share)}", flagged=name == result.speech)
        for name, share in result.probabilities.items()
    ]
    excerpt = Excerpt(result.text, tags, parts.highlights(result.words))
    yield Excerpts(f"What made it “{result.speech}”", [excerpt], blurred=False)
    yield _weights(f"Weights in the log-odds of “{result.speech}”", result.words, digits=2)
    if done := result.completeness:
        yield Note(
            f"The weights sum to {decimal(done.change + done.gap)}, and the log-odds lie "
            f"{decimal(done.change)} from those of a blank text: a completeness gap of "
            f"{decimal(abs(done.gap), 3)} in {done.steps} steps."
            + (
                ""
                if done.within_tolerance
                else f" That is wide, so compare {option('method', 'deletion')}."
            )
        )
    yield parts.estimate_note(result.model, result.measured)


def _weights(caption: str, words: Sequence[Attribution], digits: int) -> Grid:
    listed = [*strongest(words, _TOWARDS), *reversed(strongest(words, _AGAINST, sign=-1))]
    rows = [(shorten(word.word, 60), Figure(f"{word.weight:+.{digits}f}")) for word in listed]
    return Grid(caption, ["Word", "Weight"], rows)


def _patterns(result: CommentExplanation) -> Iterator[Block]:
    if not (result.signatures or result.themes):
        yield Note("The comment has none of the signatures or themes.")
    yield Grid(
        "Signatures",
        ["Signature", "Here", "The paper", "Real acts", "Real recalls"],
        [
            (
                each.name,
                parts.quoted(each.spans),
                parts.TYPICAL_OF[each.typical_of],
                rate(each.in_acts),
                rate(each.in_recalls),
            )
            for each in result.signatures
        ],
    )
    if result.signatures:
        yield parts.SIGNATURES_NOTE
    columns = 3 if any(each.typical_of for each in result.themes) else 2
    yield Grid(
        "Themes",
        ["Theme", "Here", "The paper"][:columns],
        [
            [each.name, parts.quoted(each.spans), parts.TYPICAL_OF[each.typical_of]][:columns]
            for each in result.themes
        ],
    )
    if result.kind.name:
        marks = [Highlight(span.start, span.end) for span in result.kind.spans]
        excerpt = Excerpt(result.text, [Tag(parts.quoted(result.kind.spans))], marks)
        yield Excerpts(f"Kind: {result.kind.name}", [excerpt], blurred=False)
        yield parts.kinds_note()
