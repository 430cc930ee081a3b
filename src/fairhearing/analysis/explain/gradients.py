"""Integrated Gradients (Sundararajan et al. 2017) for the built-in transformers, by whole words."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairhearing.analysis.explain.deletion import Attribution
from fairhearing.models.runner import softmax
from fairhearing.models.tuned import TunedModel
from fairhearing.speech import CLASSES
from fairhearing.text.words import word_spans

#: Each number of steps is tried in turn, until the gap is within the tolerance.
STEPS = (8, 24, 72, 216)
#: The gap that is accepted, as a share of the change in log-odds (or of 1, if that is more).
TOLERANCE = 0.05

# Bounds the activations that are held for the backward pass.
_TOKENS_A_PASS = 1024
_CHUNK = re.compile(r"\S+")


@dataclass(frozen=True)
class Completeness:
    """Whether the weights account for the verdict. They sum to `change` plus `gap`."""

    #: The log-odds of the text, less those of a blank text of the same length.
    change: float
    gap: float
    steps: int

    @property
    def within_tolerance(self) -> bool:
        """Whether the gap is small enough to trust the weights."""
        return abs(self.gap) <= TOLERANCE * max(abs(self.change), 1)


class Gradients:
    """Attributes a label's log-odds to words, along the line from blank word vectors to theirs."""

    def __init__(self, model: TunedModel, threads: int | None = None) -> None:
        self._model = model
        # A comment is an act, a recall or neither, but it may be both an insult and a threat.
        self._exclusive = set(model.labels) == set(CLASSES)
        self._network = self._model.network().eval()
        if threads:
            import torch

            torch.set_num_threads(threads)

    def attribute(self, text: str, towards: str) -> tuple[list[Attribution], Completeness]:
        """A weight for each word and each run of punctuation.

        One window decides a long text's verdict, so the words outside that window weigh nothing.
        """
        spelt, pieces, places = align(text, self._model.spelt)
        plain, places = self._model.plain(text), self._model.glossary.moved(spelt, places)
        tokens = self._model.windows.tokenizer.encode(plain, add_special_tokens=False)
        first, size = self._deciding_window(text, tokens.ids, towards)
        by_token, completeness = self._integrate(tokens.ids[first : first + size], towards)
        weights = [0.0] * len(pieces)
        for (_, end), weight in zip(tokens.offsets[first : first + size], by_token, strict=True):
            weights[max(bisect_right(places, end - 1) - 1, 0)] += float(weight)
        words = [
            Attribution(text[start:end], start, end, weight)
            for (start, end), weight in zip(pieces, weights, strict=True)
        ]
        return words, completeness

    def _deciding_window(self, text: str, ids: list[int], towards: str) -> tuple[int, int]:
        """Where among `ids` the window that gave the verdict starts, and how many it holds."""
        windows, labels = self._model.windows(self._model.plain(text)), self._model.labels
        if len(windows) == 1:
            return 0, len(ids)
        logits = self._model.logits(text)
        if self._exclusive:
            window = windows[int(softmax(logits)[:, labels.index("neither")].argmin())]
        else:
            window = windows[int(logits[:, labels.index(towards)].argmax())]
        size = len(window) - len(self._model.windows.wrap([]))
        starts = range(len(ids) - size + 1)
        return next(
            n for n in starts if self._model.windows.wrap(ids[n : n + size]) == window
        ), size

    def _integrate(self, ids: list[int], towards: str) -> tuple[NDArray[np.float32], Completeness]:
        import torch
        from captum.attr import IntegratedGradients

        target = self._model.labels.index(towards)
        others = [index for index in range(len(self._model.labels)) if index != target]

        def log_odds(vectors: Any) -> Any:
            logits = self._network(vectors)
            if not self._exclusive:
                return logits[:, target]
            return logits[:, target] - logits[:, others].logsumexp(dim=1)

        opening = self._model.windows.wrap([-1]).index(-1)
        own = slice(opening, opening + len(ids))
        vectors = self._network.words(torch.tensor([self._model.windows.wrap(ids)]))
        blank = vectors.clone()
        blank[:, own] = 0
        with torch.no_grad():
            change = float(log_odds(vectors) - log_odds(blank))
        for steps in STEPS:
            found = IntegratedGradients(log_odds).attribute(
                vectors,
                blank,
                n_steps=steps,
                internal_batch_size=max(_TOKENS_A_PASS // vectors.shape[1], 1),
            )
            weights = found[0, own].sum(dim=1).detach().numpy()
            completeness = Completeness(change, float(weights.sum()) - change, steps)
            if completeness.within_tolerance:
                break
        return weights, completeness


def align(
    text: str, plain_of: Callable[[str], str]
) -> tuple[str, list[tuple[int, int]], list[int]]:
    """The text as the model reads it, the spans of its pieces, and where each starts in the former.

    A piece is a word or a run of punctuation. What the model rewrites, such as a link or a word
    that was spelt out with spaces, is one piece.
    """
    plain = plain_of(text)
    pieces, places, done = [], [], 0
    first = None
    for match in _CHUNK.finditer(text):
        first = match.start() if first is None else first
        typed = text[first : match.end()]
        read = plain_of(typed)
        if read and plain[done : done + len(read) + 1].removesuffix(" ") != read:
            continue
        for start, end, place in _pieces(typed, read, plain_of):
            pieces.append((first + start, first + end))
            places.append(done + place)
        first, done = None, done + len(read) + bool(read)
    return plain, pieces, places


def _pieces(typed: str, read: str, plain_of: Callable[[str], str]) -> list[tuple[int, int, int]]:
    """Each piece's start and end in what was typed between two spaces, and its start as read."""
    edges = {0, len(typed), *(edge for span in word_spans(typed) for edge in span)}
    spans = list(pairwise(sorted(edges)))
    if len(read) == len(typed):
        return [(start, end, start) for start, end in spans]
    # A whole Chinese comment is one chunk, and "…" in it is read as three characters.
    parts = [plain_of(typed[start:end]) for start, end in spans]
    if "".join(parts) != read or len(typed.split()) > 1:
        return [(0, len(typed), 0)] if read else []
    places = accumulate(map(len, parts), initial=0)
    return [(*span, place) for span, part, place in zip(spans, parts, places, strict=False) if part]
