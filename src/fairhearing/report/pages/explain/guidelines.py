"""A draft page for a community's rules: its own acts and recalls, by theme."""

from collections.abc import Sequence

from fairhearing.analysis.explain.corpus import Explained, FileExplanation
from fairhearing.analysis.explain.grounds import is_clear
from fairhearing.errors import option
from fairhearing.report.document import (
    Block,
    Bullets,
    Document,
    Excerpt,
    Excerpts,
    Note,
    Section,
    Tag,
)
from fairhearing.report.pages.explain import parts
from fairhearing.speech.kinds import KindTag, tag_kind
from fairhearing.text.topics import Topic

_EXAMPLES = 3
_FAINTEST = 0.25
_RULES = (
    "Do not demean people for the group that they belong to, even as a question, a joke or a "
    "compliment.",
    "You may always describe, quote or object to such remarks. If a filter removes your account of "
    "one, tell us.",
)
_CAPTIONS = {"act": "please do not write like this", "recall": "you are welcome to write like this"}


def guidelines_document(result: FileExplanation) -> Document:
    """Two rules, then for each theme the clearest acts beside the clearest recalls."""
    by_theme: dict[str | None, dict[str, Explained]] = {theme.name: {} for theme in result.themes}
    for comment in result.examples:
        by_theme.setdefault(_theme_of(comment, result.themes), {}).setdefault(comment.text, comment)
    sections = [
        Section(_title(name), _examples(list(comments.values()), _title(name)))
        for name, comments in by_theme.items()
        if comments
    ]
    absent = f"The file has no short, clear act or recall to show. Try a larger {option('sample')}."
    chooser = (
        f"the labels in “{result.label}”" if result.label else "a model, which is sometimes wrong"
    )
    return Document(
        "DRAFT: community guidelines",
        subtitle="The examples are this community's own comments. Some are offensive.",
        findings=[
            f"This is a draft, and not yet fit to publish. Its examples were chosen by {chooser}. "
            "Read each one, remove those that are wrong, and reword the rest or ask their authors, "
            "since a quoted comment can be traced."
        ],
        sections=[
            Section("The rules", [Bullets(_RULES), *[Note(absent)] * (not sections)]),
            *sections,
        ],
        written=result.written,
    )


def _title(theme: str | None) -> str:
    return theme[0].upper() + theme[1:] if theme else "Other examples"


def _theme_of(comment: Explained, themes: Sequence[Topic]) -> str | None:
    """Of the themes that a comment touches, the one whose words weigh most."""
    weights = {
        theme.name: sum(
            word.weight or 0
            for word in comment.words
            if any(span.start < word.end and word.start < span.end for span in spans)
        )
        for theme in themes
        if (spans := theme.spans(comment.text))
    }
    return max(weights, key=weights.__getitem__, default=None)


def _examples(comments: Sequence[Explained], title: str) -> list[Block]:
    return [
        Excerpts(
            f"{title}: {caption}",
            [_excerpt(each) for each in [c for c in comments if c.verdict == verdict][:_EXAMPLES]],
            blurred=False,
        )
        for verdict, caption in _CAPTIONS.items()
    ]


def _excerpt(comment: Explained) -> Excerpt:
    kind = tag_kind(comment.text) if comment.verdict == "act" else KindTag(None)
    tags = [Tag(kind.name, flagged=True)] if kind.name and is_clear(comment.text, kind) else []
    # Words that speak against a verdict would only puzzle a reader of the rules.
    marks = [mark for mark in parts.highlights(comment.words) if mark.weight >= _FAINTEST]
    return Excerpt(comment.text, tags, marks, source=f"row {comment.row:,}")
