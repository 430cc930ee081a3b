"""Integrated Gradients on the real small model. Every text is invented."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairhearing
from fairhearing.analysis.explain.gradients import Gradients, align
from fairhearing.models.toxicity import SIZES
from fairhearing.models.unmasking import unmasked
from fairhearing.models.windows import tidy
from fairhearing.moderators import load_moderators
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
    "i d i o t",
    "1d10t",
    "a ",
    "白痴",
    "。",
]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([tidy, unmasked]))
def test_pieces_line_up_with_the_text_that_the_model_reads(parts, plain_of):
    text = "".join(parts)
    plain, pieces, places = align(text, plain_of)
    assert plain_of(text[pieces[-1][1] :] if pieces else text) == ""
    assert all(plain[place] != " " for place in places)
    assert places == sorted(set(places))
    assert len(places) == len(pieces)
    assert all(text[start:end].strip() for start, end in pieces)


@pytest.mark.slow
def test_whole_words_account_for_the_verdict():
    text = "My coach asked @sam why “Nigerians” can’t swim…"
    result = fairhearing.explain(text, model="acts:small")
    assert result.method == "gradients"
    assert [word.word for word in result.words] == [
        *("My", "coach", "asked", "@sam", "why", "“", "Nigerians", "”", "can’t", "swim", "…")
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
    words, _ = Gradients(classifier.model).attribute(text, speech)
    assert words[0].weight == 0
    assert words[-3].weight != 0


def test_a_comment_without_spaces_has_many_pieces():
    _, pieces, places = align("你好…白痴", tidy)
    assert (len(pieces), places) == (5, [0, 1, 2, 5, 6])


def test_a_word_spelt_out_with_spaces_is_one_piece():
    text = "you i d i o t, go"
    plain, pieces, places = align(text, unmasked)
    assert [text[start:end] for start, end in pieces] == ["you", "i d i o t,", "go"]
    assert (plain, places) == ("you idiot, go", [0, 4, 11])


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["toxicity,revision=1", *(f"toxicity,model={s}" for s in SIZES)])
def test_each_toxicity_model_is_explained(spec):
    text = "The soup needs more salt and a little thyme. " * 20 + "The cook is an idiot"
    methods = ["deletion", "gradients"] if load_moderators(spec)[0].tuned else ["deletion"]
    for method in methods:
        (verdict,) = fairhearing.explain(text, moderators=spec, method=method).moderators
        assert "idiot" in max(verdict.words, key=lambda word: word.weight).word
        assert (verdict.completeness is None) == (method == "deletion")
