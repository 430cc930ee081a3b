"""A remark's kind of microaggression, from a linear head on its meaning and cues in its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from fairhearing.errors import ModelError
from fairhearing.models.encoder import load_encoder
from fairhearing.models.runner import Floats, softmax
from fairhearing.models.windows import tidy
from fairhearing.speech.kinds_cues import find_cues
from fairhearing.text.sentences import sentence_spans
from fairhearing.text.spans import Span

#: `weight` and `bias`, with a row for each of `kinds()` and a last one for none of them.
HEAD = Path(__file__).parent / "data" / "kinds.safetensors"

# Both were chosen by cross-validation on the training posts; see data/card.md.
_CUE_PULL = 1.5
_LEAST_SHARE = 0.4


@dataclass(frozen=True)
class KindTag:
    """A remark's kind and the words that show it; or no `name`, and `why` there is none."""

    name: str | None
    spans: Sequence[Span] = ()
    why: str | None = None


def tag_kind(text: str) -> KindTag:
    """The likeliest kind, unless the remark fits none, or none stands out.

    It does not judge whether the text is a microaggression, so ask only of one that is.
    """
    cues = find_cues(text)
    strengths = np.array([*(each.strength for each in cues.values()), 0], dtype=np.float32)
    shares = softmax(np.asarray(_logits(text) + _CUE_PULL * np.sqrt(strengths), np.float32))
    best = int(shares.argmax())
    if best == len(cues):
        return KindTag(None, why="it seems to fit none of them")
    if shares[best] < _LEAST_SHARE:
        return KindTag(None, why="none stands out")
    name = list(cues)[best]
    return KindTag(name, cues[name].spans or _closest_sentence(text, best))


def meaning(text: str) -> Floats:
    """The encoder's mean state over a text, scaled to length 1."""
    encoder = load_encoder()
    states = np.concatenate([encoder.run(ids) for ids in encoder.windows(tidy(text))])
    mean = states.mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def _closest_sentence(text: str, kind: int) -> list[Span]:
    sentences = [Span(text[start:end], start, end) for start, end in sentence_spans(text)]
    if len(sentences) < 2:
        return sentences
    return [max(sentences, key=lambda sentence: float(_logits(sentence.text)[kind]))]


def _logits(text: str) -> Floats:
    head = _head()
    return np.asarray(head["weight"] @ meaning(text) + head["bias"], dtype=np.float32)


@cache
def _head() -> dict[str, Floats]:
    try:
        return load_file(HEAD)
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{HEAD} is missing or damaged. Reinstall fairhearing.") from error
