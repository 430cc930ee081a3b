"""The blocks and words that the reports on a comment and on a file share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fairhearing.analysis.explain.deletion import Attribution
from fairhearing.report.document import Highlight, Note
from fairhearing.report.text import shorten
from fairhearing.report.wording import percent
from fairhearing.speech.measured import kind_quality
from fairhearing.text.spans import Span

METHOD_NAMES = {"gradients": "Integrated Gradients", "deletion": "word deletion"}
TYPICAL_OF = {"act": "acts", "recall": "recalls", "both": "both", None: ""}

SIGNATURES_NOTE = Note(
    "A signature is a habit of speech, and not evidence of harm. “The paper” is where Gunturi et "
    "al. found it; real acts and recalls are model-labelled public posts, and do not always agree."
)

_MOST_SPANS = 4


def highlights(words: Sequence[Attribution]) -> list[Highlight]:
    """The words' weights, scaled so that the heaviest is 1."""
    heaviest = max((abs(word.weight or 0) for word in words), default=0)
    return [
        Highlight(word.start, word.end, word.weight / heaviest) for word in words if word.weight
    ]


def quoted(spans: Iterable[Span]) -> str:
    """The first few distinct spans, in quotation marks."""
    distinct = list(dict.fromkeys(f"“{shorten(span.text, 60)}”" for span in spans))
    return ", ".join(distinct[:_MOST_SPANS]) + (", …" if len(distinct) > _MOST_SPANS else "")


def estimate_note(model: str, measured: Mapping[str, Any]) -> Note:
    """How often the classifier is right."""
    return Note(
        f"A class is a model's estimate: {model} gave {percent(measured['accuracy'])} of "
        f"{measured['n']:,} {measured['on']} their label. The weights show what moved the model, "
        "which need not be what would move a reader."
    )


def kinds_note() -> Note:
    """How often the tagger of kinds is right."""
    named, right = kind_quality()
    return Note(
        f"A kind (Williams et al. 2021) is a suggestion. Of {named.n} model-labelled acts, the "
        f"tagger named a kind for {named.value:.0%}, and {right.value:.0%} of those matched."
    )
