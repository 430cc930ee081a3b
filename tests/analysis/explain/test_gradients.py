"""Integrated Gradients on the real small model. Every text is invented."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairhearing
from fairhearing.analysis.explain.gradients import Gradients, align
from fairhearing.models.windows import tidy
from fairhearing.speech import load_classifier

PIECES = [
    "don’t",
    "ﬁne",
    "…",
    "&amp;",
    "@sam",
    "https://a.example/b",
    "\u200b",
    "😀",
    "?!",
    " ",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES)))
def test_pieces_line_up_with_the_text_that_the_model_reads(parts):
    text = "".join(parts)
    plain, pieces, places = align(text)
    assert plain == tidy(text)
    assert places == sorted(set(places))
    assert len(places) == len(pieces)
    assert all(text[start:end].strip() for start, end in pieces)


@pytest.mark.slow
def test_whole_words_account_for_the_verdict():
    text = "My coach asked @sam why “Nigerians” can’t swim…"
    result = fairhearing.explain(text, model="acts:small")
    assert result.method == "gradients"
    assert [word.word for word in result.words] == [
        *("My", "coach", "asked", "@sam", "why", "“", "Nigerians", "”", "can’t", "swim…")
    ]
    done = result.completeness
    assert done.within_tolerance
    assert sum(word.weight for word in result.words) == pytest.approx(
        done.change + done.gap, abs=1e-3
    )


@pytest.mark.slow
def test_gradients_and_deletion_broadly_agree():
    text = "Yesterday my boss told me that women are too emotional to lead"
    weights = [
        [word.weight for word in fairhearing.explain(text, model="acts:small", method=how).words]
        for how in ("gradients", "deletion")
    ]
    assert np.corrcoef(weights)[0, 1] > 0


@pytest.mark.slow
def test_a_long_text_is_explained_where_its_verdict_was_made():
    text = "The soup needs more salt and a little thyme. " * 30 + "Women are too stupid to vote."
    classifier = load_classifier("acts:small")
    (speech,) = classifier.verdicts(classifier.probabilities([text]))
    words, _ = Gradients("acts:small").attribute(text, speech)
    assert words[0].weight == 0
    assert words[-3].weight != 0
